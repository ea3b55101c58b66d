"""The warehouse interface, on one in-process DuckDB that has the layers' files attached."""

import hashlib
import shutil
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import duckdb

from pii_assets.diagnosis import Diagnosis
from pii_assets.project.folder import Project
from pii_assets.warehouse.base import Row, Warehouse, WarehouseError
from pii_assets.warehouse.duckdb.comments import comment_on_table, comments_of_view
from pii_assets.warehouse.duckdb.cursors import Cursors
from pii_assets.warehouse.duckdb.diagnosis import diagnose_files
from pii_assets.warehouse.duckdb.files import LayerFiles, file_of, work_folder
from pii_assets.warehouse.duckdb.outside_tables import attach_outside_table
from pii_assets.warehouse.duckdb.reshaping import reshape_table
from pii_assets.warehouse.duckdb.writable_files import WritableFiles
from pii_assets.warehouse.local import connect, explain, guarded, write_file
from pii_assets.warehouse.tables import (
    LAKE,
    LAYERS,
    SCRATCH,
    Column,
    Labels,
    OutsideTable,
    Stamp,
    TableId,
)

_FEW_CELLS = 1_000_000
_MOST_JOBS = 4
"""More would only wait for Python, which runs one thread at a time."""
_WRITE_SETTINGS = (
    # For text that names no compression of its own, above all the lake's.
    "force_compression = 'zstd'",
    # With these two, memory is used again, not handed back to the system and asked for anew.
    "write_buffer_row_group_count = 1",
    "allocator_background_threads = true",
)


