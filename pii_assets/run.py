"""One run, from the landed files to the exports."""

import logging
from collections.abc import Callable
from datetime import date
from functools import partial

from pii_assets.erasure.admission import without_erased
from pii_assets.erasure.commands import log_text
from pii_assets.erasure.sweep import finish_erasures
from pii_assets.errors import PiiAssetsError
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.pipeline.agenda import Agenda
from pii_assets.pipeline.build import Build
from pii_assets.pipeline.export import Export
from pii_assets.pipeline.exposure import retract_exposed_columns
from pii_assets.pipeline.keys import install_key
from pii_assets.pipeline.lake_table import create_lake
from pii_assets.pipeline.plan import Request
from pii_assets.pipeline.sources import source_of
from pii_assets.pipeline.state import State
from pii_assets.pipeline.withdrawal import finish_withdrawals
from pii_assets.warehouse.tables import EXPORT, LAKE

log = logging.getLogger("pii_assets")


def run(state: State, request: Request) -> None:
    """What became of each day is in `state.outcomes` afterwards, even if this raises."""
    install_key(state)
    retract_exposed_columns(state)
    finish_withdrawals(state)
    _finish_erasures(state)
    agenda = Agenda(state, request)
    if any(table.layer not in (LAKE, EXPORT) for table in agenda.pending):
        state.dbt.start_parsing()
    if expired := [d for d in request.days or () for t in state.graph if state.is_expired(t.id, d)]:
        log.info("What has expired of %s is not built again.", span_of(sorted(set(expired))))
    for table in state.graph:
        if table.id.layer == LAKE and table.id in agenda.pending:
            create_lake(state, table)
            admit = partial(without_erased, state, state.project.entities[table.id.name])
            load = partial(source_of(state, table).load, admit=admit)
            _work_off(state, agenda, table, "Loading", load)
    # A new record may have shown the key of an erased person, whose other records are here already.
    _finish_erasures(state)
    Build(state, agenda).run()
    for table in state.graph:
        if table.id.layer == EXPORT and table.id in agenda.pending:
            _work_off(state, agenda, table, "Writing", Export(state, table).run)


def _finish_erasures(state: State) -> None:
    if (receipt := finish_erasures(state)) and receipt.changes:
        log.info("%s", log_text(receipt))


def _work_off(
    state: State, agenda: Agenda, table: Table, verb: str, work: Callable[[dict[date, str]], None]
) -> None:
    while versions := agenda.take(table):
        log.info("%s %s, %s", verb, table.id, span_of(list(versions)))
        try:
            work(versions)
        except (PiiAssetsError, OSError) as error:
            state.fail(table.id, list(versions), error)
