"""A table's columns as Dagster shows them, and where each comes from."""

from collections.abc import Sequence

import dagster as dg

from pii_assets.modelling.facts import ColumnFacts, column_comment
from pii_assets.modelling.graph import Graph, Table
from pii_assets.orchestration.keys import asset_key
from pii_assets.schema.records import LAKE_COLUMNS
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, TableId

_BOOKKEEPING = {
    "_deleted": ("BOOLEAN", "Whether the record ends its key."),
    "ingest_date": ("DATE", "The day that the row belongs to."),
    "_run_id": ("STRING", "The Dagster run that wrote the row."),
    "_source_file": ("STRING", "The file that the record came in."),
    "_processed_at": ("TIMESTAMP", "When the record was loaded."),
    "_transformed_at": ("TIMESTAMP", "When the row was built."),
    "_arrival": ("INTEGER", "Which of the day's files the record came in."),
    "_record": ("INTEGER", "Its place in that file."),
}
_MADE_ANEW = ("_run_id", "_transformed_at")
_RAW_ONLY = ("_arrival", "_record")
_IN_THE_LAKE = {"_processed_at": "ingested_at", **{n: n for n in LAKE_COLUMNS}}


def shown_table(graph: Graph, table: Table) -> Table:
    """The table whose columns and labels are shown: for an export, its source."""
    return graph[next(iter(table.inputs))] if table.id.layer == EXPORT else table


def column_metadata(graph: Graph, table: Table, facts: Sequence[ColumnFacts]) -> dict[str, object]:
    """The schema and the lineage. `facts` are those of `shown_table`."""
    if not facts:
        return {}
    columns = _with_bookkeeping(shown_table(graph, table), facts)
    sources = {column.name: _sources(table, column) for column in columns}
    schema = [_shown(column, sources[column.name]) for column in columns]
    lineage = {
        name: [dg.TableColumnDep(asset_key(t, graph.project.env), column) for t, column in read]
        for name, read in sources.items()
        if read
    }
    return {
        "dagster/column_schema": dg.TableSchema(schema),
        "dagster/column_lineage": dg.TableColumnLineage(lineage),
    }


def _with_bookkeeping(table: Table, facts: Sequence[ColumnFacts]) -> list[ColumnFacts]:
    """The facts, plus the audit columns, which an entity's facts lack."""
    if not table.entity:
        return list(facts)
    types = LAKE_COLUMNS
    if table.id.layer != LAKE:
        types = {
            name: kind
            for name, (kind, _) in _BOOKKEEPING.items()
            if name not in _RAW_ONLY or table.id.layer == PII
            if name != "_deleted" or table.entity.deleted_when
        }
    known = {column.name for column in facts}
    return [*facts, *(ColumnFacts(name=n, type=t) for n, t in types.items() if n not in known)]


def _sources(table: Table, column: ColumnFacts) -> list[tuple[TableId, str]]:
    if table.model:
        return [(TableId(layer, name), read) for layer, name, read in column.inputs]
    if table.entity and column.name in _MADE_ANEW:
        return []
    read = column.name
    if table.id.layer == PII:
        read = _IN_THE_LAKE.get(read, "content")
    elif table.entity:
        read = column.field or read
    return [(source, read) for source in table.inputs]


def _shown(column: ColumnFacts, sources: list[tuple[TableId, str]]) -> dg.TableColumn:
    """A column for Dagster. Its description repeats the lineage, which only Dagster+ draws."""
    comment = column_comment(column) or _BOOKKEEPING.get(column.name, ("", ""))[1]
    origin = ", ".join(f"`{table}.{name}`" for table, name in sources)
    return dg.TableColumn(
        column.name,
        column.type or "?",
        f"{comment} {origin and f'From {origin}.'}".strip() or None,
        tags={"pii": column.kind, "risk": column.risk or ""} if column.kind else None,
    )
