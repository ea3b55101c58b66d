"""How dbt's models, seeds and sources become Dagster assets."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator

from pii_assets.modelling.graph import Graph, Table
from pii_assets.warehouse.tables import EXPORT, LAKE

Node = Mapping[str, Any]


class Translator(DagsterDbtTranslator):
    """dagster-dbt reads a node's SQL, columns, relation, tags, owners and `meta.dagster`."""

    def __init__(self, graph: Graph, manifest: Mapping[str, Any]) -> None:
        super().__init__()
        self._manifest = manifest
        self._env = graph.project.env
        nodes = (n for n in manifest["nodes"].values() if n["resource_type"] in ("model", "seed"))
        models = {node["name"]: node["unique_id"] for node in nodes}
        lakes = {n["name"]: i for i, n in manifest["sources"].items() if n["source_name"] == LAKE}
        self._ids = {
            table.id: (lakes if table.id.layer == LAKE else models)[table.dbt_name]
            for table in graph
            if table.id.layer != EXPORT
        }
        self._tables = {unique_id: graph[table] for table, unique_id in self._ids.items()}

    def spec_of(self, table: Table) -> dg.AssetSpec:
        return self.get_asset_spec(self._manifest, self._ids[table.id], None)

    def get_asset_key(self, dbt_resource_props: Node) -> dg.AssetKey:
        table = self._tables.get(dbt_resource_props["unique_id"])
        return dg.AssetKey(table.id.asset_path(self._env) if table else dbt_resource_props["fqn"])

    def get_description(self, dbt_resource_props: Node) -> str:
        """It opens with whether the table holds PII, which is all that the graph has room for."""
        if not (table := self._tables.get(dbt_resource_props["unique_id"])):
            return ""
        comment = table.labels(table.facts).comment
        if not dbt_resource_props.get("raw_code"):
            return comment
        return super().get_description({**dbt_resource_props, "description": comment})

    def get_group_name(self, dbt_resource_props: Node) -> str | None:
        table = self._tables.get(dbt_resource_props["unique_id"])
        return table.id.layer if table else None

    def get_owners(self, dbt_resource_props: Node) -> Sequence[str] | None:
        """Dagster refuses all definitions for one owner that is neither an address nor a team."""
        owners = super().get_owners(dbt_resource_props) or []
        return [o if "@" in o or o.startswith("team:") else f"team:{o}" for o in owners]
