"""Rows on their way in and out of BigQuery, through short-lived tables and local files."""

import re
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from uuid import uuid4

from duckdb import DuckDBPyConnection

from pii_assets.errors import PiiAssetsError
from pii_assets.macros import macros_for
from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder
from pii_assets.warehouse import local
from pii_assets.warehouse.base import local_parquet
from pii_assets.warehouse.bigquery.connection import JOBS_AT_ONCE, Connection, dataset_of
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.lease import LEASE
from pii_assets.warehouse.bigquery.schema import field_for
from pii_assets.warehouse.pool import pool_of
from pii_assets.warehouse.tables import SCRATCH, Column, TableId

STAGED = re.compile(r"staged_[0-9a-f]{32}")


class Scratch:
    """One session's scratch tables and local files. Threads take turns at the local DuckDB."""

    def __init__(
        self, connection: Connection, db: DuckDBPyConnection, folder: Path, loader: Executor
    ) -> None:
        self._connection = connection
        self._folder = folder
        self._loader = loader
        self._loads: dict[str, Future[None]] = {}
        self._files: dict[Path, TableId] = {}
        self._turn = threading.RLock()
        self.db = db
        self.tables: list[TableId] = []

    def new_table(self) -> TableId:
        """A new scratch table's name. One for each load avoids the quota of loads per table."""
        table = TableId(SCRATCH, f"staged_{uuid4().hex}")
        self.tables.append(table)
        return table

    def start_upload(self, local_select: str, table: TableId) -> Future[None]:
        """Read a local query's rows now, and load them into a table in the background."""
        file = self._folder / f"{table.name}.parquet"
        with self._turn, local.guarded():
            rows = self.db.sql(local_select)
            schema = list(map(field_for, rows.columns, (kind.id for kind in rows.types)))
            local.write_file(self.db, local_select, file)
        load = self._loader.submit(
            self._connection.load, file, self._connection.id_of(table), schema
        )
        load.add_done_callback(lambda _: file.unlink(missing_ok=True))
        self._loads[table.name] = load
        return load

    def upload_once(self, parquet: Path) -> TableId:
        with self._turn:
            if parquet not in self._files:
                self.start_upload(local_parquet(parquet), table := self.new_table())
                self._files[parquet] = table
        self.wait_for_uploads(self._files[parquet].name)
        return self._files[parquet]

    def wait_for_uploads(self, sql: str) -> None:
        """Wait for those that a statement reads. One that failed raises its error."""
        for name in self._loads.keys() & STAGED.findall(sql):
            self._loads[name].result()

    def download(self, table: TableId, path: Path) -> None:
        """Write a table as a file, through DuckDB, so that it is the same from either warehouse."""
        import pyarrow

        batches = self._connection.batches(self._connection.id_of(table))
        first = next(batches)
        stream = pyarrow.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        items = (
            f"#{place}::timestamp" if getattr(field.type, "tz", None) else f"#{place}"
            for place, field in enumerate(first.schema, 1)
        )
        names = map(macros_for("duckdb").sql_name, first.schema.names)
        select = ", ".join(map("{} as {}".format, items, names))
        with self._turn, local.guarded(), self.db.cursor() as cursor:
            cursor.register("downloaded", stream)
            local.write_file(cursor, f"select {select} from downloaded", path)


def wide_numbers_as_text(columns: Iterable[Column]) -> list[str]:
    """Select items for the columns with a BIGNUMERIC, which has more digits than DuckDB reads."""
    items = []
    for column in (column for column in columns if "BIGNUMERIC" in column.type):
        name = macros_for("bigquery").sql_name(column.name)
        nested = f"nullif(to_json_string({name}), 'null')"
        items.append(f"{nested if column.is_nested else f'cast({name} as string)'} as {name}")
    return items


@contextmanager
def scratch_space(
    connection: Connection, project: Project, *, has_lease: bool
) -> Iterator[Scratch]:
    """Yield a Scratch, and delete its tables afterwards.

    The holder of the lease also clears away what dbt made, and what killed runs left.
    """
    with (
        scratch_folder(project) as folder,
        local.connect(spill=folder / "spill", memory_limit=project.settings.memory_limit) as db,
    ):
        try:
            with pool_of(JOBS_AT_ONCE) as loader:
                yield (scratch := Scratch(connection, db, folder, loader))
        finally:
            # What cannot be deleted now expires.
            with suppress(PiiAssetsError), guarded():
                names = [table.name for table in scratch.tables]
                if has_lease:
                    names = [t.table_id for t in connection.client.list_tables(dataset_of(SCRATCH))]
                for name in set(names) - {LEASE.name}:
                    table_id = connection.id_of(TableId(SCRATCH, name))
                    connection.client.delete_table(table_id, not_found_ok=True)
