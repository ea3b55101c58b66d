"""The envelope in which Debezium wraps a changed row."""

from pii_assets.schema.paths import Steps

ROW_PLACES: tuple[Steps, ...] = (
    ("after",),
    ("payload", "after"),
    ("value", "after"),
    ("value", "payload", "after"),
)
_BESIDE_THE_VALUE = {"key", "topic", "partition", "offset", "timestamp", "headers"}
"""What a dump of a Kafka topic says of each message."""
_BESIDE_THE_ROW = {"before", "source", "op", "transaction", "ts_ms", "ts_us", "ts_ns"}


def row_place(path: Steps) -> Steps:
    """Return the one of ROW_PLACES that the path leads into, and else nothing."""
    return next((row for row in ROW_PLACES if path[: len(row)] == row != path), ())


def in_before(path: Steps) -> Steps:
    """Return the place of the same value before the change. Other paths stay as they are."""
    row = row_place(path)
    return (*row[:-1], "before", *path[len(row) :]) if row else path


def envelope_around(path: Steps) -> set[Steps]:
    """Return the places of Debezium's own keys, in a record that has a column at this path."""
    row = row_place(path)
    beside = {(*row[:-1], key) for key in _BESIDE_THE_ROW if row}
    if row[:1] == ("value",):
        return beside | {("value", "schema"), *((key,) for key in _BESIDE_THE_VALUE)}
    return beside | {("schema",)} if path[0] == "payload" else beside
