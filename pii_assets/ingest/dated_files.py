"""The files that an entity's `files` pattern names. They are only ever read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.project.folder import Project
from pii_assets.reading import has_known_format
from pii_assets.schema.address import is_url
from pii_assets.schema.file_pattern import DATE, checked_pattern, day_in, split_pattern
from pii_assets.schema.files import read_yaml
from pii_assets.storage import folder_at, landing_of
from pii_assets.storage.archives import is_packed
from pii_assets.storage.base import Folder, StoredFile


class DatedFiles:
    def __init__(self, project: Project, pattern: str) -> None:
        self._project = project
        self._place, self._names = split_pattern(pattern.replace("{env}", project.env))

    @property
    def _folder(self) -> Folder:
        if is_url(self._place) or self._place.startswith(("/", "~")):
            return folder_at(self._project, self._place)
        return folder_at(self._project, f"{self._project.settings.landing}/{self._place}")

    @property
    def folder(self) -> str:
        return self._folder.shown

    @property
    def shown(self) -> str:
        return f"{self.folder}/{self._names}"

    def __iter__(self) -> Iterator[tuple[date, StoredFile]]:
        for file in self._folder.files(deep="/" in self._names):
            if day := day_in(file.name, self._names):
                yield day, file

    def lookalikes(self) -> Iterator[str]:
        """The addresses of the data files that have all the words of the pattern, fit or not."""
        words = set(re.findall(r"[^\W\d_]{2,}", self._names.replace(DATE, " ").lower()))
        words = {word for word in words if not _is_data(f"a.{word}") and word != "gz"}
        for file in self._folder.files(deep="/" in self._names):
            if _is_data(file.name) and all(word in file.name.lower() for word in words):
                yield file.address

    def day_of(self, address: str) -> date | None:
        """The day of a file, given as messages show it, if it is one of these."""
        start = f"{self.folder}/"
        return day_in(address[len(start) :], self._names) if address.startswith(start) else None

    def is_below(self, place: str) -> bool:
        """Whether these files lie in this folder of `landing/`."""
        return f"{self.folder}/".startswith(f"{landing_of(self._project).shown}/{place}/")


def _is_data(name: str) -> bool:
    return has_known_format(name) or is_packed(name)


def dated_files(project: Project, entity: str) -> DatedFiles | None:
    file = project.file_of(entity)
    return _named_in(project, file) if file else None


def all_dated_files(project: Project) -> dict[str, DatedFiles]:
    found = {path.stem: _named_in(project, path) for path in project.entity_files}
    return {entity: files for entity, files in found.items() if files}


def _named_in(project: Project, entity_file: Path) -> DatedFiles | None:
    """Read only `files` from an entity file, so that the sensor survives its other errors."""
    with suppress(UsageError, ValueError):
        if isinstance(pattern := read_yaml(entity_file, entity_file.name).get("files"), str):
            return DatedFiles(project, checked_pattern(pattern))
    return None
