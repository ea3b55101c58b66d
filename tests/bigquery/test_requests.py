"""What the emulator cannot do, judged by the requests that are sent."""

from datetime import date
from unittest import mock

import pytest
from google.api_core.exceptions import BadRequest, Conflict, Forbidden, ServiceUnavailable
from google.auth.exceptions import DefaultCredentialsError
from google.cloud.bigquery import AccessEntry

from pii_assets.errors import PiiAssetsError
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import PII, Column, Labels, TableId
from tests.bigquery.conftest import LOCATION, on_bigquery
from tests.projects import MON, Project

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
            or (f"`{dataset}`.`{table}` (" in request.sql and "insert into" in request.sql)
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
    first = next(r for r in steps if r.method == "PATCH" or r.sql.startswith("update"))
    assert tags_in(first.body) == {"salary": [tag(1)], "_retyped_salary": [tag(1)]}
    assert not any(request.sql.startswith("create") for request in steps)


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
