"""Find and repair the days whose stored rows differ from the ledger, as after a restore."""

import logging
from collections import defaultdict
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.ledger import CHANGES_ROWS, Ledger
from pii_assets.lifecycle.rename.tables import rename_restored_tables
from pii_assets.lifecycle.retraction import Cut, retract
from pii_assets.lifecycle.withdrawal import without_withdrawn
from pii_assets.phrases import span_of
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import EXPORT, LAKE, POOL, Days, TableId

WHY = "Its stored rows were not those of the ledger."
log = logging.getLogger("pii_assets")


def damaged_days(ledger: Ledger) -> Days:
    """The days that changed after their layer's file was saved, or whose count of rows is off."""
    found: Days = defaultdict(set)
    for (table, day, status), at in ledger.last_at.items() if ledger.behind else ():
        if status in CHANGES_ROWS and at > ledger.behind.get(table.layer, at):
            found[table].add(day)
    for table in (table for table in ledger.tables if table.layer not in (LAKE, EXPORT)):
        expected = {day: entry.rows for day, entry in ledger.published[table].items()}
        if ledger.warehouse.row_count(table) != sum(expected.values()):
            counts = ledger.warehouse.rows_by_day(table)
            days = {*counts, *expected} - ledger.unfinished[table] - {None}
            found[table] |= {day for day in days if counts.get(day, 0) != expected.get(day, 0)}
    return {table: days for table, days in found.items() if days}


def lost_days(planner: Planner) -> Days:
    """The damaged days that can be neither repaired in place nor built again."""
    ledger, found = planner.ledger, Days()
    for table, days in damaged_days(ledger).items():
        if table in planner.graph.tables and (frozen := _frozen(planner, table, days)):
            counts, published = ledger.warehouse.rows_by_day(table), ledger.published[table]
            saved = ledger.behind.get(table.layer, ledger.clock)
            found[table] = {
                day
                for day in frozen
                if counts.get(day, 0) < published[day].rows
                or (counts.get(day) and ledger.last_at.get((table, day, "published"), 0) > saved)
            }
    return {table: days for table, days in found.items() if days}


def check_nothing_is_lost(planner: Planner) -> None:
    if lost := lost_days(planner):
        places = "; ".join(f"{table}, {span_of(sorted(days))}" for table, days in lost.items())
        raise PiiAssetsError(
            f"The warehouse lacks the last version of days that cannot be built again: {places}. "
            "Restore a newer copy, or give those days up with `pii-assets prune`."
        )


def repair_layers(planner: Planner) -> None:
    """Remove the damaged days, which makes them due. On frozen days, repeat each cut instead."""
    ledger = planner.ledger
    if not damaged_days(ledger):
        return
    rename_restored_tables(planner.graph, ledger)
    ledger.receipts.reopen(ledger.erased.read())
    lost, cuts = lost_days(planner), []
    for table, days in damaged_days(ledger).items():
        staying = _frozen(planner, table, days)
        if table in ledger.tables:
            log.warning("%s does not hold what was published for %s.", table, span_of(sorted(days)))
        elif ledger.published[table]:  # rejects and quarantines, which erasure searches again
            continue
        cuts.append(Cut(table, days - staying))
        for day in staying - lost.get(table, set()):
            cuts += _cuts_to_repeat(ledger, table, day)
    retract(ledger, cuts, WHY)
    if not lost:
        ledger.mark_caught_up()


def _frozen(planner: Planner, table: TableId, days: set[date]) -> set[date]:
    published = days & planner.ledger.published[table].keys()
    return planner.frozen(table, published) if planner.ledger.tables[table].columns else set()


def _cuts_to_repeat(ledger: Ledger, table: TableId, day: date) -> list[Cut]:
    """The cuts that a restore may have undone on a day: withdrawn files and emptied columns."""
    if not ledger.warehouse.columns(table):
        return [Cut(table, {day})]
    evidence, delivery = (
        ledger.published[table][day].evidence,
        ledger.deliveries.on(table.name, day),
    )
    cuts = [Cut(table, {day}, [])]
    if table.layer == POOL and delivery.withdrawn:
        cuts = [without_withdrawn(ledger.warehouse, table, day, delivery)]
    if evidence.emptied:
        cuts.append(Cut(table, {day}, None, evidence.emptied, evidence.quarantined))
    return cuts
