"""Where the project's files say something else than what is stored."""

from collections.abc import Iterator, Sequence

from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.planning.planner import Inputs, Planner
from pii_assets.warehouse.tables import EXPORT, POOL, Days


def unapplied_edits(planner: Planner, due: Days) -> Iterator[str]:
    """A sentence for each field that differs, and for each other table that an edit made due."""
    ledger = planner.ledger
    for table in planner.graph:
        published = ledger.published[table.id]
        if table.entity and table.id.layer == POOL and published:
            yield from _changed_fields(table, ledger.tables[table.id].columns)
        elif (table.model or table.id.layer == EXPORT) and _is_redefined(planner, table, due):
            noun = "model" if table.model else "export"
            yield f"The {noun} `{table.id.name}`, or what it reads, has changed since it was made."


def _changed_fields(table: Table, stored: Sequence[ColumnFacts]) -> Iterator[str]:
    for field in dict.fromkeys(c.field or c.name for c in (*stored, *table.facts)):
        before, now = _treatment(field, stored), _treatment(field, table.facts)
        if before != now:
            yield f"`{table.id.name}.{field}` is still {before}. The project now has it {now}."


def _treatment(field: str, columns: Sequence[ColumnFacts]) -> str:
    own = [column for column in columns if (column.field or column.name) == field]
    masks = {"unmasked" if c.mask in (None, READABLE) else f"masked as {c.mask}" for c in own}
    allowed = " under an exception" * any(column.allow for column in own)
    return f"published {' and '.join(sorted(masks))}{allowed}" if own else "left out"


def _is_redefined(planner: Planner, table: Table, due: Days) -> bool:
    """Whether a published day is due, though nothing that it is built from is."""
    published, inputs = planner.ledger.published[table.id], Inputs(planner, table)
    days = due.get(table.id, set()) & published.keys()
    days -= inputs.awaiting(days, due)
    return any(published[day].version != inputs.version(day) for day in days)
