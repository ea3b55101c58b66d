"""Deleted rows stay in a table's history, where its readers can query them."""

import logging
from collections.abc import Iterator

from google.cloud import bigquery

from pii_assets.macros import macros_for
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.bigquery.connection import Connection
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.schema import annotate
from pii_assets.warehouse.tables import LAYERS, SCRATCH, TableId

SHORTEST_HOURS = 48
DEFAULT_HOURS = 168
FAIL_SAFE_DAYS = 7
POLICY = "pii_assets_closes_time_travel"
CLOSED = {"time_travel": "closed"}
"""The label of a table that has had a policy, and so needs none again."""
log = logging.getLogger("pii_assets")


def window_days(dataset: bigquery.Dataset) -> int:
    return int(dataset.max_time_travel_hours or DEFAULT_HOURS) // 24


def kept_rows(connection: Connection) -> Iterator[str]:
    """How long deleted rows stay, by the dataset with the longest window."""
    datasets = filter(None, map(connection.dataset, (*LAYERS, SCRATCH)))
    days = max(map(window_days, datasets), default=SHORTEST_HOURS // 24)
    yield (
        f"BigQuery keeps deleted rows for {days + FAIL_SAFE_DAYS} days: {days} of time travel, "
        f"in which its administrators can query them, and {FAIL_SAFE_DAYS} of fail-safe. "
        "The values of a column that was dropped or retyped may stay longer."
    )


def close_time_travel(connection: Connection, table: TableId) -> str | None:
    """Leave a table's history to administrators. Returns a warning if that fails.

    BigQuery does so once a table has had a row access policy. Ours hides no row, and goes at once.
    """
    stored = connection.table(connection.id_of(table))
    if not stored or CLOSED.items() <= stored.labels.items():
        return None
    parts = (stored.project, stored.dataset_id, stored.table_id)
    name = ".".join(map(macros_for("bigquery").sql_name, parts))
    try:
        # Somebody else's policy has closed it already, and ours would show the rows that it hides.
        if _policies(connection, stored) <= {POLICY}:
            connection.result(
                f"create or replace row access policy {POLICY} on {name} "
                "grant to ('allAuthenticatedUsers') filter using (true);\n"
                f"drop all row access policies on {name}"
            )
        # It is read again, since an update is refused if the table has changed meanwhile.
        if closed := connection.table(connection.id_of(table)):
            annotate(connection, closed, {}, labels=CLOSED)
    except WarehouseError as error:
        warning = f"Readers of {table} may still query its deleted rows, by time travel. {error}"
        log.warning("%s", warning)
        return warning
    return None


def _policies(connection: Connection, table: bigquery.Table) -> set[str]:
    """The names of a table's row access policies. The client has no method for this."""
    with guarded():
        answer = connection.client._call_api(
            bigquery.DEFAULT_RETRY, method="GET", path=f"{table.path}/rowAccessPolicies"
        )
    policies = answer.get("rowAccessPolicies", [])
    return {policy["rowAccessPolicyReference"]["policyId"] for policy in policies}
