"""How much a build reads, by the ledger's counts."""

from collections.abc import Collection, Mapping
from datetime import date

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.planning.input_days import InputDays
from pii_assets.warehouse.tables import TableId


def most_cells_read(graph: Graph, ledger: Ledger, days: Mapping[TableId, Collection[date]]) -> int:
    """The most cells that one of these tables reads of another, to build and check its days."""
    most = 0
    for table in (graph[table] for table in days if days[table]):
        first, last = min(days[table.id]), max(days[table.id])
        for source, reach in (*table.inputs.items(), *table.compared_with.items()):
            since = InputDays(ledger, source, reach).first_day(first)
            rows = sum(
                e.rows for day, e in ledger.published[source].items() if since <= day <= last
            )
            # The lake has a whole record in one column.
            most = max(most, rows * max(len(ledger.tables[source].columns), len(table.facts)))
    return most
