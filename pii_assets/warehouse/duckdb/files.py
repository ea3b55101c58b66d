"""The layers' files: where they are, and attaching them."""

import logging
import secrets
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from pii_assets.errors import PiiAssetsError
from pii_assets.macros import macros_for
from pii_assets.project.folder import Project
from pii_assets.warehouse.duckdb.copying import copy_whole, wal_of
from pii_assets.warehouse.local import explain
from pii_assets.warehouse.tables import OPEN_LAYERS

log = logging.getLogger("pii_assets")


def file_of(project: Project, layer: str) -> Path:
    return project.warehouse / f"{layer}.duckdb"


def work_folder(project: Project) -> Path:
    """Private. It holds the working copies, and files that are being written or were replaced."""
    return project.warehouse / ".work"


class LayerFiles:
    """Attaches the layers' files for reading."""

    def __init__(self, project: Project, db: duckdb.DuckDBPyConnection) -> None:
        self._project = project
        self._db = db
        self._macros = macros_for("duckdb")
        self._work = work_folder(project)

    def attach(self, layers: Collection[str]) -> None:
        self._start, waiting = time.monotonic(), False
        while held := next((layer for layer in layers if not self._attach_layer(layer)), None):
            # Letting go of the other files keeps two waiters from holding each other up.
            self.detach()
            shown = self._project.shown(file_of(self._project, held))
            if time.monotonic() - self._start >= self._project.settings.wait_seconds:
                raise PiiAssetsError(
                    f"{shown} is open for writing, in a run or another program. "
                    "Close that program, or let it open the file read-only, and try again."
                )
            if not waiting:
                log.warning("Waiting for %s, which a run or another program has open.", shown)
            waiting = True
            time.sleep(0.2)

    def detach(self) -> None:
        # After a fatal error nothing answers, and closing the connection is all that is left.
        with suppress(duckdb.Error):
            for (name,) in self._db.execute("show databases").fetchall():
                if name != "memory":
                    self._db.execute(f"detach {self._macros.sql_name(name)}")

    def _attach_layer(self, layer: str) -> bool:
        """Attach a layer's file, or a copy of it. False if it has to be waited for."""
        path = file_of(self._project, layer)
        if not path.exists():
            return True
        if layer not in OPEN_LAYERS:
            return self._attach(path, layer, "(read_only)")
        # No run writes this file, so a lock or a log that does not fit it is an analyst's.
        try:
            if self._attach(path, layer, "(read_only)"):
                return True
        except PiiAssetsError:
            if not wal_of(path).exists():
                raise
        return self._attach_snapshot(path, layer)

    def _attach_snapshot(self, path: Path, layer: str) -> bool:
        """Attach a copy of a file, and unlink that copy at once."""
        snapshot = self._work / f"{layer}.{secrets.token_hex(4)}.snapshot"
        try:
            self._work.mkdir(mode=0o700, exist_ok=True)
            copy_whole(path, snapshot)
            return self._attach(snapshot, layer, "(read_only)")
        except (PermissionError, FileNotFoundError):  # not our folder, or a run has cleared it
            return False
        finally:
            with suppress(OSError):
                snapshot.unlink()

    def _attach(self, path: Path, layer: str, options: str = "") -> bool:
        """Attach a file. False if another program's lock is in the way."""
        try:
            self._db.execute(f"attach {self._macros.sql_literal(str(path))} as {layer} {options}")
        except duckdb.Error as error:
            if "lock" in str(error).partition(str(path))[0] or "already attached" in str(error):
                return False
            shown = self._project.shown(file_of(self._project, layer))
            raise PiiAssetsError(f"{shown} cannot be opened. {explain(str(error))}") from None
        return True
