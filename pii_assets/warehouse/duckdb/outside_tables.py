"""Find a table that another tool loads: in its own file beside the layers', or in the lake's."""

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.duckdb.files import file_of
from pii_assets.warehouse.tables import LAKE, LAYERS


def attach_outside_table(warehouse: Warehouse, name: str) -> str:
    """Attach the table's file if it has one of its own, and return the table's full name."""
    parts = name.split(".")
    file = file_of(warehouse.project, parts[0])
    if len(parts) == 1 or not file.exists():
        parts = parts if parts[0] == LAKE else [LAKE, *parts]
    elif parts[0] not in LAYERS:
        path, alias = warehouse.literal(str(file)), warehouse.quoted(parts[0])
        warehouse.execute(f"attach if not exists {path} as {alias} (read_only)")
    if len(parts) == 2:
        parts.insert(1, "main")
    return ".".join(map(warehouse.quoted, parts))
