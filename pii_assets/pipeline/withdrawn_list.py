"""The list of withdrawn contents, which outlives a warehouse.

Each is an empty file, `<env>/<entity>/<day>/<checksum>`, so adding one needs no lock.
"""

from datetime import date

from pii_assets.project.folder import Project

LEADING_ENV = "prod"
"""Its withdrawals hold everywhere. A trial in another environment must not cost it rows."""


def list_as_withdrawn(project: Project, entity: str, day: date, checksum: str) -> None:
    folder = project.state / "withdrawn" / project.env / entity / str(day)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / checksum).touch()


def withdrawn_of(project: Project, entity: str) -> set[tuple[date, str]]:
    return {
        (date.fromisoformat(path.parent.name), path.name)
        for env in {LEADING_ENV, project.env}
        for path in (project.state / "withdrawn" / env / entity).glob("????-??-??/[!.]*")
    }
