"""Which days are past their entity's retention."""

from datetime import date, timedelta

from pii_assets.ingest import landing
from pii_assets.modelling.graph import Graph
from pii_assets.warehouse.tables import RESTRICTED_LAYERS, TableId


def first_kept_day(days_to_keep: int | None) -> date:
    today = landing.today()
    return (
        today - timedelta(min(days_to_keep, (today - date.min).days)) if days_to_keep else date.min
    )


def days_to_keep(graph: Graph, table: TableId) -> int | None:
    """A table's retention in days. For a model it is the shortest among its entities."""
    own = graph[table].entity
    if own and table.layer in RESTRICTED_LAYERS:
        return own.retention.restricted or own.retention.published
    entities = [source.entity for source in ([graph[table]] if own else graph.upstream(table))]
    limits = (entity.retention.published for entity in entities if entity)
    return min(filter(None, limits), default=None)
