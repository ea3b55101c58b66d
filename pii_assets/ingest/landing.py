"""The files in `landing/<entity>/<day>/`, and those of `files`. A run never changes them."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime
from pathlib import Path

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.dated_files import all_dated_files, dated_files
from pii_assets.project.folder import Project
from pii_assets.redaction import redact_path
from pii_assets.storage import landing_of
from pii_assets.storage.base import StoredFile

LandedFile = StoredFile
"""Its name is that below its day's folder, or below the folder of `files`."""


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
    found = [*_in_day_folders(project, entity), *(dated_files(project, entity) or ())]
    once = {file.address: (day, file) for day, file in found if day <= today()}
    days: dict[date, list[LandedFile]] = defaultdict(list)
    for day, file in sorted(once.values(), key=lambda pair: (pair[1].modified, pair[1].name)):
        days[day].append(file)
    return dict(sorted(days.items()))


def _in_day_folders(project: Project, entity: str) -> Iterator[tuple[date, LandedFile]]:
    for file in landing_of(project).files(entity):
        folder, _, name = file.name.partition("/")
        if name and (day := day_named(folder)):
            yield day, replace(file, folder=f"{file.folder}/{folder}", name=name)


def own_files(project: Project, entity: str) -> list[StoredFile]:
    """What is in `landing/<entity>/`, less what any entity reads there as its `files`."""
    others = all_dated_files(project).values()
    files = landing_of(project).files(entity)
    return [file for file in files if not any(dated.day_of(file.address) for dated in others)]


def is_named(project: Project, given: Path, entity: str, day: date, name: str) -> bool:
    """Whether `given` names a delivered file: by its whole path or URL, or by the end of that."""
    if given.name != Path(name).name:
        return False
    dated = dated_files(project, entity)
    folders = [f"{landing_of(project).shown}/{entity}/{day}", *([dated.folder] if dated else [])]
    return any(
        given.resolve() == (project.root / place).resolve()
        or place.parts[-len(given.parts) :] == given.parts
        for place in (Path(folder, name) for folder in folders)
    )


def is_arriving(project: Project, files: list[LandedFile]) -> bool:
    quiet_since = time.time() - project.settings.settle_seconds
    return any(file.changed > quiet_since for file in files)


def land(project: Project, file: Path, entity: str, day: date, name: str) -> str:
    """Copy a file into its day's folder, where it appears whole. Returns its place."""
    landing, place = landing_of(project), f"{entity}/{day}/{name}"
    landing.put(file, place)
    return f"{landing.shown}/{place}"


def delete_day(project: Project, entity: str, day: date) -> None:
    landing_of(project).remove(f"{entity}/{day}")


def misplaced(project: Project) -> list[str]:
    """A note on each file or folder that looks like a delivery, but that no run will load."""
    landing, notes, dated = landing_of(project), [], all_dated_files(project).values()
    for entity in (name for name, is_folder in landing.entries().items() if is_folder):
        folder = f"{landing.shown}/{entity}"
        if any(files.is_below(entity) for files in dated):
            notes += _unmatched(project, entity)
        elif entity not in project.entities:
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
    return notes + _nearly_fitting(project)


def _nearly_fitting(project: Project) -> list[str]:
    """Notes on the files outside `landing/` whose names almost fit an entity's `files`."""
    dated, landing = all_dated_files(project).values(), f"{landing_of(project).shown}/"
    alike = set[str]()
    for files in dated:
        if not files.folder.startswith(landing):
            with suppress(PiiAssetsError):  # the entity's load reports an outage
                alike.update(files.lookalikes())
    left = (a for a in alike if not (a.startswith(landing) and "/" in a.removeprefix(landing)))
    return _not_loaded(sorted(a for a in left if not any(files.day_of(a) for files in dated)))


def _unmatched(project: Project, place: str) -> list[str]:
    in_days = _in_day_folders(project, place) if place in project.entities else ()
    taken = {file.address for _, file in in_days}
    return _not_loaded([f.address for f in own_files(project, place) if f.address not in taken])


def _not_loaded(left: list[str]) -> list[str]:
    if not left:
        return []
    more = f", nor are {len(left) - 1:,} more" * (len(left) > 1)
    fix = "No entity's `files` fits the name: mend one, or draft one with `pii-assets add`."
    return [f"{redact_path(left[0])} is not loaded{more}. {fix}"]
