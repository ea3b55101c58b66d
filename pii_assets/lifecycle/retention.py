"""Delete the days that are past their entity's retention."""

from datetime import date

from pii_assets.ingest.landing import delete_day
from pii_assets.lifecycle.retraction import retract, whole_days
from pii_assets.planning.kept_days import first_kept_day
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import PII, POOL, Days, TableId

LANDING = "landing"
WHY = "It is past its retention."


def overdue_days(planner: Planner) -> Days:
    """The stored and landed days that are past their retention, in the graph's order."""
    ledger, days = planner.ledger, Days()
    for name, entity in planner.graph.entities.items():
        if entity.retention.landing:
            first = first_kept_day(entity.retention.landing)
            days[TableId(LANDING, name)] = {d for d in planner.sources.landed(name) if d < first}
    for table in dict.fromkeys([*planner.graph.tables, *ledger.tables]):
        first = _first_kept_day(planner, table, ())
        known = {*ledger.latest[table], *ledger.unfinished[table]} - ledger.expired[table].keys()
        days[table] = {day for day in known if day < first}
    return {table: of_table for table, of_table in days.items() if of_table}


def _first_kept_day(planner: Planner, table: TableId, seen: tuple[TableId, ...]) -> date:
    """A table's oldest day within retention. A leftover table takes that of its inputs."""
    if table in planner.first_kept_days:
        return planner.first_kept_days[table]
    inputs = planner.ledger.tables.inputs_of(table)
    published = {TableId(POOL, t.name) if t.layer == PII else t for t in inputs} - {table, *seen}
    return max((_first_kept_day(planner, t, (*seen, table)) for t in published), default=date.min)


def expire(planner: Planner) -> Days:
    """Delete the overdue days, and return them."""
    overdue = overdue_days(planner)
    stored = {table: days for table, days in overdue.items() if table.layer != LANDING}
    retract(planner.ledger, whole_days(stored), WHY, "expired")
    for table in overdue.keys() - stored.keys():
        for day in overdue[table]:
            delete_day(planner.graph.project, table.name, day)
    close_frozen_days(planner)
    return overdue


def close_frozen_days(planner: Planner) -> None:
    """Stop retrying the stopped days that are frozen. Their last published rows stay."""
    ledger = planner.ledger
    for table in planner.graph.tables:
        if stopped := [day for day in ledger.latest[table] if ledger.is_stopped(table, day)]:
            frozen = planner.frozen(table, stopped)
            ledger.mark(table, frozen & ledger.published[table].keys(), "closed")
            retract(
                ledger, whole_days({table: frozen - ledger.published[table].keys()}), WHY, "expired"
            )
