"""Rows on their way in and out of BigQuery, through short-lived tables and local files."""

from collections.abc import Iterable, Iterator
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
from pii_assets.warehouse.bigquery.connection import Connection, dataset_of
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.lease import LEASE
from pii_assets.warehouse.bigquery.schema import field_for
from pii_assets.warehouse.tables import SCRATCH, Column, TableId


class Scratch:
    def __init__(self, connection: Connection, db: DuckDBPyConnection, folder: Path) -> None:
        self._connection = connection
        self._folder = folder
        self.db = db
        self.tables: list[TableId] = []

    def new_table(self) -> TableId:
        """Each load has a table of its own, so the quota of loads per table never binds."""
        self.tables.append(TableId(SCRATCH, f"staged_{uuid4().hex}"))
        return self.tables[-1]

    def upload(self, local_select: str) -> TableId:
        table, file = self.new_table(), self._folder / "rows.parquet"
        with local.guarded():
            rows = self.db.sql(local_select)
            schema = list(map(field_for, rows.columns, (kind.id for kind in rows.types)))
        try:
            local.write_file(self.db, local_select, file)
            self._connection.load(file, self._connection.id_of(table), schema)
        finally:
            file.unlink(missing_ok=True)
        return table

    def download(self, table: TableId, path: Path) -> None:
        """DuckDB writes the file, so that it is the same from either warehouse."""
        import pyarrow

        batches = self._connection.batches(self._connection.id_of(table))
        first = next(batches)
        stream = pyarrow.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        with local.guarded():
            self.db.register("downloaded", stream)
        items = (
            f"#{place}::timestamp" if getattr(field.type, "tz", None) else f"#{place}"
            for place, field in enumerate(first.schema, 1)
        )
        names = map(macros_for("duckdb").sql_name, first.schema.names)
        try:
            select = ", ".join(map("{} as {}".format, items, names))
            local.write_file(self.db, f"select {select} from downloaded", path)
        finally:
            self.db.unregister("downloaded")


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
    """The holder of the lease also clears away what dbt made, and what killed runs left."""
    with (
        scratch_folder(project) as folder,
        local.connect(spill=folder / "spill", memory_limit=project.settings.memory_limit) as db,
    ):
        scratch = Scratch(connection, db, folder)
        try:
            yield scratch
        finally:
            # What cannot be deleted now expires.
            with suppress(PiiAssetsError), guarded():
                names = [table.name for table in scratch.tables]
                if has_lease:
                    names = [t.table_id for t in connection.client.list_tables(dataset_of(SCRATCH))]
                for name in set(names) - {LEASE.name}:
                    table_id = connection.id_of(TableId(SCRATCH, name))
                    connection.client.delete_table(table_id, not_found_ok=True)
