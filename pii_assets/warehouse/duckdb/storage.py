"""Write files that DuckDB 1.4 and later can open."""

import re
from collections.abc import Iterable
from pathlib import Path

import duckdb

from pii_assets.macros import macros_for
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.duckdb.copying import delete
from pii_assets.warehouse.tables import Column

_VERSION = "v1.4.0"
# In a struct, a field's name stands before a space.
_NEWER_TYPES = re.compile(r"(?:^|[ (])(VARIANT|TUPLE|TIMESTAMPTZ_NS|TYPE)(?:$|[(),\[])")


def check_types(columns: Iterable[Column]) -> None:
    """Refuse a column of a newer type, which would keep an older DuckDB out of the whole file."""
    for column in columns:
        if found := _NEWER_TYPES.search(column.type):
            raise WarehouseError(
                f"{column.name} has the type {found[1]}, which DuckDB 1.4 cannot open. "
                "Cast it, such as to JSON, a STRUCT with named fields or TIMESTAMPTZ."
            )


def is_too_new(db: duckdb.DuckDBPyConnection, layer: str) -> bool:
    select = "select tags['storage_version'] from duckdb_databases() where database_name = ?"
    [(version,)] = db.execute(select, [layer]).fetchall()
    return tuple(map(int, re.findall(r"\d+", version))) > (1, 4, 0)


def newer_parts(db: duckdb.DuckDBPyConnection, layer: str) -> list[str]:
    """What an earlier release or another tool has stored there that DuckDB 1.4 cannot hold."""
    select = """
        select 'column ' || table_name || '.' || column_name
        from duckdb_columns() semi join duckdb_tables() using (table_oid)
        where database_name = $1 and regexp_matches(data_type, $2)
        union all
        select 'nested schema ' || schema_name from duckdb_schemas()
        where database_name = $1 and parent_schema is not null
        union all
        select 'trigger ' || trigger_name from duckdb_triggers() where database_name = $1
    """
    return sorted(name for (name,) in db.execute(select, [layer, _NEWER_TYPES.pattern]).fetchall())


def write_anew(db: duckdb.DuckDBPyConnection, path: Path, layer: str | None = None) -> None:
    """Write a file with all that an attached layer holds, or an empty one."""
    delete(path)
    is_kept_newer = layer and is_too_new(db, layer) and newer_parts(db, layer)
    options = "" if is_kept_newer else f"(storage_version '{_VERSION}')"
    db.execute(f"attach {macros_for('duckdb').sql_literal(str(path))} as draft {options}")
    if layer:
        db.execute(f"checkpoint {layer}; copy from database {layer} to draft; checkpoint draft")
    db.execute("detach draft")
