"""Fit nested JSON into one table: which array holds the records, and which one gives rows."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import flattened
from pii_assets.discovery.first_line import personal_kind
from pii_assets.discovery.survey import RECORDS, Survey
from pii_assets.discovery.wrappers import unwrapped
from pii_assets.reading.text import TextFile
from pii_assets.schema.headings import FIGURES, TIMES, Heading
from pii_assets.schema.paths import ELEMENT, Steps, array_of

_AMOUNTS = FIGURES - TIMES - {"size", "count"}


def wrapped_records(
    db: DuckDBPyConnection, file: Path, encoding: str | None, found: Survey
) -> tuple[Steps, int] | None:
    """The longest array of objects in a document that only wraps its records, and its length."""
    paths = [cells.path for cells in found.columns]
    if found.profile.tabular or found.profile.records != 1:
        return None
    for path, verdict in zip(paths, found.verdicts, strict=True):
        if len(path) == 1 and (verdict.kind or path[0] in ("id", "_id")):
            return None  # the document is itself a record
    if not TextFile(file, encoding).head(4096).lstrip().startswith("{"):
        return None
    lengths = Counter({array[:-1]: _length(db, array) for array in _arrays_of_objects(paths, ())})
    return next(iter(lengths.most_common(1)), None)


def _length(db: DuckDBPyConnection, array: Steps) -> int:
    [(length,)] = db.execute(f"select count(c0) from ({flattened(RECORDS, [array])})").fetchall()
    return int(length)


def _arrays_of_objects(paths: Sequence[Steps], within: Steps) -> Counter[Steps]:
    """The arrays right inside `within`, each with its number of leaves."""
    start = len(within)
    return Counter(
        path[: path.index(ELEMENT, start) + 1]
        for path in paths
        if path[:start] == within and ELEMENT in path[start:] and path[-1] != ELEMENT
    )


def row_array(found: Survey) -> Steps:
    """At each level, the array of objects with the most leaves.

    A record with a person's details stays one row, unless that array is plainly the data.
    """
    paths = [cells.path for cells in found.columns]
    personal = {path for path, v in zip(paths, found.verdicts, strict=True) if v.kind}
    array: Steps = ()
    while True:
        arrays = [inner for inner, _ in _arrays_of_objects(paths, array).most_common()]
        fitting = (a for a in arrays if not personal or _is_the_data(a, paths, personal))
        if not (array_within := next(fitting, None)):
            return array
        array = array_within


def _is_the_data(array: Steps, paths: Sequence[Steps], personal: set[Steps]) -> bool:
    """Whether an array is the data, as a person's orders are, and their addresses are not."""
    own = [path for path in paths if array_of(path) == array]
    rest = [path for path in paths if path[: len(array)] != array]
    is_most = len(own) >= len(rest)
    if personal.isdisjoint(rest):
        return is_most
    direct = [path for path in own if len(unwrapped(path[len(array) :])) == 1]
    has_amounts = any(Heading.of(unwrapped(path)).is_about(_AMOUNTS) for path in direct)
    is_outermost = array.count(ELEMENT) == 1
    return (is_most and personal.isdisjoint(own)) or (has_amounts and is_outermost)


def field_path(path: Steps, array: Steps, leaves: set[Steps]) -> Steps:
    """The leaf itself, or the object or array around it that must be kept whole, as JSON.

    That is an array beside the one that gives the rows, an object whose keys are personal, or
    what is an object in some records and a plain value in others.
    """
    for length, step in enumerate(path):
        is_second_array = step == ELEMENT and path[: length + 1] != array[: length + 1]
        if is_second_array or personal_kind(step) or path[:length] in leaves:
            return path[:length]
    return path
