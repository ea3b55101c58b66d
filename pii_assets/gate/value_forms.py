"""A value is compared as lower-case text and, if it is only digits, as a number."""

from functools import reduce
from typing import NamedTuple

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_DIGITS = r"^[+(]?\d[\d ()./-]*\d$"
_PLAIN_NUMBER = r"^(?:-?\d+\.|\d)\d+$"
GAP = r"[^\pL\pN]+"
"""What stands between words."""
ROUGH_GAP = "[^a-z0-9]+"
"""It finds all the words that `GAP` does, and a few more, but is far quicker to compile."""


class Forms(NamedTuple):
    """SQL for each; NULL where the value has no such form."""

    text: str
    number: str


def forms_of(warehouse: Warehouse, column: Column, alias: str = "") -> Forms:
    value, sql = alias + warehouse.quoted(column.name), warehouse.sql
    no_text = sql["text"]("null")
    no_number = sql["number"](no_text)
    if column.family == "number":
        return Forms(no_text, sql["number"](value))
    if column.family == "date":
        return Forms(sql["text"](f"cast({value} as date)"), no_number)
    if column.family == "text":
        return Forms(f"lower({value})", _number_in(warehouse, value))
    return Forms(f"lower({warehouse.macros.lake_dialect()['json_text'](value)})", no_number)


def _number_in(warehouse: Warehouse, text: str) -> str:
    number, matches, literal = warehouse.sql["number"], warehouse.sql["matches"], warehouse.literal
    # Twice as quick as one pattern.
    digits = reduce(lambda rest, sign: f"replace({rest}, '{sign}', '')", "+() ./-", text)
    # Letters sort after the colon, and digits and signs before it.
    return (
        f"case when {text} >= ':' then null "
        f"when {matches(text, literal(_PLAIN_NUMBER))} then {number(text)} "
        f"when {matches(text, literal(_DIGITS))} then {number(digits)} end"
    )


def has_words(warehouse: Warehouse, text: str, part: str, provided: str, gap: str = GAP) -> str:
    """Whether `part` stands in `text` as whole words. `provided` is tested only if it may."""
    contains, gap = warehouse.sql["contains"], warehouse.literal(gap)
    words = (warehouse.sql["replace_all"](f"' ' || {t} || ' '", gap, "' '") for t in (text, part))
    return f"if({contains(text, part)}, {provided} and {contains(*words)}, false)"
