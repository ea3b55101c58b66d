"""Build the pending days of the tables that dbt does not build: the lake's and the exports."""

import logging
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date
from typing import NamedTuple

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.entries import Entry, Evidence
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.planning.agenda import Agenda
from pii_assets.redaction import redact_error
from pii_assets.warehouse.tables import TableId

log = logging.getLogger("pii_assets")
Versions = dict[date, str]


class Work(NamedTuple):
    """One table's prepared work for some days."""

    changes: Collection[date]
    """The days whose rows or files `run` changes."""
    run: Callable[[], list[Entry]]
    """Does the work, perhaps in a thread beside that of other tables."""


Prepare = Callable[[Table, Versions], AbstractContextManager[Work]]


def announce(verb: str, days: Mapping[TableId, Collection[date]]) -> None:
    """Log a line for each table that has days. They are one record, since Dagster stores each."""
    if lines := [f"{verb} {table}, {span_of(list(days[table]))}" for table in days if days[table]]:
        log.info("%s", "\n".join(lines))


def build_pending(agenda: Agenda, tables: Sequence[Table], verb: str, prepare: Prepare) -> None:
    """Build these tables' pending days together.

    An error fails only the days of its own table. `verb` is for the log.
    """
    while taken := [(table, versions) for table in tables if (versions := agenda.take(table))]:
        announce(verb, {table.id: versions for table, versions in taken})
        _do_together(agenda, taken, prepare)


def _do_together(agenda: Agenda, taken: Sequence[tuple[Table, Versions]], prepare: Prepare) -> None:
    ledger, entries, prepared = agenda.planner.ledger, list[Entry](), []

    @contextmanager
    def failing_alone(table: Table, versions: Versions) -> Iterator[None]:
        try:
            yield
        except (PiiAssetsError, OSError) as error:
            evidence = Evidence(message=redact_error(error))
            entries.extend(Entry.of(table.id, day, "failed", evidence) for day in versions)

    with ExitStack() as stack:
        for table, versions in taken:
            with failing_alone(table, versions):
                prepared.append((table, versions, stack.enter_context(prepare(table, versions))))
        ledger.start({table.id: work.changes for table, _, work in prepared})
        with ledger.warehouse.together() as pool:
            running = [(table, days, pool.submit(work.run)) for table, days, work in prepared]
            for table, versions, future in running:
                with failing_alone(table, versions):
                    entries.extend(future.result())
    agenda.settle(entries)
