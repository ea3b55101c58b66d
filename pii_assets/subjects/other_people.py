"""Which parts of a person's record are about somebody else."""

from collections.abc import Collection
from typing import NamedTuple

from pii_assets.catalogue import words_of
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import Heading, is_thing
from pii_assets.subjects.identifiers import ASKED, Identifier, is_in_element
from pii_assets.subjects.links import Links
from pii_assets.subjects.people import (
    ONE_A_PERSON,
    identity_fields,
    may_be_other_people,
    roles_in,
)

_ANYBODY = {"customer", "client", "user", "person", "member", "holder", "owner"}
_RELATIONS = {"emergency", "kin", "mother", "father", "child", "partner", "referrer", "friend"}


class Share(NamedTuple):
    """How much of one record is the person's."""

    others: set[str]
    """The fields that are, or may be, about somebody else."""
    is_shared: bool
    """The record is as much somebody else's, so what is not declared cannot be attributed."""
    roles: set[str]
    """The words, such as `sender`, that stand for the person in this record."""

    def is_anothers(self, name: str) -> bool:
        """Whether a column's name speaks of somebody else, as `manager_email` does."""
        return bool(_roles(name) - self.roles)


def share_of(
    links: Links, entity: EntitySchema, matched: Collection[Identifier], filled: Collection[str]
) -> Share:
    """Work out which of a record's fields are about somebody else.

    `matched` found the record, and `filled` are those of its linked fields that have a value.
    """
    name = entity.entity_name
    own = {field for item in matched for field in item.fields}
    to_people = [link for link in links.of(name) if links.can_own(link.owner)]
    followed = [link for link in to_people if own.issuperset(link.fields)]
    strange = [x for x in to_people if x not in followed and set(filled).issuperset(x.fields)]
    # A store or a product has personal data at times, but is not somebody else.
    strange = [x for x in strange if x.owns or not is_thing(x.owner)]
    other_owners = sum(link.owns for link in strange)
    is_shared = other_owners > (0 if followed else 1)
    if not any(item.is_direct for item in matched):  # such as an employee's children
        is_shared |= any(may_be_other_people(links, link) for link in followed)
    is_element = all(item.of_element for item in matched)
    share = Share(set(), is_shared or is_element, _own_roles(links, entity, own))
    share.others.update(field for link in strange for field in link.fields)
    for field in (field for field in entity.fields if field.name not in entity.primary_key):
        is_anothers = any(map(share.is_anothers, field.source_names))
        if field.name in entity.own_treatments:
            is_anothers |= is_shared or is_in_element(entity, [field.name]) != is_element
        elif not Heading.of((field.name,)).is_id:
            continue
        if is_anothers:
            share.others.add(field.name)
    share.others.difference_update(own)
    return share


def names_a_bystander(links: Links, entity: EntitySchema, field: str) -> bool:
    """Whether a field names somebody else than the person whom its record is about."""
    if entity.kind_of(field) not in (*ONE_A_PERSON, "NAME") or field in entity.primary_key:
        return False
    own_roles = _own_roles(links, entity, ())
    has_a_subject = any(_roles(other) <= own_roles for other in identity_fields(entity))
    return has_a_subject and bool(_roles(field) - own_roles)


def is_asked_for(matched: Collection[Identifier]) -> bool:
    return any(item.scope.startswith(ASKED) for item in matched)


def _own_roles(links: Links, entity: EntitySchema, matched: Collection[str]) -> set[str]:
    owners = links.all_owners(entity.entity_name)
    paths = [path for field in matched for path in entity.field(field).source_names]
    return _ANYBODY | _roles(" ".join([entity.entity_name, *entity.primary_key, *owners, *paths]))


def _roles(name: str) -> set[str]:
    words = set(words_of(name))
    # `contact_email` is a way to reach the person, and `contact_name` is somebody else.
    harmless = set() if "name" in words else {"contact"}
    return (roles_in(name) | words & _RELATIONS) - harmless
