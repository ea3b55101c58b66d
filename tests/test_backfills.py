"""Many days are judged in one statement, and each by the rows that it would have met alone."""

from unittest import mock

import pytest

from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse
from tests.projects import MON, THU, TUE, WED

OLD_INCOME, NEW_INCOME = 51000, 72000
INCOMES = f"""
    select annual_income + if({{{{ ingest_day() }}}} = date '{MON}', {NEW_INCOME - OLD_INCOME}, 0)
        as amount
    from {{{{ ref('customers_pii') }}}}
"""


def rows(header, row):
    return [header.split(), *map(row, range(4))]


@pytest.fixture(scope="module")
def statements(shared_project):
    """Incomes change on Wednesday, and the B accounts are opened on Thursday."""
    project = shared_project
    fields = ("customer_id", "annual_income INTEGER")
    project.entity("customers", *fields, primary_key=["customer_id"], delivery="snapshot")
    fields = ("account_id", "customer_id")
    project.entity("accounts", *fields, primary_key=["account_id"], delivery="changes")
    project.entity("payments", "account_id", "amount INTEGER")
    project.model("datapool/incomes", INCOMES)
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
    real = DuckDBWarehouse.rows
    with mock.patch.object(DuckDBWarehouse, "rows", autospec=True, side_effect=real) as calls:
        project.run(status=1)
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


def test_all_days_are_compared_with_their_owners_at_once(statements):
    def reads(sql):
        tables = ("customers", "accounts", "payments")
        return {name for name in tables if f'"datapool_pii"."main"."{name}"' in sql}

    comparisons = [reads(sql) for sql in statements if "annual_income" in sql]
    assert 0 < comparisons.count({"accounts", "customers"}) < len([MON, TUE, THU])
