"""The definitions, and a leak's whole story as Dagster and the alerts tell it."""

from datetime import UTC, datetime

import dagster as dg
import duckdb
import pytest

from pii_assets import EntitySchema, SchemaField, build_definitions
from tests.projects import KEY, MON, TUE, WED, field
from tests.servers import Webhook

LEAK = "hidden.person@example.org"
UNFIT = "not-a-number-31337"
SCAN = dg.AssetCheckKey(dg.AssetKey(["datapool", "tickets"]), "validate_no_pii_in_export")


def instance_of(project):
    return dg.DagsterInstance.from_config(str(project.root / ".pii_assets/dagster"))


def materialize(project, first, last=None, selection=None):
    assets = build_definitions(project.root).assets[0]
    tags = {
        "dagster/asset_partition_range_start": first,
        "dagster/asset_partition_range_end": last or first,
    }
    with instance_of(project) as instance:
        return dg.materialize(
            [assets], instance=instance, tags=tags, selection=selection, raise_on_error=False
        )


def scan_by_day(project):
    with instance_of(project) as instance:
        history = instance.event_log_storage.get_asset_check_execution_history(SCAN, limit=100)
    return {record.partition: record.status.value for record in reversed(history)}


def tickets(count, last_subject="fine", last_n="1"):
    rows = [[n, f"subject {n}", 1] for n in range(count - 1)]
    return [["id", "subject", "n"], *rows, [count, last_subject, last_n]]


def test_one_email_in_100000_rows_blocks_its_day_and_is_told_once(project, monkeypatch):
    webhook = Webhook()
    project.env["PII_ASSETS_ALERTS"] = webhook.url
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    project.entity("tickets", "id", "subject", "n INTEGER", export=True)
    project.land("tickets", MON, tickets(3))
    project.run()

    # The endpoint is dead: the run goes on, and the alert waits.
    project.land("tickets", MON, tickets(100_000, last_subject=f"ask {LEAK} first"))
    project.land("tickets", TUE, tickets(50, last_n=UNFIT))
    result = materialize(project, MON, TUE)
    assert not result.success
    built = {
        (e.asset_key.to_user_string(), e.partition)
        for e in result.get_asset_materialization_events()
    }
    assert {day for table, day in built if table == "export/tickets"} == {TUE}
    assert scan_by_day(project) == {MON: "FAILED", TUE: "SUCCEEDED"}
    assert project.rows(
        "select ingest_date, count(*) from datapool.tickets group by 1 order by 1"
    ) == [
        (MON, 3),
        (TUE, 49),
    ]

    with webhook.listening():
        assert not materialize(project, MON, selection=["export/tickets"]).success
        assert project.manifest("tickets", MON)["rows"] == 3
        output = project.run(status=1).output
    found = f"tickets {MON}: validate_no_pii_in_export blocked: EMAIL in 1 cell of column subject"
    assert found in output
    assert found in project.cli("status", status=1).stdout
    assert webhook.count(found) == 1
    assert webhook.count(f"{TUE}: invalid_share warns") == 1
    for secret in (LEAK, UNFIT, KEY):
        assert project.files_holding(secret) == []
        assert secret not in output + "".join(webhook.bodies)

    project.entity("tickets", "id", field("subject", mask="SCRUB"), "n INTEGER", export=True)
    project.run()
    assert scan_by_day(project) == {MON: "SUCCEEDED", TUE: "SUCCEEDED"}
    assert project.manifest("tickets", MON)["rows"] == 100_000
    with instance_of(project) as instance:
        assert [run.is_success for run in instance.get_runs()] == [True, False, False, False, True]

    # An export launched alone trusts nothing, not even the published table.
    with duckdb.connect(project.root / "warehouse/prod/datapool.duckdb") as db:
        db.execute(f"update tickets set subject = '{LEAK}' where id = '1'")
    assert not materialize(project, TUE, selection=["export/tickets"]).success
    assert project.files_holding(LEAK) == ["warehouse/prod/datapool.duckdb"]
    assert materialize(project, WED, selection=["export/tickets"]).success
    assert not project.export("tickets", WED).exists()


@pytest.fixture(scope="module")
def definitions(shared_project):
    fields = [SchemaField(name=name, field_type="STRING") for name in ("id", "email")]
    people = EntitySchema(entity_name="people", system_id="crm", export=True, fields=fields)
    shared_project.write("pii-assets.yml", f"first_day: {MON}\n")
    return build_definitions(shared_project.root, entities=[people])


def test_an_entity_made_in_python_gives_an_asset_per_table(definitions):
    dg.Definitions.validate_loadable(definitions)
    specs = {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}
    layers = ("datalake", "datapool_pii", "datapool", "export")
    assert {key: spec.group_name for key, spec in specs.items() if "people" in key} == {
        f"{n}/people": n for n in layers
    }
    raw, masked = specs["datapool_pii/people"], specs["datapool/people"]
    assert (raw.tags["contains_pii"], masked.tags["contains_pii"]) == ("true", "false")
    assert raw.description.startswith("CONTAINS PII: email")
    assert raw.metadata["dagster/column_schema"].columns[1].tags == {"pii": "EMAIL", "risk": "HIGH"}
    assert raw.partitions_def.get_last_partition_key() == str(datetime.now(UTC).date())


def test_loading_the_definitions_writes_the_models(definitions, shared_project):
    model = shared_project.root / "dbt_project/models/datapool/generated/people.sql"
    assert "email_hash" in model.read_text()


def test_the_schedule_warns_of_a_day_with_no_file(definitions, shared_project):
    at = datetime(2026, 12, 8, 6, tzinfo=UTC)
    request = definitions.resolve_schedule_def("daily")(
        dg.build_schedule_context(scheduled_execution_time=at)
    )
    job = definitions.resolve_job_def("update_tables")
    result = job.execute_in_process(partition_key=request.partition_key, tags=request.tags)
    assert result.success
    failed = [check for check in result.get_asset_check_evaluations() if not check.passed]
    assert [(c.check_name, c.partition, c.severity.value) for c in failed] == [
        ("file_arrived", MON, "WARN")
    ]


def test_the_sensor_leaves_files_that_are_still_arriving(definitions, shared_project):
    shared_project.land("people", TUE, "id,email\n1,a@exa")
    context = dg.build_sensor_context(dg.DagsterInstance.ephemeral())
    result = definitions.resolve_sensor_def("landed_files")(context)
    assert result.skip_message == "Files are still arriving."

    # So does a run that was asked for before they began to arrive.
    config = {"ops": {"pipeline": {"config": {"only_settled": True}}}}
    assert definitions.resolve_job_def("run_due_days").execute_in_process(config).success
    assert shared_project.values("select count(*) from datalake.people") == [0]
