"""The columns within a column: the leaves of JSON that is held as text, and decoded base64."""

import ast
import base64
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.cells import SAMPLE_CHARACTERS, SAMPLE_SIZE, Cells
from pii_assets.discovery.keyed_objects import is_id
from pii_assets.reading.contract import MAX_NESTING
from pii_assets.schema.headings import Heading
from pii_assets.schema.paths import ELEMENT, Steps

_JSON = r"""\s*(?:\{\s*["'}]|\[\s*[-\d"'{\[\]tfn])"""
_BASE64 = r"(?:data:[^,]*;base64,)?([A-Za-z0-9+/_-]{16,})={0,2}$"
_LONG_BASE64 = r"\S{400,}"
_MOST_SHAPES = 1000
_MOST_PATHS = 500


def load_contents(table: CellTable, place: int, cells: Cells) -> list[Cells]:
    """The columns inside a column's JSON or base64.

    It reads a sample of the values, and one cell of each JSON shape, so that rare keys count.
    """
    if not any(map(_is_packed, cells.sample)):
        return []
    query = f"""
        (select cell, copies from {table.values} where place = {place}
        order by hash(cell) limit {SAMPLE_SIZE})
        union
        (select distinct on (json_structure(cell)::varchar) cell, copies from {table.values}
        where place = {place} and json_valid(cell) order by hash(cell) limit {_MOST_SHAPES})
        order by all
    """
    found: dict[Steps, Counter[str]] = defaultdict(Counter)
    rows = table.db.execute(query).fetchall()
    if not any(_decoded(cell) or _parsed(cell) != cell for cell, _ in rows):
        return []
    for cell, copies in rows:
        for path, text in _leaves(cell, cells.path):
            found[path][text] += copies
    # An object with data for keys can have any number of paths.
    paths = sorted(found, key=lambda path: (not Heading.of(path).kind, -found[path].total()))
    return [_as_cells(path, found[path]) for path in paths[:_MOST_PATHS]]


def _is_packed(start: str) -> bool:
    """Whether a value starts like JSON or base64. The sample's values are cut short."""
    return bool(re.match(_JSON, start) or _decoded(start) or re.fullmatch(_LONG_BASE64, start))


def _as_cells(path: Steps, texts: Counter[str]) -> Cells:
    del texts[""]
    sample = [text[:SAMPLE_CHARACTERS] for text in texts][:SAMPLE_SIZE]
    return Cells(path, texts.total(), len(texts), sample)


def _leaves(node: object, path: Steps) -> Iterator[tuple[Steps, str]]:
    if isinstance(node, str):
        node = _parsed(_decoded(node) or node)
    if len(path) > MAX_NESTING or not isinstance(node, dict | list | None):
        yield path, str(node).strip()
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from _leaves(child, (*path, "*" if is_id(str(key)) else str(key)))
    else:
        for child in node or ():
            yield from _leaves(child, (*path, ELEMENT))


def _parsed(text: str) -> object:
    """JSON, or a dict as pandas writes it into a CSV file. Any other text stays as it is."""
    for parse in (json.loads, ast.literal_eval) if re.match(_JSON, text) else ():
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return parse(text)
    return text


def _decoded(text: str) -> str | None:
    """The text that it is the base64 of, if any."""
    if found := re.match(_BASE64, text):
        with suppress(ValueError):
            decoded = base64.urlsafe_b64decode(found[1] + "==").decode()
            return decoded if "".join(decoded.split()).isprintable() else None
    return None
