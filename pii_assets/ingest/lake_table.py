"""An entity's table in the lake, wherever its records come from."""

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.schema.records import LAKE_COLUMNS


def create_lake(ledger: Ledger, table: Table) -> None:
    """Create the table if it is missing, and label it, since the policy tags may have changed."""
    envelope = {"name": "_envelope", "description": "The rest of the record's document."}
    facts = [*table.facts, table.facts[0].model_copy(update=envelope)]
    ledger.warehouse.create_if_missing(table.id, LAKE_COLUMNS)
    ledger.warehouse.label(table.id, table.labels(facts))
    ledger.tables.update(table.id, columns=table.facts)
