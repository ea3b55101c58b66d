"""List the leaf paths of a file's JSON records."""

import json
from collections import Counter

from pii_assets.reading.contract import (
    MAX_COLUMNS,
    MAX_NESTING,
    MAX_RECORD_BYTES,
    RECORD_TOO_LARGE,
    TOO_DEEP,
    TOO_MANY_COLUMNS,
    UnreadableFile,
)
from pii_assets.reading.target import Target
from pii_assets.schema.paths import Steps

_FEWEST_DATA_KEYS = 100
# Each path that ends somewhere, and whether it ever held a value.
Ends = dict[Steps, bool]


def find_paths(target: Target) -> list[list[str]]:
    """The records' leaf paths, in order of first appearance. Refuses records past a limit."""
    # DuckDB boils the records down to a few shapes. It writes "JSON" where it cannot merge the
    # kinds that it met, and only then does Python see what went in.
    batches = target.db.execute(
        f"""
        with structures as (
            select rowid as place, content,
                json_structure(replace(content, ':{{}}', ':null'))::varchar as structure
            from {target.rows} and problem is null
        ),
        shapes as (
            select
                if(contains(structure, '"JSON"'), content, {_as_sample("structure")}) as shape,
                min(place) as first,
                max(strlen(content)) as size
            from structures
            group by shape
        ),
        batches as (
            select min(first) as first, max(size) as size,
                '[' || string_agg(shape, ',' order by first) || ']' as batch,
                json_structure(batch)::varchar as merged
            from shapes
            group by first // 2048
        )
        select if(contains(merged, '"JSON"'), batch, {_as_sample("merged")}), size
        from batches
        order by first
        """
    )
    ends: Ends = {}
    whole: set[Steps] = set()
    while row := batches.fetchone():
        if row[1] > MAX_RECORD_BYTES:
            raise UnreadableFile(RECORD_TOO_LARGE)
        try:
            shapes = json.loads(row[0], parse_int=str)
        except RecursionError:
            raise UnreadableFile(TOO_DEEP) from None
        for shape in shapes:
            _collect(shape, (), ends, whole)
    parents = {path[:length] for path in ends for length in range(len(path))}
    return [list(path) for path, valued in ends.items() if path and (valued or path not in parents)]


def _as_sample(structure: str) -> str:
    """SQL that turns a structure into a record of that structure."""
    return f"""replace(replace({structure}, ':"NULL"', ':null'), '["NULL"]', '[]')"""


def _collect(node: object, path: Steps, ends: Ends, whole: set[Steps]) -> None:
    if len(path) > MAX_NESTING:
        raise UnreadableFile(TOO_DEEP)
    if isinstance(node, dict) and node:
        for key, child in node.items():
            if whole and any(path[:length] in whole for length in range(len(path) + 1)):
                return
            _collect(child, (*path, key), ends, whole)
    elif isinstance(node, list) and node:
        for child in node:
            _collect(child, (*path, "[]"), ends, whole)
    else:
        ends[path] = ends.get(path, False) or node not in (None, [], {})
        if len(ends) > MAX_COLUMNS:
            whole.add(_fold_widest(ends))


def _fold_widest(ends: Ends) -> Steps:
    """Make one column of the inner object with the most keys, which can only be data."""
    places = {path[:length] for path in ends for length in range(1, len(path) + 1)}
    [(widest, keys)] = Counter(place[:-1] for place in places).most_common(1)
    if not widest or keys < _FEWEST_DATA_KEYS:
        raise UnreadableFile(TOO_MANY_COLUMNS)
    for path in [path for path in ends if path[: len(widest)] == widest]:
        del ends[path]
    ends[widest] = True
    return widest
