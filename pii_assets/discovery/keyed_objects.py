"""An object whose keys are data, such as ids, is one column and not one for each key."""

import re
from collections import defaultdict
from collections.abc import Sequence

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import flattened
from pii_assets.schema.paths import ELEMENT, Steps

_ID = re.compile(r"[\d\W]*\d[\d\W]*|(?:\D*\d){5}.*|(?=.*\d[A-Za-z]+\d)[\w-]{12,}")
MANY_KEYS = 50


def is_id(key: str) -> bool:
    """Whether a JSON key looks like an id, unlike `address2` and `q17_other`."""
    return bool(_ID.fullmatch(key))


def folded_paths(db: DuckDBPyConnection, records: str, paths: Sequence[Steps]) -> list[Steps]:
    """The paths, with those inside such an object replaced by the object's own."""
    keys: dict[Steps, set[str]] = defaultdict(set)
    for path in paths:
        for length in range(1, len(path)):
            if path[length] != ELEMENT:
                keys[path[:length]].add(path[length])
    keyed: set[Steps] = set()
    for parent, own in keys.items():
        if _folded(parent, keyed) == parent and _are_data(db, records, parent, own):
            keyed.add(parent)
    return list(dict.fromkeys(_folded(path, keyed) for path in paths))


def _folded(path: Steps, keyed: set[Steps]) -> Steps:
    return next((path[:n] for n in range(len(path)) if path[:n] in keyed), path)


def _are_data(db: DuckDBPyConnection, records: str, parent: Steps, keys: set[str]) -> bool:
    """Whether an object's keys are data: most are ids, or each record has few of many."""
    if 2 * sum(map(is_id, keys)) > len(keys):
        return True
    if len(keys) < MANY_KEYS:
        return False
    query = f"select avg(len(try(json_keys(c0)))) from ({flattened(records, [parent])})"
    [(usual,)] = db.execute(query).fetchall()
    return bool(10 * (usual or 0) <= len(keys))
