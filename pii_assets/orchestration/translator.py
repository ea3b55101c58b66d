"""How dbt's models, seeds and sources become Dagster assets."""

from collections.abc import Mapping, Sequence
from typing import Any

import dagster as dg
from dagster_dbt import DagsterDbtTranslator

from pii_assets.modelling.graph import Graph
from pii_assets.orchestration.keys import asset_key
from pii_assets.warehouse.tables import EXPORT, LAKE, SEED, TableId

Node = Mapping[str, Any]


class Translator(DagsterDbtTranslator):
    """dagster-dbt reads a node's SQL, columns, relation, tags, owners and `meta.dagster`."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self._graph = graph
        self._models = {t.dbt_name: t.id for t in graph if t.id.layer not in (LAKE, EXPORT)}

    def specs(self, manifest: Mapping[str, Any]) -> dict[TableId, dg.AssetSpec]:
        return {
            table: self.get_asset_spec(manifest, unique_id, None)
            for unique_id, node in (manifest["sources"] | manifest["nodes"]).items()
            if (table := self._table_of(node))
        }

    def _table_of(self, node: Node) -> TableId | None:
        """None for what is no asset: a step, a test, or a model that is broken."""
        match node["resource_type"]:
            case "source" if node["source_name"] == LAKE:
                return TableId(LAKE, node["name"])
            case "seed" if node["name"] in self._graph.steps:
                return TableId(SEED, node["name"])
            case "model":
                return self._models.get(node["name"])
        return None

    def get_asset_key(self, dbt_resource_props: Node) -> dg.AssetKey:
        if table := self._table_of(dbt_resource_props):
            return asset_key(table, self._graph.project.env)
        return dg.AssetKey(dbt_resource_props["fqn"])

    def get_group_name(self, dbt_resource_props: Node) -> str | None:
        table = self._table_of(dbt_resource_props)
        return table.layer if table else None

    def get_description(self, dbt_resource_props: Node) -> str:
        """The description, opening with whether the table holds PII, for the graph to show."""
        text: str = dbt_resource_props["description"]
        if (table_id := self._table_of(dbt_resource_props)) in self._graph.tables:
            table = self._graph[table_id]
            text = table.labels(table.facts).comment
        if not dbt_resource_props.get("raw_code"):
            return text
        return super().get_description({**dbt_resource_props, "description": text})

    def get_owners(self, dbt_resource_props: Node) -> Sequence[str] | None:
        """The owners, with `team:` before any that is no email, since Dagster would refuse it."""
        owners = super().get_owners(dbt_resource_props) or []
        return [o if "@" in o or o.startswith("team:") else f"team:{o}" for o in owners]
