"""A folder on this machine."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.reading import is_stray
from pii_assets.storage.base import Folder, StoredFile, checksum_of


@dataclass(frozen=True)
class DiskFile(StoredFile):
    path: Path

    @property
    def checksum(self) -> str:
        return _checksum(self.path, self.stamp)

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        yield self.path
        if not self.path.exists() or _stamp(self.path.stat()) != self.stamp:
            raise PiiAssetsError("it is still being written. Run again when it has arrived.")


def _stamp(stat: os.stat_result) -> str:
    return f"{stat.st_size}-{stat.st_mtime_ns}-{stat.st_ctime_ns}"


@lru_cache(maxsize=100_000)
def _checksum(path: Path, stamp: str) -> str:
    try:
        return checksum_of(path)
    except OSError:
        # Loading it will fail that one day, and say why.
        return f"unreadable-{stamp}"


def _listed(folder: Path) -> list[os.DirEntry[str]]:
    entries = os.scandir(folder) if folder.is_dir() else ()
    return sorted((entry for entry in entries if not is_stray(entry.name)), key=lambda e: e.name)


def _paths_below(folder: Path, *, deep: bool, prefix: str = "") -> Iterator[tuple[str, Path]]:
    for entry in _listed(folder):
        if entry.is_file():
            yield prefix + entry.name, folder / entry.name
        elif deep and entry.is_dir():
            yield from _paths_below(folder / entry.name, deep=deep, prefix=f"{prefix}{entry.name}/")


def disk_file(folder: str, name: str, path: Path) -> DiskFile:
    name, stat = os.fsencode(name).decode(errors="replace"), path.stat()
    return DiskFile(folder, name, stat.st_mtime, stat.st_ctime, _stamp(stat), path)


class DiskFolder(Folder):
    def __init__(self, root: Path, shown: str) -> None:
        self._root = root
        self.shown = shown

    def entries(self, place: str = "") -> dict[str, bool]:
        return {entry.name: entry.is_dir() for entry in _listed(self._root / place)}

    def files(self, place: str = "", *, deep: bool = True) -> Iterator[StoredFile]:
        folder = f"{self.shown}/{place}".rstrip("/")
        return (disk_file(folder, *found) for found in _paths_below(self._root / place, deep=deep))

    def put(self, file: Path, place: str) -> None:
        target = self._root / place
        if not (target.exists() and target.samefile(file)):
            target.parent.mkdir(parents=True, exist_ok=True)
            unfinished = target.with_name(f".{target.name}.part")
            try:
                Path(shutil.copyfile(file, unfinished)).replace(target)
            except BaseException:
                with suppress(OSError):
                    unfinished.unlink(missing_ok=True)
                    for emptied in Path(place).parents[:-1]:
                        (self._root / emptied).rmdir()
                raise

    @contextmanager
    def _workplace(self, name: str) -> Iterator[Path]:
        """An unused path on the same disk, so that a move is one step."""
        path = self._root / f".{name}"
        if path.exists():
            shutil.rmtree(path)
        yield path
        if path.exists():
            shutil.rmtree(path)

    @contextmanager
    def staging(self) -> Iterator[Path]:
        with self._workplace("incoming") as folder:
            folder.mkdir(parents=True)
            try:
                yield folder
            finally:
                shutil.rmtree(folder, ignore_errors=True)

    def publish(self, staged: Path, place: str) -> None:
        target = self._root / place
        target.parent.mkdir(exist_ok=True)
        with self._workplace("outgoing") as old:
            if target.exists():
                target.rename(old)
            staged.rename(target)

    def remove(self, place: str) -> None:
        target = self._root / place
        with self._workplace("outgoing") as old:
            if target.exists():
                target.rename(old)

    def move(self, place: str, target: str) -> None:
        os.renames(self._root / place, self._root / target)

    def diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis:
        nearest = next(path for path in (self._root, *self._root.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            return Diagnosis(subject, "failed", f"{nearest} is no folder. Move it away.")
        if not os.access(nearest, os.W_OK if write else os.R_OK):
            verb = "write" if write else "read"
            return Diagnosis(subject, "failed", f"You cannot {verb} {nearest}. Ask its owner.")
        if not write and nearest != self._root:
            return Diagnosis(subject, "warn", f"{self.shown} does not exist. Create it.")
        return Diagnosis(subject, "ok", f"{self.shown} is a folder on this machine.")
