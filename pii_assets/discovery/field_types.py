"""Choose each column's type with the macros that will read it, so that no record is set aside."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share_like
from pii_assets.macros import macros_for
from pii_assets.schema.headings import IDS

_SQL = {True: "true", False: "false", None: "null"}
_FIRST_TRIAL = 30
_FLOAT_DIGITS = 15


class FieldType(NamedTuple):
    name: str
    scale: int = 9


STRING, DATE = FieldType("STRING"), FieldType("DATE")
_INTEGER, _BOOLEAN = FieldType("INTEGER"), FieldType("BOOLEAN")
_TIMESTAMP, _FLOAT = FieldType("TIMESTAMP"), FieldType("FLOAT")
_DECIMALS = (FieldType("NUMERIC"), FieldType("NUMERIC", 18))
NUMBERS = (_INTEGER, *_DECIMALS, _FLOAT)
_ALL = (_BOOLEAN, *NUMBERS, DATE, _TIMESTAMP)

# What a type would read, but should not: zeros that pad a code, the time of a date.
_CODE = r"^0\d|^\+\d{7}|^\d{19}|^\d+e\d+$"
_UNSUITED = {
    "BOOLEAN": r"\d",
    "INTEGER": rf"{_CODE}|[.,](\d\d?|\d{{4,}})\D*$",
    "NUMERIC": _CODE,
    "FLOAT": rf"{_CODE}|[1-9](\.?\d){{17}}",
    "DATE": r":|\dT\d",
}
# A date or a number that can be read in two ways.
_TWO_WAYS = r"^\d\d?[-/.] ?\d\d?[-/.] ?\d{4}|^\D?\d{1,3},\d{3}\D?$"


@dataclass(frozen=True)
class Conventions:
    day_first: bool | None
    decimal_comma: bool | None

    @classmethod
    def of(cls, keys: Mapping[str, Any], proven: tuple[bool | None, bool | None]) -> Self:
        """What the entity's keys say, or else what the file proves."""
        order, mark = keys.get("date_order"), keys.get("decimal_mark")
        return cls(order == "DMY" if order else proven[0], mark == "," if mark else proven[1])

    def read(self, text: str, kind: FieldType) -> str:
        marks = _SQL[self.day_first], _SQL[self.decimal_comma]
        return str(macros_for("duckdb").read_as(text, kind.name, *marks, kind.scale))


def candidates(cells: Cells, kind: str | None) -> Sequence[FieldType]:
    """The types to try for a column. PII stays text, unless its mask gives a year or a tier."""
    if kind:
        return {"DOB": (DATE, _TIMESTAMP), "FINANCIAL": NUMBERS}.get(kind, ())
    heading = cells.heading
    if heading.words and heading.words[-1] in IDS:
        return NUMBERS if share_like(r"\d+(\.0+)?", cells.sample) == 1 else ()
    if heading.is_a_date:
        return (DATE, _TIMESTAMP, _BOOLEAN, *NUMBERS)
    # A column of nothing but F or N is more likely a code than a flag.
    letters = {value.lower() for value in cells.sample}
    is_code = max(map(len, letters), default=0) == 1 and letters not in ({"y", "n"}, {"t", "f"})
    return NUMBERS if is_code else _ALL


def choose_types(
    table: CellTable, options: Mapping[int, Sequence[FieldType]], conventions: Conventions
) -> dict[int, FieldType]:
    """For each place in the table, the first of its options that all its values fit."""
    table.db.execute(
        f"""
        create or replace table first_trial as
        select place, unnest(min_by(cell, hash(cell), {_FIRST_TRIAL})) as cell
        from {table.values} where {_is_filled([p for p in options if options[p]])} group by place
        """
    )
    likely = {
        kind: _fitting(
            table, "first_trial", [p for p in options if kind in options[p]], kind, conventions
        )
        for kind in _ALL
    }
    left = {place: [k for k in kinds if place in likely[k]] for place, kinds in options.items()}
    chosen = dict.fromkeys(options, STRING)
    while kind := next((kinds[0] for kinds in left.values() if kinds), None):
        trying = [place for place, kinds in left.items() if kinds[:1] == [kind]]
        fitting = _fitting(table, table.values, trying, kind, conventions)
        for place in trying:
            left[place] = [] if place in fitting else left[place][1:]
        chosen |= dict.fromkeys(fitting, kind)
    return chosen


def _fitting(
    table: CellTable,
    values: str,
    places: Collection[int],
    kind: FieldType,
    conventions: Conventions,
) -> set[int]:
    if not places:
        return set()
    macros = macros_for("duckdb")
    fits = f"({conventions.read('cell', kind)}) is not null"
    if unsuited := _UNSUITED.get(kind.name):
        fits = f"if(regexp_matches(cell, {macros.sql_literal(unsuited)}), false, {fits})"
    query = f"""
        select place from {values} where {_is_filled(places)} group by place having bool_and({fits})
    """
    return {place for (place,) in table.db.execute(query).fetchall()}


def _is_filled(places: Collection[int]) -> str:
    return _at(places, f"not {macros_for('duckdb').is_blank('cell')}")


def _at(places: Collection[int], test: str) -> str:
    """SQL for a cell at one of the places that passes the test. `and` would test every cell."""
    return f"if(place in {list(places)}, {test}, false)"


def first_to_hold(
    table: CellTable, place: int, kinds: Sequence[FieldType], conventions: Conventions
) -> FieldType | None:
    """The first of these types that can read all of a column's values, however they look."""
    for kind in kinds:
        is_lost = f"({conventions.read('cell', kind)}) is null"
        if kind.name == "NUMERIC" and kind.scale > _FLOAT_DIGITS:
            # Reading rounds off what looks like a float's noise, which these digits are not.
            is_lost += rf" or regexp_matches(cell, '\.\d{{{kind.scale},}}[1-9]')"
        misfits = f"""
            select 1 from {table.values}
            where place = {place} and ({is_lost}) and not {macros_for("duckdb").is_blank("cell")}
            limit 1
        """
        if kind == STRING or not table.db.execute(misfits).fetchall():
            return kind
    return None


def open_question(
    table: CellTable, options: Mapping[int, Sequence[FieldType]], known: Conventions
) -> tuple[int, FieldType] | None:
    """A column that fits no type as things stand, but would fit one whichever way it is read."""
    is_open = _at([p for p in options if options[p]], f"regexp_matches(cell, '{_TWO_WAYS}')")
    query = f"select distinct place from {table.values} where {is_open} order by place"
    doubtful = {place: options[place] for (place,) in table.db.execute(query).fetchall()}
    if not doubtful:
        return None
    one, other = (
        choose_types(
            table, doubtful, Conventions(_or(known.day_first, way), _or(known.decimal_comma, way))
        )
        for way in (True, False)
    )
    return next(((p, one[p]) for p in doubtful if STRING not in (one[p], other[p])), None)


def _or(known: bool | None, guess: bool) -> bool:
    return guess if known is None else known
