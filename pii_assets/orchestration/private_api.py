"""All that is used of Dagster's private modules, each with its reason. Check these on upgrades."""

# No public way ties a check to one partition's materialization, without which the UI hides it.
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as CheckTarget,
)

# Extended in `event_log`, for speed.
from dagster._core.storage.event_log import SqliteEventLogStorage

__all__ = ["CheckTarget", "SqliteEventLogStorage"]
