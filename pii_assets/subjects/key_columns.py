"""Find the columns that plainly hold another entity's keys, by their names and their values."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pii_assets.catalogue import words_of
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import (
    IDS,
    NAME_WORDS,
    THINGS,
    Heading,
    is_thing,
    singular,
    topic_of,
)
from pii_assets.subjects.links import ANY_TABLES_KEY, Link, Links
from pii_assets.subjects.people import identity_fields, person_keys
from pii_assets.warehouse.base import Warehouse

SAYS_NOTHING = (
    "'null', 'none', 'n/a', 'na', 'unknown', 'other', 'true', 'false', 'yes', 'no', '[]', '{}', "
    "'not given', 'not provided', 'not available', 'not applicable', 'no name'"
)
_ANYBODY = {"user", "customer", "client", "member", "person", "subscriber", "buyer", "guest"}
_ID_ENDING = re.compile(rf"(?<=...)(?:{'|'.join(sorted(IDS))})$")
_DISTINCTIVE = r"\pL.|.\pL|.{7}"
"""A UUID, a code or a long number. Small numbers turn up in any column."""


@dataclass(frozen=True)
class KeyColumn:
    link: Link
    shared: int
    """How many of its distinct values are keys."""
    evidence: str


def possible_links(links: Links, name: str, keys: Mapping[str, str] | None = None) -> list[Link]:
    """Each unlinked field with each key that it could hold. `keys` default to the primary ones."""
    entity = links.entities[name]
    if keys is None:
        keys = {n: e.primary_key[0] for n, e in links.entities.items() if len(e.primary_key) == 1}
    taken = {field for link in links.of(name) for field in link.fields}
    taken |= {field for link in links if link.owner == name for field in link.to}
    return [
        Link(name, (field.name,), owner, (key,))
        for owner, key in keys.items()
        if owner != name and links.can_own(owner) and not links.is_address_book(owner)
        for field in entity.fields
        if field.name not in taken and field.field_type in ("STRING", "INTEGER")
    ]


def key_columns(
    warehouse: Warehouse,
    entity: EntitySchema,
    rows: str,
    possible: Sequence[Link],
    owners: Mapping[str, str],
) -> Iterator[KeyColumn]:
    """The possible links that hold. `owners` has the relation of each owner that has rows."""
    overlaps = _overlaps(warehouse, entity, rows, possible, owners)
    totals = _distinct_values(warehouse, rows, {field for field, _ in overlaps})
    named = {link.fields for link in possible if is_named(link)}
    for link in possible:
        [field] = link.fields
        shared, distinctive = overlaps.get((field, link.owner), (0, 0))
        if _names_the_key(link):
            yield KeyColumn(link, shared, "its name")
        elif not _numbers_its_own_rows(entity, field) and (
            (shared and _is_the_owners_id(link))
            or (shared and _names_the_owner(link) and is_beyond_chance(shared, totals[field]))
            or (
                link.fields not in named
                and _names_a_synonym(link)
                and shared > 0.9 * totals.get(field, 0)
            )
        ):
            yield KeyColumn(link, shared, "its name and values")
        elif distinctive and is_beyond_chance(distinctive, totals[field]):
            yield KeyColumn(link, shared, "its values")


def named_as_person_keys(links: Links, columns: Sequence[str]) -> dict[str, str]:
    """Those of these columns that have the name of a person's key or token, with its entity."""
    found: dict[str, str] = {}
    for name, entity in links.entities.items():
        # A raw email or phone is the scan's to find: `phone` may as well hold dialling codes.
        scanned = set(identity_fields(entity)) - set(entity.primary_key)
        for fields, unproven in person_keys(links, name):
            if unproven and is_thing(unproven):
                continue
            matches = [
                [
                    column
                    for key in {field, entity.published_name(field) or field} - scanned
                    for column in columns
                    if _names_the_key(Link("", (column,), name, (key,)))
                ]
                for field in fields
            ]
            if matches and all(matches):
                owner = next((x.owner for x in links.owners(name) if x.fields == fields), name)
                found = dict.fromkeys(matches[-1], owner) | found
    return found


def is_named(link: Link) -> bool:
    """Whether the field's name points at this owner."""
    return _names_the_key(link) or _names_the_owner(link)


def is_beyond_chance(matches: int, total: int) -> bool:
    """Whether so many matches are no accident: over half, or a fifth and at least three."""
    return matches * 2 > total or (matches >= 3 and matches * 5 >= total)


