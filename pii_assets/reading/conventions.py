"""Work out from a file's values how it writes dates and numbers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from pii_assets.reading.contract import Signs
from pii_assets.reading.target import Target, literal

_SAMPLE_ROWS = 1000
_PAST_12 = r"(?:1[3-9]|2\d|3[01])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_YEAR = r'\d{4}(?:[ T,][^"]*)?'


def _text(value: str) -> str:
    return rf'" *[+-]?(?:{value}) *"'


def _fraction(mark: str) -> str:
    return rf"\d+{mark}(?:\d\d?|\d{{4,12}})|(?:0|\d{{4,}}){mark}\d{{3}}"


def _grouped(mark: str, group: str) -> str:
    return (
        rf"[1-9]\d{{0,2}}(?:(?:{group}|[ '\x{{a0}}\x{{202f}}])\d{{3}})+{mark}\d+"
        rf"|[1-9]\d{{0,2}}(?:{group}\d{{3}}){{2}}"  # with one more group it may be an IP address
    )


# Each matches a whole JSON value. Their names are stored with the deliveries.
_SIGNS = {
    "day_first": _text(rf"{_PAST_12}[-/.]{_MONTH}[-/.]{_YEAR}"),
    "month_first": _text(rf"{_MONTH}[-/.]{_PAST_12}[-/.]{_YEAR}"),
    "comma": _text(_fraction(",")),
    "point": _text(_fraction(r"\.")),
    "grouped_comma": _text(_grouped(",", r"\.")),
    "grouped_point": _text(_grouped(r"\.", ",")),
    # A real number in JSON, Parquet or Excel has a point, whatever the text beside it has.
    "typed_point": r"-?\d+\.\d+",
    "open_date": _text(rf"{_MONTH}[-/.]{_MONTH}[-/.]{_YEAR}"),
    "open_comma": _text(r"[1-9]\d{0,2},\d{3}"),
    "open_point": _text(r"[1-9]\d{0,2}\.\d{3}"),
}
_ORDERS = {"day_first", "month_first"}
_COMMAS, _POINTS = {"comma", "grouped_comma"}, {"point", "grouped_point"}
_MARKS = _COMMAS | _POINTS | {"typed_point"}
_PROOF_BY_TYPE = {
    "DATE": _ORDERS,
    "TIMESTAMP": _ORDERS,
    "NUMERIC": _MARKS,
    "FLOAT": _MARKS,
    # Among whole numbers, `1,2` is a fault.
    "INTEGER": _MARKS - {"comma", "point"},
}


def proven(signs: Signs, types: Mapping[int, str]) -> tuple[bool | None, bool | None]:
    """`day_first` and `decimal_comma`, by the columns that are read as dates and as numbers."""
    seen = {
        sign
        for place, field_type in types.items()
        for sign in _PROOF_BY_TYPE.get(field_type, set()).intersection(signs.get(place, ()))
    }
    comma = bool(seen & _COMMAS)
    point = bool(seen & _POINTS) or (comma and "typed_point" in seen)
    # A date is a date in any column, while `1,2` may be a list.
    orders = seen & _ORDERS or {sign for of_column in signs.values() for sign in of_column}
    return _verdict("day_first" in orders, "month_first" in orders), _verdict(comma, point)


def open_to_doubt(signs: Signs, types: Mapping[int, str]) -> list[int]:
    """The columns whose `1.234` could be either, since some column hints at a decimal comma."""
    has_hint = any(_COMMAS.intersection(of_column) for of_column in signs.values())
    if not has_hint or proven(signs, types)[1] is not None:
        return []
    return [
        place
        for place, field_type in types.items()
        if field_type in ("NUMERIC", "FLOAT")
        and "open_point" in signs.get(place, ())
        and _POINTS.isdisjoint(signs[place])
    ]


def _verdict(yes: bool, no: bool) -> bool | None:
    return None if yes == no else yes


def find_signs(target: Target, records: int, columns: Sequence[Sequence[str]]) -> Signs:
    """The signs of date order and decimal mark in each column.

    A sample is searched first, and all rows only if that leaves a doubt.
    """
    rows = sample = f"{target.rows} and problem is null"
    if (step := records // _SAMPLE_ROWS | 1) > 1:
        first = target.one(f"select min(rowid) from {target.rows}")[0]
        sample += f" and (rowid < {first + _SAMPLE_ROWS} or rowid % {step} = 0)"
    in_text = _shows(_SIGNS.keys() - {"typed_point"}, columns)
    if not target.one(f"select bool_or({in_text}) from {sample}")[0]:
        return {}
    every = dict(enumerate(columns))
    found = _search(target, sample, every)
    if step > 1:
        seen: dict[int, set[str]] = defaultdict(set)
        for place, sign in found:
            seen[place].add(sign)
        doubts = {place: _doubts(signs) - signs for place, signs in seen.items()}
        unseen = set().union(*doubts.values()).difference(*seen.values())
        # Few rows show a sign that the sample lacks; one that another column has is in many.
        found |= _search(target, rows, {n: every[n] for n in doubts if doubts[n] - unseen})
        if unseen:
            found |= _search(target, f"{rows} and {_shows(unseen, columns)}", every)
    signs: Signs = {}
    for place, sign in sorted(found):
        signs.setdefault(place, []).append(sign)
    return signs


def _doubts(seen: set[str]) -> set[str]:
    """The signs that could change how a column is read."""
    orders = _ORDERS if seen & {*_ORDERS, "open_date"} else set()
    is_open = seen & {*_COMMAS, "open_comma"} or ("open_point" in seen and not seen & _POINTS)
    return orders | (_MARKS if is_open else set())


def _shows(signs: Iterable[str], columns: Sequence[Sequence[str]]) -> str:
    values = "|".join(_SIGNS[sign] for sign in sorted(signs))
    # A pattern with one first character is searched four times as fast.
    start = r"[:,\[]" if any("[]" in column for column in columns) else ":"
    pattern = rf"{start}(?:{values})[,\]}}]"
    return f"regexp_matches(content, {literal(pattern)})"


def _search(
    target: Target, rows: str, columns: Mapping[int, Sequence[str]]
) -> set[tuple[int, str]]:
    """The signs in these rows, by column. Columns in the same array are read together."""
    by_arrays: dict[tuple[str, ...], dict[int, str]] = defaultdict(dict)
    for place, column in columns.items():
        *arrays, leaf = _pointers(column)
        by_arrays[tuple(arrays)][place] = leaf
    signs = " ".join(
        f"when regexp_full_match(cell, {literal(pattern)}) then '{sign}'"
        for sign, pattern in _SIGNS.items()
    )
    is_any = f"regexp_full_match(cell, {literal('|'.join(_SIGNS.values()))})"
    found = set()
    for pointers, leaves in by_arrays.items():
        items = f"select content as item from {rows}"
        for array in pointers:
            elements = f"try_cast(json_extract(item, {array}) as json[])"
            items = f"select unnest({elements}) as item from ({items})"
        cells = (
            f"select unnest({list(leaves)}) as place, "
            f"unnest(json_extract(item, [{', '.join(leaves.values())}])) as cell from ({items})"
        )
        query = f"select distinct place, case {signs} end from ({cells}) where {is_any}"
        found.update(target.db.execute(query).fetchall())
    return found


def _pointers(column: Sequence[str]) -> list[str]:
    """A JSON pointer, as SQL, to each array on the way to a value, and then to the value."""
    pointers = [""]
    for step in column:
        if step == "[]":
            pointers.append("")
        else:
            pointers[-1] += "/" + step.replace("~", "~0").replace("/", "~1")
    return [literal(pointer or "$") for pointer in pointers]
