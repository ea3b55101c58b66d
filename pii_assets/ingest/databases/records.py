"""A database's rows as JSON records in the local DuckDB, on their way to the lake."""

from collections.abc import Collection
from datetime import date, datetime
from pathlib import Path

import duckdb

from pii_assets.ingest.databases.errors import DatabaseError
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn
from pii_assets.reading.contract import MAX_RECORD_BYTES, MEGABYTE
from pii_assets.reading.csv_rows import SIZE_LIMITS
from pii_assets.reading.exact_numbers import LONG_DECIMAL, NOT_FINITE, quote_numbers
from pii_assets.reading.json_paths import find_paths
from pii_assets.reading.target import Target, literal
from pii_assets.reading.text import exact_path
from pii_assets.schema.paths import Steps
from pii_assets.warehouse.base import Row, Warehouse
from pii_assets.warehouse.local import guarded


class FetchedRecords:
    def __init__(self, warehouse: Warehouse, name: str) -> None:
        self._warehouse = warehouse
        self._name = name

    def fill(self, file: Path, table: DatabaseTable, day: date | None) -> None:
        """Load a dump. With no `day`, each row takes that of its date column, in order of time."""
        moment = "try_cast(dated as timestamptz)"
        days = f"date '{day}'" if day else f"{moment}::date"
        select = f"select {days} as day, content from ({records_in(file, table)})"
        order = "" if day else f"order by {moment}"
        create_records(self._warehouse.local, self._name, f"{select} {order}")

    def checksums(self) -> dict[date | None, str]:
        """A checksum of each day's rows, whatever their order."""
        days = self._rows(f"select day, count(*), sum(hash(content)) from {self._name} group by 1")
        return {day: f"{size} {digest}" for day, size, digest in days}

    def counts(self, days: Collection[date]) -> dict[date, int]:
        return dict(self._rows(f"select day, count(*) from {self._on(days)} group by 1"))

    def places(self, day: date) -> list[Steps]:
        """The leaves of a day's records, by the same code that finds them in a file."""
        columns = "rowid, content, 0 as file_id, null as problem"
        target = Target(self._warehouse.local, f"(select {columns} from {self._on([day])})", 0)
        with guarded():
            return list(map(tuple, find_paths(target)))

    def lake_rows(self, days: Collection[date], source: str, arrival: int, now: datetime) -> str:
        return f"""
            select
                content, timestamp '{now:%Y-%m-%d %H:%M:%S.%f}' as ingested_at, day as ingest_date,
                {literal(source)} as _source_file, {arrival}::bigint as _arrival,
                rowid + 1 as _record, null::varchar as _reason, null::varchar as _envelope,
                null::boolean as _day_first, false as _decimal_comma
            from {self._on(days)}
        """

    def drop(self) -> None:
        self._rows(f"drop table {self._name}")

    def _on(self, days: Collection[date]) -> str:
        return f"{self._name} where day in ({', '.join(literal(str(day)) for day in days)})"

    def _rows(self, sql: str) -> list[Row]:
        with guarded():
            return self._warehouse.local.execute(sql).fetchall()


def create_records(db: duckdb.DuckDBPyConnection, name: str, select: str) -> None:
    """Create a local table from a select over `records_in`."""
    with guarded():
        try:
            db.execute(f"create or replace table {name} as {select}")
        except duckdb.InvalidInputException:
            raise DatabaseError(
                f"A row is larger than the limit of {MAX_RECORD_BYTES // MEGABYTE} MB. "
                "Name a view without its large column in `source_table`."
            ) from None


def records_in(file: Path, table: DatabaseTable) -> str:
    """A query for each row's `content`, and the text of its date column as `dated`."""
    cells = {f"c{place}": column for place, column in enumerate(table.columns)}
    pairs = ", ".join(f"{literal(c.name)}, {_value(cell, c)}" for cell, c in cells.items())
    types = ", ".join(f"{cell}: 'varchar'" for cell in ("dated", *cells))
    return f"""
        select dated, json_object({pairs})::varchar as content
        from read_csv(
            {exact_path(file)}, auto_detect = false, hive_partitioning = false, {SIZE_LIMITS},
            header = false, delim = ',', quote = '"', escape = '"', comment = '', new_line = '\\n',
            allow_quoted_nulls = false, columns = {{{types}}}
        )
    """


def _value(cell: str, column: SourceColumn) -> str:
    """SQL for a cell in the record: parsed if it is valid JSON, else text, which loses no digit."""
    if not column.is_json:
        return cell
    exact = quote_numbers(cell, f"{LONG_DECIMAL}|{NOT_FINITE}")
    return f"coalesce(try(json({exact})), to_json({cell}))"
