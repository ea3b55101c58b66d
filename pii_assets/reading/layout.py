"""Work out a delimited file's delimiter and header. DuckDB's sniffer silently skips rows."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from pii_assets.reading import backslashes
from pii_assets.reading.contract import (
    MAX_RECORD_BYTES,
    MEGABYTE,
    RECORD_TOO_LARGE,
    ReadOptions,
    UnreadableFile,
)
from pii_assets.reading.header import HEAD_ROWS, Header, filled, find_header
from pii_assets.reading.text import TextFile

_DELIMITERS = ("\t", ";", "|", ",")
NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Header
    lines_above: int
    line_end: str
    escaped: bool

    @property
    def header_row(self) -> int:
        """The header's row, counted from 1, or 0 for none. A quoted line break starts no row."""
        return self.header.index + 1


def find_layout(file: TextFile, options: ReadOptions) -> Layout | None:
    """Find a file's delimiter and header. None if it is empty."""
    head = file.head(MEGABYTE)
    csv.field_size_limit(MAX_RECORD_BYTES)
    lines = list(islice(io.StringIO(head, newline=""), 50 * HEAD_ROWS))
    declared = re.match(r'"?sep=(.)"?[,;\t]*[\r\n]', head, re.IGNORECASE)
    if declared:
        lines[0] = "\n"
    delimiter = _given_delimiter(options) or (declared and declared[1])
    delimiter = delimiter or _find_delimiter(lines, options.header_row)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ")
    rows, ends = [], [0]
    for row in islice(reader, HEAD_ROWS + (options.header_row or 0)):
        rows.append([*map(backslashes.resolved, row)] if file.escaped else row)
        ends.append(reader.line_num)
    header = find_header(rows, options)
    whole = sum(map(len, lines)) < MEGABYTE and len(lines) < 50 * HEAD_ROWS
    if header is None:
        if whole and reader.line_num == len(lines):
            return None
        raise UnreadableFile("its first rows are blank. Set `header_row` in the entity file.")
    index = header.index
    if index < 0:
        line_end = _line_end(lines[ends[1] - 1])
        return Layout(delimiter, header, int(bool(declared)), line_end, file.escaped)
    text = "".join(lines[ends[index] : ends[index + 1]])
    if ends[index + 1] == len(lines) and not whole:
        raise UnreadableFile(RECORD_TOO_LARGE)
    if ends[index + 1] > ends[index] + 1 and text.count('"') % 2:
        raise UnreadableFile("a quote in the header is never closed. Close or remove it.")
    _refuse_misplaced_quote(text, delimiter)
    return Layout(delimiter, header, ends[index], _line_end(text), file.escaped)


def _refuse_misplaced_quote(header: str, delimiter: str) -> None:
    """Refuse a header with a stray quote, below which DuckDB would silently find no rows."""
    unpadded = header if delimiter == " " else re.sub('" +(?!")', '"', header)
    try:
        next(csv.reader([unpadded], delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        raise UnreadableFile(
            'the header has a misplaced quote. Write a quote inside a quoted name as "".'
        ) from None


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :] or "\n"


def _given_delimiter(options: ReadOptions) -> str | None:
    delimiter = "\t" if options.delimiter in ("\\t", "tab") else options.delimiter
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise UnreadableFile('`delimiter` in the entity file must be one character, such as ";".')
    return delimiter


def _find_delimiter(lines: list[str], header_row: int | None) -> str:
    scores = {delimiter: _score(lines, delimiter, header_row) for delimiter in _DELIMITERS}
    best = max(scores.values())
    winners = [delimiter for delimiter, score in scores.items() if score == best]
    if not best[0]:
        return NO_DELIMITER
    if len(winners) > 1:
        raise UnreadableFile(
            f"its cells could be divided by {' or by '.join(map(repr, winners))}. "
            "Set `delimiter` in the entity file."
        )
    return winners[0]


def _score(lines: list[str], delimiter: str, header_row: int | None) -> tuple[int, int]:
    """How many of the first rows split into the same number of cells, and that number."""
    start = max((header_row or 1) - 1, 0)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, start, start + HEAD_ROWS // 4) if filled(row)]
    if not widths or (header_row and widths[0] == 1):
        return 0, 0
    counts = Counter(width for width in widths if width > 1)
    if widths[0] > 1:
        # Splitting the header counts for more than splitting decimal commas below it.
        counts[widths[0]] += 1
    elif counts.total() < 2 or counts.total() <= widths.count(1) - 3:
        return 0, 0  # one column, with a stray delimiter here and there
    return max((count, width) for width, count in counts.items())
