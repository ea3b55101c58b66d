"""The fields by which an entity's records are matched with a person.

A mark counts in one scope:

- `asked:<field>`: the value that the request gave, in any entity with that field;
- `person:<entity>`: the key of a record that is the person;
- `owner:<entity>:<fields>`: the values by which other entities point at a record of theirs.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pii_assets.erasure.links import doubt_about, fields_named, links_of, signs_of_a_person
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.lifecycle import Link
from pii_assets.schema.paths import ELEMENT, steps_of

ASKED = "asked:"
PERSON = "person:"


@dataclass(frozen=True)
class Identifier:
    scope: str
    fields: tuple[str, ...]
    types: tuple[str, ...]
    """As what the fields are read, so that `007` meets 7."""
    unless: tuple[str, ...] = ()
    """It does not count where one of these is filled, since that names the record's owner."""
    of_element: bool = False
    """It picks one element of a record that holds several people."""
    doubt: str = ""
    """Why a match by it alone is not enough."""

    @property
    def is_direct(self) -> bool:
        """Whether a record that it matches is the person, and not just one of their things."""
        return self.scope.startswith((ASKED, PERSON))


class Identifiers:
    def __init__(self, project: Project, scopes: Collection[str]) -> None:
        self._entities = project.entities
        self.links = links_of(project)
        self._asked = {
            scope: fields_named(project, scope.removeprefix(ASKED))
            for scope in sorted(scopes)
            if scope.startswith(ASKED)
        }

    def matching(self, entity: EntitySchema) -> list[Identifier]:
        """A record is the person's if any of these has a mark."""
        name, links = entity.entity_name, self.links[entity.entity_name]
        owners = tuple(dict.fromkeys(field for link in links for field in link.fields))
        asked = [(scope, [fields[name]]) for scope, fields in self._asked.items() if name in fields]
        return [
            *(_own(entity, scope, fields) for scope, fields in asked),
            *self._key(entity),
            *(self._link(entity, link, _owner_scope(link)) for link in links),
            # An account that has changed hands keeps the records of its other owner.
            *(
                _own(entity, target.scope, target.fields, owners)
                for target in self.targets(entity)
                if list(target.fields) == entity.primary_key
            ),
        ]

    def targets(self, entity: EntitySchema) -> list[Identifier]:
        """What any record of the person tells: the values by which others point at it."""
        links = (link for of_one in self.links.values() for link in of_one)
        fields = {
            _owner_scope(link): link.to for link in links if link.entity == entity.entity_name
        }
        return [_own(entity, scope, names) for scope, names in fields.items()]

    def naming(self, entity: EntitySchema) -> list[list[Identifier]]:
        """What a direct match tells of who the person is. The first choice that is filled counts.

        An IBAN leads to the account's owner. A record with a name or an email of its own may be
        about somebody else than its owner, so it leads only to its own key.
        """
        links = self.links[entity.entity_name]
        if len(links) != 1 or signs_of_a_person(entity):
            return [self._key(entity)]
        [link] = links
        scopes = [_owner_scope(link)]
        if link.to == self._entities[link.entity].primary_key:
            scopes.append(PERSON + link.entity)
        return [[self._link(entity, link, scope) for scope in scopes], self._key(entity)]

    def _key(self, entity: EntitySchema) -> list[Identifier]:
        key = entity.primary_key
        return [_own(entity, PERSON + entity.entity_name, key)] if key else []

    def _link(self, entity: EntitySchema, link: Link, scope: str) -> Identifier:
        owner, fields = self._entities[link.entity], tuple(link.fields)
        types = tuple(owner.field(name).field_type for name in link.to)
        doubt = doubt_about(entity, owner)
        return Identifier(scope, fields, types, (), _in_element(entity, fields), doubt)


def _owner_scope(link: Link) -> str:
    return f"owner:{link.entity}:{','.join(link.to)}"


def _own(
    entity: EntitySchema, scope: str, fields: Sequence[str], unless: tuple[str, ...] = ()
) -> Identifier:
    types = tuple(entity.field(name).field_type for name in fields)
    return Identifier(scope, tuple(fields), types, unless, _in_element(entity, fields))


def _in_element(entity: EntitySchema, fields: Sequence[str]) -> bool:
    """`members[].email` is one of several people; `emails[]` is one of a person's addresses."""
    nested = [field for field in map(entity.field, fields) if field.depth]
    if not nested or not entity.primary_key:
        return bool(nested)
    if all(steps_of(field.paths[0])[-1] == ELEMENT for field in nested):
        return False
    kinds = [(entity.field(name).depth, item.kind) for name, item in entity.treatments.items()]
    return all(depth for depth, _ in kinds) or any(d and kind == "NAME" for d, kind in kinds)
