"""The names by which Dagster knows tables and environments."""

import dagster as dg

from pii_assets.warehouse.tables import TableId

ENV_TAG = "pii_assets/env"


def asset_key(table: TableId, env: str) -> dg.AssetKey:
    return dg.AssetKey(table.asset_path(env))


def table_of(key: dg.AssetKey) -> TableId:
    return TableId(*key.path[-2:])
