"""Reads on behalf of a user: their queries, and the tables that other tools load."""

from collections.abc import Collection
from datetime import date
from itertools import chain, pairwise

import sqlglot
from google.api_core.exceptions import BadRequest
from google.cloud import bigquery
from sqlglot import TokenType

from pii_assets.macros import macros_for
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.bigquery.connection import Connection, dataset_of
from pii_assets.warehouse.bigquery.errors import guarded, message_of
from pii_assets.warehouse.bigquery.schema import columns_of
from pii_assets.warehouse.tables import LAKE, SCRATCH, OutsideTable

MOST_TABLES_LISTED = 50
"""A dry run names no more than this."""
_HISTORY = {("FOR", "SYSTEM_TIME"), ("FOR", "SYSTEM"), ("APPENDS", "("), ("CHANGES", "(")}


def refuse_unless_allowed(connection: Connection, sql: str, layers: Collection[str]) -> None:
    """Refuse all but a select on these layers, by BigQuery's dry run, which sees through views."""
    with guarded():
        try:
            plan = connection.job(sql, dry_run=True)
        except BadRequest as error:
            # No row has been read, so the message can quote none.
            raise WarehouseError(message_of(error)) from None
    if plan.statement_type != "SELECT":
        raise WarehouseError("`query` only reads. Give it one SELECT statement.")
    if not plan.referenced_tables:
        raise WarehouseError(
            "BigQuery names no table that this query reads, so it cannot be checked. Query a table."
        )
    if LAKE not in layers and _reads_history(sql):
        raise WarehouseError(
            "A table's history may hold PII that was taken back. If you may see it, add --pii."
        )
    if len(plan.referenced_tables) >= MOST_TABLES_LISTED:
        raise WarehouseError(f"Read fewer than {MOST_TABLES_LISTED} tables in one query.")
    for table in plan.referenced_tables:
        if table.dataset_id == dataset_of(SCRATCH):
            raise WarehouseError(f"{table.dataset_id} holds the key, and is for runs alone.")
        is_opened = table.project == connection.project and table.dataset_id in layers
        if not is_opened and LAKE not in layers:
            raise WarehouseError(
                f"{table.dataset_id} may hold raw PII. If you may see it, add --pii."
            )


def _reads_history(sql: str) -> bool:
    tokens = sqlglot.tokenize(sql, "bigquery")
    words = [t.text.upper().split() for t in tokens if t.token_type != TokenType.STRING]
    return not _HISTORY.isdisjoint(pairwise(chain.from_iterable(words)))


def find_outside_table(connection: Connection, name: str, date_column: str) -> OutsideTable:
    parts = [connection.project, *name.rsplit(".", 2)][-3:]
    if len(parts) < 3:
        raise WarehouseError("Name it as dataset.table or project.dataset.table.")
    relation = ".".join(map(macros_for("bigquery").sql_name, parts))
    table = connection.table(".".join(parts))
    by = table.time_partitioning if table else None
    if (
        table
        and by
        and by.type_ in ("DAY", "HOUR")
        and (by.field or "").lower() == date_column.lower()
    ):
        return OutsideTable(relation, columns_of(table), _partitions(connection, table))
    return OutsideTable(relation, columns_of(table))


def _partitions(connection: Connection, table: bigquery.Table) -> dict[date | None, str]:
    macros = macros_for("bigquery")
    dataset = ".".join(map(macros.sql_name, (table.project, table.dataset_id)))
    marks: dict[date | None, str] = {}
    with guarded():
        for name, rows, modified in connection.result(
            f"select partition_id, total_rows, last_modified_time "
            f"from {dataset}.INFORMATION_SCHEMA.PARTITIONS "
            f"where table_name = {macros.sql_literal(table.table_id)} and total_rows > 0 "
            "order by partition_id"
        ):
            # Rows that are still in the streaming buffer count once they have left it.
            if name.isdigit() or name == "__NULL__":
                day = date.fromisoformat(name[:8]) if name.isdigit() else None
                marks[day] = f"{marks.get(day, '')}{rows} {modified};"
    return marks
