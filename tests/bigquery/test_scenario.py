"""The examples on BigQuery, through Dagster and dbt-bigquery. The tests share it, in order."""

import hashlib
import json
import re
from itertools import combinations

import duckdb
import pytest
import sqlglot
from sqlglot import exp

from pii_assets.project.key import Key
from pii_assets.warehouse.tables import LAYERS
from tests.bigquery.conftest import on_bigquery
from tests.projects import KEY, MON, THU, TUE, WED, Project, field

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]
CAP = 10**10
LEAK = "leaked.person@example.com"
OF_THE_RUN = ("_run_id", "_processed_at", "_transformed_at")


@pytest.fixture(scope="module")
def examples(tmp_path_factory, cloud):
    from tests.bigquery.jobs import recorded_jobs
    from tests.bigquery.traffic import Traffic

    project = Project(tmp_path_factory.mktemp("bigquery") / "my project", examples=True)
    project.warehouse = on_bigquery(project, *cloud, maximum_bytes_billed=CAP)
    project.client = project.warehouse.connection.client
    with Traffic(is_emulated=bool(cloud[1])).recording() as project.traffic:
        last_day = list(project.root.glob(f"landing/*/{WED}"))
        kept_back = [folder.rename(project.root.parent / folder.parent.name) for folder in last_day]
        project.run()
        for folder, place in zip(kept_back, last_day, strict=True):
            folder.rename(place)
        with recorded_jobs() as project.new_day:
            project.run()
        project.first_queries = project.traffic.queries()
        yield project


@pytest.fixture(scope="module")
def on_duckdb(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("duckdb") / "my project", examples=True)
    project.run()
    return project


def content(project, table):
    rows = project.query(f"select * from {table}")
    kept = [{name: row[name] for name in row if name not in OF_THE_RUN} for row in rows]
    return sorted(kept, key=lambda row: [str(v) for v in row.values() if isinstance(v, str)])


@pytest.mark.parametrize(
    "table",
    [
        *(f"datapool.{name}" for name in ("customers", "accounts", "decisions", "active_users")),
        *(f"datapool.{name}" for name in ("customer_accounts", "decision_outcomes")),
        *(f"datapool.{name}" for name in ("customers_current", "accounts_current")),
        "datamarts.customer_segments",
    ],
)
def test_rows_and_tokens_equal_those_on_duckdb(examples, on_duckdb, table):
    assert content(examples, table) == content(on_duckdb, table) != []


def test_exports_equal_those_on_duckdb(examples, on_duckdb):
    def exported(project):
        file = project.export("customers", WED) / "data.parquet"
        rows = duckdb.sql(f"from '{file}' order by customer_id")
        return (
            rows.columns,
            rows.types,
            rows.select(f"* exclude {OF_THE_RUN}".replace("'", "")).fetchall(),
        )

    assert exported(examples) == exported(on_duckdb)
    [file] = examples.manifest("customers", WED)["files"]
    data = (examples.export("customers", WED) / file["name"]).read_bytes()
    assert file["sha256"] == hashlib.sha256(data).hexdigest()


def test_a_new_day_takes_at_most_40_jobs_in_a_row(examples):
    from tests.bigquery.jobs import LOAD, in_a_row

    jobs = examples.new_day
    by_dbt = [job for job in jobs if '"app": "dbt"' in job.sql]
    assert (len(by_dbt), in_a_row(by_dbt)) == (6, 2)
    assert any(job.sql == LOAD for job in jobs)
    assert in_a_row(jobs) <= 40
    assert len(jobs) <= 105
    # Only the lake's transaction is a script, whose statements BigQuery runs one by one.
    assert in_a_row(jobs, lambda job: len(job.statements)) == in_a_row(jobs) + 2


def test_no_two_jobs_change_rows_of_one_table_at_once(examples):
    changing = [job for job in examples.new_day if job.changed]
    assert len(changing) > 10
    at_once = [(a, b) for a, b in combinations(changing, 2) if a not in b.after]
    assert [a.changed & b.changed for a, b in at_once if a.changed & b.changed] == []


