"""Let a user's assets that are in the same run follow the tables that it has built."""

from collections.abc import Iterable, Iterator
from graphlib import TopologicalSorter

import dagster as dg

from pii_assets.orchestration.private_api import NO_EVENT


def with_outputs(context: dg.AssetExecutionContext, events: Iterable[object]) -> Iterator[object]:
    """Add an output for each table that has a materialization, or Dagster skips the later steps.

    An output's own events are turned off: they would claim every day of the run's range.
    """
    built = set()
    for event in events:
        if isinstance(event, dg.DagsterEvent) and event.is_step_materialization:
            built.add(event.asset_key)
        yield event
    built &= context.selected_asset_keys
    for key in TopologicalSorter(context.assets_def.asset_deps).static_order():
        if key in built:
            yield dg.MaterializeResult(asset_key=key, metadata={NO_EVENT: True})
