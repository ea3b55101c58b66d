"""Zip archives and PGP-encrypted files, from the delivered bytes to the records."""

import io
import json
import os
import signal
import subprocess
import sys
import zipfile

import duckdb
import pytest
import xlsxwriter

from pii_assets.ingest.members import read_members
from pii_assets.project.folder import Project
from pii_assets.project.scratch import clear_scratch
from pii_assets.reading import ReadOptions, UnreadableFile, create_records_table
from pii_assets.storage.archives import unpacked
from tests.file_servers import PASSWORD, gpg_sender

ANN, BOB = b"id,email\n1,ann@example.com\n", b"email,id\nbob@example.com,2\n"
BOTH = ["ann@example.com", "bob@example.com"]


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook():
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as book:
        book.add_worksheet().write_column(0, 0, ["email", *BOTH])
    return buffer.getvalue()


@pytest.fixture(scope="module")
def gpg():
    with gpg_sender() as sender:
        yield sender


@pytest.fixture
def emails(shared_project, monkeypatch):
    """Reads a file under some settings, and checks that nothing of it stays behind."""

    def read(name, content, members=(), **settings):
        for key, value in settings.items():
            if isinstance(value, bytes):
                value = shared_project.write("secret.key", value).name
            monkeypatch.setenv(f"PII_ASSETS_{key.upper()}", value)
        project, file = Project.at(shared_project.root), shared_project.write(f"in/{name}", content)
        try:
            with duckdb.connect() as db, unpacked(project, file, members) as plain:
                assert all(m.path == file or m.path.is_relative_to(project.state) for m in plain)
                create_records_table(db, "records")
                profile = read_members(db, plain, ReadOptions(), "records", 1)
                rows = db.execute("select content from records").fetchall()
        finally:
            assert not list(project.transfers.glob("*"))
        assert profile.records == len(rows)
        return sorted(json.loads(content)["email"] for (content,) in rows)

    return read


@pytest.mark.parametrize(
    "members",
    [
        {"a.csv": ANN, "b.CSV": BOB, "empty.csv": b""},
        {"out/": b"", "out/a.csv": ANN, "out/more/a.csv": BOB, "out/.DS_Store": b"\0"},
        {"a.csv": ANN, "b.csv": BOB, "__MACOSX/._a.csv": b"\0\5", "Thumbs.db": b"\0"},
        {"out\\a.csv": ANN, "./b.csv": BOB, "a - Copy.csv": ANN},
        {"a.zip": zipped({"a.csv": ANN}), "b.csv": BOB},
        {
            "a.jsonl": '{"email": "ann@example.com"}',
            "b.json": '{"email": "bob@example.com", "n": 1}',
        },
        {"people.xlsx": workbook()},
        {"../../../a.csv": ANN, "/b.csv": BOB},
    ],
)
def test_a_zip_gives_the_records_of_its_members(emails, members):
    assert emails("people.ZIP", zipped(members)) == BOTH


def test_a_workbook_is_no_archive(emails):
    assert emails("people.xlsx", workbook()) == BOTH


