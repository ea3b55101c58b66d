"""Many days are judged in one statement, and each by the rows that it would have met alone."""

from unittest import mock

import pytest

from pii_assets.warehouse.bigquery.connection import LONGEST_STATEMENT
from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse
from tests.projects import MON, THU, TUE, WED

OLD_INCOME, NEW_INCOME = 51000, 72000
INCOMES = f"""
    select annual_income + if({{{{ ingest_day() }}}} = date '{MON}', {NEW_INCOME - OLD_INCOME}, 0)
        as amount
    from {{{{ ref('customers_pii') }}}}
"""
HOLDERS = "select count(*) as group_size from {{ as_of('accounts') }}"
PADDING = "'{{ 'x' * 400000 }}'"
LONG = f"select account_id, length({PADDING}) as size from {{{{ ref('accounts') }}}}"
LONG_TEST = f"select {PADDING} from {{{{ ref('long') }}}} where ingest_date = date '{THU}'"


def rows(header, row):
    return [header.split(), *map(row, range(4))]


def fill(project):
    """Incomes change on Wednesday, and the B accounts are opened on Thursday."""
    fields = ("customer_id", "annual_income INTEGER")
    project.entity("customers", *fields, primary_key=["customer_id"], delivery="snapshot")
    fields = ("account_id", "customer_id")
    project.entity("accounts", *fields, primary_key=["account_id"], delivery="changes")
    project.entity("payments", "account_id", "amount INTEGER")
    project.model("datapool/incomes", INCOMES)
    project.model("datamarts/holders", HOLDERS)
    project.model("datapool/long", LONG)
    project.write("dbt_project/tests/not_on_thursday.sql", LONG_TEST)
    for day, income in ((MON, OLD_INCOME), (WED, NEW_INCOME)):
        people = rows("customer_id annual_income", lambda n, income=income: [f"C{n}", income + n])
        project.land("customers", day, people)
    for day, series in ((MON, "A"), (TUE, "A"), (THU, "B")):
        accounts = rows("account_id customer_id", lambda n, s=series: [f"{s}{n}", f"C{n}"])
        project.land("accounts", day, accounts)
    for day, series, amount in (
        (MON, "A", NEW_INCOME),
        (TUE, "A", OLD_INCOME),
        (WED, "A", OLD_INCOME),
        (WED, "B", NEW_INCOME),
        (THU, "B", NEW_INCOME),
    ):
        payments = rows("account_id amount", lambda n, s=series, a=amount: [f"{s}{n}", a + n])
        project.land("payments", day, payments, f"{series}.csv")


@pytest.fixture(scope="module")
def statements(shared_project):
    fill(shared_project)
    real = DuckDBWarehouse.rows
    with mock.patch.object(DuckDBWarehouse, "rows", autospec=True, side_effect=real) as calls:
        shared_project.run(status=1)
    return [call.args[1] for call in calls.call_args_list]


def blocked(project, table):
    return dict(
        project.rows(
            f"""
            select ingest_date::varchar, regexp_extract(details, 'raw [^)]*. in [0-9]+ cells')
            from datalake._ledger where table_name = '{table}' and status = 'blocked'
            """
        )
    )


def test_a_day_meets_its_last_snapshot_through_the_changes_up_to_it(shared_project, statements):
    found = "raw customers.annual_income) in 4 cells"
    assert blocked(shared_project, "payments") == {TUE: found, THU: found}


def test_a_model_with_no_key_meets_the_values_of_its_own_day(shared_project, statements):
    assert blocked(shared_project, "incomes") == {WED: "raw customers.annual_income) in 4 cells"}


def test_a_mart_may_count_rows_until_a_person_has_two(shared_project, statements):
    assert blocked(shared_project, "holders").keys() == {THU}


def test_all_days_are_compared_with_their_owners_at_once(statements):
    def reads(sql):
        tables = ("customers", "accounts", "payments")
        return {name for name in tables if f'"datapool_pii"."main"."{name}"' in sql}

    comparisons = [reads(sql) for sql in statements if "annual_income" in sql]
    assert 0 < comparisons.count({"accounts", "customers"}) < len([MON, TUE, THU])


def test_long_sql_takes_as_many_statements_as_bigquery_needs(shared_project, statements):
    assert max(map(len, statements)) < LONGEST_STATEMENT
    days = "select ingest_date::varchar, count(*) from datapool.long group by 1 order by 1"
    assert shared_project.rows(days) == [(MON, 4), (TUE, 4)]
    assert blocked(shared_project, "long").keys() == {THU}
