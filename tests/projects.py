"""A project in a temporary folder, driven through the real command line."""

import contextlib
import csv
import gzip
import io
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from unittest import mock

import duckdb
import yaml

KEY = "a key for the tests: 5f2c9e"
MON, TUE, WED, THU = "2026-12-07", "2026-12-08", "2026-12-09", "2026-12-10"
BIN = Path(sys.executable).parent


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr


def cli(*arguments, folder=".", env=None, stdin=""):
    """Runs in this process, which saves importing Dagster and dbt each time."""
    from pii_assets.cli import main

    out, err, status = io.StringIO(), io.StringIO(), 0
    with (
        contextlib.chdir(folder),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch.dict(os.environ, env or {}),
        mock.patch.multiple(
            sys, argv=["pii-assets", *map(str, arguments)], stdin=io.StringIO(stdin)
        ),
        mock.patch.multiple("gc", freeze=mock.DEFAULT, set_threshold=mock.DEFAULT),
    ):
        try:
            main()
        except SystemExit as exit:
            status = exit.code or 0
    return Result(status, out.getvalue(), err.getvalue())


class Project:
    def __init__(self, root, examples=False):
        self.root = root
        self.env = {"PII_ASSETS_KEY": KEY}
        assert cli("init", root, *["--examples"] * examples).status == 0

    def cli(self, *arguments, status=0, stdin="", **env):
        result = cli(*arguments, folder=self.root, env=self.env | env, stdin=stdin)
        assert status is None or result.status == status, result.output
        return result

    def run(self, *arguments, status=0, **env):
        return self.cli("run", *arguments, status=status, **env)

    def start(self, program, *arguments, env=None, **options):
        """A real process of its own."""
        path = {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
        defaults = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        env = os.environ | path | self.env | (env or {})
        command = [BIN / program, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.root, env=env, **defaults | options)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def entity(self, name, *fields, **keys):
        """A field is a dict, `name` for a STRING, or `name TYPE`."""
        content = {"entity_name": name, "system_id": "test", **keys}
        content["fields"] = [field(item) if isinstance(item, str) else item for item in fields]
        return self.write(f"dbt_project/entities/{name}.yml", yaml.safe_dump(content))

    def model(self, name, sql):
        """`name` is like `datamarts/by_region`. AUDIT stands for the audit columns."""
        sql = sql.replace("AUDIT", "{{ add_audit_columns() }}")
        return self.write(f"dbt_project/models/{name}.sql", sql)

    def land(self, entity, day, content, name="data.csv"):
        """`content` is the file's text, or rows for a CSV file with the header first."""
        if isinstance(content, list):
            text = io.StringIO()
            csv.writer(text).writerows(content)
            content = text.getvalue()
        return self.write(f"landing/{entity}/{day}/{name}", content)

    def query(self, sql, **env):
        result = self.cli("query", sql, "--format", "json", "--pii", **env)
        return json.loads(result.stdout, parse_float=Decimal)

    def rows(self, sql, **env):
        return [tuple(row.values()) for row in self.query(sql, **env)]

    def values(self, sql, **env):
        return [row[0] for row in self.rows(sql, **env)]

    def export(self, table, day, env="prod"):
        return self.root / "exports" / env / table / day

    def manifest(self, table, day, env="prod"):
        return json.loads((self.export(table, day, env) / "manifest.json").read_text())

    def tree(self):
        """When each file and folder last changed. Root can write whatever their modes say."""
        return {path: path.lstat().st_ctime_ns for path in (self.root, *self.root.rglob("*"))}

    def files_holding(self, text, restricted=False):
        """Searches bytes, and opens Parquet and DuckDB files, whose bytes are compressed."""
        skipped = () if restricted else ("datalake.duckdb", "datapool_pii.duckdb")
        found = {
            # A working copy is named as the file that it is a copy of.
            re.sub(r"\.work/(\w+)\.copy\..*", r"\1.duckdb", str(path.relative_to(self.root)))
            for path in self.root.rglob("*")
            if path.is_file()
            and path.relative_to(self.root).parts[0] != "landing"
            and not path.name.startswith(skipped)
            and text.lower().encode() in _contents(path).lower()
        }
        return sorted(found)


def field(text, **keys):
    name, _, kind = text.partition(" ")
    return {"name": name, "field_type": kind or "STRING", **keys}


def _contents(path):
    content = path.read_bytes()
    if path.suffix == ".gz":
        return gzip.decompress(content)
    if path.suffix not in (".parquet", ".duckdb", ".spare", ".old"):
        return content
    with duckdb.connect() as db:
        if path.suffix == ".parquet":
            return content + repr(db.read_parquet(str(path)).fetchall()).encode()
        db.execute(f"attach '{path}' as searched (read_only, type duckdb)")
        for (table,) in db.execute("select table_name from duckdb_tables()").fetchall():
            content += repr(db.execute(f'from searched."{table}"').fetchall()).encode()
    return content
