"""With `state` set, nothing is written to the project's folder, and nothing starts afresh."""

import json
import os
import shutil
import subprocess
from unittest import mock

import dagster as dg
import pytest

from pii_assets import EntitySchema, SchemaField, build_definitions
from tests.projects import MON, TUE, Project

PEOPLE = (
    "person_id,email,town\n1,ann@example.com,Ayr\n2,bob@example.com,Ayr\n3,cy@example.com,Rye\n"
)
SHOPS = EntitySchema(entity_name="shops", fields=[SchemaField(name="shop", field_type="STRING")])


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    """A project that has run, made its key and erased Ann, and then got `state`."""
    folder = tmp_path_factory.mktemp("moved")
    project = Project(folder / "project")
    project.env = {"PII_ASSETS_EXPORTS": str(folder / "exports"), "PII_ASSETS_SETTLE_SECONDS": "1"}
    project.entity("people", "person_id", "email", "town", primary_key=["person_id"], export=True)
    for day in (MON, TUE):
        project.land("people", day, PEOPLE)
    project.land("shops", MON, "shop\nnorth\n")
    project.run("--date", MON)
    project.cli("erase", "email", "ann@example.com", "--yes")

    project.state = folder / "the state"
    project.env["PII_ASSETS_STATE"] = str(project.state)
    project.state.mkdir()
    for name in (".pii_assets", "warehouse"):
        assert name in project.run(status=2).stderr.partition(" is still")[0]
        (project.root / name).rename(project.state / name)
    for written in ("target", "generated", "macros/generated", "models/datapool/generated"):
        shutil.rmtree(project.root / "dbt_project" / written)
    return project


def test_no_command_run_or_sensor_writes_to_the_projects_folder(moved):
    moved.write("dbt_project/seeds/towns.csv", "town,coast\nAyr,west\n")
    moved.model("datapool/coasts", "select p.*, t.coast from {{ ref('people') }} p "
                "left join {{ ref('towns') }} t using (town)")  # fmt: skip
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.com commit -m first"):
        subprocess.run(["git", *command.split()], cwd=moved.root, check=True, capture_output=True)
    before = moved.tree()

    with mock.patch.dict(os.environ, moved.env), dg.DagsterInstance.ephemeral() as instance:
        cursor = None
        for expected_runs in (1, 0):  # each run loads the definitions, which is no change
            definitions = build_definitions(moved.root, [SHOPS])
            context = dg.build_sensor_context(instance, cursor, definitions=definitions)
            tick = definitions.resolve_sensor_def("landed_files").evaluate_tick(context)
            assert len(tick.run_requests) == expected_runs
            cursor = tick.cursor
    moved.run()
    assert moved.values("select shop from datapool.shops") == ["north"]
    assert moved.rows("select count(*), count(distinct email_hash) from datapool.coasts") == [
        (4, 2)
    ]

    answer = moved.state.parent / "answer.json"
    moved.cli("access", "email", "bob@example.com", "--out", answer)
    moved.cli("erase", "email", "bob@example.com", "--yes")
    assert moved.cli("report").stdout.strip() == str(moved.state / "report.html")
    assert json.loads(moved.cli("plan", "--json").stdout)["other"] == []
    assert "shops.yml" in moved.cli("plan", "--against", "HEAD").stdout
    moved.cli("doctor")
    assert "coasts" in (moved.state / "dbt_project/generated/prod/sources.yml").read_text()
    assert moved.tree() == before

    (moved.root / "dbt_project/models/datapool/coasts.sql").unlink()
    with mock.patch.dict(os.environ, moved.env):
        build_definitions(moved.root, [SHOPS])
    assert not list(moved.state.rglob("coasts.sql"))


def test_an_empty_state_folder_gets_no_new_key_and_brings_nobody_back(moved, tmp_path):
    moved.cli("erase", "email", "cy@example.com", "--yes")
    shutil.rmtree(moved.root / "landing/.pii_assets")  # those from before the move
    assert "lacks the key" in moved.run(status=1, PII_ASSETS_STATE=str(tmp_path)).stderr
    assert not (tmp_path / ".pii_assets/key").exists()
    key = (moved.state / ".pii_assets/key").read_text().strip()
    refusal = moved.run(status=1, PII_ASSETS_STATE=str(tmp_path), PII_ASSETS_KEY=key).stderr
    assert "erased people would come back" in refusal


def test_a_wrong_place_or_a_folder_that_dbt_would_miss_is_refused(project, tmp_path):
    assert "not a URL" in project.run(status=2, PII_ASSETS_STATE="gs://bucket").stderr
    for place in ("exports", "dbt_project"):
        assert f"outside {place}/" in project.run(status=2, PII_ASSETS_STATE=f"{place}/x").stderr
    settings = project.root / "dbt_project/dbt_project.yml"
    settings.write_text(f"{settings.read_text()}\nmodel-paths: [models, ../shared]\n")
    project.write("shared/step.sql", "select 1 as one")
    refusal = project.run(status=2, PII_ASSETS_STATE=str(tmp_path / "state")).stderr
    assert "../shared/step.sql, which is outside dbt_project/" in refusal
