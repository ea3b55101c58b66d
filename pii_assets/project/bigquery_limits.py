"""Refuse an entity that BigQuery cannot hold, before anything is loaded."""

import unicodedata
from collections.abc import Iterator

from pii_assets.errors import UsageError
from pii_assets.project.statement_sizes import LONGEST_STATEMENT, estimated_sizes
from pii_assets.schema.entity import EntitySchema

LONGEST_NAME = 300
_RESERVED_STARTS = (
    *("_TABLE_", "_FILE_", "_PARTITION", "_ROW_TIMESTAMP", "__ROOT__", "_COLIDENTIFIER"),
    *("_CHANGE_SEQUENCE_NUMBER", "_CHANGE_TYPE", "_CHANGE_TIMESTAMP"),
)
_CATEGORIES = ("L", "M", "N", "Pc", "Pd")
_SIGNS = "&%=+:'<>#| "


def check_fits_bigquery(entity: EntitySchema, shown: str) -> None:
    if problems := [f"{shown}: {problem}" for problem in _problems(entity)]:
        raise UsageError("\n".join(problems))


def _problems(entity: EntitySchema) -> Iterator[str]:
    for field in entity.fields:
        if fault := _fault_of(field.name):
            fix = "Give it another name, and its name in the source as `path`."
            yield f"field {field.name}: {fault}. {fix}"
        if field.name in entity.primary_key and field.field_type == "FLOAT":
            fix = "Make it NUMERIC, INTEGER or STRING."
            yield f"field {field.name}: on BigQuery a FLOAT cannot be in `primary_key`. {fix}"
    for column in entity.published:
        if (fault := _fault_of(column.name)) and not _fault_of(column.field.name):
            yield f"field {column.field.name}: {fault}. Rename its column {column.name}."
    size, cause = max(estimated_sizes(entity))
    if size > LONGEST_STATEMENT:
        yield (
            f"its SQL would pass the 1 MB that BigQuery takes: it has too many {cause}. "
            "Split its fields between two entities."
        )


def _fault_of(name: str) -> str | None:
    if len(name) > LONGEST_NAME:
        return f"BigQuery allows a column's name {LONGEST_NAME} characters"
    for start in _RESERVED_STARTS:
        if name.upper().startswith(start):
            return f"BigQuery lets no column's name start with {start.lower()}"
    for sign in name:
        if sign not in _SIGNS and not unicodedata.category(sign).startswith(_CATEGORIES):
            return f"BigQuery allows no {sign} in a column's name"
    return None
