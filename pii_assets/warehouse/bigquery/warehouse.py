"""The pipeline's warehouse, on BigQuery."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyConnection
from google.cloud import bigquery

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import UsageError
from pii_assets.project.folder import Project
from pii_assets.warehouse.base import Row, Warehouse, WarehouseError, local_rows
from pii_assets.warehouse.bigquery.aliases import with_safe_aliases
from pii_assets.warehouse.bigquery.connection import JOBS_AT_ONCE, Connection, dataset_of
from pii_assets.warehouse.bigquery.datasets import prepare_datasets
from pii_assets.warehouse.bigquery.diagnosis import diagnose_project
from pii_assets.warehouse.bigquery.errors import explain, guarded
from pii_assets.warehouse.bigquery.lease import leased
from pii_assets.warehouse.bigquery.reading import find_outside_table, refuse_unless_allowed
from pii_assets.warehouse.bigquery.reshaping import alter_columns
from pii_assets.warehouse.bigquery.schema import apply_labels, columns_of
from pii_assets.warehouse.bigquery.scratch import STAGED, scratch_space, wide_numbers_as_text
from pii_assets.warehouse.bigquery.statements import insertion_of_values, merge_of_days
from pii_assets.warehouse.bigquery.time_travel import close_time_travel, kept_rows
from pii_assets.warehouse.tables import LAYERS, SCRATCH, Column, Labels, OutsideTable, TableId

_BOOKKEEPING = Labels("Bookkeeping of pii-assets. Do not change it.", {"quality": "bookkeeping"})


class BigQueryWarehouse(Warehouse):
    dialect = "bigquery"
    jobs_at_once = JOBS_AT_ONCE

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self.connection = Connection(project.settings)
        self._history_warnings: dict[TableId, str | None] = {}

    @contextmanager
    def opened(self, *, write: bool = False, layers: Collection[str] = LAYERS) -> Iterator[Self]:
        self._layers = layers
        with ExitStack() as stack:
            self.connection.hold_client(stack)
            if write:
                prepare_datasets(self.connection)
                stack.enter_context(leased(self.connection, self.project))
            space = scratch_space(self.connection, self.project, has_lease=write)
            self._scratch = stack.enter_context(space)
            yield self

    def dbt_target(self) -> dict[str, Any]:
        return self.connection.dbt_target()

    def location(self, layer: str) -> tuple[str, str]:
        return self.connection.project, dataset_of(layer)

    def execute(self, sql: str) -> None:
        self._result(self.with_safe_aliases(sql))

    def rows(self, sql: str) -> list[Row]:
        return _plain(self._result(self.with_safe_aliases(sql)))

    def _result(self, sql: str) -> Iterable[bigquery.Row]:
        if STAGED.search(sql):
            self._scratch.wait_for_uploads(sql)
        return self.connection.result(sql)

    def all_rows(self, table: TableId, columns: Collection[str]) -> list[Row]:
        return self.connection.listed(self.connection.id_of(table), columns)

    def append_harmless(
        self, table: TableId, types: Mapping[str, str], rows: Iterable[Sequence[object]]
    ) -> None:
        rows = list(rows)
        if insertion := insertion_of_values(self, table, types, rows):
            self._result(insertion)
        else:
            self.append(table, types, rows)

    def with_safe_aliases(self, sql: str) -> str:
        return with_safe_aliases(sql, self._field_names)

    @cached_property
    def _field_names(self) -> set[str]:
        try:
            entities = self.project.entities.values()
        except UsageError:  # the bookkeeping must stay readable while an entity's file is broken
            return set()
        names = [field.name for entity in entities for field in entity.fields]
        names += [column.name for entity in entities for column in entity.published]
        return set(map(str.lower, names))

    def user_query(self, sql: str) -> tuple[list[str], Iterable[Row]]:
        refuse_unless_allowed(self.connection, sql, self._layers)
        result = self.connection.result(sql)
        rows = _plain(result)
        return [field.name for field in result.schema], rows

    def transaction(self, statements: Sequence[str]) -> None:
        """Run the statements as one script, which BigQuery rolls back if it fails."""
        statements = list(map(self.with_safe_aliases, statements))
        if len(statements) > 1:
            statements = ["begin transaction", *statements, "commit transaction"]
        if statements:
            self._result(";\n".join(statements))

    def replace_days(
        self, table: TableId, days: Iterable[date], columns: Sequence[str], source: str
    ) -> None:
        self.execute(merge_of_days(self, table, days, columns, source))

    def stored(self, table: TableId) -> bigquery.Table:
        with guarded():
            return self.connection.client.get_table(self.connection.id_of(table))

    def columns(self, table: TableId) -> list[Column]:
        return columns_of(self.connection.table(self.connection.id_of(table)))

    def tables(self, layer: str) -> list[TableId]:
        with guarded():
            listed = self.connection.client.list_tables(dataset_of(layer))
            return [TableId(layer, t.table_id) for t in listed if t.table_type != "VIEW"]

    def row_count(self, table: TableId) -> int:
        stored = self.connection.table(self.connection.id_of(table))
        return (stored and stored.num_rows) or 0

    def create(self, table: TableId, columns: Sequence[Column]) -> None:
        is_bookkeeping = table.name.startswith("_")
        has_days = any(column.name == "ingest_date" for column in columns)
        by_day = " partition by ingest_date" if has_days and not is_bookkeeping else ""
        name = self.name_of(table)
        self.execute(f"create table if not exists {name} ({self.declared(columns)}){by_day}")
        if is_bookkeeping:
            self.label(table, _BOOKKEEPING)

    def create_as(self, table: TableId, select: str) -> None:
        if table.layer != SCRATCH:
            raise ValueError(f"Replacing {table} would drop its partitions and policy tags.")
        self._scratch.tables.append(table)
        self.execute(f"create or replace table {self.name_of(table)} as {select}")

    def reshape(self, table: TableId, columns: Sequence[Column], new_rows: str) -> None:
        if present := self.columns(table):
            if not set(present) <= set(columns):
                self.close_history(table)
            alter_columns(self, table, present, columns)
        else:
            self.create(table, columns)

    def drop(self, table: TableId, kind: str = "table") -> None:
        if kind == "table" and table.layer != SCRATCH:
            self.close_history(table)  # its readers could restore it
        stored = self.connection.table(self.connection.id_of(table))
        if stored and stored.table_type == kind.upper():
            with guarded():
                self.connection.client.delete_table(stored, not_found_ok=True)  # it is no job

    def label(self, table: TableId, labels: Labels) -> None:
        apply_labels(self.connection, self.stored(table), labels)

    def create_view(self, view: TableId, select: str, labels: Labels) -> None:
        self.execute(f"create or replace view {self.name_of(view)} as {select}")
        self.label(view, labels)

    def name_in_view(self, table: TableId) -> str:
        return self.name_of(table)

    def outside_table(self, name: str, date_column: str) -> OutsideTable:
        return find_outside_table(self.connection, name, date_column)

    @property
    def local(self) -> DuckDBPyConnection:
        return self._scratch.db

    def stage(self, local_select: str) -> str:
        self._scratch.start_upload(local_select, table := self._scratch.new_table())
        return f"(select * from {self.name_of(table)})"

    def local_file(self, parquet: Path) -> str:
        return f"(select * from {self.name_of(self._scratch.upload_once(parquet))})"

    def create_from_rows(
        self, table: TableId, types: Mapping[str, str], rows: Iterable[Sequence[object]]
    ) -> None:
        self._scratch.tables.append(table)
        self._scratch.start_upload(local_rows(types, rows), table).result()

    def export(self, select: str, folder: Path, file_format: str) -> None:
        table = self._scratch.new_table()
        self.create_as(table, select)
        if items := wide_numbers_as_text(self.columns(table)):
            name = self.name_of(table)
            table = self._scratch.new_table()
            self.create_as(table, f"select * replace ({', '.join(items)}) from {name}")
        self._scratch.download(table, folder / f"data.{file_format}")

    def purge_on_close(self) -> None:
        """Do nothing: BigQuery keeps deleted rows for its time travel and fail-safe periods."""

    def close_history(self, table: TableId) -> None:
        self._history_warnings[table] = close_time_travel(self.connection, table)

    def kept_copies(self) -> list[str]:
        return [*kept_rows(self.connection), *filter(None, self._history_warnings.values())]

    def explain(self, error: str) -> WarehouseError:
        return explain(error)

    def diagnose(self) -> Iterator[Diagnosis]:
        return diagnose_project(self.connection)


def _plain(rows: Iterable[bigquery.Row]) -> list[Row]:
    """Rows as tuples, with times in UTC and without a zone, as on DuckDB."""
    with guarded():
        return [
            tuple(v.replace(tzinfo=None) if isinstance(v, datetime) else v for v in row.values())
            for row in rows
        ]
