"""Marker files in `landing/` that say that people were erased or files withdrawn.

If the lists are lost, they stop a rebuild from bringing those rows back. With `state` set, nothing
is written to a `landing/` in the project's folder, and they lie beside the exports.

A reminder's name is the id of a request or the checksum of a file, and nothing personal.
"""

import logging
import tempfile
from collections.abc import Collection
from pathlib import Path

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.lists import LEADING_ENV
from pii_assets.project.folder import Project
from pii_assets.schema.address import is_url
from pii_assets.storage import folder_at, landing_of
from pii_assets.storage.base import Folder

FOLDER = ".pii_assets"
_TEXT = "pii-assets will not load these files without its lists of erasures and withdrawals.\n"
log = logging.getLogger("pii_assets")


def of_erasure(request_id: str) -> str:
    return f"erased-{request_id}"


def of_withdrawal(env: str, checksum: str) -> str:
    return f"withdrawn-{env}-{checksum}"


def places(project: Project) -> list[Folder]:
    """The folders that may have reminders. New ones go into the last."""
    settings = project.settings
    landing = project.root / Path(settings.landing).expanduser()
    is_in_project = not is_url(settings.landing) and landing.resolve().is_relative_to(project.root)
    if project.is_state_moved and is_in_project:
        return [landing_of(project), folder_at(project, settings.exports)]
    return [landing_of(project)]


def reminders(project: Project) -> set[str]:
    """The names of the reminders that apply to this environment."""
    starts = (of_erasure(""), of_withdrawal(LEADING_ENV, ""), of_withdrawal(project.env, ""))
    names = (name for place in places(project) for name in place.entries(FOLDER))
    return {name for name in names if name.startswith(starts)}


def leave_reminders(project: Project, names: Collection[str]) -> None:
    """Write those that are missing. If the folder is read-only, only warn."""
    place = places(project)[-1]
    if not (missing := names and set(names) - reminders(project)):
        return
    try:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(_TEXT)
            file.flush()
            for name in missing:
                place.put(Path(file.name), f"{FOLDER}/{name}")
    except (PiiAssetsError, OSError):
        log.warning(
            "%s/%s cannot be written, so a rebuild from `landing/` alone would not notice that "
            "people were erased or files withdrawn. Let pii-assets write that folder.",
            place.shown,
            FOLDER,
        )
