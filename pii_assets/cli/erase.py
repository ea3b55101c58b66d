"""`pii-assets erase`, `expire` and `prune`."""

import sys
from contextlib import nullcontext
from pathlib import Path

from pii_assets.cli.output import print_table, show_progress
from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ledger import alerts
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasing import preview
from pii_assets.lifecycle.erasure.receipt_text import closing_lines, heading
from pii_assets.lifecycle.erasure.requests import Erasure, check_field
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.pruning import Prunable
from pii_assets.lifecycle.retention import overdue_days
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.subjects.erased_list import SharedKey
from pii_assets.warehouse.tables import Days


def erase(
    field: str,
    value: str | None,
    shared_key: SharedKey | None,
    reference: str,
    *,
    yes: bool,
    dry_run: bool,
    lift: bool,
) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    check_field(dbt.graph.links, field)
    lines = values_given(value)
    erasure = Erasure.checked(dbt.graph.links, field, lines, lift, shared_key, reference)
    if dry_run or lift or not yes:
        with opened(dbt, write=True) as planner:
            receipt = preview(planner, erasure)
        _print_receipt(receipt)
        if dry_run:
            print("A dry run: nothing has changed.")
            return
        if not yes:
            _confirm(_question(receipt, lift), value is None)
    _carry_out(dbt, erasure)
    if lift:
        print("Next: `pii-assets run`, which loads their records that are still in landing/.")


def _question(receipt: Receipt, lift: bool) -> str:
    if receipt.unmatched and not receipt.people:
        return "There is nobody to erase. Keep out later records that match?"
    return "Let them come back?" if lift else "Erase for good?"


def values_given(value: str | None) -> list[str]:
    if value is not None:
        return [value]
    if sys.stdin.isatty():
        print("Type a value a line, then Ctrl-D.", file=sys.stderr)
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


def _carry_out(dbt: Dbt, erasure: Erasure) -> None:
    from pii_assets.orchestration.erase_job import erase_job
    from pii_assets.orchestration.launch import launch

    finished: list[Receipt] = []
    launch(dbt.project, erase_job(lambda: dbt, erasure, finished.append), {})
    for receipt in finished:
        print(f"\n{heading(receipt)}")
        _print_receipt(receipt)
        if receipt.unmatched:
            # Last, and on stderr, so that neither the notes nor a redirect can hide it.
            outcome = "NOT EVERY VALUE MATCHED" if receipt.people else "NOBODY WAS ERASED"
            sys.stdout.flush()
            print(f"\nWarning: {outcome}. Check the spelling and the field.", file=sys.stderr)


def _print_receipt(receipt: Receipt) -> None:
    if receipt.changes:
        rows = ([table, c.rows or "", c.treatment] for table, c in receipt.changes.items())
        print_table(["table", "rows", "treatment"], rows)
    print(*closing_lines(receipt), sep="\n")


def _print_days(tables: Days) -> None:
    rows = ([table, len(days), min(days), max(days)] for table, days in tables.items())
    print_table(["table", "days", "from", "to"], rows)


def expire(*, dry_run: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with alerts.on_failure(dbt.project, "Expiry could not start"), opened(dbt) as planner:
        expired, is_purge_due = overdue_days(planner), planner.ledger.warehouse.is_purge_due
    if (expired or is_purge_due) and not dry_run:
        expired = _expire(dbt)
    if not expired:
        print("Nothing is past its time. An entity's `retention` says how many days to keep.")
        return
    _print_days(expired)
    print("A dry run: nothing has changed." if dry_run else "These days are deleted for good.")


def _expire(dbt: Dbt) -> Days:
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.privacy_jobs import expire_job

    expired: Days = {}
    launch(dbt.project, expire_job(lambda: dbt, expired.update), {})
    return expired


def prune(*, yes: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as planner:
        what = Prunable.of(planner)
    if not (what.left_over or what.lost or what.names):
        print("Nothing is left over: an entity or a model describes each table and export.")
        return
    for title, days in (
        ("Nothing describes these:", what.left_over),
        ("These are lost:", what.lost),
    ):
        if days:
            print(title)
            _print_days(days)
    for name in sorted(what.names):
        print(
            f"Erasures or withdrawals name {name}. If it has a new name, use `pii-assets rename`."
        )
    if not yes:
        _confirm("Give these up for good?", False)
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.privacy_jobs import prune_job

    launch(dbt.project, prune_job(dbt, what), {})
    print(f"These are deleted from {dbt.project.env}.")
