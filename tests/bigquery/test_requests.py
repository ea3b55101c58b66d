"""What the emulator cannot do, judged by the requests that are sent."""

import re
from datetime import date
from unittest import mock

import pytest
from google.api_core.exceptions import (
    BadRequest,
    Conflict,
    Forbidden,
    RetryError,
    ServiceUnavailable,
)
from google.auth.exceptions import DefaultCredentialsError
from google.cloud.bigquery import AccessEntry, TableReference
from google.cloud.bigquery.job.base import _error_result_to_exception

from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project as Folder
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.bigquery.reading import refuse_unless_allowed
from pii_assets.warehouse.bigquery.scratch import wide_numbers_as_text
from pii_assets.warehouse.tables import LAYERS, OPEN_LAYERS, PII, Column, Labels, TableId
from tests.bigquery.conftest import LOCATION, on_bigquery
from tests.projects import MON, Project, field

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]
PEOPLE = TableId(PII, "people")
DAY = Column("ingest_date", "DATE")
TYPES = {"ingest_date": "DATE", "salary": "STRING"}
ROW = (date.fromisoformat(MON), "1200")


def tag(number):
    return f"projects/p/locations/{LOCATION.lower()}/taxonomies/1/policyTags/{number}"


def tags_in(body):
    fields = body["schema"]["fields"]
    return {f["name"]: f["policyTags"]["names"] for f in fields if f.get("policyTags")}


def refusing(error):
    def interfere(request, send):
        raise error

    return interfere


def test_readers_become_grants_and_project_viewers_lose_the_restricted_layers(emulated, traffic):
    def access(dataset):
        entries = traffic.last_sent(f"/datasets/{dataset}")["access"]
        return {(e["role"], *item) for e in entries for item in e.items() if item[0] != "role"}

    owners = {
        ("OWNER", "specialGroup", "projectOwners"),
        ("OWNER", "userByEmail", "pipeline@example.com"),
    }
    readers = {
        PII: ["group:dpo@example.com", "user:ann@example.com"],
        "datamarts": ["domain:example.com"],
    }
    with emulated(readers=readers).opened(write=True):
        pass
    dpo, ann = (
        ("READER", "groupByEmail", "dpo@example.com"),
        ("READER", "userByEmail", "ann@example.com"),
    )
    assert access(PII) == {*owners, dpo, ann}
    assert access("datalake") == owners
    assert ("READER", "domain", "example.com") in access("datamarts")
    assert traffic.last_sent("/datasets/pii_scratch")["defaultTableExpirationMs"] == "172800000"
    assert access("pii_scratch") == owners

    since = len(traffic.requests)
    with emulated(readers=readers | {PII: readers[PII][:1]}).opened(write=True):
        pass
    assert access(PII) == {*owners, dpo}
    assert sum(request.method == "PATCH" for request in traffic.requests[since:]) == 1


def test_each_raw_column_is_tagged_before_it_has_a_row(project, emulated, traffic):
    emulated(policy_tags={"HIGH": tag(1), "EMAIL": tag(2)})
    project.entity("people", "email", "ssn", "plan", description="Who pays.")
    project.land("people", MON, "email,ssn,plan\nann@example.com,123-45-6789,free\n")
    project.run()
    expected = {
        "datalake/people": {"content": [tag(1)], "_envelope": [tag(1)]},
        "datapool_pii/people": {"email": [tag(2)], "ssn": [tag(1)]},
        "datapool_pii/people_rejects": {"content": [tag(1)]},
        "datapool/people": {},
    }
    for name, tags in expected.items():
        dataset, table = name.split("/")
        first = next(
            request
            for request in traffic.requests
            if (request.path.endswith(f"/{dataset}/tables/{table}") and request.method == "PATCH")
            or re.search(f"(insert|merge) into `[^`]+`.`{dataset}`.`{table}`", request.sql)
        )
        assert tags_in(first.body) == tags, name
    raw = traffic.last_sent("/datapool_pii/tables/people")
    assert raw["labels"] == {"quality": "bronze", "contains_pii": "true"}
    assert raw["description"] == "CONTAINS PII: email,ssn. Who pays."
    assert raw["schema"]["fields"][0]["description"] == "[PII: EMAIL - HIGH] readable."