def test_tables_are_partitioned_and_described(examples):
    for layer in LAYERS:
        for listed in examples.client.list_tables(layer):
            table = examples.client.get_table(listed)
            assert table.description and table.labels["quality"], table
            if table.table_type == "TABLE" and not table.table_id.startswith("_"):
                assert table.time_partitioning.field == "ingest_date", table


def test_a_rerun_doubles_nothing_and_reads_only_its_day(examples):
    counts = (f"(select count(*) from {layer}.decisions) as in_{layer}" for layer in LAYERS[:3])
    count = f"select {', '.join(counts)}"
    before, since = examples.rows(count), len(examples.traffic.requests)
    examples.run("--date", TUE, "--select", "decisions")
    # The search for unlinked keys reads one column of a few other deliveries too.
    queries = [query for query in examples.traffic.queries(since) if "key_owner" not in query.sql]
    reads = [read for request in queries for read in filters_of(request)]
    assert len(reads) > 5
    assert [read for read in reads if TUE not in read[1] or WED in read[1]] == []
    assert examples.rows(count) == before == [(12, 12, 12)]
    assert "Nothing is due" in examples.run().stdout


def filters_of(request):
    """Each layer's table that a statement reads or deletes from, with the filter on it."""
    for statement in sqlglot.parse(request.sql, read="bigquery"):
        for table in statement.find_all(exp.Table):
            is_read = isinstance(table.parent, exp.From | exp.Join | exp.Delete | exp.Update)
            if isinstance(merge := table.parent, exp.Merge):
                yield table.sql(), str(merge.find(exp.When).args["condition"])
            elif is_read and table.db in LAYERS and not table.name.startswith("_"):
                reader = table.find_ancestor(exp.Select, exp.Delete, exp.Update)
                yield table.sql(), str(reader.args.get("where"))


def test_no_statement_of_the_first_run_reads_a_whole_table(examples):
    reads = [read for request in examples.first_queries for read in filters_of(request)]
    assert [read for read in reads if not re.search(r"ingest_date.*'\d{4}-", read[1])] == []


def test_a_leak_is_blocked_and_the_good_version_stays(examples):
    before = content(examples, "datapool.decisions")
    path = examples.root / f"landing/decisions/{MON}/decisions.csv"
    good = path.read_text()
    path.write_text(good.replace("APPROVE", LEAK, 1))
    since = len(examples.traffic.requests)
    result = examples.run("--date", MON, "--select", "decisions", status=1)
    assert "EMAIL in 1 cell of column decision" in result.output
    assert content(examples, "datapool.decisions") == before
    writes = re.compile(r"(insert|merge) into `[^`]+`\.`data(pool|marts)`")
    assert not any(writes.search(request.sql) for request in examples.traffic.queries(since))
    assert LEAK not in result.output
    assert examples.files_holding(LEAK) == []
    path.write_text(good)
    examples.run("--date", MON, "--select", "decisions")


def test_source_tables_of_both_kinds(examples):
    feed = "pii_assets_feed"
    examples.client.create_dataset(feed)
    document = json.dumps({"users": [{"id": 1, "mail": {"home": "a@example.com"}}, {"id": 2}]})
    with examples.warehouse.opened() as warehouse:
        rows = [(document, f"{THU} 10:00:00")]
        staged = warehouse.stage_rows({"content": "STRING", "ingested_at": "TIMESTAMP"}, rows)
        warehouse.execute(f"create table {feed}.raw_users as select * from {staged}")
        warehouse.execute(
            f"create table {feed}.orders as select 7 as id, cast('1.25' as numeric) as price, "
            f"'B-77' as badge, 'Quenby' as last_name, date '{THU}' as loaded_on"
        )
    email = field("email", path="mail.home")
    examples.entity("users", "id INTEGER", email, source_table=f"{feed}.raw_users", records="users")
    typed = {"source_table": f"{feed}.orders", "source_date_column": "loaded_on"}
    typed["primary_key"] = ["badge"]
    badge = field("badge", pii_type="TOKEN", publish_as="token")
    examples.entity("orders", "id INTEGER", "price NUMERIC", badge, "last_name", **typed)
    examples.run("--select", "users", "--select", "orders")
    users = "select id, length(email_hash) as n, ingest_date from datapool.users order by id"
    assert examples.rows(users) == [(1, 64, THU), (2, None, THU)]
    assert examples.rows("select id, price from datapool.orders") == [(7, 1.25)]


