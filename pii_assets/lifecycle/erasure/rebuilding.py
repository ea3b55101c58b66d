"""Make again what was built from an erased person: models, marts and exports."""

from collections.abc import Iterator
from datetime import date

from pii_assets.ledger.entries import PUBLISHED, Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.export_files import has_files
from pii_assets.lifecycle.retraction import built_from, retract, whole_days
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.publish.build import rebuild
from pii_assets.warehouse.tables import EXPORT, LAKE, Days, TableId

WHY = "It was built from somebody who has been erased."


def rebuild_stale(dbt: Dbt, planner: Planner, receipt: Receipt) -> Iterator[str]:
    """Build the receipt's stale days again, and yield a note for each table where that failed."""
    graph, ledger = planner.graph, planner.ledger
    stale = {TableId.named(table): change.stale for table, change in receipt.changes.items()}
    stale = {t: days & ledger.published[t].keys() for t, days in stale.items() if t.layer != EXPORT}
    frozen = {table: planner.frozen(table, days) for table, days in stale.items()}
    before = len(ledger.outcomes)
    rebuild(dbt, planner, {t: stale[t] - frozen[t] for t in graph.tables if t in stale})
    made = {(e.table, e.day) for e in ledger.outcomes[before:] if e.status in PUBLISHED}
    yield from _failing_tests(ledger.outcomes[before:])
    emptied: Days = {}
    for table, days in stale.items():
        left = {day for day in days if (table, day) not in made}
        is_model = TableId(LAKE, table.name) not in ledger.tables
        is_anonymous = not any(column.per_person for column in ledger.tables[table].columns)
        if is_model and is_anonymous and (kept := left & frozen[table]):
            left -= kept
            cause = "its inputs expired" if table in graph.tables else "no model describes it"
            yield f"Not recomputed: {_days(kept, table)}; {cause}."
        if left and receipt.change(table).is_traced:
            yield f"Lost the person's rows, but not made again: {_days(left, table)}."
        elif left:
            emptied[table] = left
    # What has just been built from such a day has the person too.
    for table, days in built_from(ledger, emptied).items():
        if table.layer != EXPORT and (days := days & ledger.published[table].keys()):
            emptied[table] = emptied.get(table, set()) | days
    for table, days in emptied.items():
        yield f"Emptied: {_days(days, table)}, where no column identifies the person."
    retract(ledger, whole_days(emptied), WHY)
    rebuild(dbt, planner, _exports_to_write(planner, receipt))
    _count_outcome(ledger, receipt, ledger.outcomes[before:])


def _failing_tests(outcomes: list[Entry]) -> Iterator[str]:
    failing: dict[tuple[str, TableId], set[date]] = {}
    for entry in outcomes:
        for test in entry.failing_since_erasure:
            failing.setdefault((test, entry.table), set()).add(entry.day)
    for (test, table), days in failing.items():
        yield f"Kept with a warning: {_days(days, table)}, where the test {test} now fails."


def _count_outcome(ledger: Ledger, receipt: Receipt, outcomes: list[Entry]) -> None:
    """Put on the receipt which days were built again, and how many untraced rows went."""
    for name, change in receipt.changes.items():
        table = TableId.named(name)
        now = {day: e for day, e in ledger.published[table].items() if day in change.stale}
        made = {e.day for e in outcomes if e.table == table and e.status == "published"}
        change.remade = made & now.keys()
        if table.layer == EXPORT:
            change.remade = {day for day in change.remade if has_files(now[day])}
        if change.rows_before and not change.is_traced:
            change.rows = max(0, change.rows_before - sum(entry.rows for entry in now.values()))


def _exports_to_write(planner: Planner, receipt: Receipt) -> Days:
    published = planner.ledger.published
    return {
        table.id: receipt.change(table.id).stale & published[next(iter(table.inputs))].keys()
        for table in planner.graph
        if table.id.layer == EXPORT
    }


def _days(days: set[date], table: TableId) -> str:
    return f"{counted(len(days), 'day')} of {table}"
