"""Store a check's result in the rows that Dagster would write, in a third of its time.

A month of a dozen tables has thousands. For each, Dagster builds its statements anew and
serializes the event three times.
"""

from typing import Any

import dagster as dg
import sqlalchemy

from pii_assets.orchestration.private_api import CHECK_RUNS, EVENTS

_KEY = ("asset_key", "check_name", "run_id", "partition")
_ADD_EVENT, _ADD_RESULT = EVENTS.insert(), CHECK_RUNS.insert()
_REPLACE_PLANNED = CHECK_RUNS.update().where(
    *(CHECK_RUNS.c[name] == sqlalchemy.bindparam(f"its_{name}") for name in _KEY)
)


def store_check(
    run: sqlalchemy.Connection,
    index: sqlalchemy.Connection,
    event: dict[str, Any],
    check: dg.AssetCheckEvaluation,
) -> None:
    """Write a partition's check into the run's file and the index. `event` is the event's row."""
    run.execute(_ADD_EVENT, event)
    target = check.target_materialization_data
    result = {
        "execution_status": "SUCCEEDED" if check.passed else "FAILED",
        "evaluation_event": event["event"],
        "evaluation_event_timestamp": event["timestamp"],
        "evaluation_event_storage_id": index.execute(_ADD_EVENT, event).lastrowid,
        "materialization_event_storage_id": target.storage_id if target else None,
    }
    values = (check.asset_key.to_string(), check.check_name, event["run_id"], check.partition)
    key = dict(zip(_KEY, values, strict=True))
    its_key = {f"its_{name}": value for name, value in key.items()}
    if not index.execute(_REPLACE_PLANNED, result | its_key).rowcount:
        index.execute(_ADD_RESULT, result | key)