def _numbers_its_own_rows(entity: EntitySchema, field: str) -> bool:
    """Whether the field is a key that is named for its own table, as `users.user_id` is."""
    named_for = singular("".join(_without_id(field)))
    table = singular("".join(words_of(entity.entity_name)))
    return [field] == entity.primary_key and named_for == table


def _without_id(name: str) -> list[str]:
    """A name's words, less what only says "id", be it a word or an ending as in `personid`."""
    return [_ID_ENDING.sub("", word) for word in words_of(name) if word not in IDS]


def _subject_of(link: Link) -> list[str]:
    """The field's last word other than "id", with and without such an ending, as for `casino`."""
    whole = [word for word in words_of(link.fields[0]) if word not in IDS]
    return [singular(word) for word in (*whole[-1:], *_without_id(link.fields[0])[-1:])]


def _owner_names(link: Link) -> set[str]:
    by_key = _without_id(link.to[0])
    return {topic_of(link.owner), singular(topic_of(link.owner)), *by_key[-1:]} - {""}


def _names_the_key(link: Link) -> bool:
    """Whether the field has the key's name, as `user_id` and `userid` have for `users.id`."""
    name, key = ("".join(words_of(field)) for field in (*link.fields, *link.to))
    if link.to[0].lower() not in ANY_TABLES_KEY:
        return name == key
    return any(name in (owner + key, key + owner) for owner in _owner_names(link))


def _is_the_owners_id(link: Link) -> bool:
    """Whether the field is the owner's name plus "id", as `personid` is for `person`."""
    name, key = ("".join(words_of(field)) for field in (*link.fields, *link.to))
    return key.endswith("id") and name == f"{singular(topic_of(link.owner))}id"


def _names_the_owner(link: Link) -> bool:
    """Whether the field names the owner, as `customer_no` and `billing_customer_id` do."""
    *qualifiers, last = words_of(link.owner)
    # `order_type_id` does not name `user_type`.
    is_vague = bool(qualifiers) and Heading.of((last,)).says(THINGS | NAME_WORDS)
    if is_vague and qualifiers[-1] not in words_of(link.fields[0]):
        return False
    return not _owner_names(link).isdisjoint(_subject_of(link))


def _names_a_synonym(link: Link) -> bool:
    """Whether the field has a synonym of the owner's name, as `user_id` has for `customers`."""
    subject = _subject_of(link)
    return not (_ANYBODY.isdisjoint(subject) or _ANYBODY.isdisjoint(_owner_names(link)))


def _overlaps(
    warehouse: Warehouse,
    entity: EntitySchema,
    rows: str,
    possible: Sequence[Link],
    owners: Mapping[str, str],
) -> dict[tuple[str, str], tuple[int, int]]:
    """By field and owner: how many distinct values are keys, and how many distinctive keys."""
    sql, literal = warehouse.sql, warehouse.literal
    keys = {link.owner: link.to[0] for link in possible if link.owner in owners}
    fields = list(dict.fromkeys(link.fields[0] for link in possible))
    if not keys:
        return {}
    cells = [f"{sql['text'](warehouse.quoted(field))} as c{n}" for n, field in enumerate(fields)]
    all_keys = " union all ".join(
        f"select {literal(owner)} as key_owner, {sql['text'](warehouse.quoted(key))} as cell "
        f"from {owners[owner]}"
        for owner, key in keys.items()
    )
    is_distinctive, has_letter = (
        sql["matches"]("cell", literal(p)) for p in (_DISTINCTIVE, r"\pL")
    )
    found = warehouse.rows(
        f"""
        select place, key_owner, count(*), {sql["count_if"](is_distinctive)},
            {sql["count_if"](f"{is_distinctive} and {has_letter}")}
        from (
            select distinct place, key_owner, cell
            from (
                select * from (select {", ".join(cells)} from {rows})
                unpivot (cell for place in ({", ".join(f"c{n}" for n in range(len(fields)))}))
            ) as own_cells
            join ({all_keys}) as all_keys using (cell)
        )
        where lower(cell) not in ({SAYS_NOTHING})
        group by 1, 2
        """
    )
    overlaps = {}
    for place, owner, shared, distinctive, lettered in found:
        field = fields[int(place[1:])]
        # Two tables may well number their own rows alike.
        overlaps[field, owner] = shared, lettered if [field] == entity.primary_key else distinctive
    return overlaps


def _distinct_values(warehouse: Warehouse, rows: str, fields: Collection[str]) -> dict[str, int]:
    counts = ", ".join(f"count(distinct {warehouse.quoted(field)})" for field in fields)
    [found] = warehouse.rows(f"select {counts} from {rows}") if fields else [()]
    return dict(zip(fields, found, strict=True))
