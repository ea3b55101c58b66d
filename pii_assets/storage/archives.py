"""Open zip archives and PGP-encrypted files, in private scratch space and within a limit."""

import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, NamedTuple

from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder
from pii_assets.reading import UnreadableFile, has_known_format, is_stray
from pii_assets.reading.contract import DAMAGED, MEGABYTE
from pii_assets.schema.file_pattern import fitting
from pii_assets.storage.base import name_on_disk

PGP = (".gpg", ".pgp", ".asc")
ALWAYS_ALLOWED_BYTES = 100 * MEGABYTE
MAX_MEMBERS = 10_000
MAX_LAYERS = 3


class Member(NamedTuple):
    name: str
    """Its path in the archive; empty for a file that is no archive."""
    path: Path


def is_packed(name: str) -> bool:
    return name.lower().endswith((".zip", *PGP))


def is_selected(member: str, patterns: Sequence[str]) -> bool:
    """Whether the end of a member's path fits one of the patterns."""
    parts = member.split("/")
    return any(fitting("/".join(parts[-1 - p.count("/") :]), p) for p in patterns)


@contextmanager
def unpacked(project: Project, file: Path, patterns: Sequence[str] = ()) -> Iterator[list[Member]]:
    """The plain files in a file, or those that fit a pattern."""
    if not (is_packed(file.name) and file.is_file()):
        yield [Member("", file)]
        return
    with scratch_folder(project) as folder:
        unpacker = _Unpacker(project, folder, file.stat().st_size, patterns)
        try:
            members = list(unpacker.members(Member("", file), MAX_LAYERS))
        except OSError as error:
            raise UnreadableFile(
                f"it cannot be unpacked: {error.strerror}. Check the file and the room on the disk."
            ) from None
        if not members:
            cause = "no member fits `members`" if patterns else "it holds no data file"
            raise UnreadableFile(f"{cause}. Check the archive and the entity file.")
        yield members


class _Unpacker:
    def __init__(self, project: Project, folder: Path, size: int, patterns: Sequence[str]) -> None:
        self._project = project
        self._patterns = patterns
        # A member's own path is never used, so it cannot lead anywhere.
        self._folders = (folder / str(number) for number in count())
        self._limit = max(ALWAYS_ALLOWED_BYTES, size * project.settings.max_expansion)
        self._bytes = self._members = 0

    def members(self, file: Member, layers: int) -> Iterator[Member]:
        if not is_packed(file.path.name):
            yield file
            return
        if not layers:
            raise UnreadableFile(f"it is packed more than {MAX_LAYERS} times. Deliver it plainer.")
        is_zip = file.path.suffix.lower() == ".zip"
        for inner in self._unzipped(file) if is_zip else [self._decrypted(file)]:
            yield from self.members(inner, layers - 1)

    def _decrypted(self, file: Member) -> Member:
        from pii_assets.storage.pgp import decrypt

        path = self._place(file.path.stem)
        own_name = decrypt(self._project, file.path, partial(self._write, path))
        # `customers.pgp` says inside what it holds.
        if not (has_known_format(path.name) or is_packed(path.name)):
            ending = re.search(r"(\.\w{1,7}){1,2}$", own_name, re.ASCII)
            path = path.rename(f"{path}{ending[0]}") if ending else path
        return Member(file.name, path)

    def _unzipped(self, file: Member) -> Iterator[Member]:
        try:
            with zipfile.ZipFile(file.path) as archive:
                for name, entry in self._wanted(archive, file.name):
                    path = self._place(name)
                    with archive.open(entry) as content:
                        self._write(path, content)
                    yield Member(name, path)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError):
            raise UnreadableFile(DAMAGED) from None

    def _wanted(self, archive: zipfile.ZipFile, outer: str) -> list[tuple[str, zipfile.ZipInfo]]:
        wanted = []
        for entry in sorted(archive.infolist(), key=lambda e: (e.date_time, e.filename)):
            path = f"{outer}/{entry.filename}".replace("\\", "/")
            name = "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
            is_data = not path.endswith("/") and not any(map(is_stray, name.split("/")))
            is_asked = not self._patterns or is_selected(name, self._patterns)
            if name and is_data and (is_asked or name.lower().endswith(".zip")):
                wanted.append((name, entry))
        self._members += len(wanted)
        if self._members > MAX_MEMBERS:
            raise UnreadableFile(f"it has more than the limit of {MAX_MEMBERS:,} files. Split it.")
        self._check_room(sum(entry.file_size for _, entry in wanted))
        if any(entry.flag_bits & 1 for _, entry in wanted):
            raise UnreadableFile("it has a zip password. Have it encrypted with PGP instead.")
        # Python unpacks the other methods in memory, however large the result.
        if {e.compress_type for _, e in wanted} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise UnreadableFile("it is compressed in an unusual way. Have it zipped with Deflate.")
        return wanted

    def _place(self, name: str) -> Path:
        folder = next(self._folders)
        folder.mkdir()
        return folder / name_on_disk(name)

    def _write(self, path: Path, content: IO[bytes]) -> None:
        with path.open("xb") as copy:
            while chunk := content.read(MEGABYTE):
                self._check_room(len(chunk))
                self._bytes += copy.write(chunk)

    def _check_room(self, size: int) -> None:
        if self._bytes + size > self._limit:
            times = self._project.settings.max_expansion
            raise UnreadableFile(
                f"it expands past the limit of {ALWAYS_ALLOWED_BYTES // MEGABYTE} MB and {times} "
                "times its size. If you trust it, raise the setting `max_expansion`."
            )
