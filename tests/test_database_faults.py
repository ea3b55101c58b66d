"""A database that changes, hangs up or refuses while it is read."""

import gc
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from unittest import mock

import dagster as dg
import pytest
import sqlalchemy as sa

from pii_assets import build_definitions
from pii_assets.ingest.databases.base import Database
from pii_assets.ingest.databases.connecting import connected
from pii_assets.ingest.databases.errors import ConnectionLost, DatabaseError
from pii_assets.project.folder import Project as Folder
from tests import database_servers
from tests.database_servers import PASSWORD, USER
from tests.projects import MON, Project
from tests.servers import eventually, free_port
from tests.shop import fill_shop

VARIABLE = "PII_ASSETS_CONNECTION_APP"
HANG_UP = {
    "postgres": "select pg_terminate_backend(pid, 60000) from pg_stat_activity "
    f"where usename = '{USER}'",
    "mariadb": f"kill connection user {USER}",
}


@pytest.fixture(scope="module", params=["postgres", "mariadb", "sqlite"])
def shop(request, tmp_path_factory):
    """A project with two of the shop's tables, and the server as its `server`."""
    project = Project(tmp_path_factory.mktemp(request.param) / "my project")
    for name in ("customers", "orders"):
        project.entity(name, "id INTEGER", connection="app", source_table=name, delivery="snapshot")
    with getattr(database_servers, request.param)() as server:
        fill_shop(server, project)
        project.server, project.kind = server, request.param
        yield project


def after_the_first_table(action):
    dump, done = Database.dump, []

    def dump_then_act(*arguments):
        dump(*arguments)
        done[:] = done or [action()]

    return mock.patch.object(Database, "dump", dump_then_act)


def counts(project):
    return project.values(
        "select count(*) from datapool.customers union all select count(*) from datapool.orders"
    )


def test_all_tables_are_read_as_of_one_moment_or_not_at_all(shop):
    sale = ("insert into customers (id) values (4)", "insert into orders values (13, 4, 1)")
    with after_the_first_table(lambda: shop.server.execute(*sale)):
        shop.run()
    assert counts(shop) == [3, 3]
    if shop.kind in HANG_UP:
        with after_the_first_table(lambda: shop.server.execute(HANG_UP[shop.kind])):
            failed = shop.run(status=1)
        assert "The connection was lost" in failed.output
        assert counts(shop) == [3, 3]
        assert USER not in failed.output
        assert shop.files_holding(USER, restricted=True) == []
    shop.entity("gone", "id", connection="app", source_table="absent")
    assert "absent in the connection app: There is no such table" in shop.run(status=1).output
    assert counts(shop) == [4, 4]
    assert "absent: There is no such table" in shop.cli("doctor", status=1).stdout


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_hang_up_within_a_table_is_no_short_table(shop, monkeypatch, tmp_path):
    rows = {"postgres": "generate_series(1, 1e9)", "mariadb": "seq from seq_1_to_1000000000"}
    if shop.kind not in rows:
        pytest.skip("a file cannot hang up")
    monkeypatch.setenv(VARIABLE, shop.server.url)
    file = tmp_path / "rows.csv"
    with ThreadPoolExecutor() as pool, pytest.raises(ConnectionLost):
        has_begun = pool.submit(eventually, lambda: file.exists() and file.stat().st_size)
        has_begun.add_done_callback(lambda _: shop.server.execute(HANG_UP[shop.kind]))
        with connected(Folder.at(shop.root), "app") as database:
            database.write(f"select {rows[shop.kind]}", file, None)
    gc.collect()  # what the driver prints on its way out would fail this test


def test_the_transaction_cannot_write_even_if_the_user_may(shop, monkeypatch):
    monkeypatch.setenv(VARIABLE, shop.server.engine.url.render_as_string(hide_password=False))
    with pytest.raises(DatabaseError), connected(Folder.at(shop.root), "app") as database:
        database.rows("delete from order_lines returning 1")


