"""What is stored though nothing describes it: a deleted or renamed entity or model, an old export.

It is never removed unasked, since the file may be missing only on this branch.
"""

from collections.abc import Collection, Iterable
from datetime import date

from pii_assets.pipeline.deliveries import Delivery
from pii_assets.pipeline.state import State
from pii_assets.pipeline.typed_stage import rejects_of
from pii_assets.storage import exports_of
from pii_assets.warehouse.tables import EXPORT, LAKE, LAYERS, OPEN_LAYERS, PII, POOL, TableId


def leftovers(state: State) -> dict[TableId, set[date]]:
    """Each such table, with the days that may have rows."""
    found = {
        table: {day for day, entry in latest.items() if entry.status not in ("removed", "expired")}
        for table, latest in sorted(state.ledger.latest.items())
        if table.layer in (*LAYERS, EXPORT) and table not in state.graph.tables
    }
    return {table: days for table, days in found.items() if days}


def leftovers_note(tables: Iterable[TableId]) -> str:
    return (
        f"No entity or model describes {', '.join(map(str, tables))} any more, so `erase`, "
        "`withdraw` and retention may miss rows there. Remove them with `pii-assets prune`."
    )


def origin_of(state: State, table: TableId) -> TableId:
    """For an export, the table that it was written from. Any other table is its own."""
    if table.layer != EXPORT:
        return table
    sources = [TableId(layer, table.name) for layer in OPEN_LAYERS]
    known = [source for source in sources if source in state.graph.tables]
    return next(iter(known or filter(state.stored_facts, sources)), table)


def entities_behind(state: State, table: TableId) -> set[str]:
    """Those that its columns were made from, which is all that is known of a deleted model."""
    origins = (origin for column in state.stored_facts(table) for origin in column.origins)
    return {entity for _, entity, _ in origins} & state.project.entities.keys()


def prune(state: State, tables: Collection[TableId]) -> None:
    """A table whose description comes back is due, and is built from what is in `landing/`."""
    state.warehouse.purge_on_close()
    for table, days in reversed(leftovers(state).items()):
        if table in tables:
            state.start(table, list(days))
            _drop(state, table)
            state.ledger.record([state.entry(table, day, "removed") for day in days])


def _drop(state: State, table: TableId) -> None:
    warehouse, name = state.warehouse, table.name
    if table.layer == EXPORT:
        exports_of(state.project).remove(name)
        return
    if table.layer == LAKE and (deliveries := state.deliveries.of(name)):
        emptied = {day: Delivery(withdrawn=old.withdrawn) for day, old in deliveries.items()}
        state.deliveries.save(name, emptied, [])
    elif table.layer == PII:
        warehouse.execute(f"drop table if exists {warehouse.name_of(rejects_of(name))}")
    elif table.layer == POOL:
        current = TableId(POOL, f"{name}_current")
        warehouse.execute(f"drop view if exists {warehouse.name_of(current)}")
    warehouse.execute(f"drop table if exists {warehouse.name_of(table)}")
    state.store_facts(table, [])
