"""What the pipeline asks of a folder, on a disk, an S3 server and an SFTP server."""

import sys

import asyncssh
import pytest

from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project
from pii_assets.storage import folder_at
from tests.file_servers import PASSWORD

ODD = "a [1] #2?é%20.csv"


@pytest.fixture
def at(shared_project, sftp, monkeypatch):
    def folder(place, known_host=sftp.known_host, **settings):
        known = shared_project.write(f"known_hosts_{hash(known_host)}", known_host)
        for key, value in {"sftp_known_hosts": known.name, **settings}.items():
            monkeypatch.setenv(f"PII_ASSETS_{key.upper()}", value)
        return folder_at(Project.at(shared_project.root), place)

    return folder


@pytest.fixture(params=["disk", "s3", "sftp"])
def folder(request, at, s3, sftp):
    start = {"disk": "here", "s3": "s3://files", "sftp": sftp.login}[request.param]
    return at(f"{start}/{request.node.originalname}")


def test_files_are_put_listed_moved_and_removed(folder, tmp_path):
    (file := tmp_path / "file").write_text("one")
    assert (folder.entries(), list(folder.files())) == ({}, [])
    for place in (f"x/day/{ODD}", "x/day/b.csv.part", "x/top.csv", "xy/other.csv"):
        folder.put(file, place)
    assert folder.entries("x") == {"day": True, "top.csv": False}
    assert [found.name for found in folder.files("x", deep=False)] == ["top.csv"]
    assert [found.name for found in folder.files("x")] == [f"day/{ODD}", "top.csv"]
    folder.move(f"x/day/{ODD}", f"z/{ODD}")
    [moved] = folder.files("z")
    assert moved.address == f"{folder.shown}/z/{ODD}"
    with moved.on_disk() as path:
        assert path.read_text() == "one"
    folder.remove("x")
    assert [found.name for found in folder.files()] == ["xy/other.csv", f"z/{ODD}"]


def test_a_file_that_changes_or_goes_after_the_listing_is_refused(folder, tmp_path):
    for text, place in (("one", "a/a.csv"), ("one", "b/b.csv")):
        (tmp_path / "file").write_text(text)
        folder.put(tmp_path / "file", place)
    listed = list(folder.files())
    (tmp_path / "file").write_text("another")
    folder.put(tmp_path / "file", "a/a.csv")
    folder.remove("b")
    assert len(listed) == 2
    for file in listed:
        with pytest.raises(PiiAssetsError, match="Run again"), file.on_disk():
            pass


@pytest.mark.parametrize("folder", ["s3", "sftp"], indirect=True)
def test_the_manifest_goes_first_and_comes_last(folder, monkeypatch):
    def publish(*names):
        with folder.staging() as staged:
            for name in names:
                (staged / name).write_text(name)
            folder.publish(staged, "day")

    publish("a.csv", "manifest.json", "z.csv")
    seen = []
    with folder.connected() as system:
        for step in ("put_file", "rm_file"):
            act = getattr(system, step)
            monkeypatch.setattr(
                system, step, lambda *a, act=act: (seen.append([*folder.entries("day")]), act(*a))
            )
    publish("manifest.json", "y.csv")
    assert seen == [
        ["a.csv", "manifest.json", "z.csv"],
        ["a.csv", "z.csv"],
        ["z.csv"],
        [],
        ["y.csv"],
    ]
    assert [*folder.entries("day")] == ["manifest.json", "y.csv"]


def test_sftp_takes_a_key_and_outlasts_a_hang_up(at, sftp, shared_project):
    sftp.store("home/a.csv", "id\n")
    folder = at(f"{sftp.url}/~/home", sftp_key=shared_project.write("id", sftp.private_key).name)
    assert folder.entries() == {"a.csv": False}
    sftp.hang_up()
    assert [file.name for file in folder.files()] == ["a.csv"]


def test_sftp_refuses_a_host_that_it_does_not_know(at, sftp):
    another = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    changed = f"{sftp.known_host.split()[0]} {another}"
    revoked = f"{sftp.known_host}@revoked {sftp.known_host}"
    assert (
        at(sftp.login, f"@cert-authority * {another}x y z\n{sftp.known_host}").entries("none") == {}
    )
    for known, cause in (
        ("", "is not in known"),
        (revoked, "is not in"),
        (changed, "another server"),
    ):
        with pytest.raises(PiiAssetsError, match=cause) as refusal:
            at(sftp.login, known_host=known).entries()
        assert PASSWORD not in str(refusal.value)


def test_wrong_logins_and_missing_buckets_are_explained(at, s3, sftp):
    for url in (sftp.url, sftp.login.replace(PASSWORD, "wrong")):
        with pytest.raises(PiiAssetsError, match=f"{sftp.url} refuses the login"):
            at(url).entries()
    assert "s3://none does not exist" in str(
        at("s3://none/in").diagnose("landing", write=False, holds_pii=True)
    )


@pytest.mark.parametrize(("scheme", "driver"), [("s3", "s3fs"), ("sftp", "paramiko")])
def test_a_missing_driver_is_named(at, monkeypatch, scheme, driver):
    monkeypatch.delitem(sys.modules, f"pii_assets.storage.{scheme}", raising=False)
    monkeypatch.setitem(sys.modules, driver, None)
    with pytest.raises(PiiAssetsError, match=rf"pip install 'pii-assets\[{scheme}\]'"):
        at(f"{scheme}://127.0.0.1")


@pytest.mark.parametrize(
    "url", ["sftp://me:se/cret@host/in", "sftp://me:12/cret@host", "s3://me:secret@bucket"]
)
def test_a_wrong_url_is_not_quoted(shared_project, url):
    for result in (
        shared_project.cli("status", status=2, PII_ASSETS_LANDING=url),
        shared_project.cli("add", url, status=2),
    ):
        assert "cret" not in result.output
