"""Have the next run load again the files that records were erased from."""

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.schema.records import ERASED
from pii_assets.warehouse.tables import LAKE, TableId


def reopen_days(graph: Graph, ledger: Ledger) -> None:
    """Mark every day with an erased record to be loaded again.

    An erased row does not show whose it was. People who are still on the list stay out.
    """
    warehouse = ledger.warehouse
    for lake in filter(warehouse.columns, (TableId(LAKE, name) for name in graph.entities)):
        # A record that only lost an element has no such row, so all its entity's days count.
        erased = "true" if graph.entities[lake.name].array else f"_reason = '{ERASED}'"
        select = f"select distinct ingest_date from {warehouse.name_of(lake)} where {erased}"
        if days := {day for (day,) in warehouse.rows(select)}:
            deliveries = {day: ledger.deliveries.on(lake.name, day) for day in days}
            again = {
                d: one.model_copy(update={"read_again": True}) for d, one in deliveries.items()
            }
            ledger.deliveries.save(lake.name, again, [])
            ledger.mark(lake, days & ledger.published[lake].keys(), "stale")
