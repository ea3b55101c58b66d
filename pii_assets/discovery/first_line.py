"""Distinguish a header from a first record, whose values must not become column names."""

import re
from collections.abc import Sequence

from pii_assets.discovery import formats
from pii_assets.discovery.cells import MISSING, Cells
from pii_assets.discovery.verdicts import Verdict
from pii_assets.redaction import redact
from pii_assets.schema.headings import Heading
from pii_assets.words.name_scores import is_surely_a_name, name_score
from pii_assets.words.streets import is_street

_FIGURE = r"[-+$€£(]?\d[\d\s.,:/)%TZ+-]*"


def personal_kind(name: str) -> str | None:
    """The kind of a header or JSON key that is itself a personal value."""
    if label := re.search(r"\[([A-Z]+)\]", redact(name.replace("[", "("))):
        return label[1]
    could_be_name = " " in name and not Heading.of((name,)).is_familiar
    return "NAME" if could_be_name and is_surely_a_name(name) else None


def is_a_record(columns: Sequence[Cells], verdicts: Sequence[Verdict]) -> bool:
    """Whether the first line is a record, by comparing each cell with the column below it."""
    signs = [_sign(cells, verdict) for cells, verdict in zip(columns, verdicts, strict=True)]
    if "personal" in signs or signs.count("value") > signs.count("header"):
        return True
    return "header" not in signs and ("repeated" in signs or any(v.kind for v in verdicts))


def _sign(cells: Cells, verdict: Verdict) -> str | None:
    # Undo the reader's names for blank and repeated cells.
    text = re.sub(r"^column_\d+$|(?<=\d)_\d+$", "", cells.path[0])
    heading = Heading.of((text,))
    if text.lower() in MISSING:
        return None
    kind = "ADDRESS" if is_street(text) else personal_kind(text)
    if kind and (kind == verdict.kind or not cells.sample):
        return "personal"
    if re.fullmatch(_FIGURE, text) or formats.is_date(text):
        if verdict.kind == "DOB":
            return "personal"
        # Wide tables have years or days for headers, over figures of another form.
        is_period = re.fullmatch(r"(19|20)\d\d", text) or formats.is_date(text)
        return None if is_period and _form(text) not in map(_form, cells.sample) else "value"
    if text in cells.sample and not heading.kind:
        return "repeated"  # surveys head a column with its one answer
    if formats.share_like(_FIGURE, cells.sample) >= 0.9:
        return "header"
    if verdict.kind == "NAME" and not heading.is_familiar and name_score(text):
        return "value"
    is_identifier = re.fullmatch(r"[a-z][A-Za-z_]*\d{0,2}", text)
    stands_out = is_identifier and not any(value[0].islower() for value in cells.sample)
    lacks_the_pattern = not kind and sum(cells.matches.values()) >= 0.9 * cells.filled > 0
    return "header" if heading.is_familiar or stands_out or lacks_the_pattern else None


def _form(text: str) -> str:
    return re.sub(r"\d", "9", text)
