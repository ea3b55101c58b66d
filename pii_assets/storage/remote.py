"""A folder elsewhere, reached through fsspec."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from fsspec import AbstractFileSystem

from pii_assets.diagnosis import Diagnosis
from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder
from pii_assets.reading import is_stray
from pii_assets.schema.address import Address
from pii_assets.storage.base import MANIFEST, Folder, StoredFile, checksum_of, name_on_disk

Info = dict[str, Any]
"""What fsspec knows of a file."""


@dataclass(frozen=True)
class RemoteFile(StoredFile):
    path: str
    source: "RemoteFolder"
    failures: list[PiiAssetsError] = field(default_factory=list)

    @cached_property
    def checksum(self) -> str:
        try:
            with self.on_disk() as path:
                return checksum_of(path)
        except PiiAssetsError as error:
            # Loading it will fail that one day, and say why. It could be a withdrawn file.
            self.failures.append(error)
            return f"unreadable-{self.stamp}"

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        if self.failures:
            raise self.failures[0]
        with self.source.staging() as folder:
            copy, stamp = folder / name_on_disk(self.name), None
            with self.source.connected() as system, suppress(FileNotFoundError):
                self.source.download(system, self.path, copy)
                stamp, _ = self.source.version(system.info(self.path))
            if stamp != self.stamp:
                raise PiiAssetsError("it was replaced during the run. Run again.")
            yield copy


class RemoteFolder(Folder):
    def __init__(self, project: Project, address: Address) -> None:
        self.shown = str(address)
        self._project = project
        self._address = address

    @abstractmethod
    def _connect(self) -> AbstractFileSystem: ...

    @abstractmethod
    def _explain(self, error: Exception) -> str | None:
        """The cause and the next step, for the errors that are not a failed transfer."""

    @abstractmethod
    def version(self, info: Info) -> tuple[str, float]:
        """A file's stamp, and when it was written."""

    @contextmanager
    def connected(self) -> Iterator[AbstractFileSystem]:
        """Yield the file system. Its errors are replaced, since they quote file names."""
        try:
            yield self._connect()
        except PiiAssetsError:
            raise
        except Exception as error:
            failed = (
                f"A transfer with {self._address.server} failed ({type(error).__name__}). "
                "Check the network and the room on both disks, and run again."
            )
            raise PiiAssetsError(self._explain(error) or failed) from None

    def _path(self, place: str) -> str:
        return "/".join(filter(None, (self._address.host, self._address.path, place)))

    def _listed(self, place: str, *, deep: bool) -> dict[str, Info]:
        """The entries below a place, by name. A missing place is empty; a missing bucket fails."""
        path, found = self._path(place), None
        with self.connected() as system:
            with suppress(FileNotFoundError):
                found = None if deep else system.ls(path, detail=True)
            if found is None:
                found = system.find(path, detail=True).values()
        start = path.rstrip("/") + "/"
        # A console marks an empty folder with an object whose name ends in a slash.
        below = (i for i in found if i["name"].startswith(start) and not i["name"].endswith("/"))
        return {info["name"].removeprefix(start): info for info in below}

    def entries(self, place: str = "") -> dict[str, bool]:
        listed = sorted(self._listed(place, deep=False).items())
        return {name: info["type"] == "directory" for name, info in listed if not is_stray(name)}

    def files(self, place: str = "", *, deep: bool = True) -> Iterator[StoredFile]:
        folder = f"{self.shown}/{place}".rstrip("/")
        for name, info in sorted(self._listed(place, deep=deep).items()):
            if info["type"] == "file" and all(p and not is_stray(p) for p in name.split("/")):
                stamp, written = self.version(info)
                yield RemoteFile(folder, name, written, written, stamp, info["name"], self)

    def download(self, system: AbstractFileSystem, path: str, copy: Path) -> None:
        system.get_file(path, str(copy))

    def put(self, file: Path, place: str) -> None:
        with self.connected() as system:
            system.put_file(str(file), self._path(place))

    def staging(self) -> AbstractContextManager[Path]:
        return scratch_folder(self._project)

    def publish(self, staged: Path, place: str) -> None:
        """Replace a place's files one by one. The manifest is removed first and written last."""
        self.remove(place)
        for file in sorted(staged.iterdir(), key=lambda file: file.name == MANIFEST):
            self.put(file, f"{place}/{file.name}")

    def remove(self, place: str) -> None:
        names = sorted(self._listed(place, deep=True), key=lambda name: (name != MANIFEST, name))
        with self.connected() as system:
            for name in names:
                with suppress(FileNotFoundError):
                    system.rm_file(self._path(f"{place}/{name}"))

    def move(self, place: str, target: str) -> None:
        # `mv` would take brackets in a name for a pattern.
        with self.connected() as system:
            system.cp_file(self._path(place), self._path(target))
            system.rm_file(self._path(place))

    def diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis:
        try:
            return self._diagnose(subject, write=write, holds_pii=holds_pii)
        except PiiAssetsError as error:
            return Diagnosis(subject, "failed", str(error))

    def _diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis:
        self.entries()
        untried = " Writing was not tried." * write
        return Diagnosis(subject, "ok", f"This account can list {self.shown}.{untried}")
