"""A day with no delivery publishes and exports nothing. An empty file is a delivery."""

from unittest import mock

import pytest

from pii_assets.planning.planner import Planner
from tests.projects import MON, THU, TUE, WED

FRI = "2026-12-11"


@pytest.fixture(scope="module")
def shop(shared_project):
    project = shared_project
    project.entity("products", "sku", "price INTEGER", primary_key=["sku"], delivery="snapshot")
    project.entity("orders", "order_id", "sku", primary_key=["order_id"], export=True)
    project.model("datapool/prices", "select sku, price, AUDIT from {{ as_of('products') }}")
    project.model(
        "datamarts/revenue",
        """select sum(price) as total, AUDIT
        from {{ ref('orders') }} left join {{ ref('prices') }} using (sku)""",
    )
    project.model("datamarts/sold", "select count(*) as n, AUDIT from {{ ref('orders') }}")
    project.land("products", MON, "sku,price\nA,10\n")
    project.land("orders", TUE, "order_id,sku\n1,A\n")
    project.land("orders", WED, "order_id,sku\n")
    return project


def exported(project):
    days = sorted((project.root / "exports/prod").glob("*/2*"))
    return {table: [d.name for d in days if d.parent.name == table] for table in TABLES}


TABLES = ("orders", "revenue", "sold")
DELIVERED = {table: [TUE, WED] for table in TABLES}


def test_a_range_builds_only_the_days_with_a_delivery(shop):
    output = shop.run("--from", MON, "--to", THU).stdout
    assert exported(shop) == DELIVERED
    assert shop.manifest("orders", WED)["rows"] == 0
    assert shop.values("select total from datamarts.revenue order by ingest_date") == [10, None]
    # The model that looks back is there on the days that `revenue` needs.
    assert shop.values("select ingest_date from datapool.prices order by 1") == [MON, TUE, WED]
    assert f"datalake.orders {THU}: file_arrived warns" in output
    assert "Nothing is due" in shop.run().stdout


def test_days_that_an_earlier_version_published_empty_are_taken_back(shop):
    def every_day(planner, lake):
        return set(planner.ledger.latest[lake])

    with mock.patch.object(Planner, "_delivered", every_day):
        shop.run()
    assert exported(shop)["sold"] == [MON, TUE, WED, THU]
    shop.run("--from", MON, "--to", THU)  # as an upgrade builds every day again
    assert exported(shop)["orders"] == exported(shop)["sold"] == [TUE, WED]
    assert shop.values("select n from datamarts.sold order by ingest_date") == [1, 0]
    # What was true on such a day stays.
    assert shop.values("select max(ingest_date) from datapool.prices") == [THU]
    assert "Nothing is due" in shop.run().stdout


def test_a_day_whose_only_file_goes_has_no_delivery(shop):
    wrong = shop.land("products", THU, "sku,price\nA,99\n")
    unreadable = shop.land("orders", FRI, b"PAR1 cut short", "orders.parquet")
    assert f"datapool.orders {FRI}: held" in shop.run(status=1).stdout
    assert shop.values("select price from datapool.products_current") == [99]
    unreadable.unlink()
    shop.run()
    shop.cli("withdraw", wrong)
    assert shop.values("select price from datapool.products_current") == [10]
    assert not any(FRI in days for days in exported(shop).values())
    assert "Nothing is due" in shop.cli("status").stdout

    shop.land("orders", FRI, "order_id,sku\n2,A\n")
    shop.run()
    assert shop.values(f"select total from datamarts.revenue where ingest_date = '{FRI}'") == [10]
