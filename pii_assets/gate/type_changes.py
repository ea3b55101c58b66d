"""Find the stored values that a column's new type cannot hold."""

from collections.abc import Collection, Sequence
from datetime import date

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column, TableId


def days_losing_values(
    warehouse: Warehouse, table: TableId, columns: Sequence[Column], days: Collection[date]
) -> dict[Column, set[date]]:
    """By new column, those of `days` on which a value would not survive the way there and back."""
    stored = {column.name.lower(): column for column in warehouse.columns(table)} if days else {}
    losing = {}
    for new in columns:
        old = stored.get(new.name.lower(), new)
        if old.type == new.type:
            continue
        name = warehouse.quoted(old.name)
        is_lost = f"{name} is not null"
        if not (old.is_nested or new.is_nested):
            there = warehouse.macros.sql_text("_pii_converted")
            is_lost += f" and {warehouse.sql['try_cast'](there, old.type)} is distinct from {name}"
        value = "null" if old.is_nested or new.is_nested else warehouse.converted(old, new)
        rows = f"(select *, {value} as _pii_converted from {warehouse.days_of(table, days)})"
        if found := warehouse.rows(f"select distinct ingest_date from {rows} where {is_lost}"):
            losing[new] = {day for (day,) in found}
    return losing
