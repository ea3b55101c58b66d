"""One transaction in any database that SQLAlchemy knows. The tested ones refine it."""

import json
import warnings
from base64 import b64encode
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn

from pii_assets.ingest.databases.errors import NO_TABLE, DatabaseError, explain
from pii_assets.ingest.databases.key_spellings import with_spellings
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn, TableName, in_quotes

_AS_WRITTEN = {"no_parameters": True}


class Database:
    extra: str | None = None
    """The extra of this package that has the driver."""
    opening: tuple[str, ...] = ()
    """Statements that make the transaction read-only, with one view of all tables."""
    date_types: tuple[type, ...] = (sa.Date, sa.DateTime)

    @classmethod
    def engine_url(cls, url: sa.URL, root: Path) -> sa.URL:
        """The URL with our driver and defaults. A relative path starts at `root`."""
        return url

    def __init__(self, connection: sa.Connection, variable: str) -> None:
        self._variable = variable
        self._connection = connection
        for statement in self.opening:
            self._connection.exec_driver_sql(statement)

    @cached_property
    def catalogue(self) -> sa.Inspector:
        return sa.inspect(self._connection)

    def table_names(self) -> list[TableName]:
        return [TableName(None, name) for name in self.catalogue.get_table_names()]

    def table(self, name: TableName) -> DatabaseTable:
        """Describe a table or view, and check that it may be read.

        A failure does not end the transaction.
        """
        table = self.described(name)
        with explained(self._connection, self._variable):
            return with_spellings(self, table)

    def described(self, name: TableName) -> DatabaseTable:
        with explained(self._connection, self._variable), self.attempt():
            try:
                # A type that SQLAlchemy does not know is read as text.
                with warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning):
                    columns = self.catalogue.get_columns(name.name, name.schema)
            except sa.exc.NoSuchTableError:
                raise DatabaseError(NO_TABLE) from None
            self.rows(f"select * from {self.relation(name)} where 1 = 0")
        if not columns:
            raise DatabaseError("It has no columns. Leave it out.")
        return DatabaseTable(name, list(map(_column, columns)))

    def date_column(self, table: DatabaseTable, name: str) -> SourceColumn:
        column = table.column(name)
        if not column or not isinstance(column.type, self.date_types):
            raise DatabaseError(
                f"It has no date or timestamp named {name}. Mend `source_date_column`, or remove "
                "it to read the whole table each day."
            )
        return column

    def compares_loosely(self, table: TableName, key: SourceColumn) -> bool:
        """Whether a foreign key may spell this key differently, as `alfki` for `ALFKI`."""
        return True

    def attempt(self) -> AbstractContextManager[object]:
        """A context for statements whose failure must not end the transaction."""
        return nullcontext()

    def day_checksums(
        self, table: DatabaseTable, dated: SourceColumn
    ) -> dict[str | None, str] | None:
        """A checksum of each day's rows, or None if the server cannot compute them."""
        return None

    def dump(
        self,
        table: DatabaseTable,
        file: Path,
        dated: SourceColumn | None = None,
        days: Collection[date] = (),
        most: int | None = None,
    ) -> None:
        """Write rows as CSV: `dated` first, then every column. `days` needs `day_checksums`."""
        first = self.value(dated) if dated else "null"
        values = ", ".join([first, *(c.respelled or self.value(c) for c in table.columns)])
        where = f" where {self._on_days(dated, days)}" if dated and days else ""
        with explained(self._connection, self._variable, f"Reading {table.name} failed. "):
            self.write(f"select {values} from {self.relation(table.name)} t{where}", file, most)

    def value(self, column: SourceColumn) -> str:
        """SQL for a column's value, such that its text is exact."""
        return self.quoted(column.name)

    def write(self, select: str, file: Path, most: int | None) -> None:
        streamed = {**_AS_WRITTEN, "stream_results": True, "yield_per": 1000}
        with (
            self._connection.exec_driver_sql(select, execution_options=streamed) as rows,
            file.open("w", encoding="utf-8", newline="") as out,
        ):
            out.writelines(",".join(map(_cell, row)) + "\n" for row in islice(rows, most))

    def rows(self, select: str) -> list[Any]:
        return list(self._connection.exec_driver_sql(select, execution_options=_AS_WRITTEN))

    def quoted(self, name: str) -> str:
        # SQLAlchemy's own quoting doubles each %, for statements that have parameters.
        style = self._connection.dialect.identifier_preparer
        escaped = name.replace(style.final_quote, style.final_quote * 2)
        return f"{style.initial_quote}{escaped}{style.final_quote}"

    def relation(self, name: TableName) -> str:
        return ".".join(self.quoted(part) for part in name if part)

    def _on_days(self, dated: SourceColumn, days: Collection[date]) -> str:
        column, listed = self.quoted(dated.name), ", ".join(f"date '{day}'" for day in days)
        # The plain bound lets the server use an index.
        return f"{column} >= '{min(days)}' and cast({column} as date) in ({listed})"

    def _checksums_by(
        self, digest: str, table: DatabaseTable, dated: SourceColumn
    ) -> dict[str | None, str]:
        """Each day's count and sum of `digest`, which is SQL for a hash of the row `t`."""
        days = self.rows(
            f"select concat(day, ''), size, digest from (select cast({self.quoted(dated.name)} "
            f"as date) as day, count(*) as size, sum({digest}) as digest "
            f"from {self.relation(table.name)} as t group by 1) as days"
        )
        return {day: f"{size} {digest}" for day, size, digest in days}


@contextmanager
def explained(connection: sa.Connection, variable: str, start: str = "") -> Iterator[None]:
    """Replace a driver's error with one of our own, whose message begins with `start`."""
    try:
        yield
    except (sa.exc.SQLAlchemyError, connection.dialect.loaded_dbapi.Error, UnicodeError) as error:
        raise explain(error, variable, start) from None


def _column(found: ReflectedColumn) -> SourceColumn:
    kind = found["type"]
    while hasattr(kind, "data_type"):  # a domain
        kind = kind.data_type
    is_json = isinstance(kind, sa.JSON | sa.ARRAY)
    return SourceColumn(found["name"], kind, found.get("comment") or "", is_json)


def _cell(value: object) -> str:
    """A value as a CSV cell. Only NULL has no quotes."""
    if value is None:
        return ""
    if isinstance(value, bytes | bytearray | memoryview):
        value = b64encode(value).decode()
    elif isinstance(value, dict | list):
        value = json.dumps(value, default=str)
    return in_quotes(str(value))