def test_a_column_keeps_its_rows_and_its_tag_through_a_new_type(emulated, traffic):
    with emulated(policy_tags={"HIGH": tag(1)}).opened(write=True) as warehouse:
        warehouse.reshape(PEOPLE, [DAY, Column("salary", "STRING"), Column("gone", "BOOL")], "")
        warehouse.label(PEOPLE, Labels("", {}, raw_columns={"salary": ("INCOME", "HIGH")}))
        warehouse.append(PEOPLE, TYPES, [ROW])
        since = len(traffic.requests)
        wanted = [DAY, Column("salary", "INT64"), Column("tags", "ARRAY<STRING>")]
        warehouse.reshape(PEOPLE, wanted, "")
        assert set(warehouse.columns(PEOPLE)) == set(wanted)
        assert warehouse.rows(f"select salary from {PEOPLE}") == [(1200,)]
    steps = traffic.requests[since:]
    first = next(r for r in steps if "_retyped" in str(r.body) and not r.sql.startswith("alter"))
    assert tags_in(first.body) == {"salary": [tag(1)], "_retyped_salary": [tag(1)]}
    assert not any(request.sql.startswith("create table") for request in steps)


def test_an_answer_that_is_lost_does_not_double_the_rows(emulated, traffic):
    def lose_the_first_answer(request, send):
        # BigQuery refuses a job id that it has seen; the emulator would run the job again.
        if lost and request.body.get("jobReference") == lost[0].body["jobReference"]:
            raise Conflict("Already Exists: Job")
        answer = send()
        if request.sql.startswith("insert") and not lost:
            lost.append(request)
            raise ServiceUnavailable("gone")
        return answer

    lost, traffic.interfere = [], lose_the_first_answer
    with emulated().opened(write=True) as warehouse:
        warehouse.create_if_missing(PEOPLE, TYPES)
        warehouse.append(PEOPLE, TYPES, [ROW])
        assert warehouse.rows(f"select * from {PEOPLE}") == [ROW]
    attempts = [r.body["jobReference"]["jobId"] for r in traffic.queries() if r.sql == lost[0].sql]
    assert len(attempts) == 2
    assert len(set(attempts)) == 1


def test_a_swap_that_fails_keeps_the_old_rows(emulated):
    with emulated().opened(write=True) as warehouse:
        warehouse.create_if_missing(PEOPLE, TYPES)
        warehouse.append(PEOPLE, TYPES, [ROW])
        failing = f"insert into {PEOPLE} (salary) select error('stop')"
        with pytest.raises(WarehouseError):
            warehouse.transaction([warehouse.deletion(PEOPLE, [ROW[0]]), failing])
        assert warehouse.rows(f"select * from {PEOPLE}") == [ROW]


def test_runs_from_two_machines_take_turns(emulated, endpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("PII_ASSETS_WAIT_SECONDS", "0")
    first = emulated()
    second = on_bigquery(Project(tmp_path / "other"), first.connection.project, endpoint)
    with first.opened(write=True):
        rows = first.stage_rows(TYPES, [ROW])
        with pytest.raises(PiiAssetsError, match="A run from elsewhere"), second.opened(write=True):
            pass
        assert first.rows(f"select * from {rows}") == [ROW]
    with second.opened(write=True):
        assert second.rows("select 1") == [(1,)]


def test_a_partitioned_source_is_surveyed_without_reading_it(emulated, traffic):
    warehouse = emulated()
    with warehouse.opened(write=True):
        warehouse.create_if_missing(PEOPLE, TYPES)
        partitions = [("20261207", 5, "t1"), ("__NULL__", 1, "t2"), ("__UNPARTITIONED__", 9, "t3")]
        with mock.patch.object(warehouse.connection, "result", return_value=partitions) as result:
            table = warehouse.outside_table(str(PEOPLE), "ingest_date")
    assert table.partitions == {ROW[0]: "5 t1;", None: "1 t2;"}
    assert ".INFORMATION_SCHEMA.PARTITIONS where table_name = 'people'" in result.call_args.args[0]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Bad int64 value: ann@example.com", "not shown"),
        ("Query error: Bad int64 value: ann@example.com at [2:1]", "not shown"),
        ("Invalid date: 'Syntax error ann@example.com at [1:1]'", "not shown"),
        ("Unrecognized name: mial; Did you mean mail? at [1:8]", "Did you mean mail?"),
        ("Not found: Dataset p:feed was not found in location EU", "bq mk"),
        (
            "Query exceeded limit for bytes billed: 10. 20 or higher required.",
            "maximum_bytes_billed",
        ),
        (
            "Access Denied: User does not have bigquery.jobs.create permission",
            "roles/bigquery.user",
        ),
        ("Custom quota exceeded: Your usage exceeded the custom quota", "quota raised"),
        ("Access denied: Dataset p:datalake", "roles/bigquery.dataOwner"),
        ("The query is too large. The maximum standard SQL query length is 1024.00K", "Split"),
        ("Access Denied: BigQuery: no access to policy tag x", "categoryFineGrainedReader"),
    ],
)
def test_errors_say_what_to_do_and_quote_no_value(emulated, traffic, message, shown):
    warehouse = emulated()
    traffic.interfere = refusing(
        BadRequest("POST http://x: m", [{"message": message, "reason": ""}])
    )
    with pytest.raises(WarehouseError) as ours:
        warehouse.execute("select 1")
    from_dbt = warehouse.explain(f"  {message}\n  compiled code at target/run/a.sql")
    assert str(ours.value) == str(from_dbt)
    assert shown in str(from_dbt)
    assert "ann@" not in str(from_dbt)
    assert ours.value.__suppress_context__


