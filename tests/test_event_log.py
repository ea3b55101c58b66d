"""The quicker event log stores what Dagster's own would."""

import sqlite3
from contextlib import closing

import dagster as dg

from pii_assets.orchestration.event_log import EventLog
from pii_assets.orchestration.private_api import SqliteEventLogStorage
from tests.projects import MON, TUE

DAYS = dg.StaticPartitionsDefinition([MON, TUE])


@dg.asset(partitions_def=DAYS, check_specs=[dg.AssetCheckSpec("a", asset="t", partitions_def=DAYS)])
def t(context):
    context.log_event(dg.AssetCheckEvaluation(dg.AssetKey("t"), "a", False, partition=TUE))
    context.log_event(dg.AssetCheckEvaluation(dg.AssetKey("t"), "a", True, partition=TUE))
    yield dg.MaterializeResult(check_results=[dg.AssetCheckResult(passed=False)])


def contents(file, table):
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        return [
            dict(row) | {"create_timestamp": None} for row in db.execute(f"select * from {table}")
        ]


def test_checks_are_stored_alike_whether_planned_new_or_repeated(tmp_path):
    with dg.DagsterInstance.ephemeral() as instance:
        run_id = dg.materialize([t], instance=instance, partition_key=MON).run_id
        events = instance.all_logs(run_id)
    stock, ours = SqliteEventLogStorage(str(tmp_path / "stock")), EventLog(str(tmp_path / "ours"))
    with ours.batch(run_id):
        for event in events:
            stock.store_event(event)
            ours.store_event(event)
    ours.dispose()

    checks = "asset_check_executions"
    for file, table in [(run_id, "event_logs"), ("index", "event_logs"), ("index", checks)]:
        rows = contents(tmp_path / f"ours/{file}.db", table)
        assert rows == contents(tmp_path / f"stock/{file}.db", table)
    results = [(row["partition"], row["execution_status"]) for row in rows]
    assert results == [(MON, "FAILED"), (TUE, "SUCCEEDED")]
    assert rows[0]["materialization_event_storage_id"]
