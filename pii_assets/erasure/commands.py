"""The steps of `erase`, for the command line and the Dagster job alike."""

from collections.abc import Collection, Iterator

from pii_assets.erasure.receipt import Receipt
from pii_assets.erasure.register import read_register
from pii_assets.erasure.requests import request_for
from pii_assets.erasure.survey import Survey
from pii_assets.erasure.trail import Trail
from pii_assets.pipeline.keys import checked_key
from pii_assets.pipeline.leftovers import leftovers, leftovers_note
from pii_assets.pipeline.state import State


def preview(state: State, field: str, values: Collection[str]) -> Receipt:
    """What erasing would do. Neither the warehouse nor the list changes."""
    checked_key(state)
    register = read_register(state.project)
    marks = request_for(state.project, register, field, values).marks
    receipt = Survey(state, Trail(state, register, marks)).receipt()
    if left := leftovers(state):
        receipt.notes.append(leftovers_note(left))
    return receipt


def table_lines(receipt: Receipt) -> Iterator[str]:
    for table, change in receipt.changes.items():
        yield f"{table}: {change.rows:,} row(s), {change.treatment}"


def closing_lines(receipt: Receipt) -> Iterator[str]:
    if receipt.landing_files:
        yield "These delivered files still hold the person. Delete them, or let retention do it:"
        yield from (f"  {file}" for file in receipt.landing_files)
    yield from receipt.notes


def log_text(receipt: Receipt) -> str:
    return "\n".join([heading(receipt), *table_lines(receipt), *closing_lines(receipt)])


def heading(receipt: Receipt) -> str:
    return (
        f"Receipt {receipt.id}, {receipt.finished_at:%Y-%m-%d %H:%M:%S} UTC: "
        f"{'; '.join(receipt.asked)}."
    )
