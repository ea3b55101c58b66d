"""Whose offset moves an entity's SHIFT fields, and the way from a row to that person's key."""

from dataclasses import dataclass

from pii_assets.errors import UsageError
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import ROLES, Heading
from pii_assets.subjects.links import Chain, Link, Links, file_of
from pii_assets.subjects.people import is_table_of_people, leads_to_a_subject

KeyFields = dict[str, str]
"""Fields, each with the kind that gives its canonical form."""


@dataclass(frozen=True)
class Lookup:
    """The record of `entity` that has the key so far in `by` gives the next key."""

    entity: str
    by: KeyFields
    gives: KeyFields


@dataclass(frozen=True)
class Route:
    people: str
    """The table of people at its end."""
    shift_name: str
    """What sets their offsets apart from those of other people with the same keys."""
    key: KeyFields
    """The row's own fields from which it starts."""
    lookups: list[Lookup]


def shifted_fields(entity: EntitySchema) -> list[str]:
    return [name for name, item in entity.treatments.items() if "SHIFT" in item.masks]


def shift_route(links: Links, name: str) -> Route | None:
    """The way from an entity's row to its person's key. None if no field is shifted."""
    if not (fields := shifted_fields(links.entities[name])):
        return None
    chains = [chain for chain in [(), *links.chains(name)] if _ends_in_a_person(links, name, chain)]
    if not chains:
        raise UsageError(
            f"{file_of(name)}: field {fields[0]}: SHIFT moves all of a person's dates alike, but "
            "these records link to nobody. Add `belongs_to`, leading to a table of people that "
            "has a `primary_key`, or use another mask. A table of people says `belongs_to: []`."
        )
    # A table whose own key links to a person says more of that person, and of nobody new.
    details = [c[:-1] for c in chains if c and _starts_at_the_key(links, c[-1])]
    chains = [chain for chain in chains if chain not in details]
    # A visit's dates are its patient's, not its doctor's.
    chain = min(chains, key=lambda c: (not all(leads_to_a_subject(links, x) for x in c), len(c)))
    people = links.entities[chain[-1].owner if chain else name]
    key, lookups = _key(people, people.primary_key), list[Lookup]()
    for link in reversed(chain):
        own_field = dict(zip(link.to, link.fields, strict=True))
        if not own_field.keys() >= key.keys():
            by = _key(links.entities[link.owner], list(link.to))
            lookups.insert(0, Lookup(link.owner, by, key))
            key = by
        key = {own_field[field]: kind for field, kind in key.items()}
    return Route(people.entity_name, _shift_name(links, people), key, lookups)


def _shift_name(links: Links, people: EntitySchema) -> str:
    name = people.shift_name or people.entity_name
    for other, entity in links.entities.items():
        is_twin = other != people.entity_name and (entity.shift_name or other) == name
        if is_twin and _ends_in_a_person(links, other, ()):
            raise UsageError(
                f"{file_of(people.entity_name)} and {file_of(other)} both take their SHIFT offsets "
                f"from the name {name}, so strangers would share one. Give the newer entity a "
                "`shift_name` that no entity has had."
            )
    return name


def _starts_at_the_key(links: Links, link: Link) -> bool:
    return set(link.fields) == set(links.entities[link.entity].primary_key)


def _key(entity: EntitySchema, fields: list[str]) -> KeyFields:
    return {field: entity.kind_of(field) for field in fields}


def _ends_in_a_person(links: Links, name: str, chain: Chain) -> bool:
    end = chain[-1].owner if chain else name
    entity = links.entities[end]
    # `belongs_to: []` and a shifted date alone do not make each record a person.
    has_signs = (
        any(link.owner == end for link in links)
        or bool(entity.own_treatments.keys() - set(shifted_fields(entity)))
        or Heading.of_topic(end).says(ROLES)
    )
    is_owned = all(link.owns for link in chain)
    return is_owned and has_signs and bool(entity.primary_key) and is_table_of_people(links, end)
