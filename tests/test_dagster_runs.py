"""What a real Dagster instance shows of runs that go on, stop, crash or delete."""

import os
import pty
import signal
import time
from contextlib import suppress
from datetime import timedelta
from unittest import mock

import dagster as dg
import pytest

from pii_assets import build_definitions
from pii_assets.ingest.landing import today
from pii_assets.orchestration import privacy_jobs, signs_of_life
from tests.projects import MON, TUE, WED
from tests.servers import Webhook, eventually

LAYERS = ("datalake", "datapool_pii", "datapool", "export")
DAYS = dg.DailyPartitionsDefinition(start_date="2026-01-01", end_offset=1)
PAUSING = """
import pathlib
from pii_assets import cli
from pii_assets.publish.export import Export
def pause(export, *_):
    pathlib.Path("paused").touch()
    export._warehouse.rows("select sleep_ms(600_000)")
Export._export = pause
cli.main()
"""
DYING = """
import os
from pii_assets import cli
from pii_assets.orchestration import building
building.execute = lambda *_, **__: os._exit(9)
cli.main()
"""


def people(*numbers):
    return [["id", "email", "remark"], *([n, f"p{n}@example.com", "fine"] for n in numbers)]


def describe(project, **keys):
    project.entity("people", "id", "email", "remark", primary_key=["id"], export=True, **keys)


@pytest.fixture(scope="module")
def project(shared_project):
    project = shared_project
    project.webhook = Webhook()
    project.env |= {"PII_ASSETS_ALERTS": project.webhook.url, "PII_ASSETS_SETTLE_SECONDS": "1"}
    describe(project)
    project.land("people", MON, people(1, 2, 3))
    project.run()
    home = str(project.root / ".pii_assets/dagster")
    with (
        mock.patch.dict(os.environ, project.env),
        project.webhook.listening(),
        dg.DagsterInstance.from_config(home) as project.instance,
    ):
        yield project


def shown(project, day):
    """The row counts that Dagster has been told for a day, for each layer, oldest first."""
    filters = (dg.AssetRecordsFilter(dg.AssetKey([n, "people"]), [day]) for n in LAYERS)
    return [
        [
            record.asset_materialization.metadata["dagster/partition_row_count"].value
            for record in project.instance.fetch_materializations(
                of_day, 99, ascending=True
            ).records
        ]
        for of_day in filters
    ]


def counts(project, day):
    return [rows[-1] if rows else None for rows in shown(project, day)]


def states(project, day):
    keys = (dg.AssetKey([layer, "people"]) for layer in LAYERS)
    found = (project.instance.get_status_by_partition(key, [day], DAYS)[day] for key in keys)
    return [state.value if state else "MISSING" for state in found]


def launch(project, job, **options):
    job = build_definitions(project.root).resolve_job_def(job)
    return job.execute_in_process(instance=project.instance, raise_on_error=False, **options)


def materialize(project, first, last):
    tags = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
    return launch(project, "update_tables", tags=tags)


def ticker(project, name="landed_files"):
    definitions, cursors = build_definitions(project.root), [None]

    def tick():
        context = dg.build_sensor_context(project.instance, cursors[-1], definitions=definitions)
        result = definitions.resolve_sensor_def(name).evaluate_tick(context)
        cursors.append(result.cursor)
        return result

    return tick


def paused_run(project):
    (project.root / "paused").unlink(missing_ok=True)
    process = project.start("python", "-c", PAUSING, "run")
    eventually((project.root / "paused").exists)
    return process


def test_each_table_is_reported_as_it_is_published_and_a_killed_run_fails(project):
    project.land("people", TUE, people(1, 2))
    process, reap = paused_run(project), ticker(project, "killed_runs")
    try:
        assert shown(project, TUE) == [[2], [2], [2], []]
        reap()
        assert project.instance.get_runs(limit=1)[0].status.value == "STARTED"
        assert ticker(project)().skip_message == "A run is under way."
    finally:
        process.kill()
        process.communicate()
    reap()
    assert project.instance.get_runs(limit=1)[0].is_failure

    # As if it had died before it could report anything.
    [marker] = (project.root / ".pii_assets/unreported/prod").iterdir()
    marker.write_text("")
    project.run()
    assert shown(project, TUE) == [[2, 2], [2, 2], [2, 2], [2]]
    assert project.webhook.count("was killed") == 1


def test_a_run_that_left_no_marker_fails_once_it_is_silent_but_not_another_teams(project):
    instance, reap = project.instance, ticker(project, "killed_runs")
    project.start("python", "-c", DYING, "run", "--date", MON).communicate()
    [ours] = instance.get_runs(limit=1)
    alike = dg.job(name="theirs")(lambda: dg.op(name="pipeline")(lambda: None)() and None)
    theirs = instance.create_run_for_job(alike, status=dg.DagsterRunStatus.STARTED)
    instance.report_engine_event("Working.", theirs)

    def statuses():
        reap()
        return [instance.get_run_by_id(run.run_id).status.value for run in (ours, theirs)]

    assert statuses() == ["STARTED", "STARTED"]
    with mock.patch.object(signs_of_life, "LONGEST_SILENCE_SECONDS", 0):
        assert statuses() == ["FAILURE", "STARTED"]
    ticker(project, "unsent_alerts")()
    assert project.webhook.count(f"Run {ours.run_id} was killed") == 1


def test_a_stopped_run_keeps_its_events_and_a_terminal_shows_progress(project):
    project.land("people", WED, people(4))
    process = paused_run(project)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate()
    assert "Stopped." in output
    assert "\x1b" not in output

    screen, terminal = pty.openpty()
    process = project.start("pii-assets", "run", stderr=terminal, env={"TERM": "xterm"})
    os.close(terminal)
    written = b""
    with os.fdopen(screen, "rb", buffering=0) as file, suppress(OSError):  # once the run ends
        while part := file.read(4096):
            written += part
    assert "export.people" in process.communicate()[0]
    assert b"100%" in written
    assert b"Writing export.people" in written
    assert shown(project, WED) == [[1]] * 4


