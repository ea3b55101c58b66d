"""`pii-assets erase`."""

import sys

from pii_assets.cli.output import print_table, show_progress
from pii_assets.cli.prompts import confirm, values_given
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasure.command import preview
from pii_assets.lifecycle.erasure.receipt_text import closing_lines, heading
from pii_assets.lifecycle.erasure.requests import Erasure, check_field
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.subjects.erased_list import SharedKeyChoice


def erase(
    field: str,
    value: str | None,
    shared_key: SharedKeyChoice | None,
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
            confirm(_question(receipt, lift), value is None)
    _carry_out(dbt, erasure)
    if lift:
        print("Next: `pii-assets run`, which loads their records that are still in landing/.")


def _question(receipt: Receipt, lift: bool) -> str:
    if receipt.unmatched and not receipt.people:
        return "There is nobody to erase. Keep out later records that match?"
    return "Let them come back?" if lift else "Erase for good?"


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
