"""One run, from the landed files to the exports."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from pii_assets.ingest.lake_table import create_lakes
from pii_assets.ingest.loader import Loader
from pii_assets.lifecycle.quarantine import drop_settled_copies, release_cleared
from pii_assets.lifecycle.recheck_published import recheck_published
from pii_assets.lifecycle.retention import close_frozen_days
from pii_assets.lifecycle.undelivered import remove_undelivered
from pii_assets.lifecycle.upkeep import check_safe_to_build, finish_erasures_and_log, run_upkeep
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.planning.agenda import Agenda
from pii_assets.planning.planner import Planner, Request
from pii_assets.publish.build import build_tables, write_exports
from pii_assets.publish.outside_sources import write_outside_sources
from pii_assets.publish.work import Versions, Work, build_pending
from pii_assets.warehouse.batches import batches
from pii_assets.warehouse.tables import EXPORT, LAKE

log = logging.getLogger("pii_assets")


def run(dbt: Dbt, planner: Planner, request: Request) -> None:
    """Build, audit and publish the days that `request` covers. docs/architecture.md has the steps.

    Each day's result is in the ledger's `outcomes` afterwards, even if this raises.
    """
    graph, ledger = planner.graph, planner.ledger
    run_upkeep(dbt, planner)
    finish_erasures_and_log(dbt, planner)
    check_safe_to_build(planner)
    close_frozen_days(planner)
    planner.read_databases(request)
    agenda = Agenda(planner, planner.planned_days(request), force=request.days is not None)
    if any(table.layer not in (LAKE, EXPORT) for table in agenda.pending):
        dbt.start_parsing()
    if expired := {d for d in request.days or () for t in graph.tables if planner.is_expired(t, d)}:
        log.info("What has expired of %s is not built again.", span_of(sorted(expired)))
    _load(agenda)
    remove_undelivered(planner)
    # A new record may have shown the key of an erased person, whose other records are here already.
    finish_erasures_and_log(dbt, planner)
    build_tables(dbt, agenda)
    drop_settled_copies(ledger)
    recheck_published(planner)
    for table, days in release_cleared(planner).items():
        if table in graph.tables:
            agenda.put_back(graph[table], list(days - planner.frozen(table, days)))
    # Once more, for the days that a cleared quarantine has made due.
    build_tables(dbt, agenda)
    drop_settled_copies(ledger)
    remove_undelivered(planner)  # also those that have just lost their last rows
    agenda.refresh()
    write_exports(agenda)
    write_outside_sources(graph, ledger)


def _load(agenda: Agenda) -> None:
    """Load the pending days of each entity into the lake."""
    planner = agenda.planner

    @contextmanager
    def read(table: Table, versions: Versions) -> Iterator[Work]:
        source = planner.sources[table.id.name]
        loader = Loader(planner.ledger, planner.graph.links, table.id.name, source)
        with source.read(list(versions)) as records:
            yield Work(records.deliveries, lambda: loader.load(versions, records))

    lakes = [t for t in planner.graph if t.id.layer == LAKE and t.id in agenda.pending]
    create_lakes(planner.ledger, lakes)
    # A group's records are all read before any is stored.
    for group in batches(lakes, planner.ledger.warehouse.jobs_at_once):
        build_pending(agenda, group, "Loading", read)