def test_members_picks_among_several_tables(emails):
    archive = zipped({"x/users_20261207.csv": ANN, "orders.csv": b"n\n1\n", "notes.pdf": b"%PDF"})
    assert emails("all.zip", archive, ["users_{date}.csv"]) == BOTH[:1]
    with pytest.raises(UnreadableFile, match="no member fits `members`"):
        emails("all.zip", archive, ["people.csv"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({"a.csv": ANN, "b.csv": b"n\n1\n"}), r"member b.csv: it has other col.*`members`"),
        (zipped({"Maria_Garcia.pdf": b"%PDF"}), r"member \[NAME\].pdf: its name does not end"),
        (zipped({"a.csv": ANN})[:-30], "cut short"),
        (zipped({"a.csv": ANN}, zipfile.ZIP_STORED).replace(b"ann@", b"bnn@"), "damaged"),
        (zipped({}), "holds no data file"),
        (zipped({"a.csv": ANN}, zipfile.ZIP_BZIP2), "zipped with Deflate"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}), "more than 3 times"),
        (zipped({f"{number}.csv": b"" for number in range(10_001)}), "limit of 10,000 files"),
    ],
    ids=range(8),
)
def test_a_wrong_zip_is_explained(emails, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        emails("people.zip", content)


def test_the_limit_holds_for_all_layers_together(emails, gpg, monkeypatch):
    monkeypatch.setattr("pii_assets.storage.archives.ALWAYS_ALLOWED_BYTES", 2**20)
    large, key = ANN + b"\n" * 700_000, gpg.secret_key("open")
    assert emails("one.zip", zipped({"a.csv": large})) == BOTH[:1]
    for name, content in {
        "two.zip": zipped({"a.csv": large, "b.zip": zipped({"b.csv": large})}),
        "two.csv.gpg": gpg.encrypted(large * 2),
    }.items():
        with pytest.raises(UnreadableFile, match=r"expands past the limit.*`max_expansion`"):
            emails(name, content, pgp_key=key)
    assert emails("two.zip", zipped({"a.csv": large + b"\n" * 2**20}), max_expansion="2000")


def test_pgp_files_as_gpg_makes_them(emails, gpg):
    key = gpg.secret_key("open")
    for name, content in {
        "binary.csv.gpg": gpg.encrypted(ANN),
        "armoured.csv.asc": gpg.encrypted(ANN, "--armor"),
        "signed.csv.pgp": gpg.encrypted(ANN, "--sign", "--local-user", "other@example.com"),
        "for_two.csv.gpg": gpg.encrypted(ANN, "--recipient", "other@example.com"),
        "no.ending.pgp": gpg.encrypted(ANN, "--set-filename", "my people.csv"),
        "inside.zip.gpg": gpg.encrypted(zipped({"x/a.csv": ANN})),
        "around.zip": zipped({"a.csv.gpg": gpg.encrypted(ANN)}),
    }.items():
        assert emails(name, content, pgp_key=key) == BOTH[:1], name


def test_a_passphrase_opens_a_key_or_a_file(emails, gpg):
    symmetric = gpg("--symmetric", "--s2k-count", "65536", content=ANN)
    locked = gpg.encrypted(ANN, to="locked")
    key = gpg.secret_key("locked", "--armor").decode()
    for content, settings in ((symmetric, {}), (locked, {"pgp_key": key})):
        assert emails("a.csv.gpg", content, pgp_passphrase=PASSWORD, **settings) == BOTH[:1]
        for wrong in ("", "another"):
            with pytest.raises(UnreadableFile, match="passphrase is missing or wrong"):
                emails("a.csv.gpg", content, pgp_passphrase=wrong)


def test_what_cannot_be_decrypted_is_explained(emails, gpg):
    key, whole = gpg.secret_key("open"), gpg.encrypted(ANN + os.urandom(99_999).hex().encode())
    for content, given, cause in [
        (whole, "", "there is no key"),
        (whole, "missing.key", "names no file"),
        (whole, gpg("--export", "open@example.com"), "holds no secret key"),
        (whole, gpg.secret_key("other"), r"encrypted to another key \([0-9A-F]{16}\)"),
        (whole[:-10], key, "cut short"),
        (whole[:200], key, "cut short"),
        (whole[:50], key, "cut short"),
        (ANN, key, "not in the format"),
        (gpg("--store", content=ANN), key, "not encrypted"),
    ]:
        with pytest.raises(UnreadableFile, match=cause):
            emails("a.csv.gpg", content, pgp_key=given)


def test_after_a_kill_plaintext_is_private_and_the_next_command_deletes_it(project, gpg, tmp_path):
    project.write("a.zip.gpg", gpg.encrypted(zipped({"a.csv": ANN}, zipfile.ZIP_STORED)))
    project.write("secret.key", gpg.secret_key("open"))
    script = """
from pathlib import Path
from pii_assets.project.folder import Project
from pii_assets.storage.archives import unpacked
with unpacked(Project.at("."), Path("a.zip.gpg")):
    input("open\\n")
"""
    env = os.environ | {"PII_ASSETS_PGP_KEY": "secret.key", "TMPDIR": str(tmp_path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=project.root, env=env, **pipes
    ) as one:
        assert one.stdout.readline() == b"open\n"
        clear_scratch(Project.at(project.root))  # it is in use, so it stays
        one.send_signal(signal.SIGKILL)
    left = [path for path in tmp_path.rglob("*") if path.is_file() and ANN in path.read_bytes()]
    assert {path.name for path in left} == {"a.zip", "a.csv"}
    assert all(p.is_relative_to(project.root / ".pii_assets/transfers") for p in left)
    assert (project.root / ".pii_assets/transfers").stat().st_mode & 0o077 == 0
    project.run(PII_ASSETS_ENV="dev")
    assert not any(path.exists() for path in left)
