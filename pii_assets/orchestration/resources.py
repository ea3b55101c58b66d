"""The Dagster resource through which runs reach BigQuery."""

from typing import Any

from pii_assets.extras import needing
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project

# Not `bigquery`, which would clash when merged with definitions that have their own.
BIGQUERY = "pii_assets_bigquery"


def resource_keys(project: Project) -> set[str]:
    return {BIGQUERY} if project.settings.warehouse == "bigquery" else set()


def resources_of(project: Project, bigquery: object | None = None) -> dict[str, object]:
    """The definitions' resources. `bigquery` replaces the one that follows from the settings."""
    if not resource_keys(project):
        return {}
    with needing("BigQuery", "bigquery"):
        from pii_assets.warehouse.bigquery.connection import Connection
    return {BIGQUERY: bigquery or Connection(project.settings).resource()}


def connect(dbt: Dbt, context: Any) -> None:
    """Give the warehouse the run's resource, if it has one."""
    # As an attribute, dagster-gcp's resource would be a generator that nobody closes.
    if resource := context.resources.original_resource_dict.get(BIGQUERY):
        dbt.warehouse.connection.given = resource  # type: ignore[attr-defined]
