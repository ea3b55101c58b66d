"""A shop on the emulator, from partners' files to the report. The tests share it, in order."""

import json
import shutil
from datetime import timedelta

import pytest
import yaml

from pii_assets.ingest.landing import today
from tests.bigquery.conftest import on_bigquery
from tests.bigquery.test_erasure import assert_valid
from tests.file_servers import gpg_sender
from tests.projects import field
from tests.test_archives import zipped

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]
OLD, NEW = (str(today() - timedelta(age)) for age in (20, 1))
NAMES = ["Okonedo", "Szalai", "Vantongeren", "Brathwaite", "Lindqvist", "Achterberg"]
PEOPLE = "customer_id,email,phone,last_name,region\n" + "".join(
    f"C{n},c{n}@example.com,+1 (415) 555-267{n},{name},{'north' if n else 'south'}\n"
    for n, name in enumerate(NAMES)
)
ORDERS = "order_id,buyer,price,state\n"
JOINED = "{{ ref('orders') }} join {{ as_of('customers') }} on buyer_hash = customer_id_hash"
COUNTED = f"select region, count(distinct buyer_hash) as group_size from {JOINED} group by"
MODELS = {
    "datamarts/regions": f"{COUNTED} region",
    "datamarts/totals": f"{COUNTED} rollup (region)",
    "datapool/digests": "select to_hex(md5(email)) as tag from {{ ref('customers_pii') }}",
    "datapool/desks": "select desk from {{ ref('orders') }} cross join {{ ref('contacts') }}",
}


def orders(project, price="NUMERIC", **keys):
    project.entity(
        "orders",
        *("order_id", "buyer", f"price {price}", field("state", allowed_values=["paid"])),
        files="partners/export_{date}_*.zip",
        members=["orders.csv"],
        belongs_to=[{"entity": "customers", "fields": ["buyer"]}],
        export="csv",
        **keys,
    )


def deliver(project, day, rows, name="0930"):
    archive = zipped({"orders.csv": ORDERS + rows, "README.txt": "Our export"})
    return project.write(f"landing/partners/export_{day}_{name}.zip", archive)


@pytest.fixture(scope="module")
def shop(shared_project, endpoint):
    from tests.bigquery.traffic import Traffic

    project = shared_project
    project.warehouse = on_bigquery(project, "test-shop", endpoint)
    with gpg_sender() as gpg:
        project.env["PII_ASSETS_PGP_KEY"] = project.write("secret.key", gpg.secret_key("open")).name
        project.write(f"landing/partners/customers_{OLD}.csv.gpg", gpg.encrypted(PEOPLE.encode()))
    project.entity(
        "customers",
        *(field("customer_id", mask="TOKEN"), "email", field("phone", mask="TOKEN")),
        *("last_name", "region"),
        files="partners/customers_{date}.csv.gpg",
        primary_key=["customer_id"],
        delivery="snapshot",
        purpose="Billing and support",
    )
    orders(project)
    project.entity("invoices", "customer_id", legal_hold="Kept ten years, by law.")
    project.land("invoices", OLD, "customer_id\nC1\n")
    deliver(project, OLD, "".join(f"O{n},C{n},3.55,paid\n" for n in range(6)))
    deliver(project, OLD, "O9,C5,1,paid\n", "wrong")
    deliver(project, NEW, "O7,C1,4,lost\n")
    project.write("dbt_project/seeds/contacts.csv", "desk\nann@example.com\n")
    for name, sql in MODELS.items():
        project.model(name, sql)
    with Traffic(is_emulated=True).recording() as project.traffic:
        project.first_run = " ".join(project.run(status=1).output.split())
        yield project


def ordered(project):
    return project.values("select order_id from datapool.orders order by 1")


def test_dated_encrypted_and_zipped_files_are_read_and_linked(shop):
    assert ordered(shop) == ["O0", "O1", "O2", "O3", "O4", "O5", "O9"]
    assert shop.rows("select region, group_size from datamarts.regions") == [("north", 5)]
    sources = (shop.root / "dbt_project/generated/prod/sources.yml").read_text()
    assert {source["database"] for source in yaml.safe_load(sources)["sources"]} == {"test-shop"}