@pytest.mark.parametrize(
    ("reason", "message", "shown", "is_halved"),
    [
        ("quotaExceeded", "In other words", "In other words. Run again later", False),
        ("accessDenied", "In other words", "In other words. Grant this account", False),
        ("bytesBilledLimitExceeded", "In other words", "maximum_bytes_billed", True),
        ("resourcesExceeded", "ann@example.com", "Simplify", True),
        ("backendError", "ann@example.com", "did not answer", False),
        ("aNewReason", "ann@example.com", "`aNewReason`", False),
        ("invalidQuery", "Bad int64 value: ann@example.com", "Look for a cast", True),
        ("invalidQuery", "Not found: ann@example.com", "not shown", False),
        ("invalidQuery", "The query is too large.", "1 MB", False),
        ("invalidQuery", "Could not serialize access to table p:d.t", "Run again", False),
        ("invalidQuery", "Cannot query over table 'd.t' without a filter over", "d.t", False),
    ],
)
def test_errors_are_classed_by_their_reason(reason, message, shown, is_halved):
    details = {"reason": reason, "message": message}
    error = _error_result_to_exception(details, [details])
    for raised in (error, RetryError("Timeout", error)):
        with pytest.raises(WarehouseError) as caught, guarded():
            raise raised
        assert shown in str(caught.value) and "ann@" not in str(caught.value)
        assert caught.value.caused_by_data == is_halved


def test_a_statement_over_the_limit_is_not_sent(emulated, traffic):
    with pytest.raises(WarehouseError, match="longer than the 1 MB"):
        emulated().connection.result("select 1" + " " * 2**20)
    assert traffic.queries() == []


def test_query_refuses_what_it_cannot_check(project, emulated, traffic):
    with emulated().opened(write=True) as warehouse:
        for table in ("datapool.t", "datalake.t"):
            warehouse.execute(f"create table {table} as select 'for system_time' as a")
    own = "select a from datapool.t where a = 'for system_time'"
    assert project.values(own) == ["for system_time"]
    joined = "select 1 from datapool.t as own join `datalake.t` as raw using (a)"
    assert "raw PII" in project.cli("query", joined, status=2).stderr
    assert "names no table" in project.cli("query", "select 1", status=2).stderr


@pytest.mark.parametrize(
    "rows",
    [
        "datapool.t for system_time as of current_timestamp()",
        "datapool.t FOR /* x */ SYSTEM TIME AS OF current_timestamp()",
        "appends(table datapool.t, null, null)",
    ],
)
def test_query_needs_pii_for_a_tables_history(rows):
    connection = mock.Mock(project="p")
    table = TableReference.from_string("p.datapool.t")
    connection.job.return_value = mock.Mock(statement_type="SELECT", referenced_tables=[table])
    refuse_unless_allowed(connection, f"select * from {rows}", LAYERS)
    with pytest.raises(WarehouseError, match="taken back"):
        refuse_unless_allowed(connection, f"select * from {rows}", OPEN_LAYERS)


def test_time_travel_is_closed_once_and_a_failure_is_told(emulated, traffic):
    def closing(name, policies=dict):
        def interfere(request, send):
            return policies() if request.path.endswith("/rowAccessPolicies") else send()

        warehouse.create_if_missing(table := TableId(PII, name), TYPES)
        traffic.interfere, since = interfere, len(traffic.requests)
        warehouse.close_history(table)
        return [request.sql for request in traffic.queries(since)]

    with emulated().opened(write=True) as warehouse:
        assert closing("people", mock.Mock(side_effect=Forbidden("Access Denied"))) == []
        assert "Readers of datapool_pii.people may still query" in warehouse.kept_copies()[1]
        [script] = closing("people")
        assert script.endswith(f"drop all row access policies on {warehouse.name_of(PEOPLE)}")
        assert closing("people") == []
        theirs = {"rowAccessPolicies": [{"rowAccessPolicyReference": {"policyId": "uk_only"}}]}
        assert closing("staff", lambda: theirs) == []
        assert len(warehouse.kept_copies()) == 1


def test_time_travel_is_closed_before_a_table_or_a_column_is_dropped(emulated, traffic):
    grown, shrunk, dropped = (TableId(PII, name) for name in ("grown", "shrunk", "dropped"))
    with emulated().opened(write=True) as warehouse:
        for table in (grown, shrunk, dropped):
            warehouse.create_if_missing(table, TYPES)
        warehouse.reshape(grown, [*warehouse.columns(grown), Column("more", "BOOL")], "")
        warehouse.reshape(shrunk, [DAY], "")
        warehouse.drop(dropped)
    assert traffic.closed() == {str(shrunk), str(dropped)}


