"""What a release stored opens, whole, in every later one. The archives are never made anew."""

import hmac
import shutil
import tarfile
from decimal import Decimal
from pathlib import Path

import duckdb

from tests.projects import KEY, MON, TUE

STORED = Path(__file__).parent / "stored"


def restored(project, name):
    with tarfile.open(STORED / name) as archive:
        archive.extractall(project.root, filter="data")
    return project


def test_a_warehouse_of_format_1_opens_whole_and_goes_on(project):
    """Its one good file has left landing/. It also had a withdrawal, a reject and an erasure."""
    restored(project, "format-1.tar.xz")
    token = hmac.new(KEY.encode(), b"ann@example.com", "sha256").hexdigest()
    rows = "select ingest_date, person_id, email_hash, balance from datapool.people order by 1"
    assert project.rows(rows) == [(MON, "007", token, Decimal("1.25"))]
    page = Path(project.cli("report").stdout.strip()).read_text()
    assert "Erase 1 value" in page and "#mask-TOKEN" in page

    project.land("people", TUE, "person_id,email,balance\n007,ann@example.com,2\n009,x@y.org,3\n")
    project.run("--from", MON, "--to", TUE)
    assert project.rows(rows) == [(MON, "007", token, Decimal("1.25")), (TUE, "007", token, 2)]
    assert project.values("select reason from datapool_pii.people_rejects order by 1") == [
        "balance: bad type: not a valid NUMERIC",
        "erased",
        "erased",
    ]

    # Its withdrawal holds in an environment that starts from nothing.
    project.run(PII_ASSETS_ENV="staging")
    files = "select distinct _source_file from datalake.people"
    assert project.values(files, PII_ASSETS_ENV="staging") == ["data.csv"]


def test_the_erasures_withdrawal_and_expired_day_of_format_1_hold(project):
    """Emma was erased by email, Sam by SSN and Kim by key. Lena was lifted, and Will withdrawn."""
    restored(project, "format-1-erasures.tar.xz")
    expired = "where ingest_date = '2026-11-02'"
    patients = f"select * from datapool.patients {expired} order by all"
    before = project.rows(patients)
    assert "datamarts.wards" in project.run(status=1).stdout, "it counts visits, not people"
    assert len(before) == 4
    assert project.rows(patients) == before
    assert project.values("select 1 from datamarts.wards") == []
    ledger = (
        "select count(*) from datalake._ledger where ingest_date < '2000-01-01' or version = ''"
    )
    assert project.values(ledger) == [0]

    # Its raw key has become a token, though no run can build that day.
    assert project.values(f"select count(patient_hash) from datapool.visits {expired}") == [2]
    assert project.files_holding("M-Olga") == []

    # Old tokens are found, and a key in lower case does not take its old twin in capitals along.
    project.cli("erase", "phone", "+1 415 555 0101", "--yes")
    project.cli("erase", "ssn", "111223302", "--yes")
    assert len(project.rows(patients)) == 2
    project.cli("erase", "handle", "AbC", "--yes")
    assert project.values("select plan from datapool.members order by 1") == [
        "new lower",
        "old other",
    ]

    shutil.rmtree(project.root / "warehouse")
    project.run(status=1)
    emails = project.values("select distinct email from datapool_pii.patients order by 1")
    assert [email.partition("@")[0] for email in emails] == ["ann", "lena", "oona", "owen"]
    assert project.values("select handle from datapool_pii.members order by 1") == ["abc", "xyz"]


def test_a_newer_format_is_refused_by_name(project):
    restored(project, "format-1.tar.xz")
    with duckdb.connect(project.root / "warehouse/prod/datalake.duckdb") as db:
        db.execute("""update _ledger set details = '{"format": 99}' where layer = ''""")
    for command in ("run", "status"):
        assert "has format 99" in project.cli(command, status=1).stderr
