"""Count again what days hold after rows were removed.

Unlike subtracting, that is safe to repeat.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date

from pii_assets.gate.checks import row_count_check
from pii_assets.gate.records import RECORD_COUNT, fate_of
from pii_assets.gate.singling_out import with_figures
from pii_assets.gate.small_groups import measured
from pii_assets.ledger.entries import Counting, Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.schema.records import ERASED
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, TableId, rejects_of


def recounted(ledger: Ledger, table: TableId, days: Sequence[date]) -> list[Entry]:
    """An `amended` entry for each day, with the counts that it has now."""
    if not days or table not in ledger.tables:  # rejects and quarantines have no counts
        return [Entry(table, day, "amended") for day in days]
    warehouse, is_raw = ledger.warehouse, table.layer == PII
    records = RECORD_COUNT if is_raw else "count(*)"
    found = warehouse.rows(
        f"select ingest_date, count(*), {records} from {warehouse.days_of(table, days)} group by 1"
    )
    counts = {day: (rows, kept) for day, rows, kept in found}
    reasons = _reasons(warehouse, table.name, days) if is_raw else {}
    entries = [
        # The rejects of a blocked day are those of the blocked version, not the published one.
        _amended(
            ledger.published[table][day],
            *counts.get(day, (0, 0)),
            None if ledger.is_stopped(table, day) else reasons.get(day),
        )
        for day in days
    ]
    return _measured_again(warehouse, table, entries)


def _measured_again(warehouse: Warehouse, table: TableId, entries: list[Entry]) -> list[Entry]:
    """Update the figures on singling out, since someone who stays may now be alone."""
    by_day, alike = {entry.day: entry for entry in entries}, defaultdict[str, list[date]](list)
    for entry in entries:
        if figures := entry.evidence.singling_out:
            alike[figures.counting.model_dump_json()].append(entry.day)
    for text, days in alike.items():
        counting = Counting.model_validate_json(text).within(dict(warehouse.columns(table)))
        for day, figures in measured(
            warehouse, warehouse.days_of(table, days), counting, days
        ).items():
            by_day[day] = by_day[day].amended(**dict(with_figures(by_day[day].evidence, figures)))
    return list(by_day.values())


def _reasons(warehouse: Warehouse, entity: str, days: Sequence[date]) -> dict[date, Counter[str]]:
    rejects = warehouse.days_of(rejects_of(entity), days)
    reasons: dict[date, Counter[str]] = defaultdict(Counter)
    for day, reason, count in warehouse.rows(
        f"select ingest_date, {fate_of('reason')}, count(*) from {rejects} group by 1, 2"
    ):
        reasons[day][reason] = count
    return reasons


def _amended(entry: Entry, rows: int, kept: int, reasons: Counter[str] | None) -> Entry:
    evidence = entry.evidence
    rows_in, set_aside = evidence.rows_in or 0, Counter(evidence.set_aside)
    lost = (evidence.kept or 0) - kept
    if entry.table.layer != PII:
        rows_in -= lost
    elif reasons and reasons.total() + kept == rows_in:
        set_aside = reasons
    else:
        set_aside += Counter({ERASED: lost})
    sums = row_count_check(rows_in, kept, set_aside.total())
    checks = [sums if check.name == sums.name else check for check in evidence.checks]
    return entry.amended(rows, rows_in=rows_in, kept=kept, set_aside=dict(set_aside), checks=checks)
