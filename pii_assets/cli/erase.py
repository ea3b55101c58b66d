"""`pii-assets erase`, `expire` and `prune`."""

import sys
from contextlib import nullcontext
from pathlib import Path

from pii_assets.cli.output import print_table, show_progress
from pii_assets.erasure import commands
from pii_assets.erasure.links import check_field
from pii_assets.erasure.receipt import Receipt
from pii_assets.erasure.register import read_register
from pii_assets.erasure.requests import checked_values, file_erasure, file_lift, listed_subjects
from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import counted
from pii_assets.pipeline import leftovers
from pii_assets.pipeline.plan import Days
from pii_assets.pipeline.retention import overdue_days
from pii_assets.pipeline.state import opened
from pii_assets.project.folder import Project


def erase(field: str, value: str | None, *, yes: bool, dry_run: bool, lift: bool) -> None:
    show_progress()
    project = Project.at(".")
    check_field(project, field)
    if value is None and sys.stdin.isatty():
        print("Type a value a line, then Ctrl-D.", file=sys.stderr)
    values = checked_values(project, field, _lines_of_stdin() if value is None else [value])
    dbt = Dbt(project)
    if lift:
        subjects = listed_subjects(project, read_register(project), field, values)
        print(f"On the list: {counted(len(subjects), 'value')}.")
    else:
        with opened(dbt, write=True) as state:
            plan = commands.preview(state, field, values)
        _print_changes(plan)
        print(f"{plan.matches}.{'' if plan.people else ' The value is kept out all the same.'}")
        for note in plan.notes:
            print(note)
    if dry_run:
        print("A dry run: nothing has changed.")
        return
    if not yes:
        _confirm("Let them come back?" if lift else "Erase for good?", value is None)
    with opened(dbt, write=True) as state:
        (file_lift if lift else file_erasure)(state, field, values)
    _finish(dbt)
    if lift:
        print("Next: `pii-assets run`, which loads their records that are still in landing/.")


def _lines_of_stdin() -> list[str]:
    try:
        return sys.stdin.read().splitlines()
    except UnicodeDecodeError:
        raise UsageError("The values on stdin are not UTF-8. Save them as UTF-8.") from None


def _confirm(question: str, is_stdin_spent: bool) -> None:
    unanswered = UsageError("Nobody is there to ask. Check the counts, then add --yes.")
    if is_stdin_spent and not sys.stderr.isatty():
        raise unanswered
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        with Path("/dev/tty").open() if is_stdin_spent else nullcontext(sys.stdin) as terminal:
            answer = terminal.readline()
    except OSError:
        answer = ""
    if not answer:
        raise unanswered
    if answer.strip().lower() not in ("y", "yes"):
        raise PiiAssetsError("Stopped. Nothing has changed.")


def _finish(dbt: Dbt) -> None:
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.stewardship import erase_job

    finished: list[Receipt] = []
    launch(dbt.project, erase_job(lambda: dbt, finished.append), {})
    if not finished:
        print("Another run has carried it out. Its receipt is in `pii-assets report`.")
    for receipt in finished:
        print(f"\n{commands.heading(receipt)}")
        _print_changes(receipt)
        print(*commands.closing_lines(receipt), sep="\n")


def _print_changes(receipt: Receipt) -> None:
    if receipt.changes:
        rows = ([table, c.rows or "", c.treatment] for table, c in receipt.changes.items())
        print_table(["table", "rows", "treatment"], rows)


def expire(*, dry_run: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as state:
        expired, is_purge_due = overdue_days(state), state.warehouse.is_purge_due
    if (expired or is_purge_due) and not dry_run:
        expired = _expire(dbt)
    if not expired:
        print("Nothing is past its time. An entity's `retention` says how many days to keep.")
        return
    rows = ([table, len(days), min(days), max(days)] for table, days in expired.items())
    print_table(["table", "days", "from", "to"], rows)
    print("A dry run: nothing has changed." if dry_run else "These days are deleted for good.")


def _expire(dbt: Dbt) -> Days:
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.stewardship import expire_job

    expired: Days = {}
    launch(dbt.project, expire_job(lambda: dbt, expired.update), {})
    return expired


def prune(*, yes: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as state:
        left = leftovers.leftovers(state)
    if not left:
        print("Nothing is left over: an entity or a model describes each table and export.")
        return
    rows = ([table, len(days), min(days), max(days)] for table, days in left.items())
    print_table(["table", "days", "from", "to"], rows)
    if not yes:
        _confirm("Nothing describes these any more. Delete them for good?", False)
    with opened(dbt, write=True) as state:
        leftovers.prune(state, left)
    print(f"These are deleted from {dbt.project.env}.")
