"""Open a text file for Python, or present it to DuckDB as UTF-8."""

import codecs
import glob
import gzip
import io
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TextIO

from pii_assets.reading import backslashes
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


def _whole_lines(text: TextIO) -> Iterator[str]:
    while chunk := text.read(MEGABYTE):
        yield chunk + text.readline(MAX_RECORD_BYTES)


class TextFile:
    def __init__(self, path: Path, encoding: str | None, escaped: bool = False) -> None:
        """If it is `escaped`, its `head` and `source` have stand-ins for backslash escapes."""
        self._path, self.escaped = path, escaped
        # Browsers unpack downloads and keep the name, so the first bytes decide.
        with path.open("rb") as file:
            self._zipped = file.read(2) == b"\x1f\x8b"
        with self._bytes() as file:
            shown = json.detect_encoding(file.read(4))
        try:
            self._encoding = codecs.lookup(encoding or shown).name
            "".encode(self._encoding)  # codecs such as base64 are not for text
        except LookupError:
            raise UnreadableFile(
                "the given `encoding` is not a known one. "
                "Use a name such as cp1252, latin-1 or shift-jis in the entity file."
            ) from None
        marked = shown == "utf-8-sig"
        self._plain = self._encoding == "utf-8" and not (self._zipped or marked)
        if marked and self._encoding not in ("utf-8", "utf-8-sig"):
            raise UnreadableFile(
                "it is marked as UTF-8, but another `encoding` is given. "
                "Remove that from the entity file, or save the file in that encoding."
            )

    def _bytes(self) -> gzip.GzipFile | io.BufferedReader:
        return gzip.open(self._path) if self._zipped else self._path.open("rb")

    @contextmanager
    def open(self, newline: str | None = "") -> Iterator[TextIO]:
        encoding = "utf-8-sig" if self._encoding == "utf-8" else self._encoding
        with self._bytes() as raw, io.TextIOWrapper(raw, encoding, newline=newline) as text:
            yield text

    def head(self, size: int) -> str:
        with self.open() as text:
            head = text.read(size)
        if "\0" in head[:8]:  # UTF-16 decodes without an error in most encodings
            raise UnreadableFile(NOT_DECODABLE)
        return backslashes.hidden(head) if self.escaped else head

    def has_escaped_quote(self) -> bool:
        with self.open() as text:
            return any('\\"' in lines for lines in _whole_lines(text))

    @contextmanager
    def source(self, skip: int = 0, unify_lines: bool = False) -> Iterator[str]:
        """The path and compression arguments of a DuckDB reader, less the first `skip` lines."""
        if self._plain and not (skip or unify_lines or self.escaped):
            yield f"{exact_path(self._path)}, compression = 'uncompressed'"
            return
        # The copy has no name, so not even a killed run leaves personal data behind.
        with (
            self.open(None if unify_lines else "") as text,
            tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as copy,
        ):
            for _ in range(skip):
                text.readline()
            chunks = _whole_lines(text)
            copy.writelines(map(backslashes.hidden, chunks) if self.escaped else chunks)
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
        """The last character that is not blank. Raises UnicodeError for a wrong encoding."""
        last = ""
        with self.open() as text:
            while chunk := text.read(MEGABYTE):
                last = chunk.rstrip()[-1:] or last
        return last
