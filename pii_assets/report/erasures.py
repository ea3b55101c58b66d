"""The receipts, each with what has become of its erasure since."""

from datetime import datetime
from typing import NamedTuple

from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.receipts import Receipt


class Lift(NamedTuple):
    values: int
    at: datetime | None
    """None until this warehouse has carried it out."""


def receipts_with_lifts(ledger: Ledger) -> list[tuple[Receipt, list[Lift]]]:
    """The finished receipts, newest first, each with the lifts that have undone it since."""
    done = {r.finished_at: r for r in ledger.receipts.all.values() if r.finished_at}
    newest = sorted(done, reverse=True)
    first_done = {request: at for at in newest for request in done[at].requests}
    lifts = [request for request in ledger.erased.read().requests if request.is_lift]
    return [
        (
            done[at],
            [
                Lift(len(subjects), first_done.get(lift.id))
                for lift in lifts
                if (subjects := {s for request, s in lift.lifted if request in done[at].requests})
            ],
        )
        for at in newest
    ]
