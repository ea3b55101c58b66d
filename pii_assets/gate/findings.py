"""What the scan has found, and in which delivered records."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from pii_assets.warehouse.base import Warehouse

PER_FILE = 10**12
RECORD = f"_arrival * {PER_FILE} + _record"
"""SQL for the number that stands for one of a day's raw records."""
RECORDS_SHOWN = 5


class Finding(NamedTuple):
    day: date
    column: str
    kind: str
    cells: int
    copy_of: str | None = None
    """The raw field whose values the cells repeat; None when the cells show it by themselves."""
    locate: Callable[[], list[int]] | None = None
    """Looks up the first raw records with the finding. Set only if raw rows were searched."""
    is_digest: bool = False
    """The cells are a digest or an encoding of `copy_of`."""


def first_records(warehouse: Warehouse, query: str) -> list[int]:
    first = f"select distinct record from ({query}) order by record limit {RECORDS_SHOWN}"
    return [record for (record,) in warehouse.rows(first)]
