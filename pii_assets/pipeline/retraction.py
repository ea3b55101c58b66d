"""Take back what is published but must not be seen any longer."""

from collections.abc import Collection
from dataclasses import replace
from datetime import date

from pii_assets.pipeline.export_folder import take_back
from pii_assets.pipeline.ledger import Evidence
from pii_assets.pipeline.leftovers import entities_behind, leftovers, origin_of
from pii_assets.pipeline.plan import Days, Inputs
from pii_assets.pipeline.state import State
from pii_assets.pipeline.typed_stage import rejects_of
from pii_assets.warehouse.tables import EXPORT, PII, TableId


def built_from(state: State, sources: Days) -> Days:
    """Every day of every table that was built from these days."""
    found = dict(sources)
    for table in state.graph:
        if table.id not in found:
            days = state.ledger.latest[table.id]
            found[table.id] = set(Inputs(state, table).touching(days, found))
    return {table: days for table, days in found.items() if days and table not in sources}


def left_over_from(state: State, entity: str, day: date, built: Days) -> Days:
    """The same among the leftovers, where `built` is what the graph has of that entity's day."""
    found: Days = {}
    for table, days in leftovers(state).items():
        origin = origin_of(state, table)
        if origin in state.graph.tables:
            found[table] = days & built.get(origin, set())
        elif entity in entities_behind(state, origin):
            # A deleted model no longer tells whether it looked back.
            found[table] = {later for later in days if later >= day}
    return {table: days for table, days in found.items() if days}


def remove_days(state: State, table: TableId, days: Collection[date], why: str) -> None:
    """Empty these days, which makes them due."""
    state.start(table, list(days))
    delete_days(state, table, days)
    state.ledger.record([state.entry(table, day, "removed", Evidence(message=why)) for day in days])


def blank_columns(
    state: State, table: TableId, names: Collection[str], days: Collection[date]
) -> None:
    """Empty some columns on these days, and take back their exports."""
    warehouse, latest, export = state.warehouse, state.ledger.latest, TableId(EXPORT, table.name)
    remove_days(state, export, latest[export].keys() & set(days), "A column of it was taken back.")
    # The days are due from now on, even if the cause goes away.
    state.ledger.record([replace(latest[table][day], version="") for day in days])
    blanks = [warehouse.quoted(c.name) for c in warehouse.columns(table) if c.name in names]
    if blanks and days:
        nulls = ", ".join(f"{name} = null" for name in blanks)
        warehouse.execute(
            f"update {warehouse.name_of(table)} set {nulls} where {warehouse.on_days(days)}"
        )


def delete_days(state: State, table: TableId, days: Collection[date]) -> None:
    warehouse = state.warehouse
    warehouse.purge_on_close()
    if table.layer == EXPORT:
        for day in days:
            take_back(state.project, table.name, day)
    else:
        tables = [table, rejects_of(table.name)] if table.layer == PII else [table]
        warehouse.transaction([warehouse.deletion(t, days) for t in tables if warehouse.columns(t)])
