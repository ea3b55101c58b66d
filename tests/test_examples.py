import hmac
import json
import re
import stat

import duckdb
import pytest

from tests.projects import KEY, MON, TUE, WED, Project


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("examples") / "my project", examples=True)
    project.first_run = project.run()
    return project


def test_active_users(examples):
    assert examples.rows(
        "select id, email, views, spend from datapool.active_users order by 3"
    ) == [
        ("12e57e", "375320dd9ae7ed408002f3768e16cb5f28c861062fd50dff9a3bff62e9dce4ef", 12587, 8000),
        ("8tr75z", "980b542e198802ebe4d57690a1ad3e587b5751cb537209112c0564b52bd0699f", 41239, 5000),
        (
            "r87e5z",
            "831f6494ad6be4fcb3a724c3d5fef22d3ceffa3c62ef3a7984e45a0ea177f982",
            97553,
            10000,
        ),
    ]


def test_every_kind_is_masked(examples):
    [row] = examples.query(
        "select * exclude (_run_id, _processed_at, _transformed_at) from datapool.customers "
        f"where customer_id = 'C001' and ingest_date = '{MON}'"
    )
    assert re.fullmatch(r"\+1-\d{3}-555-01\d\d", row.pop("phone_fake"))
    assert row == {
        "customer_id": "C001",
        "first_name_masked": "***",
        "last_name_masked": "********",
        "email_hash": hmac.new(KEY.encode(), b"ann.kowalski@example.com", "sha256").hexdigest(),
        "email_domain": "example.com",
        "phone_masked": "***-***-0134",
        "ssn_masked": "XXX-XX-6789",
        "date_of_birth_masked": "1990-01-01",
        "age": 36,
        "address_masked": "**************",
        "postal_code_masked": "*****",
        "postal_code_area": "026",
        "passport_masked": "*********",
        "income_tier": "Middle",
        "credit_tier": "Good",
        "signed_up_from_hash": hmac.new(KEY.encode(), b"203.0.113.11", "sha256").hexdigest(),
        "notes": "[NAME] asked us to write to [EMAIL]",
        "region": "north",
        "status": "A",
        "status_desc": "Active",
        "ingest_date": MON,
        "_source_file": "customers.csv",
    }


def test_the_join_keeps_a_customer_without_an_account_and_sees_the_newest_balance(examples):
    assert examples.rows(
        "select ingest_date, account_id, balance::double::varchar from datapool.customer_accounts "
        "where customer_id = 'C001' order by 1"
    ) == [(MON, None, None), (TUE, "A013", "1520.75"), (WED, "A013", "1480.0")]


def test_a_customer_who_leaves_the_snapshot_is_no_longer_current(examples):
    left = "where customer_id = 'C028' order by 1"
    assert examples.values(f"select ingest_date from datapool.customer_accounts {left}") == [
        MON,
        TUE,
    ]
    assert examples.values(f"select ingest_date from datapool.customers_current {left}") == []
    assert examples.values("select count(*) from datapool.customers_current") == [29]
    assert examples.values("select count(*) from datapool.accounts_current") == [20]


def test_small_groups_are_withheld_and_counted(examples):
    assert examples.values("select min(group_size) from datamarts.customer_segments") == [6]
    assert "3 withheld" in examples.first_run.stdout
    assert examples.manifest("customer_segments", WED)["rows_withheld"] == 1


def test_only_marts_and_tables_that_ask_are_exported(examples):
    exported = {path.name for path in (examples.root / "exports/prod").iterdir()}
    assert exported == {"active_users", "customers", "customer_segments"}


