"""Nobody comes back through a restore, a rename or a broken model."""

import shutil
from datetime import timedelta

import pytest

from pii_assets.ingest.landing import today
from tests.projects import Project

OLD, NEW = (str(today() - timedelta(age)) for age in (20, 2))
POOL = "warehouse/prod/datapool.duckdb"


def describe(project, name="people", **keys):
    project.entity(
        name, "id", "email", primary_key=["id"], export="csv", delivery="snapshot", **keys
    )


def people(*names):
    return "id,email\n" + "".join(f"{name},{name}@example.com\n" for name in names)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """`before` is a backup. Since then gustav was erased and wrongway's files were withdrawn."""
    folder = tmp_path_factory.mktemp("history")
    project = Project(folder / "after")
    describe(project, max_shrink=1)
    project.model("datapool/copy", "select id, AUDIT from {{ ref( 'people' ) }} as people")
    for day in (OLD, NEW):
        project.land("people", day, people("gustav", "stays"))
        project.land("people", day, people("wrongway"), "wrong.csv")
    project.run()
    describe(project, max_shrink=1, retention={"restricted": 10})
    project.cli("expire")
    project.cli("erase", "email", "first@example.com", "--yes")
    shutil.copytree(project.root, folder / "before")
    project.cli("erase", "people.id", "gustav", "--yes")
    for day in (OLD, NEW):
        project.cli("withdraw", f"people/{day}/wrong.csv")
    return folder


@pytest.fixture
def later(history, project):
    shutil.rmtree(project.root)
    shutil.copytree(history / "after", project.root)
    return project


def restore(history, project, *parts):
    for part in parts:
        delete(project, part)
        source = history / "before" / part
        if source.exists():
            (shutil.copytree if source.is_dir() else shutil.copy)(source, project.root / part)


def delete(project, part):
    path = project.root / part
    shutil.rmtree(path) if path.is_dir() else path.unlink()


def assert_all_is_well(project, name="people", days=(OLD, NEW)):
    for table in (name, "copy"):
        rows = project.rows(f"select ingest_date, id from datapool.{table} order by 1")
        assert rows == [(day, "stays") for day in days]
    assert [project.manifest(name, day)["rows"] for day in days] == [1] * len(days)
    for gone in ("gustav", "wrongway"):
        assert project.files_holding(gone, restricted=True) == []
    assert "Nothing is due" in project.cli("status").stdout


@pytest.mark.parametrize(
    "part", [POOL, "warehouse/prod/datapool_pii.duckdb", "warehouse", "exports"]
)
def test_older_rows_are_noticed_and_mended(history, later, part):
    restore(history, later, part)
    later.cli("status", status=1)
    later.run()
    assert_all_is_well(later)


def test_older_lists_are_completed_from_the_warehouse(history, later):
    restore(history, later, ".pii_assets/erased.json", ".pii_assets/withdrawn")
    later.run()
    for part in ("warehouse", "exports"):
        delete(later, part)
    later.run()
    assert_all_is_well(later, days=[NEW])


def test_missing_exports_are_written_again(later):
    (later.export("people", NEW) / "data.csv").unlink()
    shutil.rmtree(later.export("people", OLD))
    assert "damaged on 2 days" in later.cli("status", status=1).stdout
    later.run()
    assert_all_is_well(later)
    assert "stays" in (later.export("people", NEW) / "data.csv").read_text()


def test_days_that_cannot_be_built_again_are_given_up_only_on_purpose(history, later):
    delete(later, POOL)
    assert "cannot be built again" in later.run(status=1).stderr
    restore(history, later, POOL)
    later.run()
    assert_all_is_well(later)
    delete(later, POOL)
    later.cli("prune", "--yes")
    later.run()
    assert later.rows("select ingest_date, id from datapool.people") == [(NEW, "stays")]
    assert not later.export("people", OLD).exists()


def test_an_older_or_missing_ledger_is_refused(history, later):
    lake = "warehouse/prod/datalake.duckdb"
    restore(history, later, lake)
    assert "missing or older" in later.run(status=1).stderr
    delete(later, lake)
    assert "missing or older" in later.run(status=1).stderr


def test_a_rebuild_from_landing_alone_is_refused(later):
    for part in ("warehouse", ".pii_assets", "exports"):
        delete(later, part)
    assert "erased people would come back" in later.run(status=1).stderr
    assert later.files_holding("gustav", restricted=True) == []


def test_a_rename_keeps_everything(history, later):
    later.run(PII_ASSETS_ENV="staging")
    later.entity("notes", "about", belongs_to=[{"entity": "people", "fields": ["about"]}])
    later.cli("rename", "people", "members")
    model = (later.root / "dbt_project/models/datapool/copy.sql").read_text()
    assert "{{ ref( 'members' ) }} as people" in model
    assert "entity: members" in (later.root / "dbt_project/entities/notes.yml").read_text()
    assert not (later.root / "landing/people").exists()
    assert not (later.root / "exports/prod/people").exists()
    assert later.manifest("members", OLD)["table"] == "datapool.members"
    assert later.values("select id from datapool.members_current") == ["stays"]

    restore(history, later, POOL)
    later.run()
    later.run(PII_ASSETS_ENV="staging")
    assert later.values("select id from datapool.members", PII_ASSETS_ENV="staging") == ["stays"]
    assert_all_is_well(later, "members")


@pytest.mark.parametrize("has_warehouse", [True, False])
def test_a_rename_by_hand_stops_the_run_until_it_is_settled(later, has_warehouse):
    delete(later, "dbt_project/entities/people.yml")
    describe(later, "members", max_shrink=1, retention={"restricted": 10})
    (later.root / "landing/people").rename(later.root / "landing/members")
    for part in () if has_warehouse else ("warehouse", "exports"):
        delete(later, part)
    assert "pii-assets rename people members" in later.run(status=1).stderr
    later.cli("rename", "people", "members")
    assert_all_is_well(later, "members", [OLD, NEW] if has_warehouse else [NEW])


def test_a_wrong_rename_changes_nothing(later):
    for old, new in (("nobody", "other"), ("people", "copy"), ("people", "Not Usable")):
        later.cli("rename", old, new, status=2)
    later.land("members", NEW, people("another"))
    assert (
        "different files of one name" in later.cli("rename", "people", "members", status=2).stderr
    )
    assert (later.root / "dbt_project/entities/people.yml").exists()


def test_a_model_that_cannot_be_parsed_fails_alone(later):
    later.model("datapool/copy", "select id, AUDIT from {{ ref('peple') }}")
    later.land("people", str(today()), people("newcomer"))
    assert "copy.sql cannot be parsed" in later.run(status=1).stderr
    assert later.manifest("people", str(today()))["rows"] == 1
    assert "copy.sql cannot be parsed" in later.cli("status", status=1).stdout
    later.cli("erase", "email", "stays@example.com", "--yes")
    later.cli("withdraw", f"people/{today()}/data.csv")
    later.cli("expire")
    for table in ("people", "copy"):
        assert later.values(f"select id from datapool.{table}") == []
