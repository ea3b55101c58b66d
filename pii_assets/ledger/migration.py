"""Bring a warehouse of format 1 to format 2. If this is interrupted, it can be run again.

Format 1 kept its notes among the ledger's days, and marked a due day with an empty version.
"""

import json
import logging
import os
from typing import Any

from pii_assets.ledger import deliveries, formats, reminders
from pii_assets.ledger.deliveries import DELIVERIES, id_of_name
from pii_assets.ledger.documents import Documents
from pii_assets.ledger.formats import FORMAT, LEDGER, format_row
from pii_assets.ledger.ledger import TokenKey
from pii_assets.ledger.receipts import Receipt, Receipts
from pii_assets.ledger.stored_tables import StoredTable, StoredTables
from pii_assets.modelling.facts import Reach
from pii_assets.modelling.graph import Graph
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import EXPORT, LAKE, LAYERS, OPEN_LAYERS, PII, POOL, Stamp, TableId

log = logging.getLogger("pii_assets")


def migrate(warehouse: Warehouse, graph: Graph) -> None:
    log.info("Bringing the warehouse to format %d.", FORMAT)
    ledger = warehouse.name_of(LEDGER)
    select = f"select layer, table_name, details from {ledger} where status = 'note'"
    rows = warehouse.rows(f"{select} order by recorded_at")
    notes = {TableId(layer, name): json.loads(details) for layer, name, details in rows}
    key = TokenKey(fingerprint=notes[TableId("", "")]["key"])
    Documents(warehouse, "_keys", TokenKey).save({"tokens": key})
    receipts = {t.name: Receipt(**note) for t, note in notes.items() if t.layer == "erasure"}
    Receipts(warehouse).save(receipts)
    # The warehouse had no copy of the list, so only these can show that the file is an older one.
    requests = {request for receipt in receipts.values() for request in receipt.requests}
    reminders.leave_reminders(warehouse.project, set(map(reminders.of_erasure, requests)))
    _store_tables(warehouse, graph, notes)
    for marker in list((state := warehouse.project.state).glob("untold/*/*")):
        os.renames(marker, state / "unreported" / marker.parent.name / marker.name)
    [(clock,)] = warehouse.rows(f"select max(recorded_at) + 1 from {ledger} where status <> 'note'")
    for layer in warehouse.stamps():
        warehouse.stamp(layer, Stamp(0, clock or 0))
    format_2 = warehouse.stage_rows(formats.COLUMNS, [format_row(clock or 1)])
    warehouse.transaction(
        [
            *_new_deliveries(warehouse),
            f"delete from {ledger} where status = 'note'",
            f"update {ledger} set status = 'stale' where status = 'published' and version = ''",
            f"update {ledger} set version = null where version = ''",
            warehouse.insertion(LEDGER, formats.COLUMNS, format_2),
        ]
    )


def _store_tables(warehouse: Warehouse, graph: Graph, notes: dict[TableId, Any]) -> None:
    stored = {t: StoredTable(**n) for t, n in notes.items() if t.layer in LAYERS and n["columns"]}
    for table, record in list(stored.items()):
        record.inputs = {str(t): reach for t, reach in _inputs(graph, table, stored).items()}
        if table.layer in OPEN_LAYERS:
            stored[TableId(EXPORT, table.name)] = StoredTable(inputs={str(table): "day"})
    select = f"select distinct table_name from {warehouse.name_of(LEDGER)} where layer = '{EXPORT}'"
    exported = {name for (name,) in warehouse.rows(select)}
    kept = {t: record for t, record in stored.items() if t.layer != EXPORT or t.name in exported}
    StoredTables(warehouse).save(kept)


def _inputs(
    graph: Graph, table: TableId, stored: dict[TableId, StoredTable]
) -> dict[TableId, Reach]:
    """A stored table's inputs.

    A deleted model is assumed to have read the whole history of each.
    """
    if table in graph.tables:
        return graph[table].inputs
    if TableId(LAKE, table.name) in stored:
        before = {PII: LAKE, POOL: PII}.get(table.layer)
        return {TableId(before, table.name): "day"} if before else {}
    origins = (origin for column in stored[table].columns for origin in column.origins)
    return {TableId(layer, entity): "history" for layer, entity, _ in origins}


def _new_deliveries(warehouse: Warehouse) -> list[str]:
    if not warehouse.columns(DELIVERIES):
        return []
    table, columns, rows = warehouse.name_of(DELIVERIES), deliveries.COLUMNS, []
    for entity, day, text in warehouse.rows(f"select {', '.join(columns)} from {table}"):
        delivery = json.loads(text)
        delivery["seen"] = {id_of_name(name): seen for name, seen in delivery["seen"].items()}
        for file in delivery["loaded"].values():
            is_file = bool(file["read_with"])
            if file["read_with"] == "other people erased" or (
                is_file and file.get("signs") is None
            ):
                delivery["read_again"] = True
            file.update(
                name_id=id_of_name(file["name"]),
                read_with=file["read_with"] or None,
                signs=file.get("signs") or {},
            )
        rows.append((entity, day, json.dumps(delivery)))
    staged = warehouse.stage_rows(columns, rows)
    return [f"delete from {table} where true", warehouse.insertion(DELIVERIES, columns, staged)]
