"""Which records are people, and which columns stand for one person."""

from collections.abc import Iterator
from typing import NamedTuple

from pii_assets.catalogue import words_of
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import IDS, ROLES, STAFF, THINGS, Heading, is_thing, topic_of
from pii_assets.subjects.links import Link, Links, file_of

ONE_A_PERSON = ("SSN", "ID", "EMAIL", "PHONE")
"""The kinds whose value is one person's, the surest first."""
_WEAKER_SIGNS = (("NAME", "DOB"), ("ACCOUNT", "PAYMENT", "IP", "ADDRESS"))


class PersonKey(NamedTuple):
    fields: tuple[str, ...]
    """Empty for the record itself, in an entity that has no key."""
    unproven: str = ""
    """The entity whose records must be shown to be different people before this counts them."""


def person_keys(links: Links, name: str, seen: tuple[str, ...] = ()) -> Iterator[PersonKey]:
    """The fields that stand for the person whom a row is about: keys first, then tokens."""
    entity, owners = links.entities[name], links.owners(name)
    key = tuple(entity.primary_key)
    if is_table_of_people(links, name):
        yield PersonKey(key)
    elif not owners and entity.own_treatments:
        yield PersonKey(key, unproven=name)
    else:
        for link in (link for link in owners if link.owner not in seen):
            for theirs in person_keys(links, link.owner, (*seen, name)):
                if theirs.fields == link.to or not theirs.fields:
                    yield PersonKey(link.fields, theirs.unproven)
                    break
    own = identity_fields(entity)
    yield from (PersonKey((field,)) for field in own if entity.kind_of(field) in ONE_A_PERSON)


def per_person_fields(links: Links, name: str) -> set[str]:
    """The keys that a mart may not show, since they lead straight to a person."""
    entity = links.entities[name]
    keys = [key.fields for key in person_keys(links, name)]
    keys += [link.fields for link in links.of(name) if links.entities[link.owner].own_treatments]
    keys += [link.fields for link in links.owners(name) if entity.belongs_to]
    return set(entity.primary_key if entity.own_treatments else ()).union(*keys)


def is_table_of_people(links: Links, name: str) -> bool:
    """Whether each key is a person: the file says `belongs_to: []`, or the key's name says so."""
    entity = links.entities[name]
    if links.of(name) and not {"NAME", "EMAIL"} & set(signs_of_a_person(entity)):
        return False
    may_be_people = entity.own_treatments or not is_thing(name)
    if entity.belongs_to == [] and links.can_own(name) and may_be_people:
        return True
    if len(entity.primary_key) != 1 or not links.can_own(name):
        return False
    [key] = entity.primary_key
    # `visit_id` says what it numbers; `id` and `badge` leave that to the table's name.
    words = words_of(key)
    numbered = [word for word in words if word not in IDS]
    names = numbered[-1:] if 0 < len(numbered) < len(words) else [key, topic_of(name)]
    is_named = any(Heading.of((word,)).says(ROLES) for word in names)
    return is_named or entity.kind_of(key) in ONE_A_PERSON


def identity_fields(entity: EntitySchema) -> list[str]:
    """The fields that best distinguish the person of one record from that of another."""
    own_roles = roles_in(entity.entity_name)
    for kinds in (ONE_A_PERSON, *_WEAKER_SIGNS):
        fields = [f for kind in kinds for f, t in entity.own_treatments.items() if t.kind == kind]
        # Beside `email`, a `manager_email` is somebody else's.
        own = [field for field in fields if roles_in(field) <= own_roles]
        if fields := own or ([] if roles_in(topic_of(entity.entity_name)) else fields):
            return fields
    return []


def signs_of_a_person(entity: EntitySchema) -> list[str]:
    kinds = (treatment.kind for treatment in entity.own_treatments.values())
    return [kind for kind in kinds if kind in ("NAME", "EMAIL", "PHONE", "SSN", "DOB")]


def doubt_about(links: Links, link: Link) -> str:
    """What the user has to settle before a default link may take records away, if anything."""
    if links.entities[link.entity].belongs_to is not None:
        return ""
    fields = ", ".join(link.fields)
    start = f"{file_of(link.entity)}: its records have {fields}, but may be"
    declared = f"`belongs_to: [{{entity: {link.owner}, fields: [{fields}]}}]`"
    if may_be_other_people(links, link):
        return (
            f"{start} people in their own right. Add `belongs_to: []` if they stay when a record "
            f"of {link.owner} is erased, or else {declared}."
        )
    if is_beside_the_owner(links, link, links.owners(link.entity)):
        return f"{start} somebody else's. List whose they are under `belongs_to`, as in {declared}."
    return ""


def may_be_other_people(links: Links, link: Link) -> bool:
    """Whether a link's records may be people of their own, not the owner's things.

    For example, customers have the `employee_id` of their adviser, or the key of their store.
    """
    entity, owner = links.entities[link.entity], links.entities[link.owner]
    if not set(entity.primary_key).isdisjoint(link.fields):
        return False
    signs = signs_of_a_person(entity)
    if {"NAME", "EMAIL"}.isdisjoint(signs_of_a_person(owner)):
        # The owner is a thing, so these cannot be copies of its own name or email.
        return bool(signs)
    is_person = signs.count("NAME") > 1 or ("NAME" in signs and ("DOB" in signs or "SSN" in signs))
    return bool(entity.primary_key) and is_person


def is_beside_the_owner(links: Links, link: Link, all_links: list[Link]) -> bool:
    """Whether a link leads to a bystander, such as an order's employee or a store's manager."""
    if links.is_address_book(link.entity):
        return False
    own_roles = roles_in(" ".join([link.owner, *link.to]))
    if is_thing(link.entity) and (roles_in(" ".join(link.fields)) - own_roles) & STAFF:
        return True
    return not leads_to_a_subject(links, link) and any(
        leads_to_a_subject(links, other) for other in all_links
    )


def leads_to_a_subject(links: Links, link: Link, seen: tuple[str, ...] = ()) -> bool:
    """Whether a link reaches people, and not only staff or things."""
    heading = Heading.of((" ".join([*link.fields, topic_of(link.owner)]),))
    if heading.says(STAFF) or link.owner in seen or links.is_address_book(link.owner):
        return False
    owners = links.owners(link.owner)
    if is_table_of_people(links, link.owner) or not owners:
        return not heading.says(THINGS)
    return any(leads_to_a_subject(links, onward, (*seen, link.owner)) for onward in owners)


def roles_in(name: str) -> set[str]:
    return {word.removesuffix("s") for word in words_of(name) if Heading.of((word,)).says(ROLES)}
