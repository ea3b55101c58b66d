"""Partners' files, from `add` to `erase`. The tests share one project, in order.

`landing` is on S3 and `exports` on SFTP. Customers come encrypted on SFTP, orders and visits in
one zip in a flat folder of `landing`, and notes from this disk.
"""

import json

import pytest
import yaml

from pii_assets.ingest.landing import today
from tests.file_servers import PASSWORD, gpg_sender
from tests.projects import MON, TUE
from tests.test_archives import zipped

ANN, BOB, EVE = (f"{name}@example.com" for name in ("ann.berg", "bob.lund", "eve.dahl"))


@pytest.fixture(scope="module")
def project(shared_project, s3, sftp):
    with gpg_sender() as gpg:
        shared_project.write("secret.key", gpg.secret_key("open"))
        for day, rows in (("20261207", f"1,{ANN}\n2,{BOB}\n"), ("20261208", f"3,{EVE}\n")):
            content = gpg.encrypted(f"customer_id,email\n{rows}".encode())
            sftp.store(f"out/customers_{day}.csv.gpg", content)
    for day, first in ((MON, 1), (TUE, 3)):
        orders = f"order_id,customer_id,amount\n{first}0,{first},5\n{first}1,2,7\n"
        members = {f"x/orders_{day}.csv": orders, "x/stock.csv": f"sku,units\n{first},4\n"}
        archive = zipped(members | {"README.txt": "Our export", "__MACOSX/._x": "\0"})
        s3.put_object(Bucket="files", Key=f"in/orders/export_{day}_0930.zip", Body=archive)
    shared_project.write("known_hosts", sftp.known_host)
    settings = "landing: s3://files/in\nsftp_known_hosts: known_hosts\npgp_key: secret.key\n"
    shared_project.write("pii-assets.yml", settings)
    shared_project.env["PII_ASSETS_EXPORTS"] = f"{sftp.login}/exports"
    return shared_project


@pytest.fixture(scope="module", autouse=True)
def partners_files_stay_as_they_are(project, s3, sftp):
    def state():
        objects = s3.list_objects_v2(Bucket="files", Prefix="in/orders/export")["Contents"]
        return objects, {path: path.read_bytes() for path in (sftp.root / "out").iterdir()}

    before = state()
    yield
    assert state() == before


def keys_of(project, name):
    return yaml.safe_load((project.root / f"dbt_project/entities/{name}.yml").read_text())


def test_add_drafts_where_the_files_are(project, sftp):
    project.write(f"drop/visits_{MON}.csv", "visit_id,customer_id,pages\n1,1,3\n2,2,4\n")
    output = project.cli("add", f"{sftp.login}/out", "s3://files/in/orders", "drop").output
    assert PASSWORD not in output
    assert f"Landed 2 records as s3://files/in/visits/{MON}/visits_{MON}.csv" in output
    assert keys_of(project, "customers")["files"] == f"{sftp.url}/out/customers_{{date}}.csv.gpg"
    for name, members in (("orders", "orders_{date}.csv"), ("stock", "stock.csv")):
        keys = keys_of(project, name)
        assert (keys["files"], keys["members"]) == ("orders/export_{date}_*.zip", [members])
    assert "fits 2 files" in project.cli("doctor").stdout


def test_a_file_that_nearly_fits_is_noted(project, sftp):
    names = ("customers_20261208-corrected.csv.gpg", "customers_20261208.md5", "rates.csv")
    for name in names:
        sftp.store(f"out/{name}", b"")
    said = " ".join(project.cli("doctor").stdout.split())
    for name in names:
        (sftp.root / "out" / name).unlink()
    assert "-corrected.csv.gpg is not loaded. No entity's" in said


def test_a_run_reads_every_day_and_exports(project, sftp):
    with (project.root / "dbt_project/entities/customers.yml").open("a") as file:
        file.write("export: csv\n")
    assert "not loaded" not in project.run().output
    joined = "datapool.orders join datapool.customers c using (customer_id)"
    assert project.rows(f"select order_id, c._source_file from {joined} order by 1") == [
        (10, "customers_20261207.csv.gpg"),
        (11, "customers_20261207.csv.gpg"),
        (30, "customers_20261208.csv.gpg"),
        (31, "customers_20261207.csv.gpg"),
    ]
    manifest = sftp.root / f"exports/prod/customers/{MON}/manifest.json"
    assert json.loads(manifest.read_text())["rows"] == 2
    assert project.files_holding(ANN) == []


def test_what_has_not_changed_is_not_fetched_again(project, monkeypatch):
    monkeypatch.delattr("pii_assets.storage.remote.RemoteFolder.download")
    assert "Nothing is due" in project.run().stdout


def test_erase_reaches_linked_tables_and_lists_the_partners_files(project, sftp):
    output = project.cli("erase", "email", ANN, "--yes").output
    assert "/out/customers_20261207.csv.gpg" in output
    assert f"s3://files/in/orders/export_{MON}_0930.zip" in output
    assert project.values("select order_id from datapool.orders order by 1") == [11, 30, 31]
    assert project.values("select visit_id from datapool.visits") == [2]
    assert project.files_holding(ANN, restricted=True) == []


def test_a_file_is_withdrawn_by_its_url_or_its_entity_and_day(project, sftp):
    project.cli("withdraw", f"{sftp.login}/out/customers_20261208.csv.gpg")
    project.cli("withdraw", f"orders/{TUE}/export_{TUE}_0930.zip")
    project.cli("withdraw", f"s3://files/in/visits/{MON}/visits_{MON}.csv")
    assert PASSWORD not in project.cli("withdraw", f"{sftp.login}/out/no.csv", status=2).output
    counts = (f"(select count(*) from datapool.{t})" for t in ("customers", "orders", "visits"))
    assert project.rows(f"select {', '.join(counts)}") == [(1, 1, 0)]
    assert project.values("select count(*) from datapool.stock") == [2]


def test_rename_moves_only_what_is_in_the_entitys_own_folders(project, s3):
    project.cli("rename", "orders", "sales")
    assert project.values("select order_id from datapool.sales") == [11]
    s3.put_object(Bucket="files", Key="in/orders/late.zip", Body=b"")
    assert "s3://files/in/orders/late.zip is not loaded" in project.cli("status").output


def test_a_server_that_cannot_be_read_holds_up_its_entity_alone(project, s3, sftp):
    file = project.root / "dbt_project/entities/customers.yml"
    file.write_text((text := file.read_text()).replace("partner@", "stranger@"))
    s3.put_object(Bucket="files", Key=f"in/stock/{MON}/more.csv", Body=b"sku,units\n9,9\n")
    assert "refuses the login" in project.run(status=1).output
    assert project.values("select count(*) from datapool.stock") == [3]
    assert project.values("select count(*) from datapool.customers") == [1]
    assert "Not listed" in project.cli("erase", "email", BOB, "--yes").output
    file.write_text(text)
    project.run()
    assert "Nothing is due" in project.cli("status").stdout
    assert not (sftp.root / f"exports/prod/customers/{today()}").exists()


def test_the_password_is_written_nowhere(project, sftp):
    project.cli("report")
    assert project.files_holding(PASSWORD, restricted=True) == []
    exported = [path for path in (sftp.root / "exports").rglob("*") if path.is_file()]
    assert exported
    assert not any(PASSWORD.encode() in path.read_bytes() for path in exported)
