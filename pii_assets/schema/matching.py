"""Match an entity's fields with the columns that its files really have."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Protocol

from pii_assets.schema.debezium import envelope_around
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.paths import ELEMENT, Steps, folded, path_of, steps_of


class DeliveredFile(Protocol):
    name: str
    tabular: bool
    columns: tuple[Steps, ...]


class Match:
    """Matches one set of a file's columns with the entity's fields."""

    def __init__(
        self, entity: EntitySchema, columns: Sequence[Steps], tabular: bool = True
    ) -> None:
        self._entity = entity
        self._columns = columns
        spellings = _spellings(columns)
        exact = {place for field in entity.fields for path in field.paths for place in _exact(path)}
        self.places = {
            field.name: _places(field, spellings, exact, tabular) for field in entity.fields
        }

    @cached_property
    def missing(self) -> list[SchemaField]:
        # An object or array that is empty throughout hides its fields; it does not lack them.
        hollow = set(map(_container, self._columns))
        return [
            field
            for field in self._entity.fields
            if not self.places[field.name] and hollow.isdisjoint(_parents(field))
        ]

    @cached_property
    def undeclared(self) -> list[str]:
        """The columns that are no field's, lie in no field's object, and hold no field.

        Debezium's envelope does not count, since it has no column of the table.
        """
        taken = {place for places in self.places.values() for place in places}
        for field in self._entity.fields if self._entity.deleted_when else ():
            taken |= envelope_around(steps_of(field.paths[0]))
        parents = {parent for field in self._entity.fields for parent in _parents(field)}
        return [
            path_of(column)
            for column in self._columns
            if taken.isdisjoint(_prefixes(column)) and _container(column) not in parents
        ]


def _spellings(columns: Sequence[Steps]) -> dict[str, dict[Steps, None]]:
    """The columns and the objects around them, by folded path. A field may name either."""
    spellings: dict[str, dict[Steps, None]] = defaultdict(dict)
    for column in columns:
        for place in _prefixes(column):
            spellings[folded(place)][place] = None
    return spellings


def _prefixes(column: Steps) -> list[Steps]:
    """`a.b.c` gives `a`, `a.b` and itself."""
    return [column[:length] for length in range(1, len(column) + 1)]


def _container(place: Steps) -> str:
    """One name for an array and for its elements."""
    return folded(place).removesuffix(ELEMENT)


def _exact(path: str) -> tuple[Steps, Steps]:
    """The two readings of a path with dots: nested, or one flat header."""
    return steps_of(path), (path,)


def _places(
    field: SchemaField, spellings: dict[str, dict[Steps, None]], exact: set[Steps], tabular: bool
) -> list[Steps]:
    places = []
    for path in field.paths:
        alike = [
            place
            for place in spellings.get(folded(steps_of(path)), ())
            if place.count(ELEMENT) == field.depth
        ]
        own = [place for place in alike if place in _exact(path)]
        # Other spellings count unless they are another field's, or a second column beside ours.
        places += own if own and tabular else own + [place for place in alike if place not in exact]
    return places


def _parents(field: SchemaField) -> set[str]:
    return {_container(place) for path in field.paths for place in _prefixes(steps_of(path))[:-1]}


def field_paths(entity: EntitySchema, files: Iterable[DeliveredFile]) -> dict[str, list[Steps]]:
    """Where to look for each field in the records of these files."""
    shapes = {(file.columns, file.tabular) for file in files}
    matches = [Match(entity, *shape) for shape in shapes]
    paths = {}
    for field in entity.fields:
        order = [folded(steps_of(path)) for path in field.paths]
        found = {place for match in matches for place in match.places[field.name]}
        ranked = sorted(
            (order.index(folded(place)), path_of(place) not in field.paths, place)
            for place in found
        )
        paths[field.name] = [place for *_, place in ranked] or [steps_of(field.paths[0])]
    return paths
