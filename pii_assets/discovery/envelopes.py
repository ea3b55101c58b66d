"""Recognise a file of Debezium's change events, and find the table's row within them."""

from collections.abc import Sequence
from dataclasses import dataclass

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import flattened
from pii_assets.schema.debezium import ROW_PLACES
from pii_assets.schema.paths import Steps

OPS = {"c", "u", "d", "r", "t", "m"}
"""Create, update, delete, a snapshot's read, truncate and message."""
# The place in PostgreSQL's log is exact. Else it is when the connector read the event, which it
# does in the log's order. `source.ts_ms` can run backwards: MySQL's log has only whole seconds.
_ORDERS = (("source", "lsn"), ("ts_ms",))


@dataclass(frozen=True)
class Envelope:
    row: Steps = ()
    """The object that holds the table's columns. Without an envelope, that is the record."""
    op: Steps = ()
    order: Steps = ()
    tables: tuple[str, ...] = ()

    def keeps(self, path: Steps) -> bool:
        return path[: len(self.row)] == self.row or path in (self.op, self.order)


def find_envelope(db: DuckDBPyConnection, records: str, paths: Sequence[Steps]) -> Envelope:
    if {("payload", "__deleted"), ("payload", "__op")} & {*paths}:
        return Envelope(("payload",))  # flattened events, each beside its schema
    for row in ROW_PLACES:
        payload = row[:-1]
        op, rows = (*payload, "op"), (row, (*payload, "before"))
        has_row = any(path[: len(row)] in rows and len(path) > len(row) for path in paths)
        if op in paths and has_row and OPS.issuperset(_values(db, records, op)):
            orders = ((*payload, *order) for order in _ORDERS)
            order = next((o for o in orders if o in paths and _is_counted(db, records, o)), ())
            return Envelope(row, op, order, _values(db, records, (*payload, "source", "table")))
    return Envelope()


def _values(db: DuckDBPyConnection, records: str, path: Steps) -> tuple[str, ...]:
    query = f"select distinct c0 from ({flattened(records, [path])}) where c0 is not null limit 10"
    return tuple(value for (value,) in db.execute(query).fetchall())


def _is_counted(db: DuckDBPyConnection, records: str, path: Steps) -> bool:
    """Whether every record has a positive number there."""
    query = f"""
        select bool_and(coalesce(try_cast(c0 as bigint) > 0, false))
        from ({flattened(records, [path])})
    """
    return db.execute(query).fetchall() == [(True,)]
