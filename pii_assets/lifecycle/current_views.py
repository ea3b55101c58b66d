"""Write an entity's `_current` view again when its days change without a build."""

from collections.abc import Iterable

from pii_assets.ledger.entries import Entry
from pii_assets.modelling.graph import Graph
from pii_assets.publish.current_view import write_current_view
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import TableId


def rewrite_current_view(
    graph: Graph, warehouse: Warehouse, pool: TableId, published: Iterable[Entry]
) -> None:
    """Write the view anew, unless the table lacks some of its entity's columns.

    In that case the next build writes it.
    """
    if pool in graph.tables:
        names, facts = {column.name for column in warehouse.columns(pool)}, graph[pool].facts
        if names.issuperset(column.name for column in facts):
            delivered = [entry.day for entry in published if entry.files]
            write_current_view(warehouse, graph[pool], facts, delivered)
