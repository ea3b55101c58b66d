"""Give a table other columns, by copying its rows into a new one."""

from collections.abc import Sequence

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.duckdb.compression import declared_for
from pii_assets.warehouse.duckdb.storage import check_types
from pii_assets.warehouse.tables import Column, TableId


def reshape_table(
    warehouse: Warehouse, table: TableId, columns: Sequence[Column], new_rows: str
) -> None:
    """Make the table anew, unless it has these columns and rows. `new_rows` set the compression."""
    check_types(columns)
    name, present = warehouse.name_of(table), warehouse.columns(table)
    if present == list(columns) and warehouse.rows(f"select 1 from {name} limit 1"):
        return
    draft = warehouse.name_of(table._replace(name=f"{table.name} draft"))
    statements = [f"create table {draft} ({declared_for(warehouse, columns, new_rows)})"]
    if kept := {column.name.lower(): column for column in present}:
        values = (
            warehouse.converted(old, new) if (old := kept.get(new.name.lower())) else "null"
            for new in columns
        )
        copy = f"insert into {draft} select {', '.join(values)} from {name}"
        statements += [copy, f"drop table {name}"]
    renaming = f"alter table {draft} rename to {warehouse.quoted(table.name)}"
    warehouse.transaction([*statements, renaming])
