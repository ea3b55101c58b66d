"""Set aside the rows of a table that have a record's shape but are none."""

import json
import re

from pii_assets.reading.contract import NOT_A_RECORD
from pii_assets.reading.target import Target, literal

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt(summe)?|totale?|totaal):?", re.IGNORECASE)


def mark_non_records(target: Target, names: list[str], label_rows: int) -> None:
    """Set aside label rows, repeats of the header, and a spreadsheet's closing total."""
    if label_rows:
        first = f"select rowid from {target.rows} order by rowid limit {label_rows}"
        _set_aside(target, f"rowid in ({first})", "the row holds the columns' labels")
    header = json.dumps({name: name for name in names}, ensure_ascii=False, separators=(",", ":"))
    is_header = f"content = {literal(header)}"
    repeats, last = target.one(f"select bool_or({is_header}), max(rowid) from {target.rows}")
    # In a single column, a value may well equal the header.
    if repeats and len(names) > 1:
        _set_aside(target, is_header, "the row repeats the header")
    rows = target.db.execute(
        f"select content from {target.rows} and rowid >= {last - 1} and problem is null"
    ).fetchall()
    if len(rows) == 2 and _is_total(*(_filled_cells(content) for (content,) in rows)):
        _set_aside(target, f"rowid = {last}", "the last row is a total")


def _filled_cells(content: str) -> list[str]:
    return [str(cell).strip() for cell in json.loads(content).values() if cell is not None]


def _is_total(above: list[str], cells: list[str]) -> bool:
    label, *sums = cells
    only_numbers = bool(sums) and not any(re.search(r"[^\W\d]", cell) for cell in sums)
    return bool(_TOTAL.fullmatch(label)) and only_numbers and len(cells) < len(above)


def _set_aside(target: Target, rows: str, problem: str) -> None:
    target.db.execute(
        f"update {target.table} "
        "set content = if(problem is null, to_json(content)::varchar, content), "
        f"problem = {literal(f'{problem}, {NOT_A_RECORD}')} "
        f"where file_id = {target.file_id} and {rows}"
    )
