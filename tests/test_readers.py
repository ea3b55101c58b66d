"""On DuckDB, analysts and runs do not lock each other out."""

import filecmp
import itertools
import os
import shutil
import subprocess
import sys

import duckdb
import pytest

from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.duckdb import working_copy
from pii_assets.warehouse.duckdb.copying import wal_of
from pii_assets.warehouse.tables import LAYERS, POOL, Column, Stamp, TableId
from tests.projects import MON, TUE, WED
from tests.readers import polling, reader, storage_version

COUNT = "select count(*) from people"
STILL_OPEN = "still had the old warehouse/prod/{}.duckdb open"


def file(project, layer=POOL):
    return project.root / f"warehouse/prod/{layer}.duckdb"


def opened(project, **options):
    return warehouse_of(Project.at(project.root)).opened(**options)


def add_rows(warehouse, rows=1):
    warehouse.execute("create table if not exists datapool.people (id uuid, note text)")
    warehouse.execute(f"insert into datapool.people select uuid(), 'v1' from range({rows})")
    warehouse.stamp(POOL, Stamp())


def add_day(project, rows=1):
    with opened(project, write=True) as warehouse:
        add_rows(warehouse, rows)


def count(project):
    with duckdb.connect(file(project), read_only=True) as db:
        return db.execute(COUNT).fetchone()[0]


def spare(project):
    [copy] = project.root.glob("warehouse/prod/.work/datapool.*")
    return copy


def test_runs_and_erasures_go_on_beside_readers(project):
    project.env["PII_ASSETS_WAIT_SECONDS"] = "0"
    project.entity("people", "id", "email", "plan", primary_key=["id"])
    header = "id,email,plan\n"
    project.land("people", MON, f"{header}1,ann@example.com,zebrine\n2,bob@example.com,basic\n")
    project.run()
    assert [storage_version(file(project, layer)) for layer in LAYERS] == [67] * 4

    with duckdb.connect(file(project)) as db:
        db.execute("create table mine as select id from people")

    project.land("people", TUE, f"{header}3,cy@example.com,club\n")
    project.land("people", WED, f"{header}4,di@example.com,leaked@example.org\n")
    with (
        reader(file(project), read_only=False) as analyst,
        reader(file(project, "datapool_pii")) as accredited,
        reader(file(project, "datalake")),
    ):
        assert project.values("select count(*) from datapool.people") == [2]
        output = project.run(status=1).output
        assert "validate_no_pii_in_export" in output
        assert output.count("has datapool.duckdb open for writing") == 1
        assert (analyst(COUNT), accredited(COUNT), count(project)) == ("[(2,)]", "[(2,)]", 3)
        # The second receipt is about files that the first erasure has deleted.
        for email in ("ann@example.com", "bob@example.com")[: 1 + (sys.platform == "linux")]:
            receipt = project.cli("erase", "email", email, "--yes").stdout
            told = [layer for layer in LAYERS if STILL_OPEN.format(layer) in receipt]
            assert told == ["datalake", "datapool_pii", "datapool"]
            assert "Not searched: datapool.mine, which pii-assets did not make." in receipt
            assert "Not searched: free text in other people's records" in receipt
        assert project.files_holding("zebrine", restricted=True) == []
        assert analyst("select plan from people order by 1") == "[('basic',), ('zebrine',)]"
    assert "still had" not in project.cli("erase", "email", "cy@example.com", "--yes").stdout
    assert file(project, "datalake").stat().st_mode & 0o777 == 0o600

    project.land("people", TUE, f"{header}5,ed@example.com,extra\n", "more.csv")
    with polling(file(project), "select plan from people where id > '2'") as answers:
        project.run("--from", MON, "--to", WED, status=1)
    assert answers[0] == "[]"
    assert set(answers) <= {"[]", "[('extra',)]"}, "no refusal, and no row of the blocked day"
    assert project.values("select plan from datapool.people where id > '2'") == ["extra"]


def test_each_change_can_be_read_while_the_run_goes_on(project):
    add_day(project)
    file(project).chmod(0o640)
    with opened(project, write=True) as warehouse:
        add_rows(warehouse)
        warehouse.execute("insert into datapool.people values (null, 'not yet published')")
        with reader(file(project), read_only=False) as analyst:
            add_rows(warehouse)
            assert (analyst(COUNT), count(project)) == ("[(2,)]", 4)
    assert file(project).stat().st_mode & 0o777 == 0o640


def test_a_day_copies_only_what_it_wrote_unless_the_old_file_is_in_use(project, monkeypatch):
    add_day(project, 600_000)
    copied = []

    def counting(copy):
        def counted(source, target, *parts):
            copied.append(sum(n for _, n in parts[0]) if parts else source.stat().st_size)
            return copy(source, target, *parts)

        return counted

    for name in ("copy_whole", "copy_parts"):
        monkeypatch.setattr(working_copy, name, counting(getattr(working_copy, name)))
    for _ in range(3):
        add_day(project, 10)
        assert filecmp.cmp(file(project), spare(project), shallow=False)
    assert len(copied) == 3 and max(copied) < file(project).stat().st_size / 3

    with opened(project, write=True) as warehouse:  # free blocks are used again
        for note in ("v2", "v3"):
            warehouse.execute(f"update datapool.people set note = '{note}'")
            warehouse.execute("delete from datapool.people where rowid % 2 = 0")
            add_rows(warehouse, 130_000)
    assert filecmp.cmp(file(project), spare(project), shallow=False)

    backup, before = project.root / "backup", file(project).read_bytes()
    backup.hardlink_to(file(project))
    add_day(project)
    assert backup.read_bytes() == before
    if sys.platform == "linux":
        before = file(project).read_bytes()
        with file(project).open("rb") as being_copied:
            add_day(project)
            assert being_copied.read() == before


