"""The runs that died before they reported their days to Dagster. This does not import Dagster."""

import fcntl
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pii_assets.project.folder import Project


@contextmanager
def unreported_until_done(project: Project, run_id: str) -> Iterator[None]:
    """A run's marker stays unless this ends well. It is locked for as long as the run lives."""
    marker = _folder(project) / run_id
    marker.parent.mkdir(parents=True, exist_ok=True)
    with marker.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
        mark_reported(project, [run_id])


def unreported_runs(project: Project) -> set[str]:
    return {marker.name for marker in _folder(project).glob("*") if _is_abandoned(marker)}


def mark_reported(project: Project, run_ids: Collection[str]) -> None:
    for run_id in run_ids:
        (_folder(project) / run_id).unlink(missing_ok=True)


def _is_abandoned(marker: Path) -> bool:
    try:
        with marker.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, FileNotFoundError):
        return False
    return True


def _folder(project: Project) -> Path:
    return project.state / "unreported" / project.env
