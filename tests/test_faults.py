"""Under a fault no row is lost or doubled, nothing unchecked shows, and the next run finishes."""

import os
import random
import re
import resource
import shutil
import signal
import time

import duckdb
import pytest

from tests.projects import MON, TUE, WED, cli

KILLS = int(os.environ.get("PII_ASSETS_TEST_KILLS", "4"))
ROWS = 20_000
LEAK = "leaked@example.org"


def orders(version, rows=ROWS, last="fine"):
    lines = (f"{n},p{n}@example.com,v{version},fine\n" for n in range(rows - 1))
    return f"id,email,version,remark\n{''.join(lines)}{rows},z@example.com,v{version},{last}\n"


@pytest.fixture(scope="module")
def shop(shared_project):
    project = shared_project
    project.entity("orders", "id", "email", "version", "remark", primary_key=["id"], export=True)
    project.model(
        "datamarts/versions",
        "select version, count(*) as group_size, AUDIT from {{ ref('orders') }} group by 1",
    )
    project.land("orders", MON, orders(0))
    project.run()
    return project


def versions_shown(project):
    """Each place holds all the rows of one version."""
    export = project.export("orders", MON)
    found = [
        project.rows(
            f"select {version}, count(*) from {table} where ingest_date = '{MON}' group by 1"
        )
        for table, version in (
            ("datalake.orders", "content ->> 'version'"),
            ("datapool_pii.orders", "version"),
            ("datapool.orders", "version"),
        )
    ]
    found.append(
        project.rows(
            f"select version, group_size from datamarts.versions where ingest_date = '{MON}'"
        )
    )
    found.append(
        duckdb.sql(f"select version, count(*) from '{export}/*.parquet' group by 1").fetchall()
    )
    assert [[rows for _, rows in place] for place in found] == [[ROWS]] * 5
    assert project.manifest("orders", MON)["rows"] == ROWS
    return {version for [(version, _)] in found}


def started(project):
    """A run in a process of its own, once it has begun to write."""
    process = project.start("pii-assets", "run")
    assert any(line.startswith("Loading") for line in process.stdout)
    return process


def test_a_killed_run_leaves_the_old_version_or_the_new(shop):
    shop.land("orders", MON, orders(1))
    shop.land("orders", WED, orders(1, 100, last=LEAK))
    process, start = started(shop), time.monotonic()
    process.communicate()
    length, moments = time.monotonic() - start, random.Random(7)
    for version in range(2, KILLS + 2):
        shop.land("orders", MON, orders(version))
        process = started(shop)
        # Most writes come late in a run, after dbt has loaded.
        time.sleep(length * moments.random() ** 0.5)
        process.kill()
        process.communicate()
        assert versions_shown(shop) <= {f"v{version - 1}", f"v{version}"}
        assert shop.values(f"select count(*) from datapool.orders where ingest_date = '{WED}'") == [
            0
        ]
        shop.run(status=1)
        assert versions_shown(shop) == {f"v{version}"}
    assert shop.files_holding(LEAK) == []
    shop.cli("withdraw", f"landing/orders/{WED}/data.csv")


def test_ctrl_c_stops_a_run_cleanly(shop):
    shop.land("orders", MON, orders("interrupted"))
    process = started(shop)
    assert any(line.startswith("Building datapool.") for line in process.stdout)
    process.send_signal(signal.SIGINT)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "The next run finishes the job" in output
    assert "Traceback" not in output
    versions_shown(shop)
    shop.run()
    assert versions_shown(shop) == {"vinterrupted"}


def test_runs_wait_for_each_other_and_for_a_writer_of_the_lake(shop):
    shop.land("orders", MON, orders("together"))
    with duckdb.connect(shop.root / "warehouse/prod/datalake.duckdb"):
        impatient = shop.start("pii-assets", "run", env={"PII_ASSETS_WAIT_SECONDS": "0"})
        assert "datalake.duckdb is open for writing" in impatient.communicate()[0]
        runs = [shop.start("pii-assets", "run", "--date", MON) for _ in range(2)]
        for process in runs:
            assert any(line.startswith("Waiting for") for line in process.stdout)
    outputs = [process.communicate()[0] for process in runs]
    assert [process.returncode for process in runs] == [0, 0], outputs
    assert versions_shown(shop) == {"vtogether"}


def test_a_run_that_cannot_write_says_so_and_loses_nothing(shop):
    def disk_is_nearly_full():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))

    before = versions_shown(shop)
    shop.land("orders", MON, orders("full"))
    process = shop.start("pii-assets", "run", preexec_fn=disk_is_nearly_full)
    output = process.communicate()[0]
    assert process.returncode == 1
    assert "File too large" in output
    assert "Traceback" not in output
    assert versions_shown(shop) <= {*before, "vfull"}
    shop.run()
    assert versions_shown(shop) == {"vfull"}


def test_a_file_that_is_still_being_written_is_taken_when_it_is_whole(shop, monkeypatch):
    from pii_assets import reading

    whole, read_file = orders("slow", 1000), reading.read_file
    path = shop.land("orders", TUE, whole[:5000])

    def read_while_it_grows(*arguments):
        profile = read_file(*arguments)
        path.write_text(whole)
        return profile

    with monkeypatch.context() as patch:
        patch.setattr("pii_assets.ingest.members.read_file", read_while_it_grows)
        assert "still being written" in shop.run(status=1).stdout
    count = f"select count(*) from datapool.orders where ingest_date = '{TUE}'"
    assert shop.values(count) == [0]
    shop.run()
    assert shop.values(count) == [1000]


def test_a_project_can_be_moved(shop, tmp_path):
    moved = shutil.copytree(shop.root, tmp_path / "moved")
    assert "Nothing is due" in cli("run", folder=moved, env=shop.env).stdout


def test_input_past_a_limit_is_refused_within_a_small_memory_limit(project):
    files = {
        "long": ("data.csv", "id\n" + "x" * 60_000_000 + "\n", "16 MB"),
        "deep": ("data.jsonl", '{"id": ' + "[" * 200_000 + "]" * 200_000 + "}\n", "64 levels"),
        "wide": ("data.csv", ",".join(f"c{n}" for n in range(100_000)) + "\n", "5000 columns"),
    }
    for name, (file, content, _) in files.items():
        project.entity(name, "id")
        project.land(name, MON, content, file)
    output = project.run(status=1, PII_ASSETS_MEMORY_LIMIT="300MB").stdout
    for name, (file, _, limit) in files.items():
        assert re.search(f"landing/{name}/{MON}/{file}: .*limit of {limit}", output)
