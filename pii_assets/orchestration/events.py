"""Report to Dagster what became of each day. Every event names its partition, also in a range."""

from collections.abc import Collection, Iterator

import dagster as dg
from dagster._core.definitions.asset_checks.asset_check_evaluation import (
    AssetCheckEvaluationTargetMaterializationData as CheckTarget,
)

from pii_assets.ledger.entries import PUBLISHED, Entry
from pii_assets.ledger.ledger import CHANGES_ROWS, Ledger
from pii_assets.orchestration.specs import asset_key, column_schema
from pii_assets.warehouse.tables import EXPORT

Event = dg.AssetMaterialization | dg.AssetCheckEvaluation


def events_of(
    ledger: Ledger, instance: dg.DagsterInstance, dead_runs: Collection[str]
) -> Iterator[Event]:
    """What still stands of this run's outcomes and of those of `dead_runs`."""
    for entry in _standing(ledger, dead_runs):
        if entry.status in CHANGES_ROWS:
            yield _materialization(ledger, entry)
        if entry.status == "amended" and ledger.is_unwell(entry.table, entry.day):
            continue  # its checks are those of the last good version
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


def _standing(ledger: Ledger, dead_runs: Collection[str]) -> list[Entry]:
    """Of each day, the last change of its rows, and a later attempt that changed none."""
    stored = (days for by_table in (ledger.published, ledger.latest) for days in by_table.values())
    left = (
        {e for days in stored for e in days.values() if e.run_id in dead_runs} if dead_runs else ()
    )
    entries = sorted([*left, *ledger.outcomes], key=lambda entry: entry.recorded_at)
    last = {(entry.table, entry.day, entry.status in CHANGES_ROWS): entry for entry in entries}
    return sorted(
        (
            entry
            for entry in last.values()
            if entry.table in ledger.tables or entry.status != "amended"  # rejects are no asset
            if entry.status in CHANGES_ROWS or ledger.is_unwell(entry.table, entry.day)
        ),
        key=lambda entry: entry.recorded_at,
    )


def _materialization(ledger: Ledger, entry: Entry) -> dg.AssetMaterialization:
    """Dagster cannot take a partition back, so a day that is gone is one of 0 rows, with why."""
    evidence, rows = entry.evidence, entry.rows if entry.status in PUBLISHED else 0
    metadata: dict[str, dg.TableSchema | int | str] = {
        "dagster/row_count": rows,
        "dagster/partition_row_count": rows,
        "status": entry.status,
        "records_in": evidence.rows_in or 0,
        "set_aside": sum(evidence.set_aside.values()),
        "withheld": evidence.withheld,
    }
    if evidence.emptied:
        metadata["columns_emptied"] = ", ".join(evidence.emptied)
    if entry.table.layer != EXPORT and (facts := ledger.tables[entry.table].columns):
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