def test_only_the_bad_day_of_a_range_is_failed(project):
    bad, empty = "2026-12-10", "2026-12-11"
    file = project.land("people", bad, "id,email,remark\n9,a@example.com,call 415-555-0134\n")
    assert not materialize(project, WED, "2026-12-14").success
    assert states(project, WED) == ["MATERIALIZED"] * 4
    assert states(project, bad) == ["MATERIALIZED"] * 2 + ["FAILED"] * 2
    assert states(project, empty) == ["MISSING"] * 4
    assert project.webhook.count("file_arrived warns") == 1

    project.cli("withdraw", file)
    assert counts(project, bad) == [0] * 4
    assert "FAILED" not in states(project, bad)
    result = materialize(project, WED, WED)
    assert result.success
    assert not any("did not yield" in e.message for e in project.instance.all_logs(result.run_id))


def test_a_day_that_the_cli_blocks_stays_failed_when_somebody_is_erased_from_it(project):
    file = project.land(
        "people", MON, "id,email,remark\n8,b@example.com,call 415-555-0134\n", "b.csv"
    )
    project.run(status=1)
    assert states(project, MON)[2:] == ["FAILED"] * 2
    project.cli("erase", "email", "p3@example.com", "--yes")
    assert counts(project, MON)[2:] == [2, 2]
    assert states(project, MON)[2:] == ["FAILED"] * 2
    project.cli("withdraw", file)
    assert states(project, MON) == ["MATERIALIZED"] * 4

    project.write("people.txt", "p2@example.com\n")
    config = {"field": "email", "values_file": "people.txt"}
    assert launch(
        project, "erase", run_config={"ops": {"erase_people": {"config": config}}}
    ).success
    assert counts(project, MON)[1:] == counts(project, TUE)[1:] == [1, 1, 1]


def test_expired_days_show_no_rows_and_a_crash_alerts_without_its_text(project):
    age = (today() - today().fromisoformat(TUE)).days
    describe(project, retention={"published": age})
    with mock.patch.object(privacy_jobs, "expire", side_effect=KeyError("p1@example.com")):
        assert not launch(project, "expire_old_days").success
        with pytest.raises(KeyError):
            project.cli("expire")
    with mock.patch("pii_assets.cli.run.opened", side_effect=KeyError), pytest.raises(KeyError):
        project.run()
    crashing = mock.patch("pii_assets.orchestration.erase_job.erase", side_effect=KeyError)
    with crashing:
        assert not launch(project, "erase").success
    project.write("people.txt", "p1@example.com\n")
    asked = {"field": "email", "values_file": "people.txt", "out": "answer.json"}
    for job, step, config in (
        ("access", "access_job.access", {"ops": {"write_answer": {"config": asked}}}),
        ("write_report", "report_asset.write_report", None),
    ):
        with mock.patch(f"pii_assets.orchestration.{step}", side_effect=KeyError("p1@example.com")):
            run_id = launch(project, job, run_config=config).run_id
        assert project.webhook.count(f"{job}: Run {run_id} failed: it crashed with KeyError") == 1
        assert "pii_assets/alerted" in project.instance.get_run_by_id(run_id).tags
    assert project.webhook.count("crashed with KeyError") == 6
    home = project.write("home/dagster.yaml", "storage: {postgres: {}}").parent
    assert "cannot be opened" in project.run("--date", MON, status=1, DAGSTER_HOME=str(home)).stderr
    assert project.webhook.count("Dagster's storage cannot be opened") == 1
    assert project.webhook.count("p1@example.com") == 0

    project.cli("expire")
    assert (counts(project, MON), counts(project, TUE)[1:]) == ([0] * 4, [1] * 3)
    describe(project, retention={"published": age - 1})
    assert launch(project, "expire_old_days").success
    assert counts(project, TUE) == [0] * 4


def test_the_sensor_names_strays_and_typos_and_keeps_a_small_cursor(project):
    tick = ticker(project)
    for back in range(300):
        project.land("people", today() - timedelta(back), people(1))
    project.write("landing/people/loose.csv", "id\n1\n")
    time.sleep(1.1)
    first = tick()
    assert len(first.run_requests) == 1
    assert len(first.cursor) < 200
    note = "landing/people/loose.csv is not loaded. Move its data to landing/people/<YYYY-MM-DD>/."
    assert note in tick().skip_message
    assert note in project.cli("status").stdout

    project.land("people", WED, people(5))
    time.sleep(1.1)
    assert [request.partition_key for request in tick().run_requests] == [WED]

    typo = project.write("dbt_project/entities/typo.yml", "fields: [")
    assert all("typo.yml" in tick().skip_message for _ in range(2))
    assert project.webhook.count("typo.yml") == 1
    typo.unlink()
    project.write("pii-assets.yml", "shedule: 0 7 * * *")
    assert "shedule" in tick().skip_message
    assert project.webhook.count("No run can start: pii-assets.yml") == 1
    project.write("pii-assets.yml", "schedule: 0 7 * * *")
    assert [len(tick().run_requests) for _ in range(2)] == [1, 0]

    # A run that crashes is repeated, but only once.
    def crash(tags):
        tags = {**tags, "dagster/sensor_name": "landed_files"}
        with mock.patch("pii_assets.orchestration.building.run", side_effect=MemoryError):
            assert not launch(project, "update_tables", tags=tags).success

    crash(first.run_requests[0].tags)
    [again] = tick().run_requests
    crash(again.tags)
    assert not tick().run_requests
