"""The SQL that reads an entity's `source_table`. Its rows never leave the warehouse."""

from collections.abc import Iterable
from datetime import date, timedelta

from pii_assets.ingest.table_days import ARRIVAL
from pii_assets.reading.exact_numbers import LONG_DECIMAL, NOT_FINITE, quote_numbers
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.paths import steps_of
from pii_assets.schema.records import UNREADABLE
from pii_assets.warehouse.base import Warehouse, WarehouseError
from pii_assets.warehouse.tables import Column, OutsideTable

_DAY_MICROSECONDS = 86_400_000_000
_SHARDS = 1000


class SourceRows:
    def __init__(self, warehouse: Warehouse, entity: EntitySchema, table: OutsideTable) -> None:
        self._warehouse, self._entity, self._table = warehouse, entity, table
        macros = warehouse.macros
        self._sql = macros.lake_dialect() | macros.scan_dialect() | macros.source_dialect()
        self._sql |= warehouse.sql
        self._columns = {column.name.lower(): column for column in table.columns}
        if not table.columns:
            raise WarehouseError("There is no such table. Create it, or mend `source_table`.")
        dated = self._columns.get(entity.date_column.lower())
        if not dated or dated.family != "date":
            raise WarehouseError(
                f"It has no date or timestamp named {entity.date_column}. "
                "Name the column that gives each row's day in `source_date_column`."
            )
        self._dated = warehouse.quoted(dated.name)

    @property
    def is_raw(self) -> bool:
        """Whether the table holds JSON in `content`, rather than a field of that name."""
        declared = {steps_of(path)[0].lower() for f in self._entity.fields for path in f.paths}
        is_bare = len(self._columns) == 2
        return {"content", "ingested_at"} <= self._columns.keys() and (
            is_bare or "content" not in declared
        )

    def checksums(self) -> dict[date | None, str]:
        """A checksum of each day, which changes when its rows do."""
        if self._table.partitions is not None:
            return self._table.partitions
        names = ", ".join(self._warehouse.quoted(column.name) for column in self._table.columns)
        days = self._warehouse.rows(
            f"select cast({self._dated} as date), count(*), "
            f"sum(mod({self._sql['digest'](names)}, 1000000007)) "
            f"from {self._table.relation} group by 1"
        )
        return {day: f"{rows} {digest}" for day, rows, digest in days}

    def select(self, days: Iterable[date]) -> str:
        """These days as rows of the lake."""
        sql, types = self._sql, self._sql["types"]
        # Plain bounds on the column itself, whatever its type, so that partitions are skipped.
        on_days = " or ".join(
            f"({self._dated} >= '{day}' and {self._dated} < '{day + timedelta(1)}')" for day in days
        )
        documents = f"""(
            select cast({self._dated} as timestamp) as ingested_at, {self._document()} as document
            from {self._table.relation} where {on_days}
        )"""
        is_object = f"{sql['json_kind']('item')} = 'object'"
        # Later rows get higher numbers. Shards keep a bulk load from being sorted on one worker.
        shard = f"abs(mod({sql['digest']('document')}, {_SHARDS}))"
        moment = f"mod({sql['microseconds']('ingested_at')}, {_DAY_MICROSECONDS})"
        return f"""
            select
                if(is_object, item, {sql["json"]("item")}) as content,
                ingested_at, cast(ingested_at as date) as ingest_date,
                {self._warehouse.literal(self._entity.source_table or "")} as _source_file,
                cast({ARRIVAL} as {types["INTEGER"]}) as _arrival,
                {moment} * 100000000 + shard + {_SHARDS} * row_number() over (
                    partition by ingested_at, shard order by document, place
                ) as _record,
                if(is_object, null, '{UNREADABLE}: a row holds no JSON record') as _reason,
                {sql["text"]("null")} as _envelope,
                cast(null as {types["BOOLEAN"]}) as _day_first, false as _decimal_comma
            from (
                select
                    *, cast({shard} as {types["INTEGER"]}) as shard,
                    is_found and {is_object} as is_object
                from ({self._items(documents)})
            )
        """

    def _document(self) -> str:
        sql, quoted = self._sql, self._warehouse.quoted
        if not self.is_raw:
            members = (sql["member"](quoted(c.name), self._exact(c)) for c in self._table.columns)
            return str(sql["json_row"](", ".join(members)))
        content = self._columns["content"]
        text = quoted(content.name)
        if content.family != "text":
            text = sql["json"](text)
        return quote_numbers(text, f"{LONG_DECIMAL}|{NOT_FINITE}", self._warehouse.dialect)

    def _exact(self, column: Column) -> str:
        """SQL for a column, with a number as text, since a JSON number could lose digits."""
        name = self._warehouse.quoted(column.name)
        return str(self._sql["text"](name)) if column.family == "number" else name

    def _items(self, documents: str) -> str:
        """Each record as `item`: the array's elements, or the document if it has no array."""
        sql, records = self._sql, self._entity.records
        if not self.is_raw:
            return f"select *, true as is_found, document as item, 0 as place from {documents}"
        path = self._warehouse.macros.json_path(
            records.removesuffix("[]").split(".") if records else []
        )
        valid = f"if({sql['json_kind']('document')} is null, null, document)"
        has_array = f"coalesce(starts_with({sql['json_at'](valid, path)}, '['), false)"
        arrays = f"""(
            select *, has_array or {not records} as is_found,
                if(has_array, {sql["json_items"](valid, path)}, [coalesce(document, '')]) as items
            from (select *, {has_array} as has_array from {documents})
        )"""
        return str(sql["numbered"](arrays, "items"))
