"""Delete the days that are past their entity's retention."""

from datetime import date

from pii_assets.pipeline.kept_days import first_kept_day
from pii_assets.pipeline.landing import delete_day
from pii_assets.pipeline.ledger import UNWELL, Entry
from pii_assets.pipeline.leftovers import entities_behind, leftovers, origin_of
from pii_assets.pipeline.plan import Days, Inputs
from pii_assets.pipeline.retraction import delete_days
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import POOL, TableId

LANDING = "landing"


def overdue_days(state: State) -> Days:
    """What is still there though its time is up, in the order of the data."""
    days: Days = {}
    for name, entity in state.project.entities.items():
        if entity.retention.landing:
            first = first_kept_day(entity.retention.landing)
            days[TableId(LANDING, name)] = {day for day in state.landing[name] if day < first}
    left = {table: _first_kept_day_of_leftover(state, table) for table in leftovers(state)}
    for table, first in (state.first_kept_days | left).items():
        latest = state.ledger.latest[table].items()
        days[table] = {day for day, entry in latest if day < first and entry.status != "expired"}
    return {table: of_table for table, of_table in days.items() if of_table}


def _first_kept_day_of_leftover(state: State, table: TableId) -> date:
    origin = origin_of(state, table)
    behind = [TableId(POOL, entity) for entity in entities_behind(state, origin)]
    known = state.first_kept_days
    return known.get(origin) or max((known[source] for source in behind), default=date.min)


def expire(state: State) -> Days:
    """Rows go before the ledger says so: if this dies, the next try finds the days again."""
    overdue = overdue_days(state)
    for table, days in reversed(overdue.items()):
        if table.layer == LANDING:
            for day in days:
                delete_day(state.project, table.name, day)
        else:
            delete_days(state, table, days)
        state.ledger.record([_expired(state, table, day) for day in sorted(days)])
    _close_days_beyond_mending(state)
    return overdue


def _expired(state: State, table: TableId, day: date) -> Entry:
    """It keeps the day's version and counts, so that days that looked back at it are not due."""
    last = state.ledger.published[table].get(day) or state.ledger.expired[table].get(day)
    counts = (last.version, last.rows, last.files) if last else ("", 0, 0)
    return state.entry(table, day, "expired", None, *counts)


def _close_days_beyond_mending(state: State) -> None:
    """A blocked or held day whose input has expired stays as it was last published."""
    for table in state.graph:
        inputs, published = Inputs(state, table), state.ledger.published[table.id]
        unwell = [d for d, entry in state.ledger.latest[table.id].items() if entry.status in UNWELL]
        days = filter(inputs.is_frozen, unwell)
        state.ledger.record([published.get(day) or _expired(state, table.id, day) for day in days])
