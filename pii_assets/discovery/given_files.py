"""The files that `add` is given: one by one, as a folder, or at a URL."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import SecretStr

from pii_assets.discovery.file_names import is_data, shown_path
from pii_assets.errors import UsageError
from pii_assets.project.folder import Project
from pii_assets.reading import is_stray
from pii_assets.schema.address import is_url, without_password
from pii_assets.schema.file_pattern import fitting
from pii_assets.storage import folder_at
from pii_assets.storage.base import StoredFile
from pii_assets.storage.disk import disk_file


def with_logins(project: Project, sources: Sequence[str]) -> Project:
    """The project with the passwords from these URLs, which are written nowhere."""
    given = [SecretStr(url) for url in sources if is_url(url) and without_password(url) != url]
    logins = [*given, *project.settings.sftp_logins]
    return replace(project, settings=project.settings.model_copy(update={"sftp_logins": logins}))


def given_files(project: Project, source: str) -> tuple[list[StoredFile], list[StoredFile]]:
    """A source's data files, and the other files of its folder."""
    path = Path(source)
    if not (is_url(source) or path.is_dir()):
        return [_one_file(project, path)], []
    found = _at_url(project, source) if is_url(source) else _in_folder(project, path)
    if not (data := [file for file in found if is_data(file.name)]):
        shown = shown_path(without_password(source))
        raise UsageError(f"{shown}: no data file is there. Check the path and the files' endings.")
    return data, [file for file in found if not is_data(file.name)]


def _one_file(project: Project, path: Path) -> StoredFile:
    if not path.is_file():
        raise UsageError(f"{shown_path(path)}: there is no such file. Give the path of a file.")
    if is_stray(path.name):
        raise UsageError(f"{shown_path(path)}: runs skip files with names like this. Rename it.")
    return disk_file(project.shown(_absolute(project, path.parent)), path.name, path)


def _in_folder(project: Project, path: Path) -> list[StoredFile]:
    if project.root.is_relative_to(path.resolve()):
        raise UsageError("That folder holds the project itself. Name the files, or their folder.")
    return list(folder_at(project, str(_absolute(project, path))).files())


def _absolute(project: Project, folder: Path) -> Path:
    """A folder's absolute path, with links resolved only if it is outside the project."""
    plain = Path(os.path.normpath(folder.absolute()))
    return plain if plain.is_relative_to(project.root) else folder.resolve()


def _at_url(project: Project, url: str) -> list[StoredFile]:
    folder, (parent, _, last) = folder_at(project, url), url.rpartition("/")
    may_be_files = is_url(parent) and ("*" in last or is_data(last))
    beside = folder_at(project, parent).files(deep=False) if may_be_files else ()
    return [file for file in beside if fitting(file.name, last)] or list(folder.files())
