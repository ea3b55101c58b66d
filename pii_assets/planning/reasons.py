"""Why each day is due."""

from collections import defaultdict
from datetime import date

from pydantic import BaseModel

from pii_assets.ledger.ledger import Ledger
from pii_assets.planning.input_days import InputDays, days_built_from
from pii_assets.planning.planner import Planner, Request
from pii_assets.warehouse.tables import LAKE, Days, TableId


class Due(BaseModel):
    table: str
    days: list[date]
    reason: str
    input: str | None = None
    """The table that the reason is about, if that is another."""


def due_days(planner: Planner) -> list[Due]:
    """The days that the next run would build, with reasons. It reads no source database."""
    planned, ledger = planner.planned_days(Request()), planner.ledger
    found: dict[tuple[str, str, str | None], list[date]] = defaultdict(list)
    for table in map(planner.graph.__getitem__, planned):
        read = (*table.inputs.items(), *table.compared_with.items())
        inputs = [InputDays(ledger, *each) for each in read]
        for day in sorted(planned[table.id]):
            own = _own_reason(ledger, table.id, day)
            reason, source = (
                (own, None) if own else _reason_in_inputs(ledger, table.id, inputs, day, planned)
            )
            found[str(table.id), reason, source].append(day)
    return [
        Due(table=table, days=days, reason=reason, input=source)
        for (table, reason, source), days in found.items()
    ]


def _own_reason(ledger: Ledger, table: TableId, day: date) -> str | None:
    last = ledger.latest[table].get(day)
    if day in ledger.unfinished[table]:
        return "a run stopped while building it"
    if last and ledger.is_stopped(table, day):
        return f"its last attempt ended as {last.status}"
    if day in ledger.stale[table] or (last and last.status == "removed"):
        return "rows or columns of it were taken back"
    if table.layer == LAKE:
        return "its delivery, or how it is read, has changed" if last else "it has a new delivery"
    return None if last else "it has not been built yet"


def _reason_in_inputs(
    ledger: Ledger, table: TableId, inputs: list[InputDays], day: date, planned: Days
) -> tuple[str, str | None]:
    if cause := days_built_from(inputs[::-1], [day], planned).get(day):
        return "is due", str(cause[0])
    built = ledger.latest[table][day].recorded_at
    for source in inputs:
        first, published = source.first_day(day), ledger.published[source.table].values()
        if any(first <= entry.day <= day and entry.recorded_at > built for entry in published):
            return "has changed since", str(source.table)
    return "its definition, the key or the version of pii-assets has changed", None
