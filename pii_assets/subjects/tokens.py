"""Trace a token back to the raw values that it was made from."""

import re
from collections.abc import Collection

from pii_assets.project.key import Key
from pii_assets.subjects.erased_list import Mark
from pii_assets.subjects.identifiers import ASKED, Identifiers, fields_named
from pii_assets.subjects.links import Links
from pii_assets.subjects.search import Search
from pii_assets.subjects.trail import PlacesOf
from pii_assets.warehouse.base import Warehouse


def is_token(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]{64}", value))


def field_behind(links: Links, name: str) -> str:
    """`email` for `email_hash`, the column in which an analyst sees its tokens."""
    prefix, dot, column = name.rpartition(".")
    fields = (
        published.field.name
        for entity in links.entities.values()
        for published in entity.published
        if published.name == column and prefix in ("", entity.entity_name)
    )
    return name if fields_named(links.entities, name) else prefix + dot + next(fields, column)


def values_behind(
    warehouse: Warehouse, links: Links, key: Key, field: str, token: str, places_of: PlacesOf
) -> Collection[str]:
    """The raw values that have this token. A search with the tokens' own key finds them."""
    scope, search = ASKED + field, Search(warehouse, key)
    search.look_for([Mark(scope, token.lower(), "")])
    identifiers = Identifiers(links, [scope])
    return {
        hit.value_of(item)[0].written
        for name, own in fields_named(links.entities, field).items()
        for place in places_of(links.entities[name], [own])
        for hit in search.hits(place, identifiers.matching(place.entity))
        for item in hit.marks
    }
