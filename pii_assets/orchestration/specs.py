"""The asset and check specs of a project's tables."""

import re
import warnings
from typing import NamedTuple

import dagster as dg

from pii_assets.gate.checks import checks_of
from pii_assets.ingest.databases.tables import TableName
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.dbt_shortcuts import shorten_import
from pii_assets.modelling.graph import Graph, Table
from pii_assets.orchestration.columns import shown_table
from pii_assets.orchestration.keys import asset_key, seeds_of
from pii_assets.orchestration.manifest import manifest_of
from pii_assets.orchestration.metadata import file_metadata, table_metadata
from pii_assets.warehouse.tables import EXPORT, LAKE, SEED

# Checks per partition and code references are not yet stable, so the Dagster version is pinned.
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")
warnings.filterwarnings("ignore", "Class `.*CodeReference", dg.BetaWarning)


class Specs(NamedTuple):
    tables: list[dg.AssetSpec]
    checks: list[dg.AssetCheckSpec]
    seeds: list[dg.AssetSpec]
    """External assets, since a seed is loaded only for as long as a run reads it."""


def specs_of(dbt: Dbt, days: dg.PartitionsDefinition[str]) -> Specs:
    shorten_import()  # dagster-dbt imports dbt
    from pii_assets.orchestration.translator import Translator

    graph = dbt.graph
    specs = Translator(graph).specs(manifest_of(dbt))
    specs |= {table.id: _export_spec(graph, table) for table in graph if table.id.layer == EXPORT}
    return Specs(
        [_completed(specs[table.id], graph, table, days) for table in graph],
        _check_specs(graph, days),
        [_seed_spec(spec, graph, seed.name) for seed, spec in specs.items() if seed.layer == SEED],
    )


def _seed_spec(spec: dg.AssetSpec, graph: Graph, name: str) -> dg.AssetSpec:
    """A seed's spec, without dbt's name for its table, which is gone after each run."""
    kept = {key: value for key, value in spec.metadata.items() if key != "dagster/table_name"}
    files = file_metadata(graph.project, [graph.steps[name].file])
    return spec.replace_attributes(
        metadata=kept | files, kinds={"dbt", "csv"}, code_version=None, skippable=False
    )


def _export_spec(graph: Graph, table: Table) -> dg.AssetSpec:
    """The spec of an export, which is not in dbt's manifest."""
    source = shown_table(graph, table)
    status = source.labels(source.facts).comment.partition(".")[0]
    return dg.AssetSpec(
        asset_key(table.id, graph.project.env),
        description=f"{status}. {table.description}",
        group_name=EXPORT,
        kinds={source.export_format or ""},
        skippable=True,
    )


def _completed(
    spec: dg.AssetSpec, graph: Graph, table: Table, days: dg.PartitionsDefinition[str]
) -> dg.AssetSpec:
    """Add the partitions, metadata and real inputs to a spec from dagster-dbt."""
    metadata, is_lake = table_metadata(graph, table), table.id.layer == LAKE
    inputs = [asset_key(source, graph.project.env) for source in (*table.inputs, *seeds_of(table))]
    return spec.replace_attributes(
        deps=_sources_of(table) if is_lake else inputs,
        code_version=None if is_lake else table.definition,
        kinds=spec.kinds - {"dbt"} if is_lake else spec.kinds,
        partitions_def=days,
    ).merge_attributes(
        metadata=metadata, tags={key: metadata[key] for key in ("quality", "contains_pii")}
    )


def _sources_of(lake: Table) -> list[dg.AssetKey]:
    """The outside table that a lake is read from. Dagster draws it as an external asset."""
    if not (lake.entity and (name := lake.entity.source_table)):
        return []
    connection = lake.entity.connection
    parts = [connection, *TableName.parse(name)] if connection else name.split(".")
    # Dagster makes an identifier of the key.
    return [dg.AssetKey(["source", *(re.sub(r"[^A-Za-z0-9]", "_", p) for p in parts if p)])]


def _check_specs(graph: Graph, days: dg.PartitionsDefinition[str]) -> list[dg.AssetCheckSpec]:
    """The gate's checks, and the manifest's tests on each table that they can block."""
    return [
        dg.AssetCheckSpec(
            check.name,
            asset=asset_key(table.id, graph.project.env),
            description=check.description,
            blocking=check.blocking,
            partitions_def=days,
        )
        for table in graph
        for check in checks_of(table)
    ]
