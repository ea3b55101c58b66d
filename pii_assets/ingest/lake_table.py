"""An entity's table in the lake, wherever its records come from."""

from collections.abc import Callable, Mapping
from datetime import date

from pii_assets.ledger.deliveries import Delivery
from pii_assets.ledger.entries import Check, Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Table
from pii_assets.schema.records import LAKE_COLUMNS
from pii_assets.warehouse.tables import TableId

Admit = Callable[[str, Mapping[date, Delivery]], str]
"""From a relation of new lake rows and the deliveries that they came in, to what may be stored.
It may give a file in those deliveries another name."""


def create_lake(ledger: Ledger, table: Table) -> None:
    """It is labelled each time, since the policy tags may have changed."""
    envelope = {"name": "_envelope", "description": "The rest of the record's document."}
    facts = [*table.facts, table.facts[0].model_copy(update=envelope)]
    ledger.warehouse.create_if_missing(table.id, LAKE_COLUMNS)
    ledger.warehouse.label(table.id, table.labels(facts))
    ledger.tables.update(table.id, columns=table.facts)


def lake_entry(
    table: TableId, day: date, version: str, delivery: Delivery, problems: list[str], absence: str
) -> Entry:
    """`absence` says where nothing has arrived, should that be so."""
    nothing = [f"{absence} What comes late is loaded then."]
    checks = [
        Check.of("files_readable", problems),
        Check.of("file_arrived", [] if delivery.loaded or problems else nothing, "warn"),
    ]
    if problems:
        return Entry.of(table, day, "blocked", Evidence(checks=checks))
    rows = sum(file.records for file in delivery.loaded.values())
    evidence = Evidence(rows_in=rows, kept=rows, checks=checks)
    return Entry.of(table, day, "published", evidence, version, rows, len(delivery.loaded))
