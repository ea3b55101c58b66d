"""`erase`, for the command line and the Dagster job alike."""

from contextlib import nullcontext

from pii_assets.errors import UsageError
from pii_assets.ledger.receipts import Receipt
from pii_assets.ledger.trails import new_trail, spellings_for
from pii_assets.lifecycle.erasure.receipt_text import described, unmatched
from pii_assets.lifecycle.erasure.requests import Erasure
from pii_assets.lifecycle.erasure.survey import Survey
from pii_assets.lifecycle.erasure.sweep import finish_erasures
from pii_assets.lifecycle.leftovers import leftovers, leftovers_note
from pii_assets.lifecycle.list_copies import sync_lists
from pii_assets.lifecycle.upkeep import finish_erasures_and_log, run_upkeep
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.publish.keys import check_key
from pii_assets.subjects.erased_list import ErasedList, Request
from pii_assets.subjects.shared_keys import SharedKey


def erase(dbt: Dbt, planner: Planner, erasure: Erasure | None) -> Receipt | None:
    """Erase people, or let them come back. With no `erasure`, finish what is outstanding."""
    ledger, survey = planner.ledger, None
    run_upkeep(dbt, planner)
    if erasure and not _is_outstanding(planner, erasure):
        finish_erasures_and_log(dbt, planner)
        # Either call refuses a bad request, before anything is put on the list.
        if erasure.lift:
            preview(planner, erasure)
        else:
            # dbt will build the hand-written models again, so it loads during the search.
            has_models = any(table.model for table in planner.graph)
            with dbt.parsing_meanwhile() if has_models else nullcontext():
                survey, _ = search(planner, erasure)
        # Once it is on the list, whichever command writes next finishes it.
        with ledger.erased.editing() as erased:
            erased.add(_request(planner, erasure, erased))
        sync_lists(ledger)
    return finish_erasures(dbt, planner, survey)


def preview(planner: Planner, erasure: Erasure) -> Receipt:
    """What erasing would do. Neither the warehouse nor the list changes."""
    graph, ledger = planner.graph, planner.ledger
    if erasure.lift:
        check_key(ledger)
        request = _request(planner, erasure, ledger.erased.read())
        listed = counted(len({subject for _, subject in request.lifted}), "value")
        return Receipt(asked=[described(request)], notes=[f"On the list: {listed}."])
    survey, request = search(planner, erasure)
    receipt = survey.receipt()
    receipt.asked = [described(request)]
    receipt.unmatched = unmatched(graph.links, [request], survey.subjects)
    receipt.notes += survey.held_notes()
    if left := leftovers(graph, ledger):
        receipt.notes.append(leftovers_note(left))
    return receipt


def search(planner: Planner, erasure: Erasure) -> tuple[Survey, Request]:
    """Find the people's rows, for `erase` and `access`. Refuses a key that several may share."""
    graph, ledger = planner.graph, planner.ledger
    check_key(ledger)
    erased = ledger.erased.read()
    erased.add(request := _request(planner, erasure, erased))
    survey = Survey(planner, new_trail(ledger, graph.links, erased, request.marks))
    if survey.doubts:
        raise UsageError(_how_to_choose(survey.doubts[0]))
    return survey, request


def _request(planner: Planner, erasure: Erasure, erased: ErasedList) -> Request:
    links = planner.graph.links
    return erasure.request(links, spellings_for(planner.ledger, links, erased), erased)


def _is_outstanding(planner: Planner, erasure: Erasure) -> bool:
    """Whether this only repeats an erasure that was cut short."""
    erased = planner.ledger.erased.read()
    earlier = planner.ledger.receipts.outstanding(erased)
    if erasure.lift or not earlier:
        return False
    marks = _request(planner, erasure, erased).marks
    alike = (r for r in earlier if erasure.reference in ("", r.reference))
    return any(marks <= r.marks and erasure.shared_key == r.shared_key for r in alike)


def _how_to_choose(doubt: SharedKey) -> str:
    only_theirs = (
        "To take only one of them, search by a field that is theirs alone, such as an email, with"
        if doubt.is_asked_for
        else "To take only the records that have the value itself, add"
    )
    return (
        f"{doubt.problem} Nothing was done. {only_theirs} `--shared-key matching`. "
        "If they are all one person, add `--shared-key all`."
    )
