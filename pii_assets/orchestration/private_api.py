"""All that is used of Dagster's private modules, each with its reason. Check these on upgrades."""

# No public way ties a check to one partition's materialization, without which the UI hides it.
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as CheckTarget,
)

# No public way gives an output without a materialization of each partition of the run.
from dagster._core.definitions.source_asset import (
    SYSTEM_METADATA_KEY_SOURCE_ASSET_OBSERVATION as NO_EVENT,
)

# A partition shows as failed only if a failed run planned it, and no public way plans one.
from dagster._core.events import AssetMaterializationPlannedData as PlannedData

# Extended in `event_log`, for speed.
from dagster._core.storage.event_log import SqliteEventLogStorage

# Written by `check_rows`, for speed.
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable as CHECK_RUNS
from dagster._core.storage.event_log.schema import SqlEventLogStorageTable as EVENTS

__all__ = [
    "CHECK_RUNS",
    "EVENTS",
    "NO_EVENT",
    "CheckTarget",
    "PlannedData",
    "SqliteEventLogStorage",
]
