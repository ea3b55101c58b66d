"""Find the header among a table's first rows, and give each column its name and labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import mode

from pii_assets.reading.contract import (
    MAX_COLUMNS,
    TOO_MANY_COLUMNS,
    FileProfile,
    ReadOptions,
    UnclearHeader,
    UnreadableFile,
)
from pii_assets.reading.labels import declared_labels, guessed_labels, label_text

HEAD_ROWS = 100
_VALUE = re.compile(r"^\W*\d[\d\W]*$|\d{4}-\d\d|\w@\w")
_EMAIL = re.compile(r"\w@[\w-]+\.\w")
_SET_HEADER_ROW = "Set `header_row` in the entity file to the header's row number, counted from 1."


@dataclass(frozen=True)
class Header:
    index: int
    """Among the file's rows; -1 if there is none."""
    names: list[str]
    label_rows: int = 0
    labels: dict[str, list[str]] = field(default_factory=dict)

    def profile(self, records: int) -> FileProfile:
        columns = [[name] for name in self.names]
        return FileProfile(records, columns, True, {}, self.labels, self.label_rows)


def filled(row: Sequence[str]) -> int:
    return sum(1 for cell in row if cell.strip())


def find_header(rows: Sequence[Sequence[str]], options: ReadOptions) -> Header | None:
    """Find the header among a table's first rows. None if they are all blank."""
    used = [index for index, row in enumerate(rows) if filled(row)]
    if not used:
        return None
    if options.header_row == 0:
        return Header(-1, unique_names([""] * mode(len(rows[index]) for index in used)))
    if options.header_row:
        if options.header_row - 1 not in used:
            raise UnreadableFile(f"row {options.header_row} is empty or missing. {_SET_HEADER_ROW}")
        return _header_at(rows, options.header_row - 1, options)
    index = _below_titles(rows, used)
    if options.label_rows and (top := _top_of_split_header(rows, index)) is not None:
        header = _header_at(rows, top, options)
        if header.label_rows:
            return header
    if index != used[0] and not _stands_out(rows, index):
        raise UnclearHeader(
            f"the header could be row {used[0] + 1} or row {index + 1}. {_SET_HEADER_ROW}"
        )
    # A record taken for the header would be lost, and its values shown as column names.
    if any(_EMAIL.search(cell) for cell in rows[index]):
        raise UnclearHeader(
            f"row {index + 1} holds values, not column names. Add a header, or set `header_row` "
            "in the entity file to its row number, or to 0 if there is none."
        )
    return _header_at(rows, index, options)


def _top_of_split_header(rows: Sequence[Sequence[str]], end: int) -> int | None:
    """A row above `end` that has a title's gaps, but names what the next row leaves blank."""
    for index, (row, below) in enumerate(pairwise(rows[: end + 1])):
        pairs = [(bool(a.strip()), bool(b.strip())) for a, b in zip(row, below, strict=False)]
        interlock = (True, False) in pairs and (False, True) in pairs
        if interlock and filled(row) > 1 and not _has_values(row):
            return index
    return None


def _header_at(rows: Sequence[Sequence[str]], index: int, options: ReadOptions) -> Header:
    below = [row for row in rows[index + 1 :] if filled(row)]
    width = _width(rows[index], below)
    if width > MAX_COLUMNS:
        raise UnreadableFile(TOO_MANY_COLUMNS)
    if not options.label_rows:
        return Header(index, unique_names(rows[index][:width]))
    top, *rest = (
        [cell.strip() for cell in row[:width]] + [""] * (width - len(row))
        for row in (rows[index], *below)
    )
    if options.label_rows == "guess":
        count = guessed_labels(top, rest)
    else:
        count = declared_labels(top, rest, options.label_rows)
    if not count:
        return Header(index, unique_names(top))
    own = [[label_text(row[p]) for row in rest[:count] if row[p]] for p in range(width)]
    names = unique_names([cell or "".join(own[p][:1]) for p, cell in enumerate(top)])
    labels, question = {}, ""
    for name, cell, texts in zip(names, top, own, strict=True):
        # A question is written once, over the first of its choices.
        question = cell or question
        labels[name] = [question, *texts] if question and texts and not cell else texts
    return Header(index, names, count, labels)


def _width(header: Sequence[str], below: Sequence[Sequence[str]]) -> int:
    """The number of columns. A separator that only the header ends in starts none."""
    named = max(place for place, cell in enumerate(header, 1) if cell.strip())
    short = [len(row) for row in below if named <= len(row) < len(header)]
    width = mode(short) if short else len(header)
    return width if len(short) > sum(1 for row in below if filled(row[width:])) else len(header)


def _below_titles(rows: Sequence[Sequence[str]], used: list[int]) -> int:
    """The first row that is about as wide as the table."""
    # One overlong row must not make the header look like a title, so the width is the second best.
    widths = sorted(filled(rows[index]) for index in used)
    width = widths[-2] if len(widths) > 2 else widths[-1]
    for index in used:
        row = rows[index]
        set_apart = index + 1 < len(rows) and not filled(rows[index + 1])
        unnamed_index = len(row) == width and filled(row) == width - 1 and not row[0].strip()
        if unnamed_index or filled(row) >= width or (filled(row) > width / 2 and not set_apart):
            return index
        if filled(row) > width / 2 and len(row) >= width and not _has_values(row):
            return index
    return used[0]


def _has_values(row: Sequence[str]) -> bool:
    return any(_VALUE.search(cell.strip()) for cell in row)


def _stands_out(rows: Sequence[Sequence[str]], index: int) -> bool:
    """Whether a row below a title is plainly the header: only names, and unlike its neighbours."""
    if _has_values(rows[index]):
        return False
    narrow_titles = all(2 * filled(row) <= filled(rows[index]) for row in rows[:index])
    set_apart = narrow_titles and not filled(rows[index - 1])
    return set_apart or any(map(_has_values, rows[index + 1 :]))


def unique_names(header: Sequence[str]) -> list[str]:
    """Trim the names, and make them unique: a blank becomes `column_3`, and a repeat `email_2`."""
    if len(header) > MAX_COLUMNS:
        raise UnreadableFile(TOO_MANY_COLUMNS)
    given = [cell.replace("\ufeff", "").replace("\0", "").strip() for cell in header]
    reserved = {name.lower() for name in given}
    names: dict[str, str] = {}
    for position, cell in enumerate(given, 1):
        name = stem = cell or f"column_{position}"
        count = 1
        while name.lower() in names or (name != cell and name.lower() in reserved):
            count += 1
            name = f"{stem}_{count}"
        names[name.lower()] = name
    return list(names.values())