@pytest.mark.parametrize(
    "sql",
    [
        "select * from datapool_pii.customers",
        "select * from datalake.customers",
        "select * from pii_assets_feed.raw_users",
        "delete from datapool.customers where true",
        "select 1; drop table datapool.customers",
    ],
)
def test_query_keeps_to_the_open_layers_and_changes_nothing(examples, sql):
    since = len(examples.traffic.requests)
    assert "@" not in examples.cli("query", sql, status=2).output
    assert [r.body["configuration"]["dryRun"] for r in examples.traffic.queries(since)] == [True]


def test_a_model_that_copies_a_name_is_blocked(examples):
    loud = "select upper(last_name) as loud, AUDIT from {{ ref('orders_pii') }}"
    leaky = examples.model("datapool/shouts", loud)
    examples.model("datapool/prices", "select token, price, AUDIT from {{ ref('orders') }}")
    assert "(raw orders.last_name)" in examples.run("--select", "orders", status=1).output
    assert examples.values("select price from datapool.prices") == [1.25]
    assert examples.values("select count(*) from datapool.shouts") == [0]
    leaky.unlink()


def test_an_erased_person_leaves_every_layer(examples):
    examples.cli("erase", "email", "a@example.com", "--yes")
    assert examples.values("select id from datapool.users") == [2]
    assert examples.values("select count(*) from datalake.users where content like '%@%'") == [0]


def test_doctor_passes(examples):
    output = examples.cli("doctor").stdout
    assert "tokens were made under this key" in output
    assert "Each run reads all of this raw JSON table" in output


def test_nothing_is_left_in_scratch(examples):
    assert list(examples.client.list_tables("pii_scratch")) == []
    assert list((examples.root / ".pii_assets/transfers/prod").iterdir()) == []


def test_every_query_is_capped(examples):
    queries = examples.traffic.queries()
    assert any("dbt_invocation_id" in r.body["configuration"]["labels"] for r in queries)
    assert {request.query.get("maximumBytesBilled") for request in queries} == {str(CAP)}


def test_no_request_holds_the_key_or_a_personal_value(examples):
    sent = json.dumps([request.body for request in examples.traffic.requests]).lower()
    values = (
        "ann.kowalski@example.com",
        "kowalski",
        "123-45-6789",
        LEAK,
        "customers.csv",
        "a@example",
    )
    secrets = (KEY, KEY.encode().hex(), *(pad[:32] for pad in Key(KEY.encode()).pads))
    assert "outer_pad" in sent
    assert [secret for secret in (*secrets, *values) if secret in sent] == []


def test_zetasql_accepts_every_statement(examples):
    from tests.bigquery.analyser import Analyser

    analyser = Analyser()
    # Those that differ in a date or a scratch table's name alone are one statement.
    distinct = {
        re.sub(r"staged_\w+|'[\d :.-]+'|'[\da-f-]{36}'", "", request.sql): request
        for request in examples.traffic.queries()
        if request.tables and not request.body["configuration"].get("dryRun")
    }
    assert len(distinct) > 80
    assert [fault for request in distinct.values() for fault in analyser.faults(request)] == []
    wrong = next(r for r in distinct.values() if re.fullmatch(r"select .*\)", r.sql))
    wrong.query["query"] += " where no_such_column"
    assert "Unrecognized name" in next(analyser.faults(wrong))
