"""SQLite."""

from pathlib import Path

import sqlalchemy as sa

from pii_assets.ingest.databases.base import Database


class SQLite(Database):
    # The view is fixed by the first read.
    opening = ("begin", "select count(*) from sqlite_master")
    date_types = (sa.Date, sa.DateTime, sa.String)

    @classmethod
    def engine_url(cls, url: sa.URL, root: Path) -> sa.URL:
        """Read-only, which also keeps a wrong path from becoming a new file."""
        file = root / Path(url.database or "").expanduser()
        options = {"uri": "true", "mode": "ro", "timeout": "60"}
        return sa.URL.create("sqlite", database=file.as_uri(), query=options)
