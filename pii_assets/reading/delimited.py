"""CSV and TSV."""

import csv
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice
from math import inf
from pathlib import Path

from pii_assets.reading import backslashes
from pii_assets.reading.contract import (
    MAX_RECORD_BYTES,
    MEGABYTE,
    FileProfile,
    ReadOptions,
    UnreadableFile,
)
from pii_assets.reading.csv_rows import read_rows
from pii_assets.reading.layout import Layout, find_layout
from pii_assets.reading.non_records import mark_non_records
from pii_assets.reading.target import Target
from pii_assets.reading.text import TextFile


def read_delimited(target: Target, path: Path, options: ReadOptions) -> FileProfile:
    """Read a CSV or TSV file.

    Unless the entity says so, backslashes count as escapes only if fewer rows are broken that way.
    """
    file = TextFile(path, options.encoding, bool(options.backslash_escapes))
    if options.backslash_escapes is not None:
        return _read(target, file, options)[0]
    profile, broken = _attempt(target, file, options)
    if broken and file.has_escaped_quote():
        target.clear()
        profile, still_broken = _attempt(target, TextFile(path, options.encoding, True), options)
        if still_broken >= broken:
            target.clear()
            return _read(target, file, options)[0]
    if isinstance(profile, UnreadableFile):
        raise profile
    return profile


def _attempt(
    target: Target, file: TextFile, options: ReadOptions
) -> tuple[FileProfile | UnreadableFile, float]:
    """The outcome of a read, and how many rows it found broken."""
    try:
        return _read(target, file, options)
    except UnreadableFile as error:
        return error, inf


def _read(target: Target, file: TextFile, options: ReadOptions) -> tuple[FileProfile, int]:
    layout = find_layout(file, options)
    if layout is None:
        return FileProfile(0, [], True, {}), 0
    with ThreadPoolExecutor(1) as thread:
        counting = thread.submit(file.count_lines, layout.line_end[-1])
        try:
            records, broken = read_rows(target, file, layout)
        finally:
            # A line over the limit explains whatever else went wrong.
            lines, size = counting.result()
    if size > MAX_RECORD_BYTES and records + layout.lines_above + bool(layout.header_row) != lines:
        _refuse_endless_cell(file, layout)
    if records:
        mark_non_records(target, layout.header.names, layout.header.label_rows)
    return replace(layout.header.profile(records), backslash_escapes=file.escaped), broken


def _refuse_endless_cell(file: TextFile, layout: Layout) -> None:
    """Refuse a quoted cell over the size limit, which DuckDB would silently drop."""
    with file.open() as text:
        lines = islice(
            map(backslashes.hidden, text) if file.escaped else text, layout.lines_above, None
        )
        try:
            deque(csv.reader(lines, delimiter=layout.delimiter), 0)
        except csv.Error:
            raise UnreadableFile(
                f"a quoted cell is larger than the limit of {MAX_RECORD_BYTES // MEGABYTE} MB. "
                "Look for a quote that is never closed."
            ) from None
