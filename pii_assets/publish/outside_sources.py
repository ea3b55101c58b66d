"""A `sources.yml` of the published tables, for a dbt project that is kept outside."""

from typing import Any

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.generate import dbt_yaml, write_if_changed
from pii_assets.modelling.graph import Graph, Table
from pii_assets.warehouse.tables import OPEN_LAYERS, POOL, current_view_of


def write_outside_sources(graph: Graph, ledger: Ledger) -> None:
    sources = []
    for layer in OPEN_LAYERS:
        stored = (t for t in graph if t.id.layer == layer and t.id in ledger.tables)
        if tables := [entry for table in stored for entry in _entries(table, ledger)]:
            database, schema = ledger.warehouse.location(layer)
            sources.append(
                {"name": layer, "database": database, "schema": schema, "tables": tables}
            )
    project = graph.project
    path = project.generated / project.env / "sources.yml"
    write_if_changed(path, dbt_yaml({"sources": sources}).encode())


def _entries(table: Table, ledger: Ledger) -> list[dict[str, Any]]:
    """The entries for a table and its `_current` view, which share one asset key."""
    labels = table.labels(ledger.tables[table.id].columns)
    asset_key = table.id.asset_path(ledger.warehouse.project.env)
    names = [table.id.name]
    if table.id.layer == POOL and table.entity and table.entity.delivery:
        names.append(current_view_of(table.id.name).name)
    return [
        {
            "name": name,
            "description": labels.comment,
            "quoting": {"identifier": True},
            "config": {"meta": {"dagster": {"asset_key": list(asset_key)}}},
            "columns": [
                {"name": column, "description": comment}
                for column, comment in labels.column_comments.items()
            ],
        }
        for name in names
    ]
