import shutil
import subprocess
import sys

import pytest

from tests.projects import MON


def findings(project, status=0, **env):
    return " ".join(project.cli("doctor", status=status, **env).stdout.split())


def test_a_new_project_is_ready_and_stays_untouched(project):
    output = findings(project, PII_ASSETS_KEY="")
    assert "Ready for `pii-assets run` in prod, on duckdb" in output
    assert "the first run makes one" in output
    assert not (project.root / "warehouse").exists()
    assert not (project.root / ".pii_assets/key").exists()


def test_a_copy_is_pointed_at_its_own_dagster_storage(project, tmp_path):
    original, project.root = project.root, shutil.copytree(project.root, tmp_path / "copy")
    findings(project)
    for name in (".env", ".pii_assets/dagster/dagster.yaml"):
        text = (project.root / name).read_text()
        assert str(project.root) in text and str(original) not in text


def test_all_problems_are_named_at_once(project):
    project.entity("people", "id", primary_key=["nope"])
    project.write("exports", "in the way")
    project.write("warehouse/prod/datapool_pii.duckdb", "").chmod(0o644)
    project.write(".pii_assets/key", "k" * 64).chmod(0o644)
    output = findings(project, status=1, PII_ASSETS_KEY="")
    assert "`primary_key` names nope" in output
    assert "is no folder" in output
    assert "chmod 600 warehouse/prod/datapool_pii.duckdb" in output
    assert "chmod 600 .pii_assets/key" in output


def test_another_key_and_a_misplaced_file_are_found(project):
    project.entity("things", "id")
    project.land("things", MON, "id\n1\n")
    project.write("landing/things/loose.csv", "id\n2\n")
    project.run()
    assert "landing/things/loose.csv is not loaded" in findings(project)
    output = findings(project, status=1, PII_ASSETS_KEY="another")
    assert "made under another key" in output
    assert "short enough to be guessed" in output


def test_landing_and_exports_may_lie_outside_the_project(project, tmp_path):
    project.write("pii-assets.yml", f"landing: {tmp_path}/in/{{env}}\nexports: {tmp_path}/out\n")
    assert f"{tmp_path}/in/prod does not exist" in findings(project)
    project.entity("things", "id", export=True)
    project.write(tmp_path / f"in/prod/things/{MON}/a.csv", "id\n1\n")
    project.run()
    assert (tmp_path / f"out/prod/things/{MON}/manifest.json").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("landing: ftp://host", "s3://bucket/prefix or sftp://user@host/folder"),
        ("bigquery: {projects: {prod: a1, dev: a1}, location: EU}", "give each its own project"),
        ("bigquery: {projects: {}, location: EU, readers: {datapool: [ann]}}", "start a reader"),
        ("bigquery: {projects: {}, location: EU, policy_tags: {HIGH: x}}", "policy_tags: HIGH"),
    ],
)
def test_wrong_settings_are_explained(project, settings, message):
    project.write("pii-assets.yml", settings)
    assert message in project.cli("doctor", status=2).stderr


def test_duckdb_needs_nothing_of_google(project):
    project.entity("things", "id")
    script = """
import sys
from pii_assets.cli import app
for arguments in (["doctor"], ["run"], ["query", "select 1"]):
    app(arguments, standalone_mode=False)
heavy = ("google.cloud.", "google.auth", "dagster", "dbt", "gcsfs", "s3fs", "paramiko")
print([m for m in sys.modules if m.startswith(heavy)])
"""
    result = subprocess.run([sys.executable, "-c", script], cwd=project.root, capture_output=True)
    assert result.stdout.endswith(b"[]\n"), result
