"""Files in `landing/` that say the lists have entries, so that a rebuild from it alone notices.

A reminder's name is the id of a request or the checksum of a file, and nothing personal.
"""

import logging
import tempfile
from collections.abc import Collection
from pathlib import Path

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.lists import LEADING_ENV
from pii_assets.project.folder import Project
from pii_assets.storage import landing_of

FOLDER = ".pii_assets"
_TEXT = "pii-assets will not load these files without its lists of erasures and withdrawals.\n"
log = logging.getLogger("pii_assets")


def of_erasure(request_id: str) -> str:
    return f"erased-{request_id}"


def of_withdrawal(env: str, checksum: str) -> str:
    return f"withdrawn-{env}-{checksum}"


def reminders(project: Project) -> set[str]:
    """Those that count in this environment."""
    starts = (of_erasure(""), of_withdrawal(LEADING_ENV, ""), of_withdrawal(project.env, ""))
    return {name for name in landing_of(project).entries(FOLDER) if name.startswith(starts)}


def leave_reminders(project: Project, names: Collection[str]) -> None:
    landing = landing_of(project)
    if not (missing := names and set(names) - reminders(project)):
        return
    try:
        with tempfile.NamedTemporaryFile("w") as file:
            file.write(_TEXT)
            file.flush()
            for name in missing:
                landing.put(Path(file.name), f"{FOLDER}/{name}")
    except (PiiAssetsError, OSError):
        log.warning(
            "%s/%s cannot be written, so a rebuild from there alone would not notice that people "
            "were erased or files withdrawn. Let pii-assets write that folder.",
            landing.shown,
            FOLDER,
        )
