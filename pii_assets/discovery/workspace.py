"""The DuckDB connection in which a file is examined, with memory that does not grow with it."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from duckdb import DuckDBPyConnection

from pii_assets.errors import OutOfMemory
from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder, temporary_folder
from pii_assets.warehouse.local import connect, guarded

USUAL_LIMIT = "1200MB"
"""Leaves room within 2 GB for Python, and for what DuckDB does not count."""
_MOST_THREADS = 4
"""Each thread holds data that cannot spill."""

Result = TypeVar("Result")


def in_workspace(project: Project | None, work: Callable[[DuckDBPyConnection], Result]) -> Result:
    """Call `work` with an empty database that spills into a private folder.

    Unless the project sets a limit, work that the usual one cannot hold starts again without it.
    That takes a huge record or thousands of columns, not many rows.
    """
    limit = project.settings.memory_limit if project else None
    with scratch_folder(project) if project else temporary_folder() as spill:
        if not limit:
            with suppress(OutOfMemory), guarded(), connect(":memory:", spill, USUAL_LIMIT) as db:
                db.execute(f"set threads = least(current_setting('threads'), {_MOST_THREADS})")
                return work(db)
        with guarded(), connect(":memory:", spill, limit) as db:
            return work(db)
