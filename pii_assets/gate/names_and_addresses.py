"""Find the unmasked columns that hold people's names or street addresses, whatever their header."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from pii_assets.gate.findings import RECORD, Finding, first_records
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column
from pii_assets.words.name_columns import Test, personal_kinds

MOST_VALUES = 400
"""How many of a day's distinct values are judged. More would give the same shares."""
_NAME_OR_ADDRESS = r"^\D{2,70}$|\s"


def names_and_addresses(
    warehouse: Warehouse, rows: str, columns: Sequence[Column], day: str = "ingest_date"
) -> Iterator[Finding]:
    if not (texts := [column for column in columns if column.family == "text"]):
        return
    digest = warehouse.macros.lake_dialect()["digest"]("cell")
    values: dict[tuple[date, Column], list[str]] = defaultdict(list)
    for of_day, place, cell in warehouse.rows(
        f"""
        select scan_day, place, left(cell, 300) from ({_cells(warehouse, rows, texts, day)})
        qualify row_number() over (partition by scan_day, place order by {digest}) <= {MOST_VALUES}
        """
    ):
        values[of_day, texts[int(place[1:])]].append(cell)
    for (of_day, column), sample in values.items():
        for kind, test in personal_kinds(sample).items():
            one_day = f"(select * from {rows} where {day} = date '{of_day}')"
            found = _matching(warehouse, _cells(warehouse, one_day, [column], day), test)
            locate = partial(_records_with, warehouse, one_day, column, list(found))
            yield Finding(of_day, column.name, kind, sum(found.values()), locate=locate)


def _cells(warehouse: Warehouse, rows: str, columns: Sequence[Column], day: str) -> str:
    """SQL for each distinct cell that could be a name or an address, with its number of copies."""
    items = (
        f"{warehouse.sql['text'](warehouse.quoted(c.name))} as c{n}" for n, c in enumerate(columns)
    )
    return f"""
        select scan_day, place, cell, count(*) as copies
        from (select {day} as scan_day, {", ".join(items)} from {rows})
        unpivot (cell for place in ({", ".join(f"c{n}" for n in range(len(columns)))}))
        where {warehouse.sql["matches"]("cell", warehouse.literal(_NAME_OR_ADDRESS))}
        group by scan_day, place, cell
    """


def _matching(warehouse: Warehouse, cells: str, test: Test) -> dict[str, int]:
    found = warehouse.rows(f"select cell, copies from ({cells})")
    return {cell: copies for cell, copies in found if test(cell[:300])}


def _records_with(warehouse: Warehouse, rows: str, column: Column, cells: list[str]) -> list[int]:
    staged = warehouse.stage_rows({"cell": "STRING"}, ([cell] for cell in cells))
    is_found = f"{warehouse.quoted(column.name)} in (select cell from {staged})"
    return first_records(warehouse, f"select {RECORD} as record from {rows} where {is_found}")
