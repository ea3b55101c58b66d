"""Other programs that use the DuckDB files, each in a process of its own."""

import subprocess
import sys
from contextlib import contextmanager

_READER = """
import sys, duckdb
with duckdb.connect(sys.argv[1], read_only=sys.argv[2] == "True") as db:
    print("open", flush=True)
    for sql in sys.stdin:
        print(db.execute(sql).fetchall(), flush=True)
"""
_POLLER = """
import select, sys, duckdb
print("open", flush=True)
while not select.select([sys.stdin], [], [], 0.1)[0]:
    try:
        with duckdb.connect(sys.argv[1], read_only=True) as db:
            print(db.execute(sys.argv[2]).fetchall())
    except duckdb.Error as error:
        print(type(error).__name__)
"""


@contextmanager
def _running(script, *arguments):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        assert process.stdout.readline() == "open\n"
        yield process


@contextmanager
def reader(path, read_only=True):
    """One connection that stays open. Yields a function that gives a query's rows as text."""
    with _running(_READER, path, read_only) as process:

        def ask(sql):
            print(sql, file=process.stdin, flush=True)
            return process.stdout.readline().strip()

        yield ask


@contextmanager
def polling(path, sql):
    """A new connection ten times a second. The list gets each one's rows or error at the end."""
    answers = []
    with _running(_POLLER, path, sql) as process:
        yield answers
        answers += process.communicate()[0].splitlines()


def storage_version(path):
    """The number in a file's header. DuckDB 1.4 opens up to 67."""
    return int.from_bytes(path.read_bytes()[12:20], "little")
