"""What Dagster knows of each table: its spec, its page, its partitions and its environment."""

import shutil
from datetime import UTC, datetime
from unittest import mock

import dagster as dg
import pytest
from dagster._core.definitions.data_version import CachingStaleStatusResolver
from dagster._core.loader import LoadingContextForTest

from pii_assets import PiiAssetsError, build_definitions
from tests.instances import key, last_event, loaded, values
from tests.projects import MON, TUE, field

PROPERTIES = """
models:
  - name: spenders
    description: Who spent what.
    config: {tags: [finance], meta: {dagster: {owners: [crm]}}}
    columns: [{name: doubled, description: Twice the spend., data_tests: [not_null]}]
"""


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    fields = ("id", "email", field("ssn", mask="DROP"), "spend INTEGER")
    project.entity("people", *fields, primary_key=["id"], export=True)
    project.model("staging/step", "select id, spend * 2 as twice from {{ ref('people') }}")
    project.model("datapool/spenders", "select id, twice as doubled, AUDIT from {{ ref('step') }}")
    project.model("datapool/broken", "select {{ ref(")
    project.write("dbt_project/models/datapool/models.yml", PROPERTIES)
    project.write("dbt_project/seeds/plans.csv", "plan,price\nbasic,5\n")
    project.model("datapool/prices", "select plan, price, AUDIT from {{ ref('plans') }}")
    project.land("people", MON, "id,email,ssn,spend\nA1,a@example.com,,1\nB2,b@example.com,,2\n")
    project.land("people", TUE, "id,email,ssn,spend\nA1,a@example.com,,3\n")
    script = (
        "import atexit, sys; from pii_assets import cli; "
        "atexit.register(lambda: print('dagster-dbt:', 'dagster_dbt' in sys.modules)); cli.main()"
    )
    project.first_output = project.start("python", "-c", script, "run").communicate()[0]
    return project


@pytest.fixture(scope="module")
def specs(built):
    with loaded(built) as (definitions, _):
        dg.Definitions.validate_loadable(definitions)
        return {spec.key.to_user_string(): spec for spec in definitions.resolve_all_asset_specs()}


def lineage(metadata):
    return {
        column: [f"{dep.asset_key.to_user_string()}.{dep.column_name}" for dep in deps]
        for column, deps in values(metadata)["dagster/column_lineage"].deps_by_column.items()
    }


def test_the_command_line_does_without_dagster_dbt(built):
    assert built.export("people", TUE).exists(), built.first_output
    assert "dagster-dbt: False" in built.first_output


def test_each_table_is_an_asset_but_no_step_and_no_broken_model(specs):
    assert {"datalake/people", "datapool_pii/people", "export/people"} < set(specs)
    assert not [name for name in specs if name.endswith(("step", "broken"))]
    assert [dep.asset_key for dep in specs["datapool/spenders"].deps] == [key("datapool/people")]
    [seed] = specs["datapool/prices"].deps
    assert specs[seed.asset_key.to_user_string()].metadata["dagster_dbt/unique_id"] == (
        "seed.pii_assets.plans"
    )


def test_a_models_spec_has_what_dbt_knows(specs, built):
    spec = specs["datapool/spenders"]
    assert spec.metadata["dagster_dbt/unique_id"] == "model.pii_assets.spenders"
    assert "Who spent what." in spec.description
    assert "select id, twice as doubled" in spec.description
    assert (spec.owners, spec.tags["finance"], spec.kinds) == (["team:crm"], "", {"dbt", "duckdb"})
    assert [
        each.file_path for each in spec.metadata["dagster/code_references"].code_references
    ] == [
        str(built.root / f"dbt_project/models/{name}.sql")
        for name in ("datapool/spenders", "staging/step")
    ]


def test_an_entitys_spec_has_its_sql_file_lineage_and_dropped_fields(specs, built):
    spec = specs["datapool/people"]
    assert spec.description.startswith("PSEUDONYMISED") and "mask_" in spec.description
    [reference] = spec.metadata["dagster/code_references"].code_references
    assert reference.file_path == str(built.root / "dbt_project/entities/people.yml")
    assert spec.metadata["dropped_fields"] == "ssn"
    assert lineage(spec.metadata)["email_hash"] == ["datapool_pii/people.email"]
    assert lineage(specs["datapool_pii/people"].metadata)["email"] == ["datalake/people.content"]


@pytest.mark.parametrize(
    "table", ["datalake.people", "datapool_pii.people", "datapool.people", "datapool.spenders"]
)
def test_a_page_has_every_column_of_its_table(built, table):
    with loaded(built) as (_, instance):
        shown = values(last_event(instance, table.replace(".", "/")).metadata)
    [row] = built.query(f"select * from {table} limit 1")
    assert {column.name for column in shown["dagster/column_schema"].columns} == set(row)


