"""An entity's table in the lake, wherever its records come from."""

from collections.abc import Sequence

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.schema.records import LAKE_COLUMNS


def create_lakes(ledger: Ledger, tables: Sequence[Table]) -> None:
    """Create those that are missing, and label all, since the policy tags may have changed."""
    envelope = {"name": "_envelope", "description": "The rest of the record's document."}
    for table in tables:
        facts = [*table.facts, table.facts[0].model_copy(update=envelope)]
        ledger.warehouse.create_if_missing(table.id, LAKE_COLUMNS)
        ledger.warehouse.label(table.id, table.labels(facts))
    stored = ledger.tables
    stored.save({t.id: stored[t.id].model_copy(update={"columns": t.facts}) for t in tables})