def test_an_analyst_who_writes_to_a_replaced_file_harms_no_run(project):
    add_day(project)
    with reader(file(project), read_only=False) as analyst:
        add_day(project)
        analyst("delete from people")
        assert project.values("select count(*) from datapool.people") == [2]
        shutil.rmtree(file(project).parent / ".work")
        add_day(project)
    assert count(project) == 3


@pytest.mark.parametrize(
    ("folder_mode", "umask", "is_exposed"),
    [(0o700, 0o022, False), (0o750, 0o022, True), (0o711, 0o027, True), (0o750, 0o077, False)],
)
def test_doctor_knows_whether_others_could_read_the_lakes_log(
    project, folder_mode, umask, is_exposed
):
    add_day(project)
    file(project).parent.chmod(folder_mode)
    before = os.umask(umask)
    try:
        with opened(project, write=True) as warehouse:
            warehouse.execute("create table datalake.people as select 'ann@example.com' as email")
            log_mode = wal_of(file(project, "datalake")).stat().st_mode
        warnings = [found.message for found in warehouse.diagnose() if found.state != "ok"]
    finally:
        os.umask(before)
    assert bool(folder_mode & 0o011 and log_mode & 0o044) == is_exposed
    assert ["Others may read raw PII" in message for message in warnings] == [True] * is_exposed


def test_a_program_that_may_be_loading_the_lake_is_waited_for(project, monkeypatch):
    add_day(project)
    monkeypatch.setenv("PII_ASSETS_WAIT_SECONDS", "0")
    refusal = pytest.raises(PiiAssetsError, match=r"datalake\.duckdb is open for writing")
    with reader(file(project, "datalake"), read_only=False), refusal:
        add_day(project)


_KILLED_AT_A_STEP = """
import itertools, os, sys
from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.duckdb.copying import wal_of
from pii_assets.warehouse.tables import Stamp

steps = itertools.count()
def die(event, arguments):
    is_step = event in ("os.rename", "os.link", "os.remove", "os.truncate", "shutil.copyfile")
    if is_step and "datapool." in str(arguments) and next(steps) == int(sys.argv[2]):
        os._exit(9)

with warehouse_of(Project.at(sys.argv[1])).opened(write=True) as warehouse:
    sys.addaudithook(die)
    warehouse.execute("insert into datapool.people select uuid(), 'new' from range(10)")
    warehouse.stamp("datapool", Stamp())
"""


def test_a_kill_at_each_step_of_publishing_loses_nothing(project):
    add_day(project)
    for step in itertools.count():
        before = count(project)
        command = [sys.executable, "-c", _KILLED_AT_A_STEP, project.root, str(step)]
        status = subprocess.run(command).returncode
        assert status in (0, 9)
        assert count(project) in (before, before + 10)
        add_day(project)
        assert count(project) == before + 11
        assert filecmp.cmp(file(project), spare(project), shallow=False)
        if status == 0:
            break
    assert step > 3


def test_files_of_a_newer_version_are_written_anew_with_their_log(project, caplog):
    file(project).parent.mkdir(parents=True)
    with duckdb.connect(file(project, "datamarts")) as db:
        db.execute("create table odd as select 1::variant as anything")
    with duckdb.connect(file(project, "datalake")) as db:
        db.execute("create schema a; create schema a.b; create table a.b.c as select 7")
    with duckdb.connect(file(project)) as db:
        db.execute("create table people as select 1 as id; checkpoint")
        db.execute("insert into people values (2); pragma disable_checkpoint_on_shutdown")
    assert storage_version(file(project)) > 67 and wal_of(file(project)).exists()
    with opened(project, write=True) as warehouse:
        for kind in ("VARIANT", "STRUCT(variant TIMESTAMPTZ_NS)[]", "TUPLE(INTEGER, INTEGER)"):
            with pytest.raises(PiiAssetsError, match=r"DuckDB 1\.4 cannot open"):
                warehouse.reshape(TableId(POOL, "odd"), [Column("anything", kind)], "")
        warehouse.purge_on_close()
    assert (storage_version(file(project)), count(project)) == (67, 2)
    assert "column odd.anything" in caplog.text and "nested schema b" in caplog.text
    assert project.values("from datalake.a.b.c") == [7]
    assert file(project, "datalake").stat().st_mode & 0o777 == 0o600
    assert project.values("select anything::int from datamarts.odd") == [1]


def test_a_restored_file_takes_the_place_of_the_working_copy(project):
    add_day(project)
    backup = shutil.copy2(file(project), project.root / "backup")
    add_day(project, 10)
    shutil.copy2(backup, file(project))
    add_day(project)
    assert count(project) == 2
    assert filecmp.cmp(file(project), spare(project), shallow=False)
