"""A table's columns as Dagster shows them, and where each comes from."""

from collections.abc import Sequence

import dagster as dg

from pii_assets.modelling.facts import ColumnFacts, column_comment
from pii_assets.modelling.graph import Graph, Table
from pii_assets.orchestration.keys import asset_key
from pii_assets.schema.records import LAKE_COLUMNS
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, TableId

_BOOKKEEPING = {
    "ingest_date": ("DATE", "The day that the row belongs to."),
    "_run_id": ("STRING", "The Dagster run that wrote the row."),
    "_source_file": ("STRING", "The file that the record came in."),
    "_processed_at": ("TIMESTAMP", "When the record was loaded."),
    "_transformed_at": ("TIMESTAMP", "When the row was built."),
}


def column_metadata(graph: Graph, table: Table, facts: Sequence[ColumnFacts]) -> dict[str, object]:
    """The schema and the lineage. For an export, `facts` are those of the exported table."""
    if not facts:
        return {}
    columns = _with_bookkeeping(table, facts)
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
    """An entity's facts cover only its fields; a model's cover all its columns."""
    if any(column.name == "ingest_date" for column in facts):
        return list(facts)
    types = {name: kind for name, (kind, _) in _BOOKKEEPING.items()}
    known = {column.name: column for column in facts}
    added = LAKE_COLUMNS if table.id.layer == LAKE else types
    own = (ColumnFacts(name=name, type=kind) for name, kind in added.items() if name not in known)
    return [*facts, *own]


def _sources(table: Table, column: ColumnFacts) -> list[tuple[TableId, str]]:
    if table.id.layer != EXPORT and not table.entity:
        return [(TableId(layer, name), read) for layer, name, read in column.inputs]
    if table.id.layer != EXPORT and column.name in ("_run_id", "_transformed_at"):
        return []
    if table.id.layer == EXPORT or column.name in _BOOKKEEPING:
        return [(source, column.name) for source in table.inputs]
    read = "content" if table.id.layer == PII else column.field
    return [(source, read) for source in table.inputs]


def _shown(column: ColumnFacts, sources: list[tuple[TableId, str]]) -> dg.TableColumn:
    """The description repeats the lineage, which only Dagster+ draws."""
    comment = column_comment(column) or _BOOKKEEPING.get(column.name, ("", ""))[1]
    origin = ", ".join(f"`{table}.{name}`" for table, name in sources)
    return dg.TableColumn(
        column.name,
        column.type or "?",
        f"{comment} {origin and f'From {origin}.'}".strip() or None,
        tags={"pii": column.kind, "risk": column.risk or ""} if column.kind else None,
    )
