"""`add` and `scan` spill what memory cannot hold, in private, and leave nothing behind."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import pytest

from pii_assets.discovery import survey, workspace
from tests.projects import cli

ROWS = 400_000
LIMIT = "80MB"


@pytest.fixture(scope="module")
def large_file(tmp_path_factory):
    """Only its last row has PII."""
    file = tmp_path_factory.mktemp("large") / "parcels.parquet"
    duckdb.sql(
        f"""
        select i as id, if(i = {ROWS}, 'to ann@example.com', repeat('x', 200)) as route
        from range(1, {ROWS + 1}) as numbers(i)
        """
    ).write_parquet(str(file))
    return file


@pytest.fixture
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def spilled(monkeypatch):
    """The folders that held spilled data after each read, with their modes."""
    folders, read = {}, survey.read_records

    def read_and_look(db, *arguments):
        profile = read(db, *arguments)
        for (file,) in db.execute("select path from duckdb_temporary_files()").fetchall():
            folders[Path(file).parent] = Path(file).parent.stat().st_mode & 0o777
        return profile

    monkeypatch.setattr(survey, "read_records", read_and_look)
    return folders


def matches(file):
    found = json.loads(cli("scan", "--json", file).stdout)
    return found["rows"], found["columns"][-1]["matches"]


def test_scan_spills_into_a_private_temporary_folder(large_file, temporary, spilled, monkeypatch):
    monkeypatch.setattr(workspace, "USUAL_LIMIT", LIMIT)
    assert matches(large_file) == (ROWS, {"EMAIL": 1})
    assert [(folder.parent, mode) for folder, mode in spilled.items()] == [(temporary, 0o700)]
    assert not any(folder.exists() for folder in spilled)


def test_add_spills_into_the_projects_scratch_space(project, large_file, spilled):
    project.cli("add", large_file, PII_ASSETS_MEMORY_LIMIT=LIMIT)
    drafted = (project.root / "dbt_project/entities/parcels.yml").read_text()
    assert "name: route, field_type: STRING, pii_type: EMAIL, mask: REDACTED" in drafted
    scratch = project.root / ".pii_assets/transfers/prod"
    assert [(folder.parent, mode) for folder, mode in spilled.items()] == [(scratch, 0o700)]
    assert not any(scratch.iterdir())


@pytest.mark.parametrize(
    ("name", "content"),
    [("fails_to_read.json", '[{"id": 1}]'), ("fails_in_a_query.csv", "id,email\n1,a@b.org\n")],
)
def test_only_a_limit_that_the_user_set_can_stop_add(project, tmp_path, monkeypatch, name, content):
    (file := tmp_path / name).write_text(content)
    monkeypatch.setattr(workspace, "USUAL_LIMIT", "2MB")
    assert "memory" in project.cli("add", file, status=None, PII_ASSETS_MEMORY_LIMIT="2MB").stderr
    assert "Landed 1 record" in project.cli("add", file).stdout


def test_a_killed_process_leaves_no_temporary_folder(temporary):
    script = """if True:
        import os, signal
        from pii_assets.project.scratch import temporary_folder
        with temporary_folder() as folder:
            (folder / "spilled").write_text("ann@example.com")
            print(folder, end="", flush=True)
            os.killpg(0, signal.SIGKILL)
    """
    # The output stays open until the process that deletes the folder has ended too.
    result = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"TMPDIR": str(temporary)},
        capture_output=True,
        text=True,
        start_new_session=True,
    )
    assert result.returncode == -9
    assert Path(result.stdout).parent == temporary
    assert not Path(result.stdout).exists()
