"""Landing and exports in Cloud Storage. The tests share one project, in order."""

import gzip
import hashlib
import json
from datetime import date

import pytest

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.landing import delete_day, land, landed_days
from pii_assets.project.folder import Project as Folder
from tests.bigquery.fake_storage import fake_storage
from tests.projects import MON, TUE

pytestmark = pytest.mark.bigquery
LANDED, EXPORTED = f"in/prod/people/{MON}", f"out/prod/people/{MON}"


@pytest.fixture(scope="module")
def storage():
    with fake_storage() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        yield server


@pytest.fixture(scope="module")
def project(shared_project, storage):
    shared_project.write("pii-assets.yml", "landing: gs://files/in/{env}\nexports: gs://files/out/")
    shared_project.entity("people", "id", "email", export="csv")
    return shared_project


def test_files_go_from_one_bucket_folder_to_the_other(project, storage):
    storage.store(f"{LANDED}/", b"")
    storage.store(f"{LANDED}/a.csv", b"id,email\n1,ann@example.com\n")
    storage.store(f"{LANDED}/part/b.csv.gz", gzip.compress(b"id,email\n2,bob@example.com\n"))
    storage.store(f"{LANDED}/c.csv.part", b"id,em")
    storage.store("in/prod/people/loose.csv", b"id\n3\n")
    assert "gs://files/in/prod/people/loose.csv is not loaded" in project.run().stderr
    assert project.rows("select id, _source_file from datapool.people order by 1") == [
        ("1", "a.csv"),
        ("2", "part/b.csv.gz"),
    ]
    [file] = json.loads(storage.contents[f"{EXPORTED}/manifest.json"])["files"]
    assert file["sha256"] == hashlib.sha256(storage.contents[f"{EXPORTED}/data.csv"]).hexdigest()
    assert project.files_holding("ann@example.com") == []
    assert not (project.root / "exports").exists()


def test_unchanged_files_are_not_downloaded_again(project, storage):
    storage.log.clear()
    assert "Nothing is due" in project.run().stdout
    assert storage.log == []


def test_a_manifest_never_stands_beside_other_files_than_its_own(project, storage):
    storage.store(f"{LANDED}/a.csv", b"id,email\n5,eve@example.com\n")
    project.run()
    assert [step for step in storage.log if step[0] != "get"] == [
        ("delete", f"{EXPORTED}/manifest.json"),
        ("delete", f"{EXPORTED}/data.csv"),
        ("put", f"{EXPORTED}/data.csv"),
        ("put", f"{EXPORTED}/manifest.json"),
    ]
    assert project.values("select id from datapool.people order by 1") == ["2", "5"]


def test_a_file_is_withdrawn_by_its_address(project, storage):
    project.cli("withdraw", f"gs://files/{LANDED}/a.csv")
    assert json.loads(storage.contents[f"{EXPORTED}/manifest.json"])["rows"] == 1


def test_landing_a_file_replacing_it_and_deleting_its_day(project, storage):
    folder, day = Folder.at(project.root), date.fromisoformat(TUE)
    place = land(folder, project.write("new.csv", "id\n"), "people", day, "new.csv")
    assert place == f"gs://files/in/prod/people/{TUE}/new.csv"
    [file] = landed_days(folder, "people")[day]
    storage.store(place.removeprefix("gs://files/"), b"id\n9\n")
    with pytest.raises(PiiAssetsError, match="replaced during the run"), file.on_disk():
        pass
    delete_day(folder, "people", day)
    assert list(map(str, landed_days(folder, "people"))) == [MON]


def test_doctor_and_the_receipt_say_that_a_bucket_keeps_deleted_files(project, storage):
    storage.settings = {"softDeletePolicy": {"retentionDurationSeconds": "0"}}
    assert "deleted files" not in project.cli("doctor").stdout
    storage.settings = {
        "softDeletePolicy": {"retentionDurationSeconds": "604800"},
        "versioning": {"enabled": True},
    }
    for command in (["doctor"], ["erase", "email", "bob@example.com", "--yes"]):
        output = project.cli(*command).stdout
        assert "Soft delete keeps the deleted files of gs://files for 7 days" in output
        assert "--no-versioning" in output


def test_doctor_and_run_say_what_is_wrong_with_a_bucket(project, storage):
    assert "is open to: user:owner@example.com" in project.cli("doctor").stdout
    storage.members = ["allUsers"]
    output = project.cli("doctor", status=1, PII_ASSETS_EXPORTS="gs://other").stdout
    assert "gs://files is public" in output
    assert "gs://other does not exist" in output
    storage.is_refusing = True
    assert "roles/storage.objectUser" in project.run(status=1).stderr
