"""What the pipeline asks of a folder. A place in one is written with `/`."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from pii_assets.diagnosis import Diagnosis

MANIFEST = "manifest.json"


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def name_on_disk(name: str) -> str:
    """A name for a copy that any disk takes. The readers go by its end."""
    return name.rpartition("/")[2][-60:]


@dataclass(frozen=True)
class StoredFile(ABC):
    folder: str
    """The place that was listed, as messages show it."""
    name: str
    """Below that."""
    modified: float
    changed: float
    """When it was last written or moved; a copy may keep its old `modified`."""
    stamp: str
    """Changes whenever the content may have."""

    @property
    def address(self) -> str:
        return f"{self.folder}/{self.name}"

    @property
    @abstractmethod
    def checksum(self) -> str:
        """The SHA-256 of the content, whatever kind of folder it is in."""

    @abstractmethod
    def on_disk(self) -> AbstractContextManager[Path]:
        """A local path with the file's content. Raises if it has changed since it was listed."""


class Folder(ABC):
    shown: str
    """Its name in messages."""

    @abstractmethod
    def entries(self, place: str = "") -> dict[str, bool]:
        """The names directly in a place, and whether each is a folder."""

    @abstractmethod
    def files(self, place: str = "", *, deep: bool = True) -> Iterator[StoredFile]:
        """All in or below a place, except what editors and transfers leave behind."""

    @abstractmethod
    def put(self, file: Path, place: str) -> None:
        """Copy a file to a place, where it appears whole."""

    @abstractmethod
    def staging(self) -> AbstractContextManager[Path]:
        """An empty folder on this machine, to fill for `publish`."""

    @abstractmethod
    def publish(self, staged: Path, place: str) -> None:
        """Replace a place's files, so that a manifest is only ever seen beside its own."""

    @abstractmethod
    def remove(self, place: str) -> None:
        """Delete a place with all its files, if it is there."""

    @abstractmethod
    def move(self, place: str, target: str) -> None:
        """Move a file, replacing what is at the target."""

    @abstractmethod
    def diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis: ...

    def kept_copies(self) -> list[str]:
        """How deleted files can still be had, each with the way to end that."""
        return []
