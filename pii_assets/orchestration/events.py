"""Tell Dagster what became of each day. Every event names its partition, also in a range."""

from collections.abc import Collection, Iterator

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as CheckTarget,
)

from pii_assets.orchestration.specs import asset_key, column_schema
from pii_assets.pipeline.ledger import Entry
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import EXPORT

Event = dg.AssetMaterialization | dg.AssetCheckEvaluation


def events_of(
    state: State, instance: dg.DagsterInstance, dead_runs: Collection[str]
) -> Iterator[Event]:
    """This run's outcomes, after those of `dead_runs` that still stand."""
    for entry in (*_left_by(state, dead_runs), *state.outcomes):
        if entry.status == "published":
            yield _materialization(state, entry)
        target = _last_materialization(instance, entry) if entry.evidence.checks else None
        for check in entry.evidence.checks:
            severity = dg.AssetCheckSeverity("WARN" if check.outcome == "warn" else "ERROR")
            yield dg.AssetCheckEvaluation(
                asset_key=asset_key(entry.table),
                check_name=check.name,
                passed=check.outcome == "pass",
                severity=severity,
                description=check.message or None,
                partition=str(entry.day),
                target_materialization_data=target,
            )


def _left_by(state: State, runs: Collection[str]) -> list[Entry]:
    """A day that is blocked by now may still hold the version that such a run published."""
    if not runs:
        return []
    ledger = state.ledger
    entries = {
        entry
        for table in state.graph
        for entry in (*ledger.published[table.id].values(), *ledger.settled[table.id].values())
        if entry.run_id in runs
    }
    return sorted(entries, key=lambda entry: entry.recorded_at)


def _materialization(state: State, entry: Entry) -> dg.AssetMaterialization:
    evidence = entry.evidence
    metadata: dict[str, dg.TableSchema | int | str] = {
        "dagster/row_count": entry.rows,
        "dagster/partition_row_count": entry.rows,
        "records_in": evidence.rows_in or 0,
        "set_aside": sum(evidence.set_aside.values()),
        "withheld": evidence.withheld,
    }
    if entry.table.layer != EXPORT and (facts := state.stored_facts(entry.table)):
        metadata["dagster/column_schema"] = column_schema(facts)
    return dg.AssetMaterialization(
        asset_key(entry.table), evidence.message or None, metadata, str(entry.day)
    )


def _last_materialization(instance: dg.DagsterInstance, entry: Entry) -> CheckTarget | None:
    """The UI shows a check only beside the materialization that it points at."""
    of_day = dg.AssetRecordsFilter(asset_key(entry.table), asset_partitions=[str(entry.day)])
    for record in instance.fetch_materializations(of_day, limit=1).records:
        return CheckTarget(
            storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
        )
    return None
