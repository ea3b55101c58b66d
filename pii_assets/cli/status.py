"""`pii-assets status`."""

import sys

from pii_assets.cli.output import print_table, show_progress
from pii_assets.cli.summary import print_problems
from pii_assets.erasure.receipt import is_erasure_due
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.pipeline.landing import misplaced
from pii_assets.pipeline.ledger import UNWELL, Entry
from pii_assets.pipeline.leftovers import leftovers, leftovers_note
from pii_assets.pipeline.plan import Request, planned_days
from pii_assets.pipeline.state import opened
from pii_assets.pipeline.withdrawal import outstanding_withdrawals
from pii_assets.project.folder import Project


def status() -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as state:
        due, ledger = planned_days(state, Request(retry=False)), state.ledger
        is_unfinished = is_erasure_due(state) or outstanding_withdrawals(state)
        left = leftovers(state)
    rows = []
    worth_telling: list[Entry] = []
    for table in dbt.graph:
        latest, published = ledger.latest[table.id], ledger.published[table.id]
        unwell = [entry for entry in latest.values() if entry.status in UNWELL]
        good = [day for day, entry in latest.items() if entry.status == "published"] or published
        last = published[max(good)] if good else None
        counts = {name: sum(entry.status == name for entry in unwell) for name in UNWELL}
        counts["due"] = len(due.get(table.id, ()))
        notes = [f"{name} on {counted(number, 'day')}" for name, number in counts.items() if number]
        # An old day's warning has been seen or no longer matters; the newest day's still does.
        warned = [last] if last and last.problems and last == latest[last.day] else []
        worth_telling += unwell + warned
        state_text = ", ".join(notes) or ("warn" if warned else "ok")
        rows.append([table.id, last.day if last else "never", last.rows if last else 0, state_text])
    print_table(["table", "last good day", "rows", "state"], rows)
    print_problems(worth_telling)
    for note in misplaced(dbt.project) + ([leftovers_note(left)] if left else []):
        print(f"\nNote: {note}")
    if any(entry.status in UNWELL for entry in worth_telling):
        print("\nMend the cause, or `pii-assets withdraw` a wrong file; then `pii-assets run`.")
        sys.exit(1)
    print("\nNext: `pii-assets run`." if due or is_unfinished else "\nNothing is due.")
