"""Work out which days each table has. Only a delivery makes a day, whatever a run asks for."""

from collections.abc import Callable, Collection
from datetime import date

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table
from pii_assets.warehouse.tables import LAKE, Days, TableId

Frozen = Callable[[TableId, Collection[date]], set[date]]


def days_from_deliveries(graph: Graph, ledger: Ledger, delivered: Days, frozen: Frozen) -> Days:
    """The days of each table: those of its inputs, and those for which it holds a result.

    A model that reads only through `as_of` or `history` also gets the later days of the models that
    read it. That can give other tables more days, so this repeats until none is added.
    """
    own = {table.id: days_with_results(graph, ledger, table) for table in graph}
    while True:
        known, before = dict(delivered), sum(map(len, own.values()))
        for table in (table for table in graph if table.id.layer != LAKE):
            # A model that reads nothing, such as a list of constants, is there on every day.
            inputs = _leading_inputs(graph, table) or (list(known) if table.model else [])
            days = own[table.id].union(*(known[source] for source in inputs))
            ran = {*ledger.latest[table.id], *ledger.unfinished[table.id]}
            known[table.id] = days - frozen(table.id, days - ran)
        for table in reversed(graph.tables.values()):
            for source, reach in table.inputs.items() if table.model else ():
                if reach == "day" and graph.looks_back(source):
                    first = min(known[source], default=date.max)
                    own[source] |= {day for day in known[table.id] - known[source] if day > first}
        if sum(map(len, own.values())) == before:
            return known


def days_with_results(graph: Graph, ledger: Ledger, table: Table) -> set[date]:
    """The table's days that have expired, or whose rows come from a delivery.

    A `count(*)` over a day with no delivery gives a row too, but that is no result.
    """
    needs_no_file = graph.looks_back(table.id) or not table.inputs
    published = ledger.published[table.id].values()
    filled = (entry.day for entry in published if entry.rows and (entry.files or needs_no_file))
    return {*ledger.expired[table.id], *filled}


def _leading_inputs(graph: Graph, table: Table) -> list[TableId]:
    """The inputs that decide which days a table has: those that it reads day by day, else all.

    For example, orders joined to a snapshot have no day on which only the snapshot came.
    """
    daily = [
        source
        for source, reach in table.inputs.items()
        if reach == "day" and (source.layer == LAKE or graph[source].inputs)
        if not graph.looks_back(source)
    ]
    return daily or list(table.inputs)
