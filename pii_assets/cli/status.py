"""`pii-assets status`."""

import sys
from collections.abc import Collection
from datetime import date

from pii_assets.cli.output import print_table, show_progress
from pii_assets.cli.summary import print_problems
from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.landing import misplaced
from pii_assets.ledger.entries import PUBLISHED, STOPPED, Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.leftovers import leftovers, leftovers_note
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.quarantine import quarantine_notes, quarantined
from pii_assets.lifecycle.upkeep import (
    check_safe_to_build,
    damage,
    faults_in_storage,
    is_upkeep_due,
)
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner, Request
from pii_assets.project.folder import Project
from pii_assets.warehouse.tables import TableId


def status() -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as planner:
        ledger, due = planner.ledger, planner.planned_days(Request(retry=False))
        damaged = damage(ledger)
        rows = [_row(ledger, t, due.get(t, ()), damaged.get(t, ())) for t in dbt.graph.tables]
        faults, left = _faults(planner), leftovers(dbt.graph, ledger)
        has_work = due or is_upkeep_due(planner)
    print_table(["table", "last good day", "rows", "state"], rows)
    shown = [entry for table in dbt.graph.tables for entry in _with_problems(ledger, table)]
    print_problems(shown)
    for fault in faults:
        print(f"\n{fault}")
    for note in misplaced(dbt.project) + ([leftovers_note(left)] if left else []):
        print(f"\nNote: {note}")
    if any(entry.status in STOPPED for entry in shown):
        print("\nMend the cause, or `pii-assets withdraw` a wrong file; then `pii-assets run`.")
        sys.exit(1)
    if faults:
        print("\nMend what needs you; then `pii-assets run`.")
        sys.exit(1)
    print("\nNext: `pii-assets run`." if has_work else "\nNothing is due.")


def _faults(planner: Planner) -> list[str]:
    faults = [*dict.fromkeys(planner.graph.broken.values()), *faults_in_storage(planner)]
    try:
        check_safe_to_build(planner)
    except PiiAssetsError as error:
        faults.append(str(error))
    return [*faults, *quarantine_notes(planner.ledger)]


def _last_good(ledger: Ledger, table: TableId) -> Entry | None:
    published = ledger.published[table]
    good = [day for day, entry in ledger.latest[table].items() if entry.status in PUBLISHED]
    return published[max(good or published)] if published else None


def _with_problems(ledger: Ledger, table: TableId) -> list[Entry]:
    """The stopped days, those whose tests fail since an erasure, and the last day if it warns."""
    latest, last = ledger.latest[table], _last_good(ledger, table)
    warned = [last] if last and last.problems and last == latest[last.day] else []
    lasting = (e for e in latest.values() if e.status in STOPPED or e.failing_since_erasure)
    return [entry for entry in lasting if entry not in warned] + warned


def _row(
    ledger: Ledger, table: TableId, due: Collection[date], damaged: Collection[date]
) -> list[object]:
    problems, last = _with_problems(ledger, table), _last_good(ledger, table)
    counts = {name: sum(entry.status == name for entry in problems) for name in STOPPED}
    counts["damaged"], counts["due"] = len(damaged), len(due)
    counts["quarantined"] = sum(entry.table == table for entry in quarantined(ledger))
    notes = [f"{name} on {counted(number, 'day')}" for name, number in counts.items() if number]
    notes = notes or ["warn" if problems else "ok"]
    if last and last.evidence.withheld:
        notes.append(f"{counted(last.evidence.withheld, 'row')} withheld as small groups")
    return [table, last.day if last else "never", last.rows if last else 0, ", ".join(notes)]