def test_each_datasets_own_window_is_read(project, emulated, traffic):
    warehouse = emulated()
    warehouse.connection.client.create_dataset("datamarts")
    with warehouse.opened(write=True):
        assert "for 14 days: 7 of time travel" in warehouse.kept_copies()[0]
    [warning] = [found for found in warehouse.diagnose() if "Time travel" in str(found)]
    assert f"hours=48 {warehouse.connection.project}:datamarts" in str(warning)


def test_a_bignumeric_is_exported_with_all_its_digits(emulated, traffic, tmp_path):
    from tests.bigquery.analyser import Analyser

    number = "0.00000000000000000001"
    columns = [Column("n", "BIGNUMERIC"), Column("l", "ARRAY<BIGNUMERIC>"), Column("i", "INT64")]
    rows = f"select bignumeric '{number}' as n, [bignumeric '1.5'] as l, 1 as i"
    select = f"select * replace ({', '.join(wide_numbers_as_text(columns))}) from ({rows})"
    assert Analyser().rows(select) == [(number, '["1.5"]', 1)]
    with emulated().opened(write=True) as warehouse:
        with mock.patch.object(warehouse, "columns", return_value=columns[:1]):
            warehouse.export("select 12 as n, 1 as i", tmp_path, "parquet")
        assert warehouse.local.sql(f"from '{tmp_path}/data.parquet'").fetchall() == [("12", 1)]


def test_what_bigquery_cannot_hold_is_refused_when_the_entity_loads(project, emulated):
    names = ["_Partition_id", "cost ($)", "größe in %", "x" * 301]
    fields = [{"name": name, "field_type": "STRING"} for name in names]
    renamed = field("kind", publish_as="_file_kind")
    project.entity("things", "code FLOAT", *fields, renamed, primary_key=["code"])
    assert Folder.at(project.root).entities
    emulated()
    with pytest.raises(PiiAssetsError) as caught:
        assert Folder.at(project.root).entities
    causes = ["a FLOAT cannot", "start with _partition", "no ( in", "300 characters", "_file_kind"]
    for line, cause in zip(str(caught.value).splitlines(), causes, strict=True):
        assert line.startswith("dbt_project/entities/things.yml: field ") and cause in line


def test_the_key_is_closed_even_to_query_with_pii(project, emulated, traffic):
    with emulated().opened(write=True) as warehouse:
        warehouse.execute("create table pii_scratch.pii_key as select 'secret' as inner_pad")
        result = project.cli("query", "--pii", "select * from pii_scratch.pii_key", status=2)
    assert "holds the key" in result.stderr


def test_doctor_names_what_to_mend(project, emulated, traffic):
    warehouse = emulated(policy_tags={"EMAIL": tag(1)})
    client = warehouse.connection.client
    lake = client.create_dataset("datalake")
    client.create_dataset("datapool_pii")
    lake.access_entries = [AccessEntry("READER", "specialGroup", "allAuthenticatedUsers")]
    client.update_dataset(lake, ["access_entries"])
    answer = {"bindings": [{"role": "roles/bigquery.dataViewer", "members": ["group:all@x.org"]}]}
    with mock.patch("pii_assets.warehouse.bigquery.diagnosis._ask_project", return_value=answer):
        output = project.cli("doctor", status=1).stdout
    assert "Raw PII is public" in output
    assert "projectReaders, projectWriters. That is not as" in output
    assert "The dataset does not exist. Grant this account roles/bigquery.user" in output
    assert "group:all@x.org can read every layer" in output
    assert "`content` gets no tag" in output

    emulated(location="asia-east1")
    assert f"datalake is in {LOCATION}" in project.cli("doctor", status=1).stdout
    traffic.interfere = refusing(Forbidden("Access Denied: no bigquery.jobs.create permission"))
    assert "roles/bigquery.user" in project.cli("doctor", status=1).stdout


def test_without_an_endpoint_dagster_gcp_finds_the_credentials(project, emulated):
    warehouse = on_bigquery(project, "test-nowhere", None)
    assert warehouse.dbt_target()["method"] == "oauth"
    missing = DefaultCredentialsError()
    with mock.patch(
        "dagster_gcp.bigquery.resources.bigquery.Client", side_effect=missing
    ) as client:
        assert "gcloud auth application-default login" in project.cli("doctor", status=1).stdout
    client.assert_called_with(project="test-nowhere", location=LOCATION)
    assert "dev has no GCP project" in project.cli("doctor", status=2, PII_ASSETS_ENV="dev").stderr
