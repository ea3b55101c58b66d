"""Delete the leftover tables, and give up the days that a warehouse has lost for good."""

from dataclasses import dataclass

from pii_assets.ledger.deliveries import Delivery
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.leftovers import leftovers
from pii_assets.lifecycle.rename.tables import unknown_on_lists
from pii_assets.lifecycle.restores import lost_days
from pii_assets.lifecycle.retraction import retract, whole_days
from pii_assets.planning.planner import Planner
from pii_assets.storage import exports_of
from pii_assets.subjects.erased_list import Rename
from pii_assets.warehouse.tables import (
    EXPORT,
    LAKE,
    PII,
    POOL,
    Days,
    TableId,
    current_view_of,
    quarantine_of,
    rejects_of,
)


@dataclass(frozen=True)
class Prunable:
    left_over: Days
    lost: Days
    names: set[str]
    """Entities that are gone, though erasures or withdrawals name them."""

    @classmethod
    def of(cls, planner: Planner) -> "Prunable":
        graph, ledger = planner.graph, planner.ledger
        return cls(leftovers(graph, ledger), lost_days(planner), unknown_on_lists(graph, ledger))


def prune(planner: Planner, what: Prunable) -> None:
    """Delete `what`. If a table's description comes back, it is built again from `landing/`."""
    ledger = planner.ledger
    # What was built from a lost day cannot be built again either.
    while what.lost and (lost := lost_days(planner)):
        retract(ledger, whole_days(lost), "It was lost, and cannot be built again.", "expired")
    for table in reversed(what.left_over):
        _drop(ledger, table)
    retract(ledger, whole_days(what.left_over), "Nothing describes it any more.")
    ledger.tables.save(dict.fromkeys(what.left_over))
    with ledger.erased.editing() as erased:
        for name in sorted(what.names):
            erased.rename(Rename(old=name, new=None))


def _drop(ledger: Ledger, table: TableId) -> None:
    warehouse, name = ledger.warehouse, table.name
    ledger.mark(table, ledger.stored_days(table), "started")
    warehouse.purge_on_close()
    if table.layer == EXPORT:
        exports_of(warehouse.project).remove(name)
        return
    if table.layer == LAKE and (deliveries := ledger.deliveries.of(name)):
        emptied = {day: Delivery(withdrawn=old.withdrawn) for day, old in deliveries.items()}
        ledger.deliveries.save(name, emptied, [])
    elif table.layer == PII:
        warehouse.drop(rejects_of(name))
    elif table.layer == POOL:
        warehouse.drop(current_view_of(name), "view")
    if ledger.tables[table].has_quarantine:
        warehouse.drop(quarantine_of(table))
    warehouse.drop(table)
