"""An open layer is written in a private copy, so that a run never locks the file that is read.

To publish, the two files change places, and the parts that were written are copied to the old
one. So the whole file is copied only if somebody is reading the old one, or has changed it.
"""

import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pii_assets.warehouse.duckdb.copying import Parts, copy_parts, copy_whole, version_of, wal_of
from pii_assets.warehouse.duckdb.holders import is_open
from pii_assets.warehouse.duckdb.old_files import OldFiles


class WorkingCopy:
    """A layer's private copy. Its name has the source's version, and `spare` or `in_use`."""

    def __init__(self, published: Path, folder: Path) -> None:
        self.published = published
        self._folder = folder
        self._old_files = OldFiles(folder)
        self._version = version_of(published)
        self.is_resumed = self.path.exists()
        """Whether a killed run left it. Then nothing says which of its parts are new."""

    @property
    def path(self) -> Path:
        return self._named("in_use")

    def _named(self, state: str) -> Path:
        return self._folder / f"{self.published.stem}.copy.{self._version}.{state}"

    def take_up(self) -> None:
        spare = self._named("spare")
        if self.is_resumed:
            self.discard(but=(self.path, wal_of(self.path)))
        elif spare.exists() and not is_open(spare):
            self.discard(but=(spare,))
            spare.replace(self.path)
        else:
            self._copy()

    def put_away(self) -> None:
        """Keep the copy as a spare. It must be the same as the published file."""
        self.path.replace(self._named("spare"))

    def discard(self, but: Collection[Path] = ()) -> None:
        """Delete the layer's copies, of whichever version."""
        for file in sorted(self._folder.glob(f"{self.published.stem}.copy.*")):
            if file not in but:
                file.unlink()

    def publish(self, written: Parts) -> None:
        """Make the detached copy the published file, and get a new copy."""
        if not (written or self.is_resumed):
            return
        new, before = self.path, self._version
        self._version = version_of(new)
        wal_of(self.published).unlink(missing_ok=True)
        old = self._old_files.replace(self.published, new)
        is_resumed, self.is_resumed = self.is_resumed, False
        if old and not is_resumed and _is_free(old) and version_of(old) == before:
            copy_parts(self.published, old, written)
            if version_of(self.published) == self._version:
                old.replace(self.path)
                return
        self._old_files.delete_unread()
        self._copy()

    def _copy(self) -> None:
        self.discard()
        unfinished = self._named("unfinished")
        self._version = copy_whole(self.published, unfinished)
        with suppress(FileNotFoundError):
            shutil.copyfile(wal_of(self.published), wal_of(self.path))
        unfinished.replace(self.path)


def _is_free(path: Path) -> bool:
    """Whether it can be changed with nobody noticing. A backup may be a link to it."""
    return path.stat().st_nlink == 1 and not is_open(path)
