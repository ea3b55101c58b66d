"""Take back the days that have no delivery, as after a withdrawal. 0.2.0 published them empty."""

from pii_assets.lifecycle.retraction import retract, whole_days
from pii_assets.planning.known_days import days_with_results
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import LAKE, Days

WHY = "Nothing was delivered for this day."


def undelivered_days(planner: Planner) -> Days:
    """The days without a delivery that are published empty, or held for a file that has gone."""
    graph, ledger = planner.graph, planner.ledger
    doubtful = {
        table.id: days
        for table in graph
        if table.id.layer != LAKE
        if (days := ledger.stored_days(table.id) - days_with_results(graph, ledger, table))
    }
    known = planner.known_days() if doubtful else {}
    return {table: left for table, days in doubtful.items() if (left := days - known[table])}


def remove_undelivered(planner: Planner) -> None:
    ledger, days = planner.ledger, undelivered_days(planner)
    for table, of_table in days.items():
        # Removing its rows alone would leave a blocked or held day as it is.
        ledger.mark(table, [day for day in of_table if ledger.is_stopped(table, day)], "closed")
    retract(ledger, whole_days(days), WHY)