@pytest.mark.parametrize(
    "said",
    [
        f"datapool_pii.orders {NEW}: allowed_values blocked",
        f"datamarts.totals {OLD}: group_size blocked",
        "A digest or an encoding with no key",
        "contacts.csv",
    ],
)
def test_the_gate_blocks(shop, said):
    assert said in shop.first_run, shop.first_run


def test_time_travel_is_closed_when_a_published_day_is_built_again(shop):
    assert shop.traffic.closed() == set()
    for name in ("datamarts/totals", "datapool/digests", "datapool/desks"):
        (shop.root / f"dbt_project/models/{name}.sql").unlink()
    (shop.root / "dbt_project/seeds/contacts.csv").unlink()
    deliver(shop, NEW, "O7,C1,4,paid\n")
    shop.model(
        "datamarts/regions",
        MODELS["datamarts/regions"].replace("select region", "select region as area"),
    )
    shutil.rmtree(shop.export("orders", OLD))
    shop.run()
    assert shop.traffic.closed() == {"datamarts.regions"}
    assert shop.manifest("orders", OLD)["rows"] == 7


def test_a_day_whose_raw_rows_have_expired_keeps_its_values_and_can_lose_a_file(shop):
    orders(shop, "INTEGER", retention={"restricted": 10})
    assert f"would lose values of {OLD}" in shop.run(status=1).stdout
    orders(shop, retention={"restricted": 10})
    shop.cli("expire")
    shop.cli("withdraw", f"orders/{OLD}/export_{OLD}_wrong.zip")
    assert "O9" not in ordered(shop) and "O5" in ordered(shop)


def test_a_person_is_found_by_another_spelling_and_erased_and_the_report_says_so(shop):
    answer, asked = shop.root.parent / "answer.json", ("phone", "415.555.2671")
    shop.cli("access", *asked, "--out", answer, "--reference", "DSR-1")
    assert list(json.loads(answer.read_text())["entities"]) == ["customers", "invoices", "orders"]
    shop.cli("erase", *asked, "--yes", "--reference", "DSR-2")
    assert ordered(shop) == ["O0", "O2", "O3", "O4", "O5"]
    assert shop.values("select count(*) from datapool.invoices") == [1]
    # These lost no row, but their history may hold some that were replaced or have expired.
    assert {"datapool_pii.orders_rejects", "datalake._deliveries"} <= shop.traffic.closed()

    shop.cli("erase", *asked, "--yes", "--lift")
    shop.cli("report")
    page = (shop.root / "report.html").read_text()
    for text in ("DSR-1", "DSR-2", "Billing and support", "<code>regions</code>", "time travel"):
        assert text in page
    assert "Szalai" not in page


def test_a_table_with_older_rows_is_noticed(shop):
    with shop.warehouse.opened() as warehouse:
        warehouse.execute("delete from datapool.customers where true")
    assert "datapool.customers" in shop.cli("status", status=1).stdout
    shop.run("--select", "customers")
    assert shop.values("select count(*) from datapool.customers") == [6]


def test_add_finds_the_link_and_a_source_tables_deleted_day_leaves(shop):
    rows = "".join(f"V{n},C{n},2\n" for n in range(6))
    shop.cli("add", shop.write(f"drop/visits_{OLD}.csv", f"visit_id,guest,pages\n{rows}"))
    drafted = yaml.safe_load((shop.root / "dbt_project/entities/visits.yml").read_text())
    assert drafted["belongs_to"] == [{"entity": "customers", "fields": ["guest"]}]

    keys = {"source_table": "feed.seats", "source_date_column": "booked", "delivery": "changes"}
    shop.entity("seats", "id INTEGER", primary_key=["id"], **keys)
    shop.warehouse.connection.client.create_dataset("feed")
    seats = f"select 1 as id, date '{OLD}' as booked union all select 2, date '{NEW}'"
    for change, left in (
        (f"create table feed.seats as {seats}", [1, 2]),
        ("delete from feed.seats where id = 2", [1]),
    ):
        with shop.warehouse.opened() as warehouse:
            warehouse.execute(change)
        shop.run("--select", "seats")
        assert shop.values("select id from datapool.seats_current order by 1") == left


def test_zetasql_accepts_every_statement(shop):
    assert_valid(shop.traffic.queries())
