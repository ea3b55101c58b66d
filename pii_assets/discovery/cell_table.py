"""A file's records as columns of text, taken out of their JSON once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cells import SAMPLE_CHARACTERS, SAMPLE_SIZE, Cells
from pii_assets.macros import macros_for
from pii_assets.schema.paths import ELEMENT, Steps, array_of
from pii_assets.warehouse.batches import batches

_CELLS_AT_ONCE = 200_000


class CellTable:
    """Keeps the columns that were last loaded from a table of records."""

    def __init__(self, db: DuckDBPyConnection, records: str) -> None:
        self.db = db
        self.name = f"cells_of_{records}"
        self.values = f"values_of_{records}"
        """A table with each column's `place`, and each distinct `cell` with its `copies`."""
        self._records = records
        self._places: dict[Steps, int] = {}
        self._summary: dict[int, list[Any]] = {}

    def load(self, paths: Sequence[Steps]) -> list[Cells]:
        """Fill both tables with these columns, and describe each."""
        if list(paths) != list(self._places):
            self._fill(paths)
        return [Cells(path, *self._summary.get(place, ())) for place, path in enumerate(paths)]

    def texts(self, paths: Sequence[Steps]) -> str:
        """What `flattened` gives, read from this table if it has those columns and rows."""
        if set(paths) - set(self._places) or _row_array(paths) != _row_array(self._places):
            return flattened(self._records, paths)
        columns = (f"c{self._places[path]} as c{place}" for place, path in enumerate(paths))
        return f"select {', '.join(columns)} from {self.name}"

    def _fill(self, paths: Sequence[Steps]) -> None:
        db = self.db
        create = f"create or replace table {self.name} as {flattened(self._records, paths)}"
        [(rows,)] = db.execute(create).fetchall()
        db.execute(f"create or replace table {self.values} (place int, cell text, copies bigint)")
        # Long columns are counted three times as fast one by one, and short ones together.
        for places in batches(range(len(paths)), 1 + _CELLS_AT_ONCE // (rows + 1)):
            db.execute(f"insert into {self.values} {self._counted(places)}")
        summary = f"""
            select
                place, sum(copies), count(*),
                min_by(left(cell, {SAMPLE_CHARACTERS}), hash(cell), {SAMPLE_SIZE})
            from {self.values}
            group by place
        """
        self._summary = {place: rest for place, *rest in db.execute(summary).fetchall()}
        self._places = {path: place for place, path in enumerate(paths)}

    def _counted(self, places: Sequence[int]) -> str:
        place, cell = ", ".join(map(str, places)), ", ".join(f"c{place}" for place in places)
        if len(places) > 1:
            place, cell = f"unnest([{place}])", f"unnest([{cell}])"
        return f"""
            select place, cell, count(*)
            from (select {place} as place, {cell} as cell from {self.name})
            where cell is not null
            group by place, cell
        """


def _row_array(paths: Iterable[Steps]) -> Steps:
    return max(map(array_of, paths), key=len)


def flattened(records: str, paths: Sequence[Steps]) -> str:
    """A query with the text of each path as `c0`, `c1`..., and a row per element, as in the lake.

    The paths' arrays must lie one within the other.
    """
    macros = macros_for("duckdb")
    json = macros.lake_dialect()
    source = f"(select content as json_0 from {records} where problem is null)"
    for level, keys in enumerate(_between_arrays(_row_array(paths))[:-1]):
        array = json["array"](f"json_{level}", macros.json_path(keys))
        source = f"({json['with_elements'](source, f'json_{level + 1}', array)})"
    leaves: dict[int, list[str]] = defaultdict(list)
    cells = {}
    for place, path in enumerate(paths):
        level = path.count(ELEMENT)
        leaves[level].append(macros.json_path(_between_arrays(path)[-1]))
        cells[f"c{place}"] = f"texts_{level}[{len(leaves[level])}]"
    texts = (
        f"{json['texts'](f'json_{level}', ', '.join(found))} as texts_{level}"
        for level, found in leaves.items()
    )
    parsed = f"(select {', '.join(texts)} from {source})"
    cleaned = macros.with_each(parsed, [(macros.clean_text("_pii_each"), cells)], few=20)
    return f"select {', '.join(cells)} from ({cleaned})"


def _between_arrays(path: Steps) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for step in path:
        if step == ELEMENT:
            parts.append([])
        else:
            parts[-1].append(step)
    return parts
