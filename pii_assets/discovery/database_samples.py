"""What `add` reads of a table: its keys, its comments and its first rows."""

import warnings
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection
from sqlalchemy.engine.interfaces import ReflectedForeignKeyConstraint

from pii_assets.discovery.database_names import EntityNames, table_named
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.errors import UsageError
from pii_assets.ingest.databases.base import Database
from pii_assets.ingest.databases.errors import ConnectionLost, DatabaseError
from pii_assets.ingest.databases.records import create_records, records_in
from pii_assets.ingest.databases.tables import DatabaseTable, TableName
from pii_assets.project.folder import Project

SAMPLE_ROWS = 50_000


class ForeignKey(NamedTuple):
    columns: list[str]
    table: TableName
    to: list[str]


@dataclass
class Sample:
    table: DatabaseTable
    comment: str
    primary_key: list[str]
    foreign_keys: list[ForeignKey]
    records: str
    """The local table that has its rows."""
    size: int
    is_asked_for: bool
    """False for a table that is only read so that others can be linked to it."""

    @property
    def key_columns(self) -> set[str]:
        return set(self.primary_key).union(*(key.columns for key in self.foreign_keys))


class Sampler:
    def __init__(
        self,
        project: Project,
        connection: str,
        database: Database,
        db: DuckDBPyConnection,
        scratch: Path,
    ) -> None:
        self._project, self._database, self._db = project, database, db
        self._file = scratch / "sample.csv"
        self._tables = database.table_names()
        self._names = EntityNames(project, connection, self._tables)

    def samples(
        self, asked: Sequence[str], name: str | None
    ) -> tuple[dict[EntityFile, Sample], list[str]]:
        """Sample the tables asked for, or else all, and those with an entity. Also gives notes."""
        wanted = [table_named(text, self._tables) for text in asked] or self._tables
        if name:
            self._names.choose(wanted[0], name)
        samples, notes = {}, []
        for table in dict.fromkeys([*wanted, *self._names.known]):
            try:
                described = self._database.table(table)
                base = EntityFile(self._project, self._names.of(table), reads_a_table=True)
                if base.entity or table in wanted:
                    samples[base] = self._sample(described, f"sample_{base.name}", table in wanted)
            except ConnectionLost:
                raise
            except DatabaseError as error:
                if asked and table in wanted:
                    raise UsageError(f"{table}: {error}") from None
                notes.append(f"{table} is left out. {error}")
        if not any(sample.is_asked_for for sample in samples.values()):
            raise UsageError(
                "The database has no table that this user may read. Check its name in the URL, "
                "and grant SELECT on the tables."
            )
        return samples, notes

    def _sample(self, table: DatabaseTable, records: str, is_asked_for: bool) -> Sample:
        with self._database.attempt():
            self._database.dump(table, self._file, most=SAMPLE_ROWS)
        select = f"select content, null::varchar as problem from ({records_in(self._file, table)})"
        create_records(self._db, records, select)
        [(size,)] = self._db.execute(f"select count(*) from {records}").fetchall()
        catalogue, (schema, name), comment = self._database.catalogue, table.name, None
        with suppress(NotImplementedError):
            comment = catalogue.get_table_comment(name, schema)["text"]
        with warnings.catch_warnings(action="ignore"):
            key = catalogue.get_pk_constraint(name, schema)["constrained_columns"]
            found = catalogue.get_foreign_keys(name, schema)
        key = key if set(key) <= {column.name for column in table.columns} else []
        foreign_keys = list(map(self._foreign_key, found))
        return Sample(table, comment or "", key, foreign_keys, records, size, is_asked_for)

    def _foreign_key(self, key: ReflectedForeignKeyConstraint) -> ForeignKey:
        # SQLite spells the name as the key did, and PostgreSQL leaves its default schema out.
        name = TableName(key["referred_schema"], key["referred_table"])
        table = table_named(str(name), self._tables)
        return ForeignKey(key["constrained_columns"], table, key["referred_columns"])
