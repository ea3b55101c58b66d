"""Carry out the erasures that this warehouse has not finished. Each step is safe to repeat."""

import logging
from datetime import UTC, datetime

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.deliveries import DELIVERIES
from pii_assets.ledger.formats import LEDGER
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.receipts import Receipt
from pii_assets.ledger.trails import learn_from, new_trail
from pii_assets.lifecycle.erasure.file_names import cuts_for_names, landing_files, rename_deliveries
from pii_assets.lifecycle.erasure.lifting import reopen_days
from pii_assets.lifecycle.erasure.limits import out_of_reach
from pii_assets.lifecycle.erasure.rebuilding import WHY, rebuild_stale
from pii_assets.lifecycle.erasure.receipt_text import described, unmatched
from pii_assets.lifecycle.erasure.removal import cuts_for
from pii_assets.lifecycle.erasure.survey import Survey
from pii_assets.lifecycle.retraction import retract
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph
from pii_assets.planning.planner import Planner
from pii_assets.subjects.erased_list import Request
from pii_assets.warehouse.tables import LAKE, TableId

log = logging.getLogger("pii_assets")


def is_erasure_due(graph: Graph, ledger: Ledger) -> bool:
    erased = ledger.erased.read()
    unsearched = erased.marks and any(ledger.latest[lake] for lake in _unsearched(graph, ledger))
    return bool(unsearched or ledger.receipts.outstanding(erased))


def finish_erasures(dbt: Dbt, planner: Planner, survey: Survey | None = None) -> Receipt | None:
    """Carry out the outstanding requests. Returns their receipt, or None if nothing is new.

    The key must be installed, since models may be built. A current `survey` saves a second search
    if it looked for the same people.
    """
    graph, ledger, erased = planner.graph, planner.ledger, planner.ledger.erased.read()
    if erased.marks and (unsearched := _unsearched(graph, ledger)):
        if any(ledger.latest[lake] for lake in unsearched):
            ledger.receipts.reopen(erased)
        for lake, searched_by in unsearched.items():
            ledger.tables.update(lake, searched_by=searched_by)
    if not (requests := ledger.receipts.outstanding(erased)):
        return None
    marks = {mark for request in requests for mark in request.marks}
    if not survey or survey.trail.first_marks != marks:
        survey = Survey(planner, new_trail(ledger, graph.links, erased, marks))
    erased, ids = learn_from(ledger, survey.trail), {request.id for request in requests}
    requests = [request for request in erased.requests if request.id in ids]
    done = {
        i
        for receipt in ledger.receipts.all.values()
        if receipt.finished_at
        for i in receipt.requests
    }
    receipt = _receipt(planner, survey, requests, done)
    receipt.landing_files = sorted(
        {*receipt.landing_files, *landing_files(planner, survey, erased)}
    )
    ledger.receipts.save({receipt.id: receipt})
    if receipt.changes:
        log.info("Erasing, under receipt %s", receipt.id)
    # Any table's history may hold the person, in rows that have expired or were replaced.
    for table in (*ledger.tables.with_copies(), DELIVERIES, LEDGER) if marks else ():
        ledger.warehouse.close_history(table)
    rename_deliveries(ledger, survey, erased)
    retract(ledger, cuts_for_names(ledger), WHY)
    retract(ledger, cuts_for(ledger, survey, receipt), WHY)
    receipt.notes += rebuild_stale(dbt, planner, receipt)
    receipt.notes += survey.held_notes()
    if any(request.is_lift for request in requests):
        reopen_days(graph, ledger)
    if marks:
        asked = dict.fromkeys(request.field for request in requests if request.marks)
        receipt.notes += out_of_reach(planner, survey.trail.found, asked)
    receipt.finished_at = datetime.now(UTC)
    settled = {
        item for r in ledger.receipts.all.values() if r.finished_at for item in r.requests.items()
    }
    has_news = receipt.changes or survey.doubts or not settled.issuperset(receipt.requests.items())
    ledger.receipts.save({receipt.id: receipt if has_news else None})
    return receipt if has_news else None


def _receipt(planner: Planner, survey: Survey, requests: list[Request], done: set[str]) -> Receipt:
    receipt = survey.receipt()
    receipt.requests = {request.id: request.revision for request in requests}
    receipt.asked = list(dict.fromkeys(map(described, requests)))
    fresh = [request for request in requests if request.id not in done]
    receipt.unmatched = unmatched(planner.graph.links, fresh, survey.subjects)
    receipt.notes += [
        f"Kept: {doubt.problem} Repeat the erasure with `--shared-key all` if they are one person."
        for doubt in survey.doubts
        if not doubt.is_asked_for
    ]
    if killed := planner.ledger.receipts.unfinished:
        receipt.absorb(killed)
    return receipt


def _unsearched(graph: Graph, ledger: Ledger) -> dict[TableId, str]:
    """The lakes in which a new field, key or link may show rows of people who were erased."""
    found = {}
    for name, entity in graph.entities.items():
        fields = [(f.name, f.paths, f.field_type, entity.kind_of(f.name)) for f in entity.fields]
        links = graph.links.owners(name), entity.belongs_to is None
        found[TableId(LAKE, name)] = fingerprint(
            fields, entity.primary_key, links, not entity.legal_hold
        )
    return {lake: text for lake, text in found.items() if text != ledger.tables[lake].searched_by}
