"""`add` with several files, a folder or an archive."""

from datetime import date

import pytest
import yaml

from pii_assets.discovery.file_names import day_in_name, is_data, pattern_for, table_of
from pii_assets.schema.file_pattern import day_in
from tests.projects import MON, TUE
from tests.test_archives import zipped

USERS = "id,email\n1,ann.berg@example.com\n2,bob.lund@example.com\n"


def keys_of(project, name):
    return yaml.safe_load((project.root / f"dbt_project/entities/{name}.yml").read_text())


def landed(project):
    landing = project.root / "landing"
    return sorted(str(path.relative_to(landing)) for path in landing.rglob("*.*"))


@pytest.mark.parametrize(
    ("path", "entity", "pattern"),
    [
        ("users_20261207.csv", "users", "users_{date}.csv"),
        ("2026-12-07 Users.CSV.gz.pgp", "users", "{date} Users.CSV.gz.pgp"),
        ("users.2026.12.07.zip.gpg", "users", "users.{date}.zip.gpg"),
        ("users_20261207093000.json", "users", "users_{date}*.json"),
        ("users_2026-12-07T09:30:00Z.csv", "users", "users_{date}T*.csv"),
        ("users_20261207_part2.csv", "users", "users_{date}_part*.csv"),
        ("users/dt=2026-12-07/part-0001.parquet", "users", "users/dt={date}/part-*.parquet"),
        ("drop/2026-12-07/users.csv", "users", "drop/{date}/users.csv"),
    ],
)
def test_a_name_gives_the_entity_the_day_and_a_pattern(path, entity, pattern):
    assert (table_of(path), pattern_for(path)) == (entity, pattern)
    assert day_in_name(path, date.max) == day_in(path, pattern) == date(2026, 12, 7)


@pytest.mark.parametrize(
    "name",
    [
        "07-12-2026",
        "20261201_20261207",
        "20261340",
        "19850312",
        "120261207",
        "2026120712",
        "20270101",
    ],
)
def test_a_name_whose_day_is_not_plain_gives_none(name):
    assert day_in_name(f"users_{name}.csv", until=date(2026, 12, 31)) is None


def test_a_readme_is_no_table_but_licences_are():
    names = ("x/README.txt", "LICENSE.txt", "notes.pdf", "licences.csv", "users.txt")
    assert [name for name in names if is_data(name)] == ["licences.csv", "users.txt"]


def test_a_folder_becomes_entities_with_their_links_and_days(project):
    project.write("in/users_20261208.csv", USERS)
    project.write("in/users_20261207.csv", "id,email,phone\n3,eve@example.com,+1 415 555 0100\n")
    project.write("in/users_20261206.csv", "sku,units\n1,2\n")
    project.write(f"in/{MON}/orders.csv", "id,user_id,amount\n7,1,5\n8,2,6\n")
    project.write("in/README.txt", "Our export")
    result = project.cli("add", "in", status=2)
    assert "in/users_20261206.csv: it has other columns" in result.stderr
    assert "Left out 1 file" in result.stdout
    assert landed(project) == [
        f"orders/{MON}/orders.csv",
        f"users/{MON}/users_20261207.csv",
        f"users/{TUE}/users_20261208.csv",
    ]
    assert [f["name"] for f in keys_of(project, "users")["fields"]] == ["id", "email", "phone"]
    assert keys_of(project, "orders")["belongs_to"][0]["entity"] == "users"
    project.cli("add", "in/users_20261207.csv", "--date", "2026-12-01")
    assert "users/2026-12-01/users_20261207.csv" in landed(project)


def test_a_zip_is_drafted_and_scanned_like_its_plain_file(project):
    project.write("users.csv", USERS)
    project.write("Archive.zip", zipped({"out/users.csv": USERS, "__MACOSX/._users.csv": "\0"}))
    assert (
        "Archive.zip/out/users.csv: PII in 1" in project.cli("scan", "Archive.zip", status=1).stdout
    )
    project.cli("add", "Archive.zip", "--date", MON)
    project.cli("add", "users.csv", "--name", "users2", "--date", MON)
    assert keys_of(project, "users")["fields"] == keys_of(project, "users2")["fields"]
    assert landed(project) == [f"users/{MON}/Archive.zip", f"users2/{MON}/users.csv"]


def test_one_pattern_is_drafted_for_days_with_one_file_and_with_several(project):
    for name in ("20261207", "20261208_1", "20261208_2"):
        project.write(f"landing/crm/users_{name}.csv", USERS)
    project.cli("add", "landing/crm")
    assert keys_of(project, "users")["files"] == "crm/users_{date}*.csv"


def test_a_flat_folder_in_landing_is_read_where_it_is(project):
    for day, rows in (("20261207", USERS), (TUE, "id,email\n3,eve.dahl@example.com\n")):
        project.write(f"landing/crm/users_{day}.csv", rows)
    before = landed(project)
    project.cli("add", "landing/crm")
    project.cli("add", "landing/crm")
    assert (keys_of(project, "users")["files"], landed(project)) == ("crm/users_{date}.csv", before)
    project.run()
    assert project.values("select id from datapool.users order by 1") == [1, 2, 3]
    output = project.cli("erase", "email", "ann.berg@example.com", "--yes").stdout
    assert "landing/crm/users_20261207.csv" in output
    project.cli("withdraw", f"landing/crm/users_{TUE}.csv")
    assert project.values("select id from datapool.users") == [2]
    assert (project.root / "landing/crm/users_20261207.csv").read_text() == USERS


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"files": "crm/users.csv"}, "put {date} where"),
        ({"files": "crm/{day}_{date}.csv"}, "no other braces"),
        ({"files": "sftp://me:secret@host/{date}.csv"}, "move it to PII_ASSETS_SFTP_LOGINS"),
        ({"files": "{date}.csv", "retention": {"landing": 30}}, "`files` are never deleted"),
    ],
)
def test_a_wrong_files_key_is_explained(shared_project, keys, cause):
    shared_project.entity("users", "id", **keys)
    error = shared_project.cli("run", status=2).stderr
    assert cause in error
    assert "me:secret" not in error
