"""The layers' files in a run, which no reader holds up."""

import logging
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import duckdb

from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project
from pii_assets.warehouse.duckdb.copying import WriteLog, copy_whole, delete, wal_of
from pii_assets.warehouse.duckdb.files import LayerFiles, file_of
from pii_assets.warehouse.duckdb.holders import is_open, is_open_for_writing
from pii_assets.warehouse.duckdb.old_files import OldFiles
from pii_assets.warehouse.duckdb.storage import is_too_new, newer_parts, write_anew
from pii_assets.warehouse.duckdb.working_copy import WorkingCopy
from pii_assets.warehouse.local import guarded
from pii_assets.warehouse.tables import LAYERS, OPEN_LAYERS

_BYTES_COPIED_A_SECOND = 500_000_000
log = logging.getLogger("pii_assets")


class WritableFiles(LayerFiles):
    """Attaches the open layers as working copies, and the restricted ones in place."""

    def __init__(self, project: Project, db: duckdb.DuckDBPyConnection) -> None:
        super().__init__(project, db)
        self._work.mkdir(mode=0o700, exist_ok=True)
        self._old_files = OldFiles(self._work)
        self._writes = WriteLog(db)
        self._copies: dict[str, WorkingCopy] = {}

    def attach(self, layers: Collection[str]) -> None:
        super().attach(layers)
        self._old_files.delete_unread()
        for layer in filter(lambda layer: is_too_new(self._db, layer), layers):
            if parts := newer_parts(self._db, layer):
                log.warning("DuckDB 1.4 cannot open %s, which has: %s.", layer, ", ".join(parts))
            else:
                log.info("Writing %s anew, so that DuckDB 1.4 and later open it.", layer)
                self._write_anew(layer)
                super().attach([layer])

    def publish(self, layer: str) -> None:
        """Show readers what has been written. If that fails, nothing more can be written."""
        if layer in self._copies:
            copy = self._published(layer)
            self._copies[layer] = copy
            if not self._attach(copy.path, layer):
                raise BlockingIOError(f"{self._project.shown(copy.path)} is open elsewhere.")

    def purge(self) -> None:
        """Write every file anew: deleted rows stay in a file's free blocks, and a copy has none."""
        for layer in reversed(LAYERS):
            self._write_anew(layer)
        self.delete_old_files()

    def delete_old_files(self) -> set[str]:
        """Delete replaced files. Returns the layers of which a program still reads an old one."""
        for snapshot in self._work.glob("*.snapshot"):
            snapshot.unlink(missing_ok=True)
        being_read = {layer for layer, copy in self._copies.items() if is_open(copy.published)}
        return being_read | self._old_files.delete_all()

    def close(self) -> None:
        """Publish the rest. After a fatal error that is left to the next run."""
        try:
            with suppress(duckdb.Error):
                self._db.execute("select 1")  # fails after a fatal error
                for layer in list(self._copies):
                    self._published(layer).put_away()
                self._writes.close()
        finally:
            self.detach()

    def detach(self) -> None:
        self._copies.clear()
        super().detach()

    def _published(self, layer: str) -> WorkingCopy:
        """Detach a layer's working copy, and publish it."""
        with guarded():
            self._db.execute(f"checkpoint {layer}; detach {layer}")
            copy = self._copies.pop(layer)
            written = self._writes.take(copy.path)
        try:
            copy.publish(written)
        except OSError:
            self.detach()  # to a run that went on, the layer would look empty
            raise
        return copy

    def _attach_layer(self, layer: str) -> bool:
        path = file_of(self._project, layer)
        if not path.exists():
            self._write_anew(layer, is_empty=True)
        if layer in OPEN_LAYERS:
            return self._attach_copy(path, layer)
        while not self._attach(path, layer):
            if is_open_for_writing(path):  # perhaps by a tool that loads tables into the lake
                return False
            # Most readers, such as `status`, are gone sooner than a large file is copied.
            if time.monotonic() - self._start < path.stat().st_size / _BYTES_COPIED_A_SECOND:
                time.sleep(0.05)
            else:
                copy_whole(path, new := self._work / f"{layer}.new")
                self._old_files.replace(path, new)
                return self._attach(path, layer)
        return True

    def _attach_copy(self, path: Path, layer: str) -> bool:
        copy = WorkingCopy(path, self._work)
        copy.take_up()
        try:
            is_attached = self._attach(copy.path, layer)
        except PiiAssetsError:
            if copy.is_resumed or not wal_of(copy.path).exists():
                raise
            wal_of(copy.path).unlink()  # an analyst wrote it, for a file that has been replaced
            is_attached = self._attach(copy.path, layer)
        self._copies[layer] = copy
        return is_attached

    def _write_anew(self, layer: str, *, is_empty: bool = False) -> None:
        """Write the file beside its place, so that a kill leaves no half of one, and detach."""
        path, new = file_of(self._project, layer), self._work / f"{layer}.new"
        delete(path.with_suffix(".new"))  # where a killed run of 0.2.0 left it
        with guarded():
            write_anew(self._db, new, None if is_empty else layer)
            wal_of(path).unlink(missing_ok=True)
            self._old_files.replace(path, new)
            self._db.execute(f"detach database if exists {layer}")
        if copy := self._copies.pop(layer, None):
            copy.discard()
