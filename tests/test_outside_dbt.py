"""A dbt project that is kept outside reads the published tables through `sources.yml`."""

import shutil

import dagster as dg
import duckdb
import yaml
from dagster_dbt import (
    DagsterDbtTranslator,
    DagsterDbtTranslatorSettings,
    DbtCliResource,
    dbt_assets,
)

from tests.projects import BIN, MON, TUE

MODEL = """select
    (select count(*) from {{ source('datapool', 'members') }}) as ever,
    (select count(email_hash) from {{ source('datapool', 'members_current') }}) as now,
    (select sum(paid) from {{ source('datamarts', 'takings') }}) as paid"""


def outside_project(folder, project):
    (folder / "models").mkdir(parents=True)
    (folder / "dbt_project.yml").write_text("{name: analytics, profile: analytics}")
    (folder / "models/summary.sql").write_text("{{ config(materialized='table') }}" + MODEL)
    shutil.copy(project.root / "dbt_project/generated/dev/sources.yml", folder / "models")
    attach = [
        {"path": f"{project.root}/warehouse/dev/{layer}.duckdb", "alias": layer, "read_only": True}
        for layer in ("datapool", "datamarts")
    ]
    output = {"type": "duckdb", "path": str(folder / "own.duckdb"), "attach": attach}
    profile = {"analytics": {"target": "own", "outputs": {"own": output}}}
    (folder / "profiles.yml").write_text(yaml.safe_dump(profile))
    return DbtCliResource(project_dir=str(folder), dbt_executable=str(BIN / "dbt"))


def test_its_models_read_the_tables_and_follow_their_assets(project, tmp_path):
    email = {"name": "email", "field_type": "STRING", "description": "As in {{ this }}"}
    project.entity("members", email, primary_key=["email"], delivery="snapshot", max_shrink=1)
    project.entity("sales", "amount INTEGER")
    project.model("datamarts/takings", "select sum(amount) as paid, AUDIT from {{ ref('sales') }}")
    project.land("members", MON, "email\nann@example.com\nbo@example.com\n")
    project.land("members", TUE, "email\nann@example.com\n")
    project.land("sales", MON, "amount\n3\n4\n")
    project.run(PII_ASSETS_ENV="dev")
    dbt = outside_project(tmp_path / "analytics", project)
    manifest = (
        dbt.cli(["parse"], target_path=tmp_path / "target").wait().get_artifact("manifest.json")
    )
    settings = DagsterDbtTranslatorSettings(enable_duplicate_source_asset_keys=True)

    @dbt_assets(manifest=manifest, dagster_dbt_translator=DagsterDbtTranslator(settings))
    def analytics(context, dbt: DbtCliResource):
        yield from dbt.cli(["build"], context=context).stream()

    assert dg.materialize([analytics], resources={"dbt": dbt}).success
    assert analytics.dependency_keys == {
        dg.AssetKey(["dev", "datapool", "members"]),
        dg.AssetKey(["dev", "datamarts", "takings"]),
    }
    assert {source["source_name"] for source in manifest["sources"].values()} == {
        "datapool",
        "datamarts",
    }
    column = manifest["sources"]["source.analytics.datapool.members"]["columns"]["email_hash"]
    assert column["description"].endswith("masked: TOKEN. As in {{ this }}")
    with duckdb.connect(tmp_path / "analytics/own.duckdb") as db:
        assert db.sql("from summary").fetchall() == [(3, 1, 7)]
