"""An entity's `_current` view."""

from collections.abc import Iterable, Sequence
from datetime import date

from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import current_view_of


def write_current_view(
    warehouse: Warehouse, table: Table, facts: Sequence[ColumnFacts], delivered: Iterable[date]
) -> None:
    """Create an entity's `_current` view, or drop it if the entity has no `delivery`.

    `table` is the entity's datapool table, and `delivered` its days that had a file.
    """
    view = current_view_of(table.id.name)
    if not (table.entity and table.entity.delivery):
        warehouse.drop(view, "view")
        return
    select = warehouse.macros.current_rows(
        warehouse.name_in_view(table.id),
        table.entity.recency(masked=True),
        f"date '{max(delivered, default=date.min)}'",
    )
    warehouse.create_view(view, select, table.labels(facts))
