"""Land a file under a name that is safe to publish and replaces no earlier delivery."""

import hashlib
import shlex
import tempfile
from contextlib import suppress
from datetime import date
from itertools import count
from pathlib import Path

from pii_assets.discovery.file_names import holds_pii, split_name
from pii_assets.ingest.landing import day_named, land
from pii_assets.project.folder import Project
from pii_assets.storage import landing_of


def place_in_landing(project: Project, file: Path) -> tuple[str, date] | None:
    """The entity and day of a file that has been delivered already."""
    path = file.parent.resolve()
    parts = path.relative_to(project.landing).parts if path.is_relative_to(project.landing) else ()
    day = day_named(parts[1]) if len(parts) > 1 else None
    return (parts[0], day) if day else None


def land_safely(project: Project, file: Path, entity: str, day: date) -> tuple[str, list[str]]:
    """Its place, and what the user should know about it."""
    landing = landing_of(project)
    folder = f"{landing.shown}/{entity}/{day}"
    landed = {other.name: other.checksum for other in landing.files(f"{entity}/{day}")}
    with file.open("rb") as content:
        checksum = hashlib.file_digest(content, "sha256").hexdigest()
    if same := next((name for name in landed if landed[name] == checksum), None):
        fix = f"Its name looks personal and would be published. Rename it in {folder}/."
        return f"{folder}/{same}", [fix] if holds_pii(same) else []
    stem, ending = split_name(file.name)
    notes = []
    if holds_pii(file.name):
        stem = entity
        notes.append("Its name looks personal and would be published, so the copy has another.")
    names = (f"{stem}_{number}{ending}" if number > 1 else stem + ending for number in count(1))
    # Some file systems do not tell the cases apart.
    name = next(name for name in names if name.lower() not in map(str.lower, landed))
    if name != stem + ending:
        notes.append(
            "That day has a different file of this name, and both will be loaded. If this one "
            f"replaces it: pii-assets withdraw {shlex.quote(f'{folder}/{stem}{ending}')}"
        )
    return _land_as(project, file, name, entity, day), notes


def _land_as(project: Project, file: Path, name: str, entity: str, day: date) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        link = Path(scratch, name)
        link.symlink_to(file.resolve())
        try:
            return land(project, link, entity, day)
        except BaseException:
            folder = project.landing / entity / str(day)
            with suppress(OSError):
                (folder / f".{name}.part").unlink(missing_ok=True)
                folder.rmdir()
                folder.parent.rmdir()
            raise
