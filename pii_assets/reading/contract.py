"""What goes into a read, what comes out, and the limits. Light enough to import without DuckDB."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

from pii_assets.errors import OutOfMemory, PiiAssetsError

MEGABYTE = 2**20
MAX_RECORD_BYTES = 16 * MEGABYTE
MAX_DOCUMENT_BYTES = 100 * MEGABYTE
MAX_SHEET_CELLS = 30_000_000
MAX_COLUMNS = 5000
MAX_NESTING = 64

NOT_A_RECORD = "not a record"
"""Ends the problem of a row that is set aside without being a fault of the file."""


@dataclass(frozen=True)
class ReadOptions:
    """The entity keys that settle what a file leaves open."""

    records: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    """Counted from 1. With 0 there is no header, and the columns are numbered."""
    label_rows: int | Literal["guess"] | None = None
    """The further header rows below it. Only `scan` and `add` guess."""
    backslash_escapes: bool | None = None

    @classmethod
    def of(cls, keys: Mapping[str, Any]) -> Self:
        return cls(**{option.name: keys.get(option.name) for option in fields(cls)})


Signs = dict[int, list[str]]
"""What shows how a file writes dates and numbers, by each column's place in its `columns`."""


@dataclass(frozen=True)
class FileProfile:
    """What a file held."""

    records: int
    columns: list[list[str]]
    tabular: bool
    signs: Signs
    labels: dict[str, list[str]] = field(default_factory=dict)
    """What the further header rows say of each column, by its name, from the top."""
    label_rows: int = 0
    """They are set aside, and so count among the `records`."""
    backslash_escapes: bool = False
    member_ends: tuple[int, ...] = ()
    """In an archive of several members, the number of each one's last record."""

    @property
    def rows(self) -> int:
        """The number of records, less the label rows."""
        return self.records - self.label_rows


class UnreadableFile(PiiAssetsError):
    """The message holds neither the file's name nor any of its content."""


class UnclearHeader(UnreadableFile):
    """No row is plainly the header."""


class UnclearLabels(UnreadableFile):
    """The row below the header could be labels or a record."""


class ReadOutOfMemory(UnreadableFile, OutOfMemory):
    """A higher memory limit may let the file be read."""


DAMAGED = (
    "it is cut short, damaged, or not in the format that its name says. "
    "If it is still being written, run again later; otherwise have it delivered again."
)
NOT_DECODABLE = (
    "it is not text in the expected encoding (UTF-8 or UTF-16 by default). Save it as UTF-8, or "
    "set `encoding` in the entity file, such as `encoding: cp1252`."
)
RECORD_TOO_LARGE = (
    f"a record is larger than the limit of {MAX_RECORD_BYTES // MEGABYTE} MB. If it is a JSON "
    "document that wraps many records, name their array with `records` in the entity file; "
    "in a CSV file, look for a quote that is never closed."
)
TOO_MANY_COLUMNS = (
    f"it has more than the limit of {MAX_COLUMNS} columns. Deliver fewer, and use lists "
    "in place of objects whose keys are ids."
)
TOO_DEEP = f"it is nested deeper than the limit of {MAX_NESTING} levels. Deliver it flatter."
