"""The runs that died before they reported all their days to Dagster. This imports no Dagster.

Each run has a marker, which it keeps locked. It holds the time of the last entry reported.
"""

import fcntl
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from pii_assets.project.folder import Project


@contextmanager
def unreported_until_done(project: Project, run_id: str) -> Iterator[Callable[[int], None]]:
    """Yields the function that notes how far the run has reported. An error leaves the marker."""
    draft = _folder(project) / f".{run_id}"
    draft.parent.mkdir(parents=True, exist_ok=True)
    with draft.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        draft.replace(draft.with_name(run_id))  # nobody may see it before it is locked

        def note(recorded_at: int) -> None:
            file.seek(0)
            print(recorded_at, file=file, flush=True)

        yield note
        mark_reported(project, [run_id])


def unreported_runs(project: Project) -> dict[str, int]:
    """Each dead run, with the time up to which it had reported."""
    found = {marker.name: _reported_until(marker) for marker in _folder(project).glob("[!.]*")}
    return {run_id: until for run_id, until in found.items() if until is not None}


def running_here(project: Project) -> set[str]:
    """The live runs that share this state folder."""
    markers = _folder(project).glob("[!.]*")
    return {marker.name for marker in markers if _reported_until(marker) is None}


def mark_reported(project: Project, run_ids: Collection[str]) -> None:
    for run_id in run_ids:
        (_folder(project) / run_id).unlink(missing_ok=True)


def _reported_until(marker: Path) -> int | None:
    """None unless the marker's run is dead."""
    try:
        with marker.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return int(file.read() or 0) if marker.exists() else None
    except (BlockingIOError, FileNotFoundError):
        return None


def _folder(project: Project) -> Path:
    return project.state / "unreported" / project.env
