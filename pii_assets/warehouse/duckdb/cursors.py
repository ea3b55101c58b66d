"""Let threads share one DuckDB. A connection runs one statement at a time, so each gets its own."""

import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress

import duckdb

from pii_assets.warehouse.pool import pool_of


class Cursors:
    def __init__(self) -> None:
        self._by_thread: dict[threading.Thread, duckdb.DuckDBPyConnection] = {}

    def own(self, db: duckdb.DuckDBPyConnection) -> duckdb.DuckDBPyConnection:
        """The cursor of a pool's thread, or `db` in any other."""
        return self._by_thread.get(threading.current_thread(), db)

    @contextmanager
    def pool(self, db: duckdb.DuckDBPyConnection, size: int) -> Iterator[Executor]:
        """Threads that each have a cursor of `db`. Ctrl-C interrupts their statements."""
        threads = []

        def open_cursor() -> None:
            self._by_thread[threading.current_thread()] = db.cursor()
            threads.append(threading.current_thread())

        try:
            with pool_of(size, open_cursor) as pool:
                try:
                    yield pool
                except BaseException as error:
                    if not isinstance(error, Exception):
                        pool.shutdown(wait=False, cancel_futures=True)
                        self._interrupt_all()
                    raise
        finally:
            for thread in threads:
                self._by_thread.pop(thread).close()

    def _interrupt_all(self) -> None:
        """Again and again, since a thread may be between two statements."""
        while busy := {t: cursor for t, cursor in self._by_thread.copy().items() if t.is_alive()}:
            for thread, cursor in busy.items():
                with suppress(duckdb.ConnectionException):  # it has just been closed
                    cursor.interrupt()
                thread.join(0.05)
