"""A DuckDB connection that downloads nothing, counts in UTC, and keeps values out of its errors."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from pii_assets.errors import OutOfMemory
from pii_assets.macros import macros_for
from pii_assets.warehouse.base import WarehouseError

# These are raised before any row is read, or are about files.
_ABOUT_THE_SQL = (
    "Binder",
    "Catalog",
    "Parser",
    "Not implemented",
    "Permission",
    "IO",
    "Connection",
)


class StatementOutOfMemory(WarehouseError, OutOfMemory):
    """A higher memory limit may let the statement run."""


def connect(
    name: str = ":memory:", spill: Path | None = None, memory_limit: str | None = None
) -> duckdb.DuckDBPyConnection:
    """With no `spill` folder, nothing is ever written to disk."""
    db = duckdb.connect(name)
    settings = {
        "autoinstall_known_extensions": "false",
        "TimeZone": "UTC",
        # A missing table would be taken for a Python variable of its name, such as `batches`.
        "python_enable_replacements": "false",
        # It copies every expression between a join and an aggregate to each place that uses it.
        "disabled_optimizers": "partial_aggregate_pushdown",
        "temp_directory": str(spill or ""),
    } | ({"memory_limit": memory_limit} if memory_limit else {})
    for setting, value in settings.items():
        db.execute(f"set global {setting} = {macros_for('duckdb').sql_literal(value)}")
    db.execute("set enable_progress_bar = false")
    return db


def write_file(db: duckdb.DuckDBPyConnection, select: str, path: Path) -> None:
    """Parquet or CSV, by the file's suffix."""
    # Gives up early on a dictionary of ids or tokens, but has room for all four-digit endings.
    options = "(dictionary_size_limit 12000)" if path.suffix == ".parquet" else ""
    with guarded():
        db.execute(f"copy ({select}) to {macros_for('duckdb').sql_literal(str(path))} {options}")


@contextmanager
def guarded() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        raise explain(str(error)) from None


def explain(error: str) -> WarehouseError:
    found = re.search(r"^\s*([A-Za-z ]+) Error: (.*?)(?=\n\s*LINE \d+:|\Z)", error, re.S | re.M)
    kind, detail = found.groups() if found else ("DuckDB", "")
    for cause in map(os.strerror, (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
        if cause in detail and kind not in ("Conversion", "Invalid Input"):
            return WarehouseError(f"{cause}. Make room on the disk and run again.")
    if kind in _ABOUT_THE_SQL or detail.startswith("Cannot execute statement of type"):
        return WarehouseError(f"{kind} error: {' '.join(detail.split())}")
    if kind == "Out of Memory":
        return StatementOutOfMemory(
            "DuckDB ran out of memory. Raise `memory_limit`.", caused_by_data=True
        )
    return WarehouseError(
        f"{kind} error on a value, which is not shown since it may be personal. "
        "Look for a cast or a calculation that some row does not fit.",
        caused_by_data=True,
    )
