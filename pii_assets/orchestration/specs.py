"""The asset and check specs of a project's tables."""

import warnings

import dagster as dg

from pii_assets.gate.checks import checks_of
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph, Table
from pii_assets.orchestration.columns import shown_table
from pii_assets.orchestration.keys import asset_key
from pii_assets.orchestration.manifest import manifest_of
from pii_assets.orchestration.metadata import table_metadata
from pii_assets.orchestration.translator import Translator
from pii_assets.warehouse.tables import EXPORT, LAKE

# Checks per partition and code references are not yet stable, so the Dagster version is pinned.
warnings.filterwarnings("ignore", "Specifying a partitions_def on an AssetCheckSpec")
warnings.filterwarnings("ignore", "Class `.*CodeReference", dg.BetaWarning)


def asset_specs(dbt: Dbt, days: dg.PartitionsDefinition[str]) -> list[dg.AssetSpec]:
    graph = dbt.graph
    translator = Translator(graph, manifest_of(dbt))
    specs = {
        t.id: _export_spec(graph, t) if t.id.layer == EXPORT else translator.spec_of(t)
        for t in graph
    }
    return [_completed(spec, graph, graph[table], days) for table, spec in specs.items()]


def _export_spec(graph: Graph, table: Table) -> dg.AssetSpec:
    """dbt knows nothing of exports."""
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
    """Add what only the pipeline knows. Its inputs leave out steps, and tables only compared."""
    metadata, is_lake = table_metadata(graph, table), table.id.layer == LAKE
    inputs = [asset_key(source, graph.project.env) for source in table.inputs]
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
    if not (lake.entity and lake.entity.source_table):
        return []
    parts = [lake.entity.connection, *lake.entity.source_table.split(".")]
    return [dg.AssetKey(["source", *filter(None, parts)])]


def check_specs(graph: Graph, days: dg.PartitionsDefinition[str]) -> list[dg.AssetCheckSpec]:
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
