"""The fields by which an entity's records are matched with a person.

A mark counts in one scope:

- `asked:<field>`: the value that the request gave, in any entity with that field;
- `person:<entity>`: the key of a record that is the person;
- `owner:<entity>:<fields>`: the values by which other entities point at a record of theirs.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.paths import ELEMENT, folded, steps_of
from pii_assets.subjects.key_columns import is_named, possible_links
from pii_assets.subjects.links import Link, Links
from pii_assets.subjects.people import (
    doubt_about,
    is_table_of_people,
    may_be_other_people,
    person_keys,
    signs_of_a_person,
)

ASKED = "asked:"
PERSON = "person:"


class Part(NamedTuple):
    """One field of an identifier. Its type makes `007` equal 7, and its kind `A@b` equal `a@b`."""

    field: str
    type: str
    kind: str


@dataclass(frozen=True)
class Identifier:
    scope: str
    parts: tuple[Part, ...]
    of_element: bool = False
    """It picks one element of a record that holds several people."""
    is_link: bool = False
    doubt: str = ""
    """Why a match by it alone is not enough."""

    @property
    def fields(self) -> list[str]:
        return [part.field for part in self.parts]

    @property
    def is_direct(self) -> bool:
        """Whether a record that it matches is the person, and not just one of their things."""
        return self.scope.startswith((ASKED, PERSON))


class Identifiers:
    def __init__(self, links: Links, scopes: Collection[str]) -> None:
        self._links = links
        likely = (x for name in links.entities for x in possible_links(links, name) if is_named(x))
        self._pointing = [*(link for link in links if link.owns), *likely]
        self._asked = {
            scope: fields_named(links.entities, scope.removeprefix(ASKED))
            for scope in sorted(scopes)
            if scope.startswith(ASKED)
        }

    def matching(self, entity: EntitySchema) -> list[Identifier]:
        """The identifiers by which a record is the person's, if one of them has a mark."""
        name = entity.entity_name
        asked = [(scope, [fields[name]]) for scope, fields in self._asked.items() if name in fields]
        return [
            *(_own(entity, scope, fields) for scope, fields in asked),
            *self.key(entity),
            *self.owners(entity),
            *(target for target in self.targets(entity) if target.fields == entity.primary_key),
        ]

    def key(self, entity: EntitySchema) -> list[Identifier]:
        key = entity.primary_key
        return [_own(entity, PERSON + entity.entity_name, key)] if key else []

    def owners(self, entity: EntitySchema) -> list[Identifier]:
        return list(map(self._of_link, self._links.owners(entity.entity_name)))

    def person(self, entity: EntitySchema, matched: Collection[Identifier]) -> list[Identifier]:
        """The key, if any, by which matching records count as one person or as several.

        A record that is somebody's thing, such as an order, counts as its owner.
        """
        name, links = entity.entity_name, self._links
        if not (owners := links.owners(name)):
            return self.key(entity)
        if not entity.delivery:
            return []
        if is_table_of_people(links, name) or any(may_be_other_people(links, x) for x in owners):
            return self.key(entity)
        named = [tuple(x.fields) for x in matched] + [x.fields for x in person_keys(links, name)]
        return [self._of_link(x) for fields in named for x in owners if x.fields == fields][:1]

    def detours(self, entity: EntitySchema) -> dict[Identifier, list[Identifier]]:
        """Map each link to the entity's direct links to the owners that it leads on to.

        A direct link wins: a payment's own `customer_id` says more than the customer of its rental.
        Nothing wins over a link to a person.
        """
        links = self._links.owners(entity.entity_name)
        found = {}
        for link in links:
            is_person = is_table_of_people(self._links, link.owner)
            onward = set() if is_person else self._links.all_owners(link.owner)
            found[self._of_link(link)] = [self._of_link(x) for x in links if x.owner in onward]
        return found

    def targets(self, entity: EntitySchema) -> list[Identifier]:
        """The values by which other entities point at this one's records, or seem to.

        A link that is declared after an erasure needs the keys of the records that have gone.
        """
        name = entity.entity_name
        fields = dict.fromkeys(link.to for link in self._pointing if link.owner == name)
        return [_own(entity, owner_scope(name, to), to) for to in fields]

    def naming(self, entity: EntitySchema) -> list[list[Identifier]]:
        """The keys to follow from a direct match, as alternatives. The first filled one counts.

        An IBAN leads to the account's owner. A record with a name or an email of its own may be
        about somebody else than its owner, so it leads only to its own key.
        """
        links = self._links.owners(entity.entity_name)
        if len(links) != 1 or signs_of_a_person(entity):
            return [self.key(entity)]
        [link] = links
        owner = self._of_link(link)
        is_to_key = list(link.to) == self._links.entities[link.owner].primary_key
        as_person = [replace(owner, scope=PERSON + link.owner)] if is_to_key else []
        return [[owner, *as_person], self.key(entity)]

    def _of_link(self, link: Link) -> Identifier:
        entity, owner = (self._links.entities[name] for name in (link.entity, link.owner))
        pairs = zip(link.fields, link.to, strict=True)
        return Identifier(
            owner_scope(link.owner, link.to),
            tuple(part_of(owner, to)._replace(field=field) for field, to in pairs),
            is_in_element(entity, link.fields),
            is_link=True,
            doubt=doubt_about(self._links, link),
        )


def owner_scope(entity: str, fields: Sequence[str]) -> str:
    return f"owner:{entity}:{','.join(fields)}"


def part_of(entity: EntitySchema, field: str) -> Part:
    return Part(field, entity.field(field).field_type, entity.kind_of(field))


def fields_named(entities: Mapping[str, EntitySchema], name: str) -> dict[str, str]:
    """The field that `email` or `customers.email` means in each entity, also once renamed."""
    owner, _, rest = name.partition(".")
    if rest and owner in entities:
        entities, name = {owner: entities[owner]}, rest
    found, wanted = {}, folded((name,))
    for entity in entities.values():
        own = [field for field in entity.fields if folded((field.name,)) == wanted]
        renamed = [f for f in entity.fields if wanted in (folded((path,)) for path in f.paths)]
        if fields := own or renamed:
            found[entity.entity_name] = fields[0].name
    return found


def _own(entity: EntitySchema, scope: str, fields: Sequence[str]) -> Identifier:
    parts = tuple(part_of(entity, field) for field in fields)
    return Identifier(scope, parts, is_in_element(entity, fields))


def is_in_element(entity: EntitySchema, fields: Sequence[str]) -> bool:
    """Whether fields are about one of several people in an array.

    `members[].email` is. `emails[]` is not: those are one person's addresses.
    """
    nested = [field for field in map(entity.field, fields) if field.depth]
    if not nested or not entity.primary_key:
        return bool(nested)
    if all(steps_of(field.paths[0])[-1] == ELEMENT for field in nested):
        return False
    kinds = [(entity.field(name).depth, item.kind) for name, item in entity.own_treatments.items()]
    return all(depth for depth, _ in kinds) or any(d and kind == "NAME" for d, kind in kinds)
