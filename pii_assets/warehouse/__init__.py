"""The warehouses: what the pipeline asks of one, and how each does it."""

from pii_assets.extras import needing
from pii_assets.project.folder import Project
from pii_assets.warehouse.base import Warehouse


def warehouse_of(project: Project) -> Warehouse:
    """The project's warehouse, not yet opened."""
    if project.settings.warehouse == "bigquery":
        with needing("BigQuery", "bigquery"):
            from pii_assets.warehouse.bigquery.warehouse import BigQueryWarehouse
        return BigQueryWarehouse(project)
    from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse

    return DuckDBWarehouse(project)
