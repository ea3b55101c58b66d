from datetime import timedelta
from unittest import mock

import dagster as dg
import pytest

from pii_assets import build_definitions
from pii_assets.ingest.landing import today
from tests.projects import KEY, Project

ANCIENT, OLD, BLOCKED, RECENT, NEW = (str(today() - timedelta(age)) for age in (60, 21, 20, 5, 1))
RETENTION = {"landing": 30, "restricted": 10, "published": 40}


def describe(project, *more, **keys):
    project.entity(
        "people", "person_id", "email", *more,
        primary_key=["person_id"], delivery="changes", export=True, **keys,
    )  # fmt: skip


def days_in(project, table):
    return project.values(f"select distinct ingest_date from {table} order by 1")


def ticks(project):
    with mock.patch.dict("os.environ", project.env):
        schedule = build_definitions(project.root).resolve_schedule_def("retention")
        return schedule.evaluate_tick(dg.build_schedule_context()).run_requests


@pytest.fixture(scope="module")
def aged(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("aged") / "my project")
    describe(project)
    project.model("datapool/everyone", "select person_id, AUDIT from {{ as_of('people') }}")
    project.model("datapool/raw_ids", "select person_id, AUDIT from {{ ref('people_pii') }}")
    of_raw_rows = ", AUDIT from {{ ref('people_pii') }}"
    project.model("datapool/raw_count", "select count(*) as people" + of_raw_rows)
    project.model("datapool/raw_mixed", "select length(person_id || email) as mix" + of_raw_rows)
    for day, name in ((ANCIENT, "ada"), (OLD, "bob"), (BLOCKED, "cyd"), (RECENT, "dee")):
        rows = [[f"{name}{n}", f"{name}{n}@example.com"] for n in (1, 2)]
        project.land("people", day, [["person_id", "email"], *rows])
    project.run()
    project.land("people", BLOCKED, "person_id\ncyd1\n")
    project.run(status=1)
    assert "Nothing is past its time" in project.cli("expire").stdout
    assert not ticks(project)

    describe(project, retention=RETENTION)
    assert "datalake.people" in project.cli("expire", "--dry-run").stdout
    assert len(days_in(project, "datalake.people")) == 4
    project.cli("expire")
    return project


def test_each_layer_keeps_its_own_days(aged):
    assert sorted(p.name for p in (aged.root / "landing/people").iterdir()) == [
        OLD,
        BLOCKED,
        RECENT,
    ]
    assert days_in(aged, "datalake.people") == days_in(aged, "datapool_pii.people") == [RECENT]
    for table in ("people", "everyone", "raw_ids"):
        assert days_in(aged, f"datapool.{table}") == [OLD, BLOCKED, RECENT]
    assert not aged.export("people", ANCIENT).exists()
    assert aged.export("people", OLD).exists()
    assert aged.files_holding("bob1@example.com", restricted=True) == []
    assert len(ticks(aged)) == 1


def test_expired_days_are_not_due_and_hold_nothing_up(aged):
    aged.land("people", NEW, "person_id,email\neve1,eve1@example.com\n")
    aged.land("people", OLD, "person_id,email\nlate,late@example.com\n", "late.csv")
    aged.run()
    assert days_in(aged, "datalake.people") == [RECENT, NEW]
    assert aged.values(f"select count(*) from datapool.everyone where ingest_date = '{NEW}'") == [7]
    assert "Nothing is due" in aged.cli("status").stdout


def test_running_an_expired_day_empties_nothing(aged):
    def published():
        old = f"ingest_date < '{RECENT}'"
        return [
            aged.rows(f"select {columns} from datapool.{table} where {old} order by all")
            for table, columns in (("people", "email_hash, _run_id"), ("raw_ids", "*"))
        ]

    before = published()
    assert "not built again" in aged.run("--date", OLD).stderr
    describe(aged, "team")  # with no retention any more
    aged.env["PII_ASSETS_KEY"] = KEY + " changed"
    aged.cli("change-key")
    assert published() == before
    assert list(map(len, before)) == [4, 4]
    assert days_in(aged, "datalake.people") == [RECENT, NEW]


def test_erasing_reaches_days_with_no_raw_rows(aged):
    receipt = aged.cli("erase", "person_id", "bob1", "--yes").stdout
    assert "whose raw rows have expired" in receipt
    assert "Not searched: 3 files in landing/people/" in receipt
    assert aged.files_holding("bob1", restricted=True) == []
    for table in ("people", "raw_ids"):
        on_that_day = f"select person_id from datapool.{table} where ingest_date = '{OLD}'"
        assert aged.values(on_that_day) == ["bob2"]
    assert aged.manifest("people", OLD)["rows"] == 1
    assert "Not recomputed: 1 day of datapool.raw_count" in receipt
    assert OLD in days_in(aged, "datapool.raw_count")
    assert "Emptied: 1 day of datapool.raw_mixed" in receipt
    assert days_in(aged, "datapool.raw_mixed") == [BLOCKED, RECENT, NEW]
    assert "Nothing is due" in aged.cli("status").stdout


def test_an_email_is_found_by_its_token_once_the_raw_rows_are_gone(aged):
    describe(aged, "team", retention={"restricted": 2})
    aged.cli("expire")
    aged.cli("erase", "email", "Dee1@example.com", "--yes")
    assert aged.files_holding("dee1", restricted=True) == []
    assert aged.values("select person_id from datapool.people where person_id like 'd%'") == [
        "dee2"
    ]


def test_raw_rows_may_not_outlast_masked_ones(project):
    describe(project, retention={"restricted": 9, "published": 3})
    assert "raise `published`" in project.cli("expire", status=2).stderr
