"""The report in one line: whether anything is waiting for somebody."""

from typing import NamedTuple

from pii_assets.lifecycle.retention import overdue_days
from pii_assets.lifecycle.upkeep import damage
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner, Request
from pii_assets.report.days import Days
from pii_assets.warehouse.tables import OPEN_LAYERS


class Verdict(NamedTuple):
    is_in_order: bool
    text: str


def verdict(planner: Planner) -> Verdict:
    graph, ledger = planner.graph, planner.ledger
    days = Days(graph, ledger, damaged := damage(ledger))
    due = (*planner.planned_days(Request(retry=False)).values(), *damaged.values())
    stored = (ledger.tables[table] for table in ledger.tables if table.layer in OPEN_LAYERS)
    counts = [
        (days.stopped, "day", "stopped by a check"),
        (len(set().union(*due)), "day", "due"),
        (len(graph.broken), "model", "broken"),
        (len(ledger.receipts.outstanding(ledger.erased.read())), "erasure", "not carried out"),
        (len(set().union(*overdue_days(planner).values())), "day", "past retention"),
        (sum(c.is_readable for t in stored for c in t.columns), "column", "with readable PII"),
    ]
    if problems := [f"{counted(count, noun)} {state}" for count, noun, state in counts if count]:
        return Verdict(False, f"NOT IN ORDER: {', '.join(problems)}. See `pii-assets status`.")
    if not days.all:
        return Verdict(True, "Nothing has been run yet.")
    on_record = counted(len(days.all), "day")
    return Verdict(True, f"In order: {on_record} on record, and none is stopped or due.")
