"""Empty a published column that seems to leak, and keep its values in restricted storage.

They are kept because the finding may come from a wrong file, and the day may be frozen.
"""

import logging
from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.masked_rows import leaks_in
from pii_assets.ledger.entries import Entry, Leak
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.retraction import Cut, built_from, retract
from pii_assets.modelling.facts import RAW_CONTENT, labels_of
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.planning.input_days import InputDays
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import POOL, Days, TableId, quarantine_of

log = logging.getLogger("pii_assets")


def quarantined(ledger: Ledger) -> list[Entry]:
    """The published entries of the days that have a column in quarantine."""
    tables = (table for table in ledger.tables if ledger.tables[table].has_quarantine)
    return [e for t in tables for e in ledger.published[t].values() if e.evidence.quarantined]


def quarantine_notes(ledger: Ledger) -> Iterator[str]:
    days: dict[tuple[TableId, Leak], list[date]] = {}
    for entry in quarantined(ledger):
        for leak in entry.evidence.quarantined:
            alike = leak.model_copy(update={"cells": 0})
            days.setdefault((entry.table, alike), []).append(entry.day)
    for (table, leak), of_leak in days.items():
        source = f" (raw {leak.copy_of})" if leak.copy_of else ""
        yield (
            f"{table} {span_of(sorted(of_leak))}: {leak.column} is emptied, since it seems to hold "
            f"{leak.kind}{source}. Its values are kept in {quarantine_of(table)}. Mask the field "
            f"to drop them. To get them back, withdraw the wrong file or `allow` {leak.kind}."
        )


def quarantine(ledger: Ledger, table: TableId, day: date, leaks: Sequence[Leak]) -> None:
    """Empty these columns of an entity's day, and whatever was made from them."""
    log.warning(
        "Taking %s out of %s, %s.", ", ".join(sorted({x.column for x in leaks})), table, day
    )
    cuts = []
    for other, days in ({table: {day}} | built_from(ledger, {table: {day}})).items():
        made = [
            leak.model_copy(update={"column": column.name})
            for column in ledger.tables[other].columns
            for leak in leaks
            if (POOL, table.name, leak.column) in column.origins
        ]
        if made and (days := days & ledger.published[other].keys()):
            _copy(ledger, other, days)
            cuts.append(Cut(other, days, columns={leak.column for leak in made}, quarantined=made))
    retract(ledger, cuts, "A column of it seems to leak.")


def _copy(ledger: Ledger, table: TableId, days: set[date]) -> None:
    """Copy the days into the table's quarantine, except those that are there already."""
    warehouse, copy = ledger.warehouse, quarantine_of(table)
    ledger.tables.update(table, has_quarantine=True)
    if days := days - warehouse.rows_by_day(copy).keys():
        columns, rows = warehouse.columns(table), warehouse.days_of(table, days)
        raw = [RAW_CONTENT.model_copy(update={"name": c.name, "description": ""}) for c in columns]
        raw = [column for column in raw if column.name != "ingest_date"]
        warehouse.reshape(copy, columns, rows)
        warehouse.label(copy, labels_of(copy, f"Days of {table} that seem to leak.", raw, True))
        warehouse.execute(warehouse.insertion(copy, (column.name for column in columns), rows))


def drop_settled_copies(ledger: Ledger) -> None:
    """Delete the copies of days that have been built again, masked or removed."""
    warehouse = ledger.warehouse
    for table in [table for table in ledger.tables if ledger.tables[table].has_quarantine]:
        copy = quarantine_of(table)
        needed = {entry.day for entry in quarantined(ledger) if entry.table == table}
        needed |= ledger.unfinished[table]
        if settled := warehouse.rows_by_day(copy).keys() - needed:
            warehouse.purge_on_close()
            warehouse.execute(warehouse.deletion(copy, settled))
        if not needed:
            warehouse.drop(copy)
            ledger.tables.update(table, has_quarantine=False)


def release_cleared(planner: Planner) -> Days:
    """Put back the values that have turned out not to leak. Returns the days that become due."""
    ledger, tables = planner.ledger, planner.graph.tables
    entries = [entry for entry in quarantined(ledger) if entry.table in tables]
    own = [entry for entry in entries if tables[entry.table].entity]
    cleared = [entry for entry in own if _is_cleared(planner, tables[entry.table], entry)]
    behind = built_from(ledger, _days([entry for entry in own if entry not in cleared]))
    cleared += [e for e in entries if e not in own and e.day not in behind.get(e.table, ())]
    released = [entry for entry in cleared if _put_back(ledger, entry)]
    due = built_from(ledger, _days(released))
    for table, days in due.items():
        ledger.mark(table, days - planner.frozen(table, days), "stale")
    return due


def _days(entries: Sequence[Entry]) -> Days:
    return {e.table: {same.day for same in entries if same.table == e.table} for e in entries}


def _is_cleared(planner: Planner, table: Table, entry: Entry) -> bool:
    """Whether a day's quarantined values are now allowed, or pass the audit."""
    ledger, day = planner.ledger, entry.day
    allowed = {(column.name, kind) for column in table.facts for kind in column.allow}
    leaks = [x for x in entry.evidence.quarantined if (x.column, x.kind) not in allowed]
    if leaks and not _has_all_to_compare(ledger, table, day):
        return False
    copy = quarantine_of(table.id)
    return not leaks_in(ledger, planner.graph.links, table.id.name, copy, day, leaks)


def _has_all_to_compare(ledger: Ledger, table: Table, day: date) -> bool:
    """Whether the raw rows that could show the leak are all still there."""
    return not any(
        first <= other <= day and ledger.deliveries.on(raw.name, other).loaded
        for raw, reach in table.compared_with.items()
        for first in [InputDays(ledger, raw, reach).first_day(day)]
        for other, entry in ledger.latest[raw].items()
        if other not in ledger.published[raw] and entry.status in ("expired", "removed")
    )


def _put_back(ledger: Ledger, entry: Entry) -> bool:
    """Restore a day from its quarantine. Returns False if rows are missing there."""
    warehouse, table, day, copy = (
        ledger.warehouse,
        entry.table,
        entry.day,
        quarantine_of(entry.table),
    )
    if warehouse.rows_by_day(copy, [day]).get(day, 0) != entry.rows:
        return False
    back = {leak.column for leak in entry.evidence.quarantined}
    log.info("Putting %s back into %s, %s.", ", ".join(sorted(back)), table, day)
    kept = {column.name: column for column in warehouse.columns(copy)}
    columns = [column for column in warehouse.columns(table) if column.name in kept]
    values = (
        f"{warehouse.converted(kept[c.name], c)} as {warehouse.quoted(c.name)}" for c in columns
    )
    rows = f"(select {', '.join(values)} from {warehouse.days_of(copy, [day])})"
    swap = [
        warehouse.deletion(table, [day]),
        warehouse.insertion(table, (c.name for c in columns), rows),
    ]
    retract(ledger, [Cut(table, {day}, swap)], "A column of it is back.")
    emptied = [name for name in entry.evidence.emptied if name not in back]
    ledger.settle([ledger.published[table][day].amended(emptied=emptied, quarantined=[])])
    return True
