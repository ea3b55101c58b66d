"""A file's records as columns of text, and what is known of each column's values."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from duckdb import DuckDBPyConnection

from pii_assets.discovery.wrappers import unwrapped, within
from pii_assets.macros import macros_for
from pii_assets.schema.headings import Heading
from pii_assets.schema.paths import ELEMENT, Steps, array_of

SAMPLE_SIZE = 300
SAMPLE_CHARACTERS = 500
MISSING = ("", "na", "n/a", "null", "none", "nan", "-", "?", "\\n", "[]", "{}")


@dataclass
class Cells:
    """One column."""

    path: Steps
    filled: int = 0
    distinct: int = 0
    sample: list[str] = field(default_factory=list, repr=False)
    """Distinct values from all over the file; the same ones each time."""
    matches: dict[str, int] = field(default_factory=dict)
    """How many cells the gate's patterns find, by kind."""
    labels: list[str] = field(default_factory=list, repr=False)
    """What the further header rows say of it, such as a survey's question."""
    contents: list["Cells"] = field(default_factory=list, repr=False)
    """The columns within it, if it holds JSON or base64."""
    row: Steps = ()
    """Where the table's row lies, in a record that has an envelope."""

    @property
    def own_path(self) -> Steps:
        return within(self.row, self.path)

    @cached_property
    def values(self) -> list[str]:
        """The sample, less what only stands for a missing value."""
        return [value for value in self.sample if value.lower() not in MISSING]

    @cached_property
    def headings(self) -> list[Heading]:
        return [Heading.of(unwrapped(self.own_path)), *(Heading.of((t,)) for t in self.labels)]

    @cached_property
    def heading(self) -> Heading:
        """Its header, or its label where the header is only `Q7`."""
        return next((h for h in self.headings if not h.is_blind), self.headings[0])

    @property
    def is_own_id(self) -> bool:
        """It numbers the rows, where another id is a code for something."""
        return self.heading.words[-1:] == ["id"] and self.distinct == self.filled > 1


def flattened(records: str, paths: Sequence[Steps]) -> str:
    """A query with the text of each path as `c0`, `c1`..., and a row per element, as in the lake.

    The paths' arrays must lie one within the other.
    """
    macros = macros_for("duckdb")
    json = macros.lake_dialect()
    source = f"(select content as json_0 from {records} where problem is null)"
    for level, keys in enumerate(_between_arrays(max(map(array_of, paths), key=len))[:-1]):
        array = json["array"](f"json_{level}", macros.json_path(keys))
        source = f"({json['with_elements'](source, f'json_{level + 1}', array)})"
    leaves: dict[int, list[str]] = defaultdict(list)
    columns = []
    for place, path in enumerate(paths):
        level = path.count(ELEMENT)
        leaves[level].append(macros.json_path(_between_arrays(path)[-1]))
        columns.append(f"{macros.clean_text(f'texts_{level}[{len(leaves[level])}]')} as c{place}")
    texts = (
        f"{json['texts'](f'json_{level}', ', '.join(found))} as texts_{level}"
        for level, found in leaves.items()
    )
    return f"select {', '.join(columns)} from (select {', '.join(texts)} from {source})"


def _between_arrays(path: Steps) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for step in path:
        if step == ELEMENT:
            parts.append([])
        else:
            parts[-1].append(step)
    return parts


def load_cells(db: DuckDBPyConnection, records: str, paths: Sequence[Steps]) -> list[Cells]:
    """Fills the table `cells`, and `cell_values` with each column's distinct values."""
    db.execute(f"create or replace table cells as {flattened(records, paths)}")
    db.execute(
        """
        create or replace table cell_values as
        select substr(name, 2)::integer as place, cell, count(*) as copies
        from cells unpivot (cell for name in (columns(*)))
        group by name, cell
        """
    )
    summary = f"""
        select
            place, sum(copies), count(*),
            min_by(left(cell, {SAMPLE_CHARACTERS}), hash(cell), {SAMPLE_SIZE})
        from cell_values
        group by place
    """
    found = {place: rest for place, *rest in db.execute(summary).fetchall()}
    return [Cells(path, *found.get(place, ())) for place, path in enumerate(paths)]


def pattern_matches(
    db: DuckDBPyConnection, relation: str, columns: Sequence[dict[str, str | None]]
) -> dict[str, dict[str, int]]:
    """The gate's scan, by column and kind. Each column has a `name`, `type` and maybe a `kind`."""
    matches: dict[str, dict[str, int]] = defaultdict(dict)
    scan = macros_for("duckdb").pii_scan(relation, columns)
    for _, name, kind, cells in sorted(db.execute(scan).fetchall()):
        matches[name][kind] = cells
    return matches
