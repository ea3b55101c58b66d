"""What a run did, in a few lines."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from pii_assets.cli.output import print_table
from pii_assets.ledger.entries import Entry
from pii_assets.phrases import span_of
from pii_assets.warehouse.tables import EXPORT, LAYERS, Days, TableId


def print_summary(outcomes: Sequence[Entry]) -> None:
    by_table: dict[TableId, list[Entry]] = defaultdict(list)
    order = [*LAYERS, EXPORT]
    # Within a layer they stay in the order of the build, so a cause stands above what it holds.
    for entry in sorted(outcomes, key=lambda entry: order.index(entry.table.layer)):
        by_table[entry.table].append(entry)
    if not by_table:
        return
    print()
    print_table(
        ["table", "days", "rows in", "kept", "set aside", "checks"],
        (
            [
                table,
                len(entries),
                sum(entry.evidence.rows_in or 0 for entry in entries),
                sum(entry.evidence.kept or 0 for entry in entries if entry.status == "published"),
                sum(sum(entry.evidence.set_aside.values()) for entry in entries),
                _checks(entries),
            ]
            for table, entries in by_table.items()
        ),
    )
    print_problems(outcomes)


def _checks(entries: Sequence[Entry]) -> str:
    statuses = {entry.status for entry in entries}
    warned = any(entry.problems for entry in entries)
    worst = next((s for s in ("blocked", "failed", "held", "waiting") if s in statuses), None)
    withheld = sum(entry.evidence.withheld for entry in entries if entry.status == "published")
    notes = [f"{withheld:,} withheld as small groups"] if withheld else []
    figures = (entry.evidence.singling_out for entry in entries if entry.status == "published")
    if blanked := sum(of_day.rows_blanked for of_day in figures if of_day):
        notes.append(f"{blanked:,} blanked by k_anonymity")
    notes += {e.evidence.message for e in entries if e.status == "published"} - {""}
    return ", ".join([worst or ("warn" if warned else "ok"), *notes])


def print_problems(entries: Iterable[Entry]) -> None:
    days: dict[tuple[bool, TableId, str], list[date]] = defaultdict(list)
    for entry in entries:
        for problem in entry.problems:
            days[entry.status in ("held", "waiting"), entry.table, problem].append(entry.day)
    # Causes come before what they hold up.
    for (is_held, table, problem), of_problem in sorted(days.items(), key=lambda item: item[0][0]):
        gap = "" if is_held else "\n"
        print(f"{gap}{table} {span_of(sorted(of_problem))}: {problem}")


def print_days(tables: Days) -> None:
    rows = ([table, len(days), min(days), max(days)] for table, days in tables.items())
    print_table(["table", "days", "from", "to"], rows)
