"""The names by which Dagster knows tables and environments."""

import dagster as dg

from pii_assets.modelling.graph import Table
from pii_assets.warehouse.tables import SEED, TableId

ENV_TAG = "pii_assets/env"


def asset_key(table: TableId, env: str) -> dg.AssetKey:
    return dg.AssetKey(table.asset_path(env))


def seeds_of(table: Table) -> list[TableId]:
    return [TableId(SEED, step.name) for step in table.steps if step.is_seed]


def table_of(key: dg.AssetKey) -> TableId:
    return TableId(*key.path[-2:])
