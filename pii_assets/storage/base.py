"""What the pipeline asks of a folder. A place in one is written with `/`."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from pii_assets.diagnosis import Diagnosis

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class StoredFile(ABC):
    name: str
    """Below the place that was listed."""
    modified: float
    changed: float
    """When it was last written or moved; a copy may keep its old `modified`."""
    stamp: str
    """Changes whenever the content may have."""

    @property
    @abstractmethod
    def checksum(self) -> str:
        """SHA-256, so that a content is the same one in any folder."""

    @abstractmethod
    def on_disk(self) -> AbstractContextManager[Path]:
        """The content that was listed. Raises if it has changed meanwhile."""


class Folder(ABC):
    shown: str
    """Its name in messages."""

    @abstractmethod
    def entries(self, place: str = "") -> dict[str, bool]:
        """The names directly in a place, and whether each is a folder."""

    @abstractmethod
    def files(self, place: str) -> Iterator[StoredFile]:
        """All below a place, except what editors and transfers leave behind."""

    @abstractmethod
    def put(self, file: Path, place: str) -> None:
        """Copy a file to a place, where it appears whole."""

    @abstractmethod
    def staging(self) -> AbstractContextManager[Path]:
        """An empty folder on this machine, to fill for `publish`."""

    @abstractmethod
    def publish(self, staged: Path, place: str) -> None:
        """Replace a place's files. Its manifest is never seen beside other files than its own."""

    @abstractmethod
    def remove(self, place: str) -> None:
        """Delete a place with all its files, if it is there."""

    @abstractmethod
    def move(self, place: str, target: str) -> None:
        """Move a file, replacing what is at the target."""

    @abstractmethod
    def diagnose(self, subject: str, *, write: bool, holds_pii: bool) -> Diagnosis: ...
