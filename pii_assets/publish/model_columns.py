"""The published columns of a hand-written model: its own, `ingest_date` and the audit columns."""

from collections.abc import Sequence

from pii_assets.schema.field import AUDIT_COLUMNS
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

DAY = "_day"
"""The day that a row was built for. It is published as `ingest_date`."""
_ADDED = {f"_added{name}": name for name in AUDIT_COLUMNS}


def audit_items(warehouse: Warehouse, run_id: str) -> str:
    """SQL for the audit columns under spare names. Those that the model lacks are published."""
    values = warehouse.macros.audit_values() | {"_run_id": warehouse.literal(run_id)}
    return ", ".join(f"{values[name]} as {alias}" for alias, name in _ADDED.items())


class ModelColumns:
    def __init__(self, of_candidate: Sequence[Column]) -> None:
        names = {column.name.lower() for column in of_candidate}
        self.added = {name: alias for alias, name in _ADDED.items() if name not in names}
        """The audit columns that the model lacks, each with its name in the candidate."""
        day = Column("ingest_date", dict(of_candidate)[DAY])
        own = [
            day if name.lower() == day.name else Column(_ADDED.get(name, name), kind)
            for name, kind in of_candidate
            if name != DAY and (name not in _ADDED or _ADDED[name] in self.added)
        ]
        self.published = own if day in own else [day, *own]

    def items(self, warehouse: Warehouse) -> str:
        """SQL that selects the published columns from the candidate."""
        renamed, quoted = {"ingest_date": DAY, **self.added}, warehouse.quoted
        return ", ".join(
            f"{quoted(renamed.get(name, name))} as {quoted(name)}" for name, _ in self.published
        )