def test_a_wrong_url_is_explained_without_its_parts(shop):
    url = sa.make_url(shop.server.url)
    cases = {url.set(database=f"{url.database}-wrong"): "does not exist"}
    if url.host:
        cases[url.set(password=f"{PASSWORD}x")] = "refused the login"
        cases[url.set(port=free_port())] = "cannot be reached"
        cases[url.set(query={PASSWORD: "1"})] = "not shown"
    texts = {wrong.render_as_string(hide_password=False): cause for wrong, cause in cases.items()}
    texts |= {f"{USER}:{PASSWORD}": "holds no URL", f"nosuch://{USER}@/a": "not installed"}
    for text, cause in (texts | {"": "is not set"}).items():
        result = shop.cli("add", "--connection", "app", status=None, **{VARIABLE: text})
        assert result.status and cause in result.stderr
        assert not [part for part in (USER, PASSWORD, "127.0", "-wrong") if part in result.output]


@pytest.mark.parametrize(
    ("url", "driver", "extra"),
    [("postgresql:///a", "psycopg", "postgres"), ("mariadb:///a", "pymysql", "mysql")],
)
def test_a_missing_driver_is_named(project, url, driver, extra):
    with mock.patch.dict(sys.modules, {driver: None}):
        result = project.cli("add", "--connection", "app", status=2, **{VARIABLE: url})
    assert f"pii-assets[{extra}]" in result.stderr


def test_a_url_in_place_of_the_name_is_not_repeated(project):
    url = f"postgresql://{USER}:{PASSWORD}@/shop"
    project.entity("orders", "id", connection=url, source_table="orders")
    for command in (["add", "--connection", url], ["status"]):
        error = project.cli(*command, status=2).stderr
        assert VARIABLE in error and PASSWORD not in error


def test_another_sqlalchemy_dialect_is_tried(project):
    sa.dialects.registry.register("other", "sqlalchemy.dialects.sqlite.pysqlite", "dialect")
    with database_servers.sqlite() as server:
        fill_shop(server, project)
        url = server.url.replace("sqlite", "other")
        added = project.cli("add", "--connection", "app", **{VARIABLE: url})
    assert "{entity: customers, fields: [buyer]}" in added.stdout


def test_dagster_shows_the_table_and_only_the_schedule_reads_it(project, monkeypatch):
    project.entity("orders", "id", connection="app", source_table='sales."Orders v1.2"')
    project.entity("notes", "id")
    project.land("notes", MON, "id\n1\n")
    landed = time.time()
    # With no URL set, an attempt to connect fails the run.
    for name, value in (project.env | {"PII_ASSETS_SETTLE_SECONDS": "1"}).items():
        monkeypatch.setenv(name, value)
    definitions, instance = build_definitions(project.root), dg.DagsterInstance.ephemeral()
    [source] = (
        definitions.resolve_asset_graph().get(dg.AssetKey(["datalake", "orders"])).parent_keys
    )
    assert source.path == ["source", "app", "sales", "Orders_v1_2"]

    def succeeds(automation, context):
        [request] = eventually(lambda: automation.evaluate_tick(context).run_requests)
        job = definitions.resolve_job_def(automation.job_name)
        return job.execute_in_process(
            instance=instance, tags=request.tags, raise_on_error=False
        ).success

    eventually(lambda: time.time() > landed + 1)
    sensing = dg.build_sensor_context(instance, definitions=definitions)
    assert succeeds(definitions.resolve_sensor_def("landed_files"), sensing)
    assert project.values("select id from datapool.notes") == ["1"]
    now = dg.build_schedule_context(
        instance, datetime.now(UTC), repository_def=definitions.get_repository_def()
    )
    assert not succeeds(definitions.resolve_schedule_def("daily"), now)
    assert f"{VARIABLE} is not set" in project.cli("status", status=1).stdout
