"""Build the pending days of the tables that dbt does not build: the lake's and the exports."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from datetime import date
from typing import NamedTuple

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.entries import Entry, Evidence
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.planning.agenda import Agenda
from pii_assets.redaction import redact_error

log = logging.getLogger("pii_assets")
Versions = dict[date, str]


class Work(NamedTuple):
    """One table's prepared work for some days."""

    changes: Collection[date]
    """The days whose rows or files `run` changes."""
    run: Callable[[], list[Entry]]
    """Does the work, perhaps in a thread beside that of other tables."""


Prepare = Callable[[Table, Versions], AbstractContextManager[Work]]


def build_pending(agenda: Agenda, tables: Sequence[Table], verb: str, prepare: Prepare) -> None:
    """Build these tables' pending days, as many tables at once as the warehouse allows.

    An error fails only the days of its own table. `verb` is for the log.
    """
    size = agenda.planner.ledger.warehouse.jobs_at_once
    for group in (tables[first : first + size] for first in range(0, len(tables), size)):
        while taken := [(table, versions) for table in group if (versions := agenda.take(table))]:
            _do_together(agenda, taken, verb, prepare)


def _do_together(
    agenda: Agenda, taken: Sequence[tuple[Table, Versions]], verb: str, prepare: Prepare
) -> None:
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
            log.info("%s %s, %s", verb, table.id, span_of(list(versions)))
            with failing_alone(table, versions):
                prepared.append((table, versions, stack.enter_context(prepare(table, versions))))
        ledger.start({table.id: work.changes for table, _, work in prepared})
        with ledger.warehouse.together() as pool:
            running = [(table, days, pool.submit(work.run)) for table, days, work in prepared]
            for table, versions, future in running:
                with failing_alone(table, versions):
                    entries.extend(future.result())
    agenda.settle(entries)
