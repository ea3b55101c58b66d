"""Dagster's SQLite event log, which can store many events in one transaction.

Dagster makes several new engines for each event, which for a range of days takes longer than
building them. The files are the same, so the stock class can read them.
"""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, lru_cache
from typing import Any

import dagster as dg
import sqlalchemy

from pii_assets.orchestration.check_rows import store_check
from pii_assets.orchestration.private_api import SqliteEventLogStorage
from pii_assets.orchestration.storage_shortcuts import take_shortcuts

BUSY_SECONDS = 60
_INDEX = "index"
Transaction = AbstractContextManager[sqlalchemy.Connection]

take_shortcuts()  # each process that opens the project's storage loads this module


class _Batch(threading.local):
    def __init__(self) -> None:
        self.connections: dict[str | None, sqlalchemy.Connection] = {}
        """The open transaction of each file, while this thread is in a batch."""


class EventLog(SqliteEventLogStorage):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._batch = _Batch()
        self._tables: set[str] = set()
        self._columns: set[str] = set()
        super().__init__(*args, **kwargs)

    @classmethod
    def from_config_value(cls, inst_data: Any, config_value: Any) -> "EventLog":
        return cls(inst_data=inst_data, **config_value)

    @contextmanager
    def batch(self, run_id: str) -> Iterator[None]:
        """Store all that this thread logs meanwhile, or none of it."""
        with self.run_connection(run_id) as run, self.index_connection() as index:
            self._batch.connections = {run_id: run, _INDEX: index}
            try:
                yield
            finally:
                self._batch.connections = {}

    def store_event(self, event: dg.EventLogEntry) -> None:
        held, data = self._batch.connections, event.dagster_event
        check = data.event_specific_data if data and event.run_id in held else None
        if isinstance(check, dg.AssetCheckEvaluation) and check.partition:
            store_check(held[event.run_id], held[_INDEX], self._event_to_row(event), check)
        else:
            super().store_event(event)

    def index_connection(self) -> Transaction:
        held = self._batch.connections.get(_INDEX)
        return nullcontext(held) if held else self._index.begin()

    def run_connection(self, run_id: str | None = None) -> Transaction:
        if held := self._batch.connections.get(run_id):
            return nullcontext(held)
        if run_id is None or run_id not in self._initialized_dbs:
            return super().run_connection(run_id)  # type: ignore[no-any-return]  # it makes the file
        return _run_engine(self.conn_string_for_shard(run_id)).begin()

    def has_table(self, table_name: str) -> bool:
        """Dagster asks for each event. A migration may add a table, but none goes."""
        if table_name not in self._tables:
            with self.index_connection() as connection:
                self._tables = set(sqlalchemy.inspect(connection).get_table_names())
        return table_name in self._tables

    def _has_asset_key_col_on_connection(
        self, conn: sqlalchemy.Connection, column_name: str
    ) -> bool:
        """Dagster asks for each materialization. No column goes either."""
        if column_name in self._columns or super()._has_asset_key_col_on_connection(
            conn, column_name
        ):
            self._columns.add(column_name)
        return column_name in self._columns

    @cached_property
    def _index(self) -> sqlalchemy.Engine:
        return _engine(self.conn_string_for_shard(_INDEX))

    def dispose(self) -> None:
        self._index.dispose()
        super().dispose()


def in_one_batch(instance: dg.DagsterInstance, run_id: str) -> AbstractContextManager[None]:
    """A batch of the run's events, unless the user has chosen another storage."""
    storage = instance.event_log_storage
    return storage.batch(run_id) if isinstance(storage, EventLog) else nullcontext()


@lru_cache(maxsize=4)
def _run_engine(address: str) -> sqlalchemy.Engine:
    """The UI follows a run by watching its file, which changes only when it is closed."""
    return _engine(address, poolclass=sqlalchemy.NullPool)


def _engine(address: str, **options: Any) -> sqlalchemy.Engine:
    return sqlalchemy.create_engine(address, connect_args={"timeout": BUSY_SECONDS}, **options)
