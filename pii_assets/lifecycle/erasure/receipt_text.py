"""A receipt in words, for the terminal and for Dagster's log."""

from collections.abc import Iterator, Sequence

from pii_assets.ledger.receipts import Receipt
from pii_assets.phrases import counted
from pii_assets.subjects.erased_list import Request
from pii_assets.subjects.identifiers import fields_named
from pii_assets.subjects.links import Links


def described(request: Request) -> str:
    verb = "Lift" if request.is_lift else "Erase"
    case = f" (reference {request.reference})" if request.reference else ""
    return f"{verb} {counted(request.values, 'value')} of {request.field}{case}"


def unmatched(links: Links, requests: Sequence[Request], found: set[str]) -> str:
    """A warning that names the searched fields, if some value is not among the `found` subjects."""
    missed = [request for request in requests if request.subjects - found]
    if not missed:
        return ""
    fields = (fields_named(links.entities, request.field).items() for request in missed)
    places = sorted({f"{entity}.{field}" for named in fields for entity, field in named})
    values = counted(sum(len(request.subjects - found) for request in missed), "value")
    return (
        f"NOBODY WAS FOUND for {values}. Searched: {', '.join(places)}. Check the spelling and the "
        "field. A later record that matches is kept out all the same."
    )


def heading(receipt: Receipt) -> str:
    if not receipt.finished_at:
        return f"Dry run: {'; '.join(receipt.asked)}."
    return (
        f"Receipt {receipt.id}, {receipt.finished_at:%Y-%m-%d %H:%M:%S} UTC: "
        f"{'; '.join(receipt.asked)}."
    )


def closing_lines(receipt: Receipt) -> Iterator[str]:
    if receipt.people or receipt.unmatched:
        yield f"{receipt.matches}. {receipt.unmatched}".strip()
    if receipt.landing_files:
        yield (
            "These delivered files still hold the person. Delete them, or have their owner do it:"
        )
        yield from (f"  {file}" for file in receipt.landing_files)
    yield from receipt.notes


def log_text(receipt: Receipt) -> str:
    tables = (f"{t}: {c.rows:,} row(s), {c.treatment}" for t, c in receipt.changes.items())
    return "\n".join([heading(receipt), *tables, *closing_lines(receipt)])
