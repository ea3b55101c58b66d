"""PostgreSQL, read with COPY."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from pii_assets.ingest.databases.base import Database
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn, TableName

_DEFAULTS = {
    "application_name": "pii-assets",
    "client_encoding": "utf8",
    "connect_timeout": "20",
    "keepalives_idle": "60",  # or a server that vanishes is waited for, for hours
}


class Postgres(Database):
    extra = "postgres"
    opening = (
        "set transaction isolation level repeatable read, read only",
        "set local timezone = 'UTC'",
        "set local datestyle = 'ISO'",
        "set local intervalstyle = 'iso_8601'",
        "set local extra_float_digits = 3",
        "set local lock_timeout = '5min'",
    )

    @classmethod
    def engine_url(cls, url: sa.URL, root: Path) -> sa.URL:
        return url.set(drivername="postgresql+psycopg", query={**_DEFAULTS, **url.query})

    def table_names(self) -> list[TableName]:
        """The user's tables, less partitions, which are read through their parent."""
        names = self.rows(
            """
            select nspname, relname
            from pg_class join pg_namespace on pg_namespace.oid = relnamespace
            where relkind in ('r', 'p') and not relispartition
                and nspname !~ '^pg_' and nspname <> 'information_schema'
                and not exists (
                    select from pg_depend
                    where classid = 'pg_class'::regclass and objid = pg_class.oid and deptype = 'e'
                )
            order by nspname <> current_schema(), 1, 2
            """
        )
        return [TableName(*name) for name in names]

    def compares_loosely(self, table: TableName, key: SourceColumn) -> bool:
        return isinstance(key.type, postgresql.CITEXT) or bool(getattr(key.type, "collation", None))

    def attempt(self) -> AbstractContextManager[object]:
        return self._connection.begin_nested()

    def day_checksums(self, table: DatabaseTable, dated: SourceColumn) -> dict[str | None, str]:
        return self._checksums_by("hashtextextended(row(t.*)::text, 0)", table, dated)

    def value(self, column: SourceColumn) -> str:
        name, kind = self.quoted(column.name), column.type
        if isinstance(kind, sa.ARRAY):
            return f"to_json({name})"
        if isinstance(kind, sa.LargeBinary):
            return f"replace(encode({name}, 'base64'), chr(10), '')"
        if isinstance(kind, sa.Boolean):
            return f"{name}::text"
        if isinstance(kind, postgresql.MONEY):
            return f"{name}::numeric"
        if isinstance(kind, sa.Date | sa.DateTime):
            return (
                f"case {name} when 'infinity' then '9999-12-31' "
                f"when '-infinity' then '0001-01-01' else {name} end"
            )
        return name

    def write(self, select: str, file: Path, most: int | None) -> None:
        driver: Any = self._connection.connection.driver_connection
        statement = f"copy ({select} limit {most or 'all'}) to stdout (format csv)"
        with driver.cursor().copy(statement) as rows, file.open("wb") as out:
            out.writelines(rows)
