"""The files in `landing/<entity>/<day>/`. A run never changes them."""

import time
from collections import defaultdict
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from pii_assets.project.folder import Project
from pii_assets.redaction import redact_path
from pii_assets.storage import landing_of
from pii_assets.storage.base import StoredFile

LandedFile = StoredFile
"""Its name is that below its day's folder."""


def today() -> date:
    return datetime.now(UTC).date()


def day_named(name: str) -> date | None:
    try:
        day = date.fromisoformat(name)
    except ValueError:
        return None
    return day if str(day) == name else None


def landed_days(project: Project, entity: str) -> dict[date, list[LandedFile]]:
    """Each day's files, in their order of arrival. A day that has not begun is left for then."""
    days: dict[date, list[LandedFile]] = defaultdict(list)
    for file in sorted(landing_of(project).files(entity), key=lambda f: (f.modified, f.name)):
        folder, _, name = file.name.partition("/")
        if name and (day := day_named(folder)) and day <= today():
            days[day].append(replace(file, name=name))
    return dict(sorted(days.items()))


def is_arriving(project: Project, files: list[LandedFile]) -> bool:
    quiet_since = time.time() - project.settings.settle_seconds
    return any(file.changed > quiet_since for file in files)


def land(project: Project, file: Path, entity: str, day: date) -> str:
    """Copy a file into its day's folder, where it appears whole. Returns its place."""
    landing, place = landing_of(project), f"{entity}/{day}/{file.name}"
    landing.put(file, place)
    return f"{landing.shown}/{place}"


def delete_day(project: Project, entity: str, day: date) -> None:
    landing_of(project).remove(f"{entity}/{day}")


def misplaced(project: Project) -> list[str]:
    """What lies in `landing/` where no run will take it."""
    landing, notes = landing_of(project), []
    for entity in (name for name, is_folder in landing.entries().items() if is_folder):
        folder = f"{landing.shown}/{entity}"
        if entity not in project.entities:
            notes.append(f"{redact_path(folder)} has no entity. Draft one with `pii-assets add`.")
        elif not project.entities[entity].source_table:
            for name, is_folder in landing.entries(entity).items():
                day = day_named(name) if is_folder else None
                if day is None:
                    fix = f"Move its data to {folder}/<YYYY-MM-DD>/."
                    notes.append(f"{folder}/{redact_path(name)} is not loaded. {fix}")
                elif day > today():
                    notes.append(f"{folder}/{name} is loaded when that day begins in UTC.")
        elif landing.entries(entity):
            notes.append(f"{folder} is not loaded, since that entity has a `source_table`.")
    return notes
