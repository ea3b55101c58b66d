"""Statements that do in one job what the shared SQL does in several."""

from collections.abc import Iterable, Sequence
from datetime import date

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import TableId

LONGEST_VALUES = 100_000
"""In characters. Longer ones are slow to parse, and a statement has a limit."""


def merge_of_days(
    warehouse: Warehouse, table: TableId, days: Iterable[date], columns: Sequence[str], source: str
) -> str:
    """A MERGE that replaces these days' rows by the source's, without comparing any."""
    names = ", ".join(map(warehouse.quoted, columns))
    values = ", ".join(f"_new.{warehouse.quoted(name)}" for name in columns)
    return (
        f"merge into {warehouse.name_of(table)} as _old "
        f"using (select {names} from {source}) as _new on false "
        f"when not matched by source and {warehouse.on_days(days, '_old.ingest_date')} then delete "
        f"when not matched then insert ({names}) values ({values})"
    )


def insertion_of_values(
    warehouse: Warehouse, table: TableId, columns: Iterable[str], rows: Iterable[Sequence[object]]
) -> str | None:
    """An insert with the rows in its text. None if there are none, or too many."""

    def literal(value: object) -> str:
        if value is None:
            return "null"
        # BigQuery takes a text for the date that its column needs.
        return str(value) if isinstance(value, int) else warehouse.literal(str(value))

    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    if not 0 < len(values) <= LONGEST_VALUES:
        return None
    names = ", ".join(map(warehouse.quoted, columns))
    return f"insert into {warehouse.name_of(table)} ({names}) values {values}"
