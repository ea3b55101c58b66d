"""What `doctor` says of the DuckDB files."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from pii_assets.diagnosis import Diagnosis
from pii_assets.project.folder import Project
from pii_assets.warehouse.duckdb.files import file_of
from pii_assets.warehouse.tables import LAYERS, RESTRICTED_LAYERS


def diagnose_files(project: Project) -> Iterator[Diagnosis]:
    for layer in LAYERS:
        path = file_of(project, layer)
        shown = shlex.quote(project.shown(path))
        if not os.access(next(p for p in (path, *path.parents) if os.path.lexists(p)), os.W_OK):
            yield Diagnosis(layer, "failed", f"You cannot write {shown}. Run as its owner.")
        elif not path.exists():
            yield Diagnosis(layer, "ok", f"The first run makes {shown}.")
        elif layer not in RESTRICTED_LAYERS:
            yield Diagnosis(layer, "ok", f"{shown} is there.")
        elif path.stat().st_mode & 0o077:
            yield Diagnosis(layer, "failed", f"Others may open raw PII. Run `chmod 600 {shown}`.")
        else:
            yield Diagnosis(layer, "ok", f"Only its owner can read {shown}.")
    if _would_show_new_files(project.warehouse):
        shown = shlex.quote(project.shown(project.warehouse))
        yield Diagnosis(
            "warehouse",
            "warn",
            "Others may read raw PII in DuckDB's log and spill files during a run. Run "
            f"`chmod 700 {shown}`, or to let analysts in, `setfacl -d -m g::-,o::- {shown}`.",
        )


def _would_show_new_files(folder: Path) -> bool:
    """Whether other accounts could read a file that DuckDB makes there, as it does its logs."""
    if not (os.access(folder, os.W_OK) and folder.stat().st_mode & 0o011):
        return False
    # Only a real file shows what the umask and the folder's default ACL come to.
    probe = folder / f".probe-{os.getpid()}"
    probe.touch()
    mode = probe.stat().st_mode
    probe.unlink()
    return bool(mode & 0o044)
