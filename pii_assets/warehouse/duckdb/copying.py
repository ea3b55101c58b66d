"""Copy a DuckDB file byte for byte: all of it, or the parts that were written."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import duckdb

Parts = set[tuple[int, int]]
"""The start and the length of each."""


def version_of(path: Path) -> str:
    """A file's size and time, which change whenever it is written."""
    stat = path.stat()
    return f"{stat.st_size}-{stat.st_mtime_ns}"


def wal_of(path: Path) -> Path:
    """DuckDB's log of the changes that are not in the file yet."""
    return path.with_name(f"{path.name}.wal")


def delete(path: Path) -> None:
    """Delete a file, and whatever DuckDB keeps beside it."""
    for file in sorted(path.parent.glob(f"{path.name}*")):
        file.unlink(missing_ok=True)


def copy_whole(source: Path, target: Path) -> str:
    """Copy a file, again if it is written meanwhile. Returns the version that was copied."""
    version = ""
    try:
        while version != version_of(source):
            version = version_of(source)
            shutil.copyfile(source, target)
        with target.open("rb") as file:
            os.fsync(file)
    except OSError:
        target.unlink(missing_ok=True)
        raise
    return version


def copy_parts(source: Path, target: Path, parts: Iterable[tuple[int, int]]) -> None:
    with source.open("rb") as reading, target.open("r+b") as writing:
        for start, length in sorted(parts):
            reading.seek(start)
            writing.seek(start)
            writing.write(reading.read(length))
        writing.truncate(os.fstat(reading.fileno()).st_size)
        os.fsync(writing)


class WriteLog:
    """Which parts of which files a DuckDB writes, from its own log, which is kept in memory."""

    def __init__(self, db: duckdb.DuckDBPyConnection) -> None:
        self._db = db
        self._written: dict[str, Parts] = defaultdict(set)
        db.execute("call enable_logging('FileSystem', storage = 'memory')")

    def take(self, path: Path) -> Parts:
        """What was written to a file since this was last asked."""
        select = "select path, pos, bytes from duckdb_logs_parsed('FileSystem') where op = 'WRITE'"
        for file, start, length in self._db.execute(f"{select} and pos is not null").fetchall():
            self._written[Path(file).name].add((start, length))
        self._db.execute("call truncate_duckdb_logs()")
        return self._written.pop(path.name, set())

    def close(self) -> None:
        self._db.execute("call disable_logging(); call truncate_duckdb_logs()")
