"""Distinguish a header's extra rows (questions, import ids, units) from the first records."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress

from pii_assets.reading.contract import UnclearLabels

Row = Sequence[str]
"""Trimmed cells, one for each column."""

_MOST_GUESSED = 4
_MISSING = re.compile(r"(?i)[-?.]*|\W?(n\W?a|na[nt]|null|none|n|unknown|missing|tbd)\W?")
_KINDS_OF_ANSWER = ("Response", "Open-Ended Response")
_EMAIL = re.compile(r"\S+@\S+\.\w+")


def declared_labels(header: Row, rows: Sequence[Row], declared: int) -> int:
    """How many of the declared label rows `rows` start with. A file may come without them."""
    with suppress(UnclearLabels):
        if guessed_labels(header, rows) == declared:
            return declared
    body = rows[declared:]
    records = (place for place, row in enumerate(rows[:declared]) if _is_record(row, body))
    return next(records, min(declared, len(rows)))


def guessed_labels(header: Row, rows: Sequence[Row]) -> int:
    """How many of `rows` are plainly labels. Raises UnclearLabels if the first may be either."""
    is_doubtful = False
    for count in range(min(_MOST_GUESSED, len(rows)), 0, -1):
        row, body = rows[count - 1], rows[count:]
        figures = _figure_columns(body)
        if row == header or any(_holds_values(above, body, figures) for above in rows[:count]):
            continue
        verdicts = [_is_label(header, above, body, figures) for above in rows[:count]]
        # Import ids vouch for the one row of labels above them.
        if all(verdicts) or (count <= 2 and _is_import_ids(row, [*rows[: count - 1], *body])):
            return count
        is_doubtful = count == 1 and verdicts == [None]
    if is_doubtful:
        raise UnclearLabels(
            "the row below the header could be labels or a record. In the entity file, set "
            "`label_rows: 1` if it holds labels or units, or `label_rows: 0` if it is a record."
        )
    return 0


def label_text(cell: str) -> str:
    """The words of a label. An import id is a JSON object, whose first value names the column."""
    with suppress(ValueError, StopIteration, RecursionError):
        if cell.startswith("{"):
            return str(next(iter(json.loads(cell).values())))
    return cell


def _is_figure(cell: str) -> bool:
    """Whether a cell is a number, date, code or email address, and so no label."""
    digits, letters = sum(map(str.isdigit, cell)), sum(map(str.isalpha, cell))
    return digits > letters or bool(_EMAIL.fullmatch(cell))


def _figure_columns(body: Sequence[Row]) -> list[int]:
    """The columns that hold a figure in most records, and hardly anything else."""
    places = []
    for place, column in enumerate(zip(*body, strict=True)):
        cells = [cell for cell in column if not _MISSING.fullmatch(cell)]
        figures = sum(map(_is_figure, cells))
        if 2 * figures > len(body) and figures >= 0.9 * len(cells):
            places.append(place)
    return places


def _varied(figures: list[int], body: Sequence[Row]) -> list[int]:
    """Those of the columns whose values vary. In a column of fives, a `5` may be a label."""
    return [p for p in figures if len({row[p] for row in body} - {""}) > 1] or figures


def _holds_values(row: Row, body: Sequence[Row], figures: list[int]) -> bool:
    places = _varied(figures, body) or range(len(row))
    return any(_is_figure(row[place]) for place in places) or any(map(_EMAIL.fullmatch, row))


def _is_import_ids(row: Row, others: Sequence[Row]) -> bool:
    """Whether it is JSON throughout, unlike every other row."""

    def is_json(cells: Row) -> bool:
        return all(label_text(cell) != cell for cell in cells if cell)

    return (
        len(row) > 1
        and all(row)
        and bool(others)
        and is_json(row)
        and not any(map(is_json, others))
    )


def _is_record(row: Row, body: Sequence[Row]) -> bool:
    """Whether it has figures where the records do, or else is mostly made of their values."""
    figures = _figure_columns(body)
    recurs = not figures and 2 * len(_own_cells(row, body)) < len(_said(row))
    return recurs or _holds_values(row, body, figures)


def _is_label(header: Row, row: Row, body: Sequence[Row], figures: list[int]) -> bool | None:
    """Judge a row that has no figure where the records have them. None if it may be either."""
    own = _own_cells(row, body)
    names = {p for p, cell in own.items() if _reads_as_name(cell, header[p], [r[p] for r in body])}
    if len(names) > 1 and 2 * len(names) > len(own):
        return True
    # A survey leaves its ids unlabelled, and labels the choices and the kinds of answer.
    lacks_its_id = 0 in figures and not row[0]
    choices = sum(1 for place in _said(row) if place and not header[place])
    kinds = sum(cell in _KINDS_OF_ANSWER for cell in own.values())
    if kinds > 1 or (lacks_its_id and (kinds or choices)):
        return True
    # One word among figures, such as `refused`, is often a value. Several are units or titles.
    words = {own[place].lower() for place in figures if place in own}
    has_text = bool(_said(row).keys() - figures)
    if words and (len(words) > 2 or not has_text or names.intersection(figures)):
        return True
    if len(words) > 1:
        return bool(names) or lacks_its_id or None
    return None if lacks_its_id and own and len(figures) > 2 else False


def _said(row: Row) -> dict[int, str]:
    return {place: cell for place, cell in enumerate(row) if not _MISSING.fullmatch(cell)}


def _own_cells(row: Row, body: Sequence[Row]) -> dict[int, str]:
    """The cells that do not recur in their column, as its values would."""
    return {p: cell for p, cell in _said(row).items() if all(cell != other[p] for other in body)}


def _reads_as_name(cell: str, name: str, column: Sequence[str]) -> bool:
    """Whether it restates the column's name, or is the only question in the column."""
    cell_letters, name_letters = (re.sub(r"[\W_]", "", text).lower() for text in (cell, name))
    is_question = "?" in cell and not any("?" in value for value in column)
    return is_question or cell_letters == name_letters
