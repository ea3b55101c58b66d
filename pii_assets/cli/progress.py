"""Follow a run from the command line, with a progress bar if there is a terminal."""

import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from pii_assets.ledger.entries import Entry
from pii_assets.warehouse.tables import Days

if TYPE_CHECKING:
    from rich.progress import Progress


class Follower:
    """Keeps a run's outcomes, and moves the bar. It counts each table's days."""

    def __init__(self, bar: "Progress | None") -> None:
        self.outcomes: list[Entry] = []
        self._bar = bar
        self._pending: Days = {}
        self._total = 0

    def planned(self, pending: Days) -> None:
        self._pending = pending
        self._total = sum(map(len, pending.values()))
        self.settled([])

    def settled(self, entries: Sequence[Entry]) -> None:
        self.outcomes += entries
        if self._bar:
            done = max(0, self._total - sum(map(len, self._pending.values())))
            self._bar.update(self._bar.task_ids[0], total=self._total, completed=done, refresh=True)


@contextmanager
def following() -> Iterator[Follower]:
    if not sys.stderr.isatty():
        yield Follower(None)
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    bar.add_task("run", total=None)
    log = logging.getLogger("pii_assets")
    handlers = log.handlers
    try:
        with bar:
            # The bar has replaced stderr with a stream that prints above it.
            log.handlers = [logging.StreamHandler(sys.stderr)]
            yield Follower(bar)
    finally:
        log.handlers = handlers
