"""Values that no run can bring back are not given up on a guess."""

import shutil
from datetime import timedelta

import pytest

from pii_assets.ingest.landing import today
from tests.projects import Project, field

OLD, NEW = (str(today() - timedelta(age)) for age in (20, 1))
RETENTION = {"restricted": 10}
DEPOTS = "select depot from datapool.orders order by 1"


def test_a_type_change_that_would_lose_values_is_refused(project):
    project.entity("sales", "price NUMERIC", "code", "count")
    project.land("sales", OLD, "price,code,count\n3.55,007,3\n")
    project.land("sales", NEW, "price,code,count\n4,8,5\n")
    project.run()
    for price, code in (("INTEGER", "STRING"), ("NUMERIC", "INTEGER")):
        project.entity("sales", f"price {price}", f"code {code}", "count", retention=RETENTION)
        project.cli("expire")
        assert f"would lose values of {OLD}" in project.run(status=1).stdout
    project.entity("sales", "price NUMERIC", "code", "count INTEGER", retention=RETENTION)
    project.run()
    old = (
        "select price::double::varchar, code, count from "
        f"datapool.sales where ingest_date = '{OLD}'"
    )
    assert project.rows(old) == [("3.55", "007", 3)]


def orders(project, depot="depot", **keys):
    project.entity("orders", "customer_id", depot, export="csv", **keys)


@pytest.fixture(scope="module")
def suspected(tmp_path_factory):
    """A wrong file of people has the depots as surnames. Then the orders' raw rows expire."""
    project = Project(tmp_path_factory.mktemp("suspected") / "my project")
    project.entity("customers", "customer_id", "last_name", primary_key=["customer_id"])
    orders(project)
    project.model("datapool/routes", "select depot as stop, AUDIT from {{ ref('orders') }}")
    project.land("orders", OLD, "customer_id,depot\nC1,Ilkley\nC2,Yarmouth\n")
    project.run()
    project.land("customers", OLD, "customer_id,last_name\nC1,Ilkley\nC2,Yarmouth\n", "wrong.csv")
    project.run(status=1)
    orders(project, retention=RETENTION)
    project.cli("expire")
    project.run()
    return project.root


@pytest.fixture
def held(suspected, project):
    shutil.rmtree(project.root)
    shutil.copytree(suspected, project.root)
    return project


def test_an_emptied_column_is_shown_and_comes_back_when_the_wrong_file_goes(held):
    assert held.files_holding("Ilkley") == []
    assert held.manifest("orders", OLD)["columns_emptied"] == ["depot"]
    assert "depot is emptied" in held.cli("status", status=1).stdout
    held.cli("withdraw", f"customers/{OLD}/wrong.csv")
    assert held.values(DEPOTS) == ["Ilkley", "Yarmouth"]
    assert held.values("select stop from datapool.routes order by 1") == ["Ilkley", "Yarmouth"]
    assert "Ilkley" in (held.export("orders", OLD) / "data.csv").read_text()
    assert "Nothing is due" in held.cli("status").stdout
    assert not held.values("select 1 from duckdb_tables() where table_name like '%quarantine%'")


def test_erasure_reaches_the_kept_values(held):
    held.cli("erase", "customer_id", "C1", "--yes")
    assert held.files_holding("Ilkley", restricted=True) == []
    held.cli("withdraw", f"customers/{OLD}/wrong.csv")
    assert held.values(DEPOTS) == ["Yarmouth"]


def test_masking_the_field_drops_them(held):
    orders(held, field("depot", mask="REDACTED"), retention=RETENTION)
    held.run()
    held.cli("withdraw", f"customers/{OLD}/wrong.csv")
    assert held.files_holding("Ilkley", restricted=True) == []
    held.cli("status")


def test_they_do_not_come_back_because_the_evidence_has_expired(held):
    keys = {"primary_key": ["customer_id"], "retention": RETENTION}
    held.entity("customers", "customer_id", "last_name", **keys)
    held.cli("expire")
    held.run()
    assert held.values(DEPOTS) == [None, None]
    orders(held, field("depot", allow={"NAME": "towns"}), retention=RETENTION)
    held.run()
    assert held.values(DEPOTS) == ["Ilkley", "Yarmouth"]
