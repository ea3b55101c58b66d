"""The field types that hold a database column's values exactly."""

import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from pii_assets.discovery.field_types import DATE, STRING, FieldType
from pii_assets.ingest.databases.tables import SourceColumn

_INTEGER, _WHOLE = FieldType("INTEGER"), FieldType("NUMERIC", 0)
_DECIMALS = [FieldType("NUMERIC", 18), STRING]


def declared_types(column: SourceColumn) -> list[FieldType]:
    """The field types that a column's declared type suggests, the best first.

    Values may not fit: SQLite checks none, and a MySQL BOOLEAN can hold 2.
    """
    match kind := column.type:
        case sa.Boolean() | mysql.TINYINT(display_width=1) | mysql.BIT(length=1):
            return [FieldType("BOOLEAN"), _INTEGER]
        case sa.Integer() | mysql.BIT() | mysql.YEAR():
            return [_INTEGER, _WHOLE]
        case sa.Float():
            return [FieldType("FLOAT")]
        case sa.Numeric(precision=int(digits), scale=scale):
            scale = max(scale or 0, 0)
            is_too_wide = scale > 37 or digits > 38
            return [STRING] if is_too_wide else [FieldType("NUMERIC", scale), *_DECIMALS]
        case postgresql.MONEY():
            return [FieldType("NUMERIC")]
        case sa.Numeric():
            return _DECIMALS
        case sa.DateTime():
            return [FieldType("TIMESTAMP")]
        case sa.Date():
            return [DATE]
    return [] if isinstance(kind, sa.types.NullType) else [STRING]


def holds_bytes(column: SourceColumn) -> bool:
    blobs = (mysql.TINYBLOB, mysql.MEDIUMBLOB, mysql.LONGBLOB)
    return isinstance(column.type, (sa.LargeBinary, sa.BINARY, sa.VARBINARY, *blobs))