class DuckDBWarehouse(Warehouse):
    dialect = "duckdb"
    _db: duckdb.DuckDBPyConnection
    _files: WritableFiles

    def __init__(self, project: Project) -> None:
        super().__init__(project)
        self._cursors = Cursors()

    @property
    def _instance(self) -> str:
        """dbt connects under the same name, and so shares this process's scratch tables."""
        return ":memory:" + hashlib.sha256(bytes(self.project.warehouse)).hexdigest()[:16]

    @property
    def _purge_marker(self) -> Path:
        return self.project.warehouse / ".purge"

    @contextmanager
    def opened(self, *, write: bool = False, layers: Collection[str] = LAYERS) -> Iterator[Self]:
        with self._for_writing(layers) if write else self._for_reading(layers):
            yield self

    @contextmanager
    def _for_reading(self, layers: Collection[str]) -> Iterator[None]:
        with connect(memory_limit=self.project.settings.memory_limit) as self._db:
            LayerFiles(self.project, self._db).attach(layers)
            yield

    @contextmanager
    def _for_writing(self, layers: Collection[str]) -> Iterator[None]:
        # The folder's mode also covers DuckDB's log files.
        self.project.warehouse.mkdir(mode=0o700, parents=True, exist_ok=True)
        spill = self.project.warehouse / ".spill"
        shutil.rmtree(spill, ignore_errors=True)
        with connect(self._instance, spill, self.project.settings.memory_limit) as self._db:
            self._files = WritableFiles(self.project, self._db)
            try:
                self.execute("; ".join(f"set global {item}" for item in _WRITE_SETTINGS))
                self._files.attach(layers)
                self.execute(f"attach ':memory:' as {SCRATCH}")
                yield
                if self._purge_marker.exists():
                    self._files.purge()
                    self._purge_marker.unlink()
            finally:
                self._files.close()
                # dbt keeps the instance open, where the function would outlive its connection.
                with suppress(duckdb.InvalidInputException):
                    self._db.remove_function("pii_sha512")

    def purge_on_close(self) -> None:
        self._purge_marker.touch()

    @property
    def is_purge_due(self) -> bool:
        """A killed run's working copy counts too, since it may hold what was taken out."""
        return self._purge_marker.exists() or any(work_folder(self.project).glob("*.in_use"))

    def kept_copies(self) -> list[str]:
        layers = self._files.delete_old_files() if self._purge_marker.exists() else ()
        return [
            f"A program still had the old {self.project.shown(file_of(self.project, layer))} open. "
            "It can read what was erased until it closes that connection."
            for layer in sorted(layers)
        ]

    def stamp(self, layer: str, stamp: Stamp) -> None:
        # A macro travels with the file, and is no table among the analysts' own.
        self.execute(f"create or replace macro {layer}.main.pii_assets_stamp() as {list(stamp)}")
        # Readers see a day before the ledger, and so Dagster, says that it is published.
        self._files.publish(layer)

    def stamps(self) -> dict[str, Stamp]:
        return {layer: self._stamp_of(layer) for layer in LAYERS if layer != LAKE}

    def _stamp_of(self, layer: str) -> Stamp:
        with guarded(), suppress(duckdb.CatalogException, duckdb.BinderException):
            [(times,)] = self._db.execute(f"select {layer}.main.pii_assets_stamp()").fetchall()
            return Stamp(*times)
        return Stamp()

    def dbt_target(self) -> dict[str, Any]:
        return {
            "type": "duckdb",
            "path": self._instance,
            "database": SCRATCH,
            "keep_open": True,
            "disable_transactions": True,
            "attach": [
                {"path": ":memory:", "alias": SCRATCH},
                *({"path": str(file_of(self.project, layer)), "alias": layer} for layer in LAYERS),
            ],
        }

    def location(self, layer: str) -> tuple[str, str]:
        return layer, "main"

    @contextmanager
    def sized_for(self, cells: int) -> Iterator[None]:
        """A small statement is mostly planning, on one core. A large one keeps all cores busy."""
        if cells <= _FEW_CELLS:
            [(cores,)] = self.rows("select current_setting('threads')")
            self.jobs_at_once = min(cores, _MOST_JOBS)
        try:
            yield
        finally:
            self.jobs_at_once = 1

    def together(self) -> AbstractContextManager[Executor]:
        return self._cursors.pool(self._db, self.jobs_at_once)

    @property
    def _cursor(self) -> duckdb.DuckDBPyConnection:
        return self._cursors.own(self._db)

    def rows(self, sql: str) -> list[Row]:
        with guarded():
            return self._cursor.execute(sql).fetchall()

    def user_query(self, sql: str) -> tuple[list[str], Iterable[Row]]:
        self.execute("set enable_external_access = false; set lock_configuration = true")
        try:
            result = self._db.execute(sql)
            names = [column[0] for column in result.description or []] if result else []
            return names, result.fetchall() if names else []
        except duckdb.Error as error:
            raise explain(str(error)) from None

    def transaction(self, statements: Sequence[str]) -> None:
        with ExitStack() as undo:
            self.execute("begin")
            undo.callback(self._roll_back)
            for statement in statements:
                self.execute(statement)
            self.execute("commit")
            undo.pop_all()

    def _roll_back(self) -> None:
        # A commit that fails has rolled back already.
        with suppress(duckdb.Error):
            self._cursor.rollback()

    def columns(self, table: TableId) -> list[Column]:
        return self._columns(self.name_of(table))

    def _columns(self, name: str) -> list[Column]:
        with guarded(), suppress(duckdb.CatalogException, duckdb.BinderException):
            relation = self._cursor.sql(f"from {name}")
            return list(map(Column, relation.columns, map(str, relation.types)))
        return []

    def tables(self, layer: str) -> list[TableId]:
        names = self.rows(
            "select concat(nullif(schema_name, 'main') || '.', table_name) from duckdb_tables() "
            f"where database_name = '{layer}'"
        )
        return [TableId(layer, name) for (name,) in names]

    def row_count(self, table: TableId) -> int:
        return (
            self.rows(f"select count(*) from {self.name_of(table)}")[0][0]
            if self.columns(table)
            else 0
        )

    def create_as(self, table: TableId, select: str) -> None:
        self.execute(f"create or replace table {self.name_of(table)} as {select}")

    def reshape(self, table: TableId, columns: Sequence[Column], new_rows: str) -> None:
        reshape_table(self, table, columns, new_rows)

    def outside_table(self, name: str, date_column: str) -> OutsideTable:
        relation = attach_outside_table(self, name)
        return OutsideTable(relation, self._columns(relation))

    def diagnose(self) -> Iterator[Diagnosis]:
        return diagnose_files(self.project)

    def label(self, table: TableId, labels: Labels) -> None:
        comment_on_table(self, table, labels)

    def create_view(self, view: TableId, select: str, labels: Labels) -> None:
        creation = f"create or replace view {self.name_of(view)} as {select}"
        self.transaction([creation, *comments_of_view(self, view, labels)])

    def name_in_view(self, table: TableId) -> str:
        # With no database named, the view still works in a copy of the file under another name.
        return self.quoted(table.name)

    @property
    def local(self) -> duckdb.DuckDBPyConnection:
        return self._db

    def stage(self, local_select: str) -> str:
        return f"({local_select})"

    def export(self, select: str, folder: Path, file_format: str) -> None:
        write_file(self._cursor, select, folder / f"data.{file_format}")

    def explain(self, error: str) -> WarehouseError:
        return explain(error)

    def provide_sha512(self) -> None:
        def sha512(text: str) -> str:
            return hashlib.sha512(text.encode()).hexdigest()

        with suppress(duckdb.NotImplementedException):  # it is registered already
            self._db.create_function("pii_sha512", sha512)
