"""Write a table's or a view's labels as DuckDB comments."""

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.batches import batches
from pii_assets.warehouse.tables import Labels, TableId

_COMMENTS_AT_ONCE = 100


def comment_on_table(warehouse: Warehouse, table: TableId, labels: Labels) -> None:
    """Write the comments that differ, since each one copies the table's definition."""
    place = f"database_name = '{table.layer}' and table_name = {warehouse.literal(table.name)}"
    stored = warehouse.rows(
        f"select column_name, comment from duckdb_columns() where {place} "
        f"union all select null, comment from duckdb_tables() where {place}"
    )
    present = {column: comment or "" for column, comment in stored}
    statements = [
        _statement(warehouse, "table", table, column, comment)
        for column, comment in _comments(labels).items()
        if present.get(column) != comment
    ]
    for batch in batches(statements, _COMMENTS_AT_ONCE):
        warehouse.transaction(batch)


def comments_of_view(warehouse: Warehouse, view: TableId, labels: Labels) -> list[str]:
    """The statements that label a new view."""
    comments = _comments(labels).items()
    return [_statement(warehouse, "view", view, column, text) for column, text in comments if text]


def _comments(labels: Labels) -> dict[str | None, str]:
    """Each column's comment, and under None the table's, which ends with its properties."""
    properties = "; ".join(f"{key}={value}" for key, value in labels.properties.items())
    return {None: f"{labels.comment} [{properties}]"} | labels.column_comments


def _statement(
    warehouse: Warehouse, kind: str, table: TableId, column: str | None, comment: str
) -> str:
    name = warehouse.name_of(table)
    target = f"{kind} {name}" if column is None else f"column {name}.{warehouse.quoted(column)}"
    return f"comment on {target} is {warehouse.literal(comment)}"
