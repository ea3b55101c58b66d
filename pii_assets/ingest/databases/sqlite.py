"""SQLite."""

from pathlib import Path

import sqlalchemy as sa

from pii_assets.ingest.databases.base import Database
from pii_assets.ingest.databases.tables import SourceColumn, TableName, in_quotes


class SQLite(Database):
    # The view is fixed by the first read.
    opening = ("begin", "select count(*) from sqlite_master")
    date_types = (sa.Date, sa.DateTime, sa.String)

    @classmethod
    def engine_url(cls, url: sa.URL, root: Path) -> sa.URL:
        """A read-only URL, which also keeps a wrong path from becoming a new file."""
        file = root / Path(url.database or "").expanduser()
        options = {"uri": "true", "mode": "ro", "timeout": "60"}
        return sa.URL.create("sqlite", database=file.as_uri(), query=options)

    def compares_loosely(self, table: TableName, key: SourceColumn) -> bool:
        name = in_quotes(table.name, "'")
        loose = self.rows(
            f"select c.name from pragma_index_list({name}) as i, pragma_index_xinfo(i.name) as c "
            "where upper(c.coll) <> 'BINARY'"
        )
        return (key.name,) in loose
