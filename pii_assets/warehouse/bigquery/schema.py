"""A table's metadata: its columns' types, its labels and its policy tags."""

from collections.abc import Mapping
from typing import Any

from google.cloud import bigquery

from pii_assets.macros import macros_for
from pii_assets.warehouse.bigquery.connection import Connection
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.tables import Column, Labels

LONGEST_TABLE_DESCRIPTION = 16_384
LONGEST_COLUMN_DESCRIPTION = 1024
_SQL_NAMES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL"}
_FROM_DUCKDB = {
    "varchar": "STRING",
    "integer": "INT64",
    "bigint": "INT64",
    "double": "FLOAT64",
    "decimal": "NUMERIC",
}


def columns_of(table: bigquery.Table | None) -> list[Column]:
    return [Column(field.name, _type_of(field)) for field in table.schema] if table else []


def _type_of(field: bigquery.SchemaField) -> str:
    kind = str(_SQL_NAMES.get(field.field_type, field.field_type))
    if field.fields:
        quoted = macros_for("bigquery").sql_name
        kind = f"STRUCT<{', '.join(f'{quoted(f.name)} {_type_of(f)}' for f in field.fields)}>"
    elif field.range_element_type:
        kind = f"RANGE<{field.range_element_type.element_type}>"
    return f"ARRAY<{kind}>" if field.mode == "REPEATED" else kind


def field_for(name: str, duckdb_type: str) -> bigquery.SchemaField:
    return bigquery.SchemaField(name, _FROM_DUCKDB.get(duckdb_type, duckdb_type.upper()))


def policy_tags_of(table: bigquery.Table) -> dict[str, str]:
    return {
        f.name: f.policy_tags.names[0]
        for f in table.schema
        if f.policy_tags and f.policy_tags.names
    }


def apply_labels(connection: Connection, table: bigquery.Table, labels: Labels) -> None:
    tags = {
        name: tag
        for name, (kind, risk) in labels.raw_columns.items()
        # A view has no tags of its own: those of its table apply.
        if table.table_type != "VIEW" and (tag := connection.settings.policy_tag(kind, risk))
    }
    # A label cannot hold a list; the description names those columns.
    properties = {key: value for key, value in labels.properties.items() if key != "pii_columns"}
    annotate(connection, table, tags, labels.column_comments, labels.comment, properties)


def annotate(
    connection: Connection,
    table: bigquery.Table,
    tags: Mapping[str, str],
    comments: Mapping[str, str] = {},
    description: str | None = None,
    labels: Mapping[str, str] = {},
) -> None:
    """Add tags, descriptions and labels to a table, removing none.

    Nothing is sent if all are in place, since BigQuery limits updates.
    """

    def annotated(field: dict[str, Any]) -> dict[str, Any]:
        name = field["name"]
        if comment := comments.get(name):
            field = field | {"description": comment[:LONGEST_COLUMN_DESCRIPTION]}
        return field | ({"policyTags": {"names": [tags[name]]}} if name in tags else {})

    before = [field.to_api_repr() for field in table.schema]
    wanted = (
        list(map(annotated, before)),
        description[:LONGEST_TABLE_DESCRIPTION] if description else table.description,
        {**table.labels, **labels},
    )
    if wanted != (before, table.description, table.labels):
        table.schema, table.description, table.labels = wanted
        with guarded():
            connection.client.update_table(table, ["schema", "description", "labels"])
