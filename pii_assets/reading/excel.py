"""Excel and OpenDocument workbooks."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, time, timedelta
from itertools import chain, islice
from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from pii_assets.reading.contract import FileProfile, ReadOptions, UnreadableFile
from pii_assets.reading.header import HEAD_ROWS, find_header
from pii_assets.reading.non_records import mark_non_records
from pii_assets.reading.sheet_size import check_sheet_sizes
from pii_assets.reading.target import Target, literal

_BATCH_ROWS = 10_000


def read_excel(target: Target, path: Path, options: ReadOptions) -> FileProfile:
    check_sheet_sizes(path)
    with _workbook(path) as workbook:
        name = options.sheet
        sheet = _only_sheet(workbook) if name is None else _named_sheet(workbook, name)
    if sheet is None or sheet.start is None:
        return FileProfile(0, [], True, {})
    rows = ([_value(cell) for cell in row] for row in sheet.iter_rows())
    head = list(islice(rows, sheet.start[0] + HEAD_ROWS + (options.header_row or 0)))
    texts = [["" if cell is None else str(cell) for cell in row] for row in head]
    header = find_header(texts, options)
    if header is None:
        return FileProfile(0, [], True, {})
    lines = _json_lines(header.names, chain(head[header.index + 1 :], rows))
    records = 0
    while batch := "\n".join(islice(lines, _BATCH_ROWS)):
        records += target.append(f"select unnest(split({literal(batch)}, chr(10))) as content")
    if records:
        mark_non_records(target, header.names, header.label_rows)
    return header.profile(records)


def worksheet_names(path: Path) -> list[str]:
    with _workbook(path) as workbook:
        sheets = workbook.sheets_metadata
        return [about.name for about in sheets if about.typ == SheetTypeEnum.WorkSheet]


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            yield workbook
    except PasswordError:
        raise UnreadableFile("it is protected by a password. Save it without one.") from None
    except CalamineError:
        raise UnreadableFile(
            "it is cut short, damaged, or not a workbook. Open it and save it again as .xlsx."
        ) from None


def _named_sheet(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    for own in workbook.sheet_names:
        if own.strip().casefold() == name.strip().casefold():
            return workbook.get_sheet_by_name(own, load_merged_cells=False)
    raise UnreadableFile("it has no sheet of the name that `sheet` gives. Correct the entity file.")


def _only_sheet(workbook: CalamineWorkbook) -> CalamineSheet | None:
    sheets = (
        workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    )
    used = list(islice((sheet for sheet in sheets if sheet.start is not None), 2))
    if len(used) > 1:
        # Sheets are often named after people, so the message lists none.
        raise UnreadableFile(
            "several of its sheets hold data. Name the one to read with `sheet` in the entity file."
        )
    return used[0] if used else None


def _json_lines(names: list[str], rows: Iterator[list[object]]) -> Iterator[str]:
    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
    for row in rows:
        if any(cell is not None and str(cell).strip() for cell in row):
            yield encode(dict(zip(names, row, strict=True)))


def _value(cell: object) -> object:
    if isinstance(cell, str):
        return cell or None
    if isinstance(cell, float):  # a workbook stores whole numbers this way too
        return int(cell) if cell.is_integer() and abs(cell) <= 2**53 else cell
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return f"PT{cell.total_seconds():.15g}S"
    return cell
