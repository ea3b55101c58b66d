"""What an asset's page says of a table, and of one day of it."""

from typing import Any

import dagster as dg

from pii_assets.ledger.entries import PUBLISHED, Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table
from pii_assets.orchestration.columns import column_metadata, shown_table
from pii_assets.project.folder import Project
from pii_assets.storage import exports_of
from pii_assets.warehouse.tables import EXPORT, POOL, TableId


def table_metadata(graph: Graph, table: Table) -> dict[str, Any]:
    """What is known before any run."""
    project, shown = graph.project, shown_table(graph, table)
    metadata: dict[str, Any] = {**shown.labels(shown.facts).properties}
    metadata |= column_metadata(graph, table, shown.facts)
    return metadata | file_metadata(project, _files_of(project, shown)) | _of_layer(project, table)


def _files_of(project: Project, table: Table) -> list[str]:
    """Its entity's file, or those of its model and of the steps and seeds that this reads."""
    if table.model:
        return [model.file for model in (table.model, *table.steps)]
    return [project.shown(path) for path in [project.file_of(table.id.name)] if path]


def file_metadata(project: Project, files: list[str]) -> dict[str, Any]:
    """Metadata that names these files, with links to those that the user can edit."""
    links: list[dg.LocalFileCodeReference | dg.UrlCodeReference] = [
        dg.LocalFileCodeReference(file_path=str(path), label=path.name)
        for path in map(project.root.joinpath, files)
        if path.exists()
    ]
    return {
        "file": ", ".join(files),
        "dagster/code_references": dg.CodeReferencesMetadataValue(code_references=links),
    }


def _of_layer(project: Project, table: Table) -> dict[str, Any]:
    if table.id.layer == EXPORT:
        return {"folder": dg.MetadataValue.path(_export_folder(project, table.id))}
    if not (entity := table.entity):
        return {}
    published = {column.field.name for column in entity.published}
    dropped = [field.name for field in entity.fields if field.name not in published]
    metadata = {"system_id": entity.system_id}
    if table.id.layer == POOL:
        metadata["dropped_fields"] = ", ".join(dropped) or "none"
    return {key: value for key, value in metadata.items() if value}


def _export_folder(project: Project, table: TableId) -> str:
    return f"{exports_of(project).shown}/{table.name}"


def materialization_metadata(graph: Graph, ledger: Ledger, entry: Entry) -> dict[str, Any]:
    """The day's counts, and the table's rows and columns as they are stored now."""
    evidence, is_published = entry.evidence, entry.status in PUBLISHED
    days = ledger.published[entry.table].values()
    metadata: dict[str, Any] = {
        "dagster/row_count": sum(day.rows for day in days),
        "dagster/partition_row_count": entry.rows if is_published else 0,
        "status": entry.status,
        "records_in": evidence.rows_in or 0,
        "set_aside": sum(evidence.set_aside.values()),
        "withheld": evidence.withheld,
    }
    if evidence.emptied:
        metadata["columns_emptied"] = ", ".join(evidence.emptied)
    if (figures := evidence.singling_out) and figures.counting.columns:
        metadata["quasi_identifiers"] = ", ".join(figures.counting.columns)
        metadata["people_alone"] = figures.alone
        metadata["people_in_small_groups"] = figures.in_small_groups
        if entry.table.layer == EXPORT:
            metadata["rows_blanked"] = figures.rows_blanked
    if entry.table.layer == EXPORT and is_published and evidence.checks:
        folder = f"{_export_folder(graph.project, entry.table)}/{entry.day}"
        metadata["files"] = dg.MetadataValue.path(folder)
    # The page shows the columns of the newest event, and they are most of an event's size.
    is_newest = all(day.recorded_at <= entry.recorded_at for day in days)
    if is_newest and (table := graph.tables.get(entry.table)):
        facts = ledger.tables[shown_table(graph, table).id].columns
        metadata |= column_metadata(graph, table, facts)
    return metadata