def test_labels_stand_in_the_warehouse(examples):
    comments = dict(
        examples.rows("select database_name || '.' || table_name, comment from duckdb_tables()")
    )
    assert comments["datapool_pii.accounts"].startswith("CONTAINS PII: iban,card_number,cvv.")
    assert comments["datapool_pii.accounts"].endswith(
        "[quality=bronze; contains_pii=true; pii_columns=iban,card_number,cvv]"
    )
    assert comments["datapool.customer_accounts"].startswith("PSEUDONYMISED")
    assert comments["datamarts.customer_segments"].startswith("NO PII")
    assert "quality=gold" in comments["datamarts.customer_segments"]
    assert examples.values(
        "select comment from duckdb_columns() where table_name like 'customer%' "
        "and column_name in ('email', 'email_hash') order by 1"
    ) == ["[PII: EMAIL - HIGH] masked: TOKEN."] * 3 + ["[PII: EMAIL - HIGH] readable."]


def test_generated_sql_marks_its_pii(examples):
    sql = (examples.root / "dbt_project/models/datapool/generated/customers.sql").read_text()
    assert "{{ mask_token('email', 'EMAIL') }} as email_hash,  -- [PII: EMAIL - HIGH]\n" in sql


@pytest.mark.parametrize("secret", ["ann.kowalski@example.com", "123-45-6789", "Kowalski", KEY])
def test_only_the_restricted_files_hold_raw_values(examples, secret):
    assert examples.files_holding(secret) == []
    assert len(examples.files_holding(secret, restricted=True)) == (0 if secret == KEY else 2)
    assert secret not in examples.first_run.output


def test_restricted_files_are_private(examples):
    for name in ("datalake.duckdb", "datapool_pii.duckdb"):
        assert stat.S_IMODE((examples.root / "warehouse/prod" / name).stat().st_mode) == 0o600


def test_the_datapool_file_stands_alone(examples, tmp_path):
    copy = tmp_path / "handed_over.duckdb"
    copy.write_bytes((examples.root / "warehouse/prod/datapool.duckdb").read_bytes())
    with duckdb.connect(copy) as db:
        assert db.sql("select count(*) from customers_current").fetchall() == [(29,)]


@pytest.mark.parametrize(
    "sql",
    [
        "select * from datapool_pii.customers",
        "select * from datalake.customers",
        f"select * from 'landing/customers/{MON}/customers.csv'",
        "attach 'warehouse/prod/datapool_pii.duckdb' as d (read_only); from d.customers",
        "delete from datapool.customers",
    ],
)
def test_query_keeps_to_the_open_layers_and_changes_nothing(examples, sql):
    assert "Kowalski" not in examples.cli("query", sql, status=2).output


def test_query_formats(examples):
    sql = "select 12345678901234567890.12::decimal(38, 9) as n, null as x, 'a,b' as t"
    assert examples.cli("query", sql, "--format", "csv").stdout == (
        'n,x,t\n12345678901234567890.12,,"a,b"\n'
    )
    assert json.loads(examples.cli("query", sql, "--format", "json").stdout, parse_float=str) == [
        {"n": "12345678901234567890.12", "x": None, "t": "a,b"}
    ]
    assert "12345678901234567890.12  NULL  a,b" in examples.cli("query", sql).stdout


def test_a_second_run_finds_nothing_due(examples):
    assert "Nothing is due" in examples.run().stdout
    assert "Nothing is due" in examples.cli("status").stdout


def test_dbt_alone_documents_the_project_but_publishes_nothing(examples):
    def dbt(*arguments):
        folders = ("--project-dir", "dbt_project", "--profiles-dir", "dbt_project")
        return examples.start("dbt", *arguments, *folders).communicate()[0]

    assert "Use `pii-assets run`" in dbt("run", "--select", "decision_outcomes")
    assert "Catalog written" in dbt("docs", "generate")
    nodes = json.loads((examples.root / "dbt_project/target/manifest.json").read_text())["nodes"]
    raw = nodes["model.pii_assets.accounts_pii"]
    assert raw["config"]["meta"]["pii_columns"] == "iban,card_number,cvv"
    assert raw["columns"]["iban"]["description"].startswith("[PII: ACCOUNT - HIGH]")
