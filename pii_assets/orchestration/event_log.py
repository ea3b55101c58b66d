"""Dagster's SQLite event log, with its index kept open.

Dagster reconnects three times for each event, which for a range of days takes longer than
building them. The files are the same, so the stock class can read them.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import sqlalchemy

from pii_assets.orchestration.private_api import SqliteEventLogStorage

BUSY_SECONDS = 60


class EventLog(SqliteEventLogStorage):
    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(inst_data=inst_data, **config_value)

    @cached_property
    def _index(self) -> sqlalchemy.Engine:
        address = self.conn_string_for_shard("index")
        engine = sqlalchemy.create_engine(address, connect_args={"timeout": BUSY_SECONDS})
        # With a write-ahead log, a power cut can then lose the last events but break nothing.
        sqlalchemy.event.listen(
            engine, "connect", lambda opened, _: opened.execute("pragma synchronous = normal")
        )
        return engine

    @contextmanager
    def index_connection(self) -> Iterator[sqlalchemy.Connection]:
        with self._index.begin() as connection:
            yield connection

    def dispose(self) -> None:
        self._index.dispose()
        super().dispose()
