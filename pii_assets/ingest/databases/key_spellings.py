"""Read a foreign key as its key is spelled, since `alfki` and `ALFKI` get different tokens."""

import warnings
from dataclasses import replace
from typing import TYPE_CHECKING

import sqlalchemy as sa

from pii_assets.ingest.databases.errors import ConnectionLost, DatabaseError
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn, TableName

if TYPE_CHECKING:
    from pii_assets.ingest.databases.base import Database


def with_spellings(database: "Database", table: DatabaseTable) -> DatabaseTable:
    columns = [replace(c, respelled=_respelled(database, table, c)) for c in table.columns]
    return DatabaseTable(table.name, columns)


def _respelled(
    database: "Database",
    table: DatabaseTable,
    column: SourceColumn,
    row: str = "t",
    seen: tuple[tuple[TableName, str], ...] = (),
) -> str:
    """SQL that looks the key up, and that key's own key in turn. Empty if there is no need."""
    here, quoted = (table.name, column.name), database.quoted
    if here in seen or not isinstance(column.type, sa.String) or isinstance(column.type, sa.Enum):
        return ""
    with warnings.catch_warnings(action="ignore"):
        keys = database.catalogue.get_foreign_keys(table.name.name, table.name.schema)
    for key in keys:
        pairs = dict(zip(key["constrained_columns"], key["referred_columns"], strict=False))
        if column.name not in pairs:
            continue
        owner = _readable(database, TableName(key["referred_schema"], key["referred_table"]))
        target = owner.column(pairs[column.name]) if owner else None
        if owner and target and database.compares_loosely(owner.name, target):
            other = f"{row}k"
            onward = _respelled(database, owner, target, other, (*seen, here))
            # The key comes first, since SQLite compares by the collation on the left.
            same = (f"{other}.{quoted(to)} = {row}.{quoted(own)}" for own, to in pairs.items())
            return (
                f"coalesce((select min({onward or f'{other}.{quoted(target.name)}'}) "
                f"from {database.relation(owner.name)} {other} where {' and '.join(same)}), "
                f"{row}.{quoted(column.name)})"
            )
    return ""


def _readable(database: "Database", name: TableName) -> DatabaseTable | None:
    try:
        return database.described(name)
    except ConnectionLost:
        raise
    except DatabaseError:
        return None  # then it is not copied either, and nothing joins it
