"""What the sensor sees without opening the warehouse, in a cursor whose size never grows."""

from datetime import date

from pydantic import BaseModel

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import LandedFile, is_arriving, landed_days
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.settings import SETTINGS_FILE


class Cursor(BaseModel):
    """How things stood when the sensor last asked for a run, or last found the project wrong."""

    project: str = ""
    files: str = ""
    count: int = 0
    newest: float = 0
    """When the last of the settled files changed."""


class Sighting:
    """The project's definitions, and the landed days whose files have stopped changing."""

    def __init__(self, dbt: Dbt) -> None:
        project = dbt.project
        self.settled: dict[tuple[str, date], list[LandedFile]] = {}
        self.is_arriving = False
        self.outages: list[str] = []
        for entity in dbt.graph.entities:
            try:
                days = landed_days(project, entity)
            except PiiAssetsError as error:  # one partner's server must not stop the others
                self.outages.append(str(error))
                continue
            quiet = {day: files for day, files in days.items() if not is_arriving(project, files)}
            self.settled |= {(entity, day): files for day, files in quiet.items()}
            self.is_arriving |= len(quiet) < len(days)
        files = [(place, file) for place, of_day in self.settled.items() for file in of_day]
        self.cursor = Cursor(
            project=_project_version(dbt),
            files=fingerprint([(*place, file.name, file.stamp) for place, file in files]),
            count=len(files),
            newest=max((file.changed for _, file in files), default=0),
        )

    def has_changed_since(self, before: Cursor) -> bool:
        now = self.cursor
        if now.project != before.project:
            return bool(before.project or self.settled)
        if self.is_arriving or self.outages:  # days drop out for a while, which is no news
            return now.newest > before.newest or now.count > before.count
        return now.files != before.files

    def changed_days(self, before: Cursor) -> list[date]:
        """The days with a newer file; all of them if the project has changed, or none has one."""
        since = before.newest if before.project == self.cursor.project else 0
        days = self.settled.items()
        newer = [day for (_, day), files in days if any(file.changed > since for file in files)]
        return newer or [day for _, day in self.settled]


def _project_version(dbt: Dbt) -> str:
    """A fingerprint of the project, with its files' times, so that saving one retries a run."""
    project, graph = dbt.project, dbt.graph
    saved = [*project.entity_files, project.root / SETTINGS_FILE, project.root / ".env"]
    return fingerprint(
        project.env,
        [(str(table.id), table.definition) for table in graph],
        graph.broken,
        [path.stat().st_mtime_ns for path in saved if path.exists()],
    )
