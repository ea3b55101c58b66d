"""An entity's table in the lake, wherever its records come from."""

from collections.abc import Callable, Sequence
from datetime import date

from pii_assets.gate.checks import Check
from pii_assets.gate.headers import DeliveredFile
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.deliveries import Delivery
from pii_assets.pipeline.ledger import Entry, Evidence
from pii_assets.pipeline.state import State

LAKE_COLUMNS = {
    "content": "STRING",
    "ingested_at": "TIMESTAMP",
    "ingest_date": "DATE",
    "_source_file": "STRING",
    "_arrival": "INTEGER",
    "_record": "INTEGER",
    "_reason": "STRING",
    "_envelope": "STRING",
    "_day_first": "BOOLEAN",
    "_decimal_comma": "BOOLEAN",
}
Admit = Callable[[str, Sequence[DeliveredFile]], str]
"""From a relation of new lake rows and the files that they came in, to what may be stored."""


def create_lake(state: State, table: Table) -> None:
    """It is labelled each time, since the policy tags may have changed."""
    envelope = {"name": "_envelope", "description": "The rest of the record's document."}
    facts = [*table.facts, table.facts[0].model_copy(update=envelope)]
    state.warehouse.create_if_missing(table.id, LAKE_COLUMNS)
    state.warehouse.label(table.id, state.labels(table, facts))
    state.store_facts(table.id, table.facts)


def lake_entry(
    state: State,
    table: Table,
    day: date,
    version: str,
    delivery: Delivery,
    problems: list[str],
    absence: str,
) -> Entry:
    """`absence` says where nothing has arrived, should that be so."""
    nothing = [f"{absence} What comes late is loaded then."]
    checks = [
        Check.of("files_readable", problems),
        Check.of("file_arrived", [] if delivery.loaded or problems else nothing, "warn"),
    ]
    if problems:
        return state.entry(table.id, day, "blocked", Evidence(checks=checks))
    rows = sum(file.records for file in delivery.loaded.values())
    evidence = Evidence(rows_in=rows, kept=rows, checks=checks)
    return state.entry(table.id, day, "published", evidence, version, rows, len(delivery.loaded))
