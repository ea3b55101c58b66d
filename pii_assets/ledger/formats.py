"""The ledger's table, and the number of the format in which the warehouse is stored."""

import json
from typing import NamedTuple

from pii_assets.errors import PiiAssetsError
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, TableId

FORMAT = 2
LEDGER = TableId(LAKE, "_ledger")
COLUMNS = {
    "recorded_at": "INTEGER",
    "layer": "STRING",
    "table_name": "STRING",
    "ingest_date": "DATE",
    "status": "STRING",
    "details": "STRING",
    "version": "STRING",
    "row_count": "INTEGER",
    "file_count": "INTEGER",
    "run_id": "STRING",
}


class StoredFormat(NamedTuple):
    number: int
    since: int


def stored_format(warehouse: Warehouse) -> StoredFormat | None:
    """Read the warehouse's format, and refuse a newer one. None for an empty warehouse.

    Every release finds it in the ledger's row with no layer.
    """
    select = f"select details, recorded_at from {warehouse.name_of(LEDGER)} where layer = ''"
    rows = warehouse.rows(select) if warehouse.columns(LEDGER) else []
    found = max((StoredFormat(json.loads(text)["format"], at) for text, at in rows), default=None)
    if found and found.number > FORMAT:
        raise PiiAssetsError(
            f"This warehouse has format {found.number}, and this pii-assets reads up to format "
            f"{FORMAT}. Upgrade pii-assets."
        )
    return found


def format_row(recorded_at: int) -> tuple[object, ...]:
    return recorded_at, "", None, None, "format", json.dumps({"format": FORMAT}), *[None] * 4
