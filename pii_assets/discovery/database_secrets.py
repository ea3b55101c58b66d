"""Columns that let their reader act as somebody: bearer tokens, session keys and API keys."""

import sqlalchemy as sa

from pii_assets.discovery.cells import Cells
from pii_assets.discovery.database_samples import Sample
from pii_assets.discovery.formats import share_like
from pii_assets.discovery.plain_values import are_generated_keys
from pii_assets.ingest.databases.tables import SourceColumn
from pii_assets.schema.headings import ROLES, Heading, vocabulary

_SECRETS = vocabulary("""
    token authtoken accesstoken refreshtoken secret session apikey credential password nonce otp
    invitation invite
""")
_KINDS_OF_KEY = vocabulary("api access auth license licence activation recovery reset private")
_HOLDERS = vocabulary("key code value hash digest")


def is_secret(sample: Sample, column: SourceColumn, cells: Cells) -> bool:
    """Whether a column holds secrets: by its name, its table's name, or its long random values."""
    if isinstance(column.type, sa.Integer | sa.Numeric | sa.Boolean | sa.Date | sa.DateTime):
        return False
    own, is_key = cells.heading, [column.name] == sample.primary_key
    is_code = not cells.values or share_like(r"\S{6,}", cells.values) >= 0.8
    if _says_secret(Heading.of((sample.table.name.name,))) and (is_key or own.is_about(_HOLDERS)):
        return is_code
    if own.is_about(_SECRETS) or (own.is_about(_HOLDERS) and _says_secret(own)):
        return is_code
    is_random = share_like(r"(?=.*\d)(?=.*[a-z])[\w+/=.-]{20,}", cells.values) >= 0.8
    is_random = is_random and not are_generated_keys(cells.values)
    return is_random and (is_key or own.words == ["key"]) and _is_somebodys(sample)


def _says_secret(name: Heading) -> bool:
    return name.says(_SECRETS) or (name.says(_KINDS_OF_KEY) and name.says({"key", "code"}))


def _is_somebodys(sample: Sample) -> bool:
    names = [column.name for column in sample.table.columns]
    names += [key.table.name for key in sample.foreign_keys]
    return any(Heading.of((name,)).says(ROLES | {"account", "email"}) for name in names)
