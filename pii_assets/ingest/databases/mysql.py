"""MySQL and MariaDB."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from pii_assets.ingest.databases.base import Database
from pii_assets.ingest.databases.errors import DatabaseError
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn, TableName

_DEFAULTS = {"charset": "utf8mb4", "connect_timeout": "20", "read_timeout": "3600"}


class MySQL(Database):
    extra = "mysql"
    opening = (
        "set time_zone = '+00:00', lock_wait_timeout = 300",
        "set session transaction isolation level repeatable read",
        "start transaction with consistent snapshot, read only",
    )

    @classmethod
    def engine_url(cls, url: sa.URL, root: Path) -> sa.URL:
        return url.set(drivername="mysql+pymysql", query={**_DEFAULTS, **url.query})

    def table_names(self) -> list[TableName]:
        if not self.catalogue.default_schema_name:
            raise DatabaseError("Its URL names no database. End it with /<database>.")
        return super().table_names()

    def described(self, name: TableName) -> DatabaseTable:
        # SQLAlchemy leaves a backtick in a column's name doubled.
        columns = super().described(name).columns
        return DatabaseTable(name, [replace(c, name=c.name.replace("``", "`")) for c in columns])

    def day_checksums(self, table: DatabaseTable, dated: SourceColumn) -> dict[str | None, str]:
        # As bytes, since columns may differ in collation. `quote` distinguishes NULL from text.
        cells = (f"quote(cast({self.quoted(c.name)} as binary))" for c in table.columns)
        digest = f"conv(left(sha2(concat_ws(',', {', '.join(cells)}), 256), 15), 16, 10)"
        return self._checksums_by(f"cast({digest} as unsigned)", table, dated)

    def value(self, column: SourceColumn) -> str:
        name, kind = self.quoted(column.name), column.type
        if isinstance(kind, mysql.BIT):
            return f"cast({name} as unsigned)"
        if isinstance(kind, sa.Date | sa.DateTime):
            # 0000-00-00 stands for no date.
            return f"if(year({name}) = 0, null, cast({name} as char))"
        # As text, they skip the driver's own types, which write some values differently.
        is_converted = isinstance(kind, sa.Time | sa.Numeric) and not isinstance(kind, sa.Float)
        return f"cast({name} as char)" if is_converted else name

    def write(self, select: str, file: Path, most: int | None) -> None:
        driver: Any = self._connection.connection.driver_connection
        try:
            super().write(f"{select} limit {most}" if most else select, file, None)
        finally:
            # PyMySQL would try to finish a result that broke off, and print a traceback.
            if driver._result:
                driver._result.unbuffered_active = False
