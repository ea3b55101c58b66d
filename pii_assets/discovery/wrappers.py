"""Keys that only give a value's type, as MongoDB, DynamoDB, Firestore and Avro write them."""

import re

from pii_assets.schema.paths import ELEMENT, Steps

_OF_DYNAMODB = re.compile("[SNBML]|[SNB]S|BOOL|NULL")
_OF_OTHERS = re.compile(
    r"\$(oid|date|number[A-Z]\w+|binary|uuid|timestamp)|string|int|double|boolean"
    r"|(string|integer|double|boolean|timestamp|null|map|array|reference)Value"
)


def unwrapped(path: Steps) -> Steps:
    """A path without its type keys: `born.$date.$numberLong` and `Item.born.S` give `born`."""
    if path[0] in ("Item", "Items") and any(map(_OF_DYNAMODB.fullmatch, path[2:])):
        path = path[1 + (path[1] == ELEMENT) :]
    return path[0], *(step for step in path[1:] if not _is_wrapper(step))


def within(row: Steps, path: Steps) -> Steps:
    """A path as seen from the row: with that at `payload.after`, `payload.after.id` gives `id`."""
    while row and path[0] == row[0] and len(path) > 1:
        row, path = row[1:], path[1:]
    return path


def _is_wrapper(step: str) -> bool:
    return bool(_OF_DYNAMODB.fullmatch(step) or _OF_OTHERS.fullmatch(step))