def test_a_day_has_lineage_counts_and_files(built):
    with loaded(built) as (_, instance):
        model, export = (
            last_event(instance, f"{n}", TUE) for n in ("datapool/spenders", "export/people")
        )
        prices = last_event(instance, "datapool/prices", TUE)
    assert lineage(model.metadata)["doubled"] == ["datapool/people.spend"]
    assert lineage(prices.metadata)["price"] == ["seed/plans.price"]
    shown = values(export.metadata)
    assert (shown["dagster/row_count"], shown["dagster/partition_row_count"]) == (3, 1)
    assert shown["files"] == f"exports/prod/people/{TUE}"


def test_an_exports_address_is_shown_without_its_password(built):
    with loaded(built, {"PII_ASSETS_EXPORTS": "sftp://me:hunter2@127.0.0.1/out"}) as (
        definitions,
        _,
    ):
        shown = values(definitions.resolve_asset_graph().get(key("export/people")).metadata)
    assert shown["folder"] == "sftp://me@127.0.0.1/out/prod/people"


def test_a_model_that_reads_a_seed_is_fresh(built):
    with loaded(built) as (definitions, instance):
        graph = definitions.resolve_asset_graph()
        resolver = CachingStaleStatusResolver(instance, graph, LoadingContextForTest(instance))
        assert resolver.get_status(key("datapool/prices"), TUE).value == "FRESH"


def test_a_data_test_is_a_check_of_each_day(built):
    with loaded(built) as (definitions, instance):
        checks = definitions.resolve_asset_graph().get(key("datapool/spenders")).check_keys
        [check] = [check for check in checks if "not_null" in check.name]
        history = instance.event_log_storage.get_asset_check_execution_history(check, limit=9)
    assert {(r.partition, r.status.value) for r in history} == {
        (MON, "SUCCEEDED"),
        (TUE, "SUCCEEDED"),
    }


def test_partitions_run_from_the_first_data_to_today(built, tmp_path):
    def days(**env):
        with loaded(built, env) as (definitions, _):
            partitions = definitions.resolve_asset_graph().get(key("export/people")).partitions_def
        return partitions.get_first_partition_key(), partitions.get_last_partition_key()

    today = str(datetime.now(UTC).date())
    assert days() == (MON, today)
    assert days(PII_ASSETS_LANDING=str(tmp_path)) == (MON, today), "the files may be deleted"
    assert days(PII_ASSETS_FIRST_DAY="2026-11-01") == ("2026-11-01", today)
    with pytest.raises(PiiAssetsError, match="PII_ASSETS_FIRST_DAY: first_day"):
        days(PII_ASSETS_FIRST_DAY="0226-11-01")


def test_a_run_in_dev_leaves_what_is_shown_for_prod(built):
    built.run("--date", MON, status=None, PII_ASSETS_ENV="dev")
    with loaded(built, {"PII_ASSETS_ENV": "dev"}) as (definitions, instance):
        in_dev, *_, in_prod = instance.get_runs()
        assert [run.tags["pii_assets/env"] for run in (in_dev, in_prod)] == ["dev", "prod"]
        assert {k.path[0] for k in definitions.resolve_all_asset_keys()} == {"dev"}
        for name, run in (("datapool/people", in_prod), ("dev/datapool/people", in_dev)):
            records = instance.fetch_materializations(key(name), limit=9).records
            assert {record.run_id for record in records} == {run.run_id}


def test_a_load_parses_the_dbt_project_only_if_it_has_changed(built):
    build_definitions(built.root)
    with mock.patch("dbt.cli.main.dbtRunner", side_effect=AssertionError):
        build_definitions(built.root)
    built.model("datapool/prices", "select plan, AUDIT from {{ ref('plans') }} -- cheaper")
    assert (
        "cheaper"
        in build_definitions(built.root)
        .resolve_asset_graph()
        .get(key("datapool/prices"))
        .description
    )


def test_a_broken_entity_file_is_named(project):
    project.write("dbt_project/entities/people.yml", "fields: [")
    with pytest.raises(PiiAssetsError, match=r"dbt_project/entities/people.yml, line 2"):
        build_definitions(project.root)


def test_a_users_dagster_yaml_is_kept_and_used(project, tmp_path):
    settings = project.root / ".pii_assets/dagster/dagster.yaml"
    settings.write_text(f"{settings.read_text()}# mine\nrun_retries: {{enabled: true}}\n")
    project.entity("notes", "n INTEGER")
    project.land("notes", MON, "n\n1\n")
    project.root = shutil.move(project.root, tmp_path / "moved")
    project.run()
    with loaded(project) as (_, instance):
        assert instance.run_retries_enabled and last_event(instance, "datapool/notes")
    assert "# mine" in (project.root / ".pii_assets/dagster/dagster.yaml").read_text()
    assert not settings.parent.exists()

    home = tmp_path / "home"
    theirs = f"telemetry: {{enabled: false}}\nstorage: {{sqlite: {{base_dir: '{home}/db'}}}}\n"
    project.write(home / "dagster.yaml", theirs)
    project.run("--date", MON, DAGSTER_HOME=str(home))
    with dg.DagsterInstance.from_config(str(home)) as instance:
        assert last_event(instance, "datapool/notes", MON)
    assert (home / "dagster.yaml").read_text() == theirs
