"""A mart's rows are about enough people, and `group_size` really counts people."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from pii_assets.catalogue import words_of
from pii_assets.gate.checks import Check
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.phrases import counted
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import IDS, ROLES, singular
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import MARTS, POOL

_SHARED_BY_STRANGERS = ("DOB", "ADDRESS", "FINANCIAL", "SENSITIVE", "IP")
_ONE_A_PERSON = ("EMAIL", "PHONE", "SSN", "ID")
_SOMEONE_ELSE = frozenset(
    words_of("""
        manager supervisor approver teacher tutor instructor coach mentor advisor doctor physician
        agent rep assignee parent guardian spouse emergency kin referrer
    """)
)


@dataclass(frozen=True)
class _PersonKey:
    column: str
    kind: str | None
    roles: frozenset[str]
    """Whose its name says that it is: `buyer` in `buyer_email`."""
    can_be_shared: bool

    def yields_to(self, unique: Self) -> bool:
        """Rows with an email each are people who share a phone. One person can have many cards."""
        return self.can_be_shared and unique.kind in _ONE_A_PERSON and unique.roles <= self.roles


class GroupSize:
    def __init__(self, warehouse: Warehouse, graph: Graph, table: Table, model: HandWritten):
        self._warehouse = warehouse
        self._graph = graph
        self._model = model
        self._minimum = model.options.min_group_size
        self.applies = table.id.layer == MARTS and table.about_people
        self.is_shown = f"group_size >= {self._minimum}" if self.applies else "true"
        """SQL for the rows that may be published."""

    def check(self, overcounts: Sequence[str], withheld: int) -> Check:
        note = f"Withheld {counted(withheld, 'row')} about fewer than {self._minimum} people."
        return Check.of("group_size", overcounts, note=note)

    def overcounts(self, source: Table, facts: Sequence[ColumnFacts], rows: str) -> Iterator[str]:
        """`count(*)` of an input's `rows` is the number of people only while each has one row."""
        entity, macro = source.entity, self._model.inputs[source.dbt_name]
        # `unique_keys` has checked an entity's own key, day by day.
        unique = entity.published_key if entity and not entity.array and macro != "history" else []
        keys = [key for key in _person_keys(self._graph, facts) if [key.column] != unique]
        if not keys:
            return
        counts = ", ".join(
            "count({0}), count(distinct {0})".format(self._warehouse.quoted(key.column))
            for key in keys
        )
        [(total, *found)] = self._warehouse.rows(f"select count(*), {counts} from {rows}")
        filled, distinct = (dict(zip(keys, found[at::2], strict=True)) for at in (0, 1))
        one_a_row = [key for key in keys if distinct[key] == total]
        for key in keys:
            if filled[key] > distinct[key] and not any(map(key.yields_to, one_a_row)):
                yield (
                    f"{self._model.file}: `group_size` counts rows, but several rows have one "
                    f"{key.column}, so a group could be a single person. "
                    f"Use `count(distinct {key.column}) as group_size`."
                )


def _person_keys(graph: Graph, columns: Sequence[ColumnFacts]) -> Iterator[_PersonKey]:
    """The columns that on their own say which person a row is about: keys, and tokens."""
    entities = graph.project.entities
    keys = {e.primary_key[0] for e in entities.values() if e.treatments and len(e.primary_key) == 1}
    links = (link for entity in entities.values() for link in entity.belongs_to or [])
    keys |= {link.fields[0] for link in links if len(link.fields) == 1}
    made_from = {c.name: c.origins[0] for c in columns if c.per_person and len(c.origins) == 1}
    fields = {}
    for column, (layer, owner, name) in made_from.items():
        distinct = {c.name: c.field.name for c in entities[owner].published if c.is_distinct}
        if field := distinct.get(name) if layer == POOL else name:
            fields[column] = (owner, field)
    for column, (owner, field) in fields.items():
        entity = entities[owner]
        treatment = entity.treatments.get(field)
        kind = treatment.kind if treatment and entity.published_name(field) else None
        is_token = kind and kind not in _SHARED_BY_STRANGERS
        # Two customers who share an email are two people; two orders that do are not.
        is_told = _is_keyed_by_person(entity) and (owner, entity.primary_key[0]) in fields.values()
        roles = _words(field) & (ROLES | _SOMEONE_ELSE) - _words(owner)
        if field in keys:
            yield _PersonKey(column, kind, roles, can_be_shared=False)
        elif is_token and not is_told and not roles & _SOMEONE_ELSE:
            yield _PersonKey(column, kind, roles, can_be_shared=kind not in ("SSN", "ID"))


def _is_keyed_by_person(entity: EntitySchema) -> bool:
    """As by `customer_id`, by an SSN, or by `id` or `badge` in a table of staff."""
    if len(entity.primary_key) != 1:
        return False
    [key] = entity.primary_key
    if key in entity.treatments and entity.treatments[key].kind in _ONE_A_PERSON:
        return True
    # `visit_id` says what it numbers; otherwise the table's name does.
    numbered = [word for word in words_of(key) if word not in IDS] if _words(key) & IDS else []
    names = [numbered] if numbered else [words_of(key), words_of(entity.entity_name)]
    return any(_words(word) & ROLES for words in names for word in words[-1:])


def _words(name: str) -> frozenset[str]:
    return frozenset(word if word in ROLES | IDS else singular(word) for word in words_of(name))
