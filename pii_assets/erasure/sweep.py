"""Carry out the requests that this warehouse has not finished. Each step may be done twice."""

import logging
from datetime import UTC, datetime

from pii_assets.erasure import removal
from pii_assets.erasure.lifting import reopen_days
from pii_assets.erasure.limits import out_of_reach
from pii_assets.erasure.rebuild import WHY, rebuild
from pii_assets.erasure.receipt import Receipt, is_erasure_due, outstanding, receipts
from pii_assets.erasure.register import Request, learn, read_register
from pii_assets.erasure.survey import Survey
from pii_assets.erasure.trail import Trail
from pii_assets.phrases import counted
from pii_assets.pipeline.ledger import UNWELL
from pii_assets.pipeline.retraction import remove_days
from pii_assets.pipeline.state import State
from pii_assets.pipeline.typed_stage import rejects_of
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, TableId

log = logging.getLogger("pii_assets")


def finish_erasures(state: State) -> Receipt | None:
    """The key must be installed, since models may have to be built."""
    if not is_erasure_due(state):
        return None
    register = read_register(state.project)
    requests = outstanding(state, register)
    marks = {mark for request in requests for mark in request.marks}
    survey = Survey(state, Trail(state, register, marks))
    ids = {request.id for request in requests}
    requests = [r for r in learn(state.project, survey.trail.marks).requests if r.id in ids]
    receipt = survey.receipt()
    receipt.requests = {request.id: request.revision for request in requests}
    receipt.asked = list(map(_described, requests))
    if killed := next((r for r in receipts(state.ledger) if not r.finished_at), None):
        receipt.absorb(killed)
    receipt.save(state.ledger)
    if any(not change.kept_because for change in receipt.changes.values()):
        log.info("Erasing, under receipt %s", receipt.id)
        state.warehouse.purge_on_close()
        _take_back_exports(state, receipt)
        _remove_rows(state, survey)
        _recount(state, receipt)
        receipt.notes += rebuild(state, receipt)
    if any(request.is_lift for request in requests):
        reopen_days(state)
    if marks:
        asked = dict.fromkeys(request.field for request in requests if request.marks)
        receipt.notes += out_of_reach(state, survey.trail.found, asked)
    receipt.finished_at = datetime.now(UTC).replace(microsecond=0)
    receipt.save(state.ledger)
    return receipt


def _described(request: Request) -> str:
    verb = "Lift" if request.is_lift else "Erase"
    return f"{verb} {counted(request.values, 'value')} of {request.field}"


def _take_back_exports(state: State, receipt: Receipt) -> None:
    for table, settled in list(state.ledger.settled.items()):
        change = receipt.change(table)
        if table.layer == EXPORT and (days := change.days | change.stale):
            unwell = [settled[day] for day in days if settled[day].status in UNWELL]
            remove_days(state, table, days, WHY)
            state.ledger.record(unwell)


def _remove_rows(state: State, survey: Survey) -> None:
    found = (item for of_entity in survey.trail.found.values() for item in of_entity)
    for place, hits in reversed([*found, *survey.trail.in_models]):
        if place.entity.legal_hold:
            continue
        if place.records:
            removal.edit_records(state.warehouse, survey.edits[place.table])
        else:
            removal.delete_rows(state.warehouse, place, hits)


def _recount(state: State, receipt: Receipt) -> None:
    for table in state.graph:
        change, name = receipt.change(table.id), table.id.name
        if table.id.layer in (LAKE, EXPORT) or (table.entity and table.entity.legal_hold):
            continue
        days = change.days
        if table.id.layer == PII:
            days = days | receipt.change(rejects_of(name)).days
            removal.set_aside_erased(state, name, days & receipt.change(TableId(LAKE, name)).days)
        removal.recount(state, table.id, days)
