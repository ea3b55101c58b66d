"""What a release stored opens, whole, in every later one. The archives are never made anew."""

import hmac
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


def test_a_newer_format_is_refused_by_name(project):
    restored(project, "format-1.tar.xz")
    with duckdb.connect(project.root / "warehouse/prod/datalake.duckdb") as db:
        db.execute("""update _ledger set details = '{"format": 99}' where layer = ''""")
    for command in ("run", "status"):
        assert "has format 99" in project.cli(command, status=1).stderr
