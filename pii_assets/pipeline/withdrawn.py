"""The list of withdrawn contents, which all environments share and which outlives a warehouse.

Each is an empty file, `<entity>/<day>/<checksum>`, so adding one needs no lock.
"""

from datetime import date
from pathlib import Path

from pii_assets.project.folder import Project


def list_as_withdrawn(project: Project, entity: str, day: date, checksum: str) -> None:
    folder = _folder(project, entity) / str(day)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / checksum).touch()


def withdrawn_of(project: Project, entity: str) -> list[tuple[date, str]]:
    paths = _folder(project, entity).glob("????-??-??/[!.]*")
    return [(date.fromisoformat(path.parent.name), path.name) for path in paths]


def _folder(project: Project, entity: str) -> Path:
    return project.state / "withdrawn" / entity
