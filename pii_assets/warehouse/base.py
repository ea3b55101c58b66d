"""What the pipeline asks of a warehouse. SQL that both warehouses share is written here, once."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext
from datetime import date
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.macros import Macros, macros_for
from pii_assets.project.folder import Project
from pii_assets.warehouse.pool import pool_of
from pii_assets.warehouse.tables import (
    KEY_TABLE,
    LAYERS,
    Column,
    Labels,
    OutsideTable,
    Stamp,
    TableId,
)

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Row = tuple[Any, ...]


class WarehouseError(PiiAssetsError):
    """A statement failed. Databases quote the offending value, so the message is our own."""

    def __init__(self, message: str, *, caused_by_data: bool = False) -> None:
        super().__init__(message)
        self.caused_by_data = caused_by_data


class Warehouse(ABC):
    dialect: str
    jobs_at_once = 1
    """How many statements are worth running together just now."""

    def __init__(self, project: Project) -> None:
        self.project = project

    @abstractmethod
    def opened(
        self, *, write: bool = False, layers: Collection[str] = LAYERS
    ) -> AbstractContextManager[Self]:
        """Connect, waiting for whoever has the warehouse. Writing creates what is missing."""

    @abstractmethod
    def dbt_target(self) -> dict[str, Any]:
        """The dbt profile's output that reaches this warehouse."""

    @abstractmethod
    def location(self, layer: str) -> tuple[str, str]:
        """The layer's database and schema."""

    @abstractmethod
    def rows(self, sql: str) -> list[Row]: ...

    @abstractmethod
    def user_query(self, sql: str) -> tuple[list[str], Iterable[Row]]:
        """Column names and rows of a user's query, which may read only the opened layers."""

    @abstractmethod
    def transaction(self, statements: Sequence[str]) -> None:
        """Run statements on one layer: all of them or none."""

    @abstractmethod
    def columns(self, table: TableId) -> list[Column]:
        """A table's columns; none if it does not exist."""

    @abstractmethod
    def tables(self, layer: str) -> list[TableId]:
        """The layer's tables, whoever made them, without its views."""

    @abstractmethod
    def row_count(self, table: TableId) -> int:
        """How many rows a table has, without reading them; 0 if it does not exist."""

    @abstractmethod
    def create_as(self, table: TableId, select: str) -> None:
        """Create or replace a table in one step."""

    @abstractmethod
    def reshape(self, table: TableId, columns: Sequence[Column], new_rows: str) -> None:
        """Give a table the columns for `new_rows`, creating it if need be and keeping its rows."""

    @abstractmethod
    def outside_table(self, name: str, date_column: str) -> OutsideTable:
        """A table that another tool loads, by its name in an entity's `source_table`."""

    @abstractmethod
    def diagnose(self) -> Iterator[Diagnosis]:
        """What is right and wrong with the set-up. Needs no opening, and changes nothing."""

    @abstractmethod
    def label(self, table: TableId, labels: Labels) -> None: ...

    @abstractmethod
    def create_view(self, view: TableId, select: str, labels: Labels) -> None: ...

    @abstractmethod
    def name_in_view(self, table: TableId) -> str:
        """How a view names a table of its own layer."""

    @property
    @abstractmethod
    def local(self) -> "DuckDBPyConnection":
        """A DuckDB on this machine, for reading files."""

    @abstractmethod
    def stage(self, local_select: str) -> str:
        """Make the rows of a query on `local` readable in the warehouse; returns their relation."""

    @abstractmethod
    def export(self, select: str, folder: Path, file_format: str) -> None:
        """Write a query's rows as files into an empty folder."""

    @abstractmethod
    def purge_on_close(self) -> None:
        """Make deleted rows leave the storage too, as far as the warehouse lets us."""

    @abstractmethod
    def explain(self, error: str) -> WarehouseError:
        """The database's error, less anything that it may have quoted from a row."""

    @property
    def is_purge_due(self) -> bool:
        """Whether a run died between deleting rows and purging them."""
        return False

    def stamp(self, layer: str, stamp: Stamp) -> None:  # noqa: B027  (only files have stamps)
        """Mark a layer's file, so that an older copy of it can be recognised."""

    def stamps(self) -> dict[str, Stamp]:
        """The stamp of each layer that can be restored apart from the ledger."""
        return {}

    def close_history(self, table: TableId) -> None:  # noqa: B027  (a file has none)
        """Stop readers from seeing a table's earlier versions, as BigQuery's time travel allows."""

    def kept_copies(self) -> list[str]:
        """The receipt's notes on deleted rows that no purge reaches."""
        return []

    def provide_sha512(self) -> None:  # noqa: B027  (most warehouses have it)
        """Create the function that the SHA512 mask needs."""

    def with_safe_aliases(self, sql: str) -> str:
        """Rewrite SQL so that no table's alias hides a column of that name. For what dbt runs."""
        return sql

    @cached_property
    def macros(self) -> Macros:
        return Macros(self.dialect, self.variables)

    @cached_property
    def variables(self) -> dict[str, Any]:
        """The dbt vars that the macros read."""
        parts = (*self.location(KEY_TABLE.layer), KEY_TABLE.name)
        key_table = ".".join(map(macros_for(self.dialect).sql_name, parts))
        return {"pii_env": self.project.env, "pii_key_table": key_table, "pii_sha512": True}

    @cached_property
    def sql(self) -> dict[str, Any]:
        return dict(self.macros.sql_dialect())

    @cached_property
    def quoted(self) -> Callable[[str], str]:
        """Gives any text as a column's name. The same few are asked for again and again."""
        return cache(self.macros.sql_name)

    def literal(self, text: str) -> str:
        return str(self.macros.sql_literal(text))

    def name_of(self, table: TableId) -> str:
        return ".".join(map(self.quoted, (*self.location(table.layer), table.name)))

    def on_days(self, days: Iterable[date], column: str = "ingest_date") -> str:
        return str(self.macros.on_days(sorted(map(str, days)), column))

    def days_of(self, table: TableId, days: Iterable[date]) -> str:
        return f"(select * from {self.name_of(table)} where {self.on_days(days)})"

    def execute(self, sql: str) -> None:
        self.rows(sql)

    def sized_for(self, cells: int) -> AbstractContextManager[None]:
        """Meanwhile, `jobs_at_once` suits statements that read up to so many cells of a table."""
        return nullcontext()

    def together(self) -> AbstractContextManager[Executor]:
        """A pool for work whose statements need not wait for each other. It cannot use `local`."""
        return pool_of(self.jobs_at_once)

    def all_rows(self, table: TableId, columns: Collection[str]) -> list[Row]:
        """Some columns of a small table, in no order; no rows if it does not exist."""
        select = f"select {', '.join(map(self.quoted, columns))} from {self.name_of(table)}"
        return self.rows(select) if self.columns(table) else []

    def create_if_missing(self, table: TableId, types: Mapping[str, str]) -> None:
        if not self.columns(table):
            self.create(table, [Column(name, self.sql["types"][t]) for name, t in types.items()])

    def stage_rows(self, types: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
        """A relation of a few rows, which stay out of the query text of a shared warehouse."""
        return self.stage(local_rows(types, rows))

    def create_from_rows(
        self, table: TableId, types: Mapping[str, str], rows: Iterable[Sequence[object]]
    ) -> None:
        """Create or replace a scratch table, with rows that stay out of the query text."""
        self.create_as(table, f"select * from {self.stage_rows(types, rows)}")

    def local_file(self, parquet: Path) -> str:
        """A relation with the rows of a Parquet file that does not change. dbt can read it too."""
        return self.stage(local_parquet(parquet))

    def append(
        self, table: TableId, types: Mapping[str, str], rows: Iterable[Sequence[object]]
    ) -> None:
        self.execute(self.insertion(table, types, self.stage_rows(types, rows)))

    def append_harmless(
        self, table: TableId, types: Mapping[str, str], rows: Iterable[Sequence[object]]
    ) -> None:
        """Append rows that may stand in the query text, since they hold nothing from the data."""
        self.append(table, types, rows)

    def replace_days(
        self, table: TableId, days: Iterable[date], columns: Sequence[str], source: str
    ) -> None:
        """Put the source's rows in the place of these days' rows, in one step."""
        self.transaction([self.deletion(table, days), self.insertion(table, columns, source)])

    def insertion(self, table: TableId, columns: Iterable[str], source: str) -> str:
        names = ", ".join(map(self.quoted, columns))
        return f"insert into {self.name_of(table)} ({names}) select {names} from {source}"

    def deletion(self, table: TableId, days: Iterable[date]) -> str:
        return f"delete from {self.name_of(table)} where {self.on_days(days)}"

    def create(self, table: TableId, columns: Sequence[Column]) -> None:
        self.execute(f"create table {self.name_of(table)} ({self.declared(columns)})")

    def drop(self, table: TableId, kind: str = "table") -> None:
        self.execute(f"drop {kind} if exists {self.name_of(table)}")

    def rename(self, table: TableId, name: str) -> None:
        self.execute(f"alter table {self.name_of(table)} rename to {self.quoted(name)}")

    def rows_by_day(self, table: TableId, days: Iterable[date] | None = None) -> dict[date, int]:
        if not self.columns(table):
            return {}
        rows = self.name_of(table) if days is None else self.days_of(table, days)
        return dict(self.rows(f"select ingest_date, count(*) from {rows} group by 1"))

    def declared(self, columns: Iterable[Column]) -> str:
        return ", ".join(f"{self.quoted(name)} {kind}" for name, kind in columns)

    def converted(self, old: Column, new: Column) -> str:
        """A column's values in its new type; NULL where they do not fit."""
        name = self.quoted(old.name)
        if old.type == new.type:
            return name
        return str(self.sql["try_cast"](self.sql["text"](name), new.type))


def local_parquet(file: Path) -> str:
    return f"from read_parquet({macros_for('duckdb').sql_literal(str(file))})"


def local_rows(types: Mapping[str, str], rows: Iterable[Sequence[object]]) -> str:
    """A DuckDB query that gives these rows.

    One JSON text is far quicker than binding each value.
    """
    duckdb = macros_for("duckdb")
    shape = [{name: duckdb.sql_dialect()["types"][kind] for name, kind in types.items()}]
    content = json.dumps([dict(zip(types, row, strict=True)) for row in rows], default=str)
    parsed = f"from_json({duckdb.sql_literal(content)}, {duckdb.sql_literal(json.dumps(shape))})"
    return f"select unnest({parsed}, recursive := true)"
