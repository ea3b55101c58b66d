"""Open a text file for Python, or present it to DuckDB as UTF-8."""

import codecs
import glob
import gzip
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from pii_assets.reading.contract import (
    MAX_RECORD_BYTES,
    MEGABYTE,
    NOT_DECODABLE,
    RECORD_TOO_LARGE,
    UnreadableFile,
)
from pii_assets.reading.target import literal


def exact_path(path: Path) -> str:
    """A path as SQL that DuckDB takes for neither a pattern nor an address."""
    return literal(glob.escape(str(path.absolute())))


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._path = path
        try:
            self._encoding = codecs.lookup(encoding or "utf-8").name
            "".encode(self._encoding)  # codecs such as base64 are not for text
        except LookupError:
            raise UnreadableFile(
                "`encoding` in the entity file is not a known encoding. "
                "Use a name such as cp1252, latin-1 or utf-16."
            ) from None
        with path.open("rb") as file:
            start = file.read(3)
        # Browsers unpack downloads and keep the name, so the first bytes decide.
        self._zipped = start.startswith(b"\x1f\x8b")
        marked = start == codecs.BOM_UTF8
        self._plain = self._encoding == "utf-8" and not (self._zipped or marked)
        if marked and self._encoding not in ("utf-8", "utf-8-sig"):
            raise UnreadableFile(
                "it is marked as UTF-8, but the entity file names another `encoding`. "
                "Remove that key, or save the file in that encoding."
            )

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        encoding = "utf-8-sig" if self._encoding == "utf-8" else self._encoding
        with (
            gzip.open(self._path) if self._zipped else self._path.open("rb") as raw,
            io.TextIOWrapper(raw, encoding, newline=newline) as text,
        ):
            yield text

    def head(self, size: int) -> str:
        with self.open() as text:
            head = text.read(size)
        if "\0" in head[:8]:  # UTF-16 without its mark is valid UTF-8
            raise UnreadableFile(NOT_DECODABLE)
        return head

    @contextmanager
    def source(self, skip: int = 0, unify_lines: bool = False) -> Iterator[str]:
        """The path and compression arguments of a DuckDB reader, less the first `skip` lines."""
        if self._plain and not (skip or unify_lines):
            yield f"{exact_path(self._path)}, compression = 'uncompressed'"
            return
        # The copy has no name, so not even a killed run leaves personal data behind.
        with (
            self.open(None if unify_lines else "") as text,
            tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy,
        ):
            for _ in range(skip):
                text.readline()
            shutil.copyfileobj(text, copy, MEGABYTE)
            copy.seek(0)
            yield f"'/dev/fd/{copy.fileno()}', compression = 'uncompressed'"

    def count_lines(self, line_end: str = "\n") -> tuple[int, int]:
        """The number of lines and of characters. Refuses a line that is over the limit."""
        lines = size = unended = 0
        with self.open() as text:
            # Bytes are quicker to count, and in UTF-8 as good as characters.
            stream: IO[Any] = text.buffer if self._plain else text
            end = line_end.encode() if self._plain else line_end
            for chunk in iter(partial(stream.read, MEGABYTE), end[:0]):
                last = chunk.rfind(end)
                unended = unended + len(chunk) if last < 0 else len(chunk) - last - 1
                if unended > MAX_RECORD_BYTES:
                    raise UnreadableFile(RECORD_TOO_LARGE)
                # Three times as quick as `count`.
                lines += len(chunk) - len(chunk.replace(end, end[:0]))
                size += len(chunk)
        return lines + bool(unended), size

    def last_character(self) -> str:
        """Blanks aside. Decodes the whole file, so it raises UnicodeError for a wrong encoding."""
        last = ""
        with self.open() as text:
            while chunk := text.read(MEGABYTE):
                last = chunk.rstrip()[-1:] or last
        return last
