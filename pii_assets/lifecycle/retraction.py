"""The one way to take back what is stored: whole days, some rows, or some columns."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from pii_assets.ledger.entries import Entry, Evidence, Leak
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.recount import recounted
from pii_assets.planning.input_days import InputDays, days_built_from
from pii_assets.storage import exports_of
from pii_assets.warehouse.tables import (
    EXPORT,
    LAKE,
    LAYERS,
    OPEN_LAYERS,
    PII,
    Days,
    TableId,
    quarantine_of,
    rejects_of,
)


@dataclass(frozen=True)
class Cut:
    """What to remove from some days of a table. With neither `rows` nor `columns`, everything."""

    table: TableId
    days: set[date]
    rows: Sequence[str] | None = None
    """The statements that delete or change rows."""
    columns: Collection[str] = ()
    """The columns to empty."""
    quarantined: Sequence[Leak] = ()
    """Why the columns are emptied, if the table's quarantine keeps their values."""

    @property
    def is_whole(self) -> bool:
        return self.rows is None and not self.columns


def whole_days(days: Days) -> list[Cut]:
    return [Cut(table, of_table) for table, of_table in days.items()]


def built_from(ledger: Ledger, sources: Days) -> Days:
    """Every stored day that was built from these, even by a model that is now broken or gone."""
    found: Days = {}
    while sources:
        reached: Days = {}
        for table in ledger.tables:
            inputs = ledger.tables.inputs_of(table).items()
            read = [InputDays(ledger, *source) for source in inputs if source[0] in sources]
            unseen = {*ledger.latest[table], *ledger.unfinished[table]} - found.get(table, set())
            if days := set(days_built_from(read, unseen, sources)):
                reached[table] = days
                found[table] = found.get(table, set()) | days
        sources = reached
    return found


def retract(
    ledger: Ledger, cuts: Iterable[Cut], why: str, status: Literal["removed", "expired"] = "removed"
) -> None:
    """Make the cuts, remove those days' exports, and record what is left in the ledger.

    Inputs are cut last, so that after a kill the next attempt can still find what came from them.
    """
    cuts = [cut for cut in cuts if cut.days]
    if not cuts:
        return
    ledger.warehouse.purge_on_close()
    cuts = sorted([*cuts, *_exports_of(ledger, cuts)], key=lambda cut: _depth(ledger, cut.table))
    changed = [_changed_days(ledger, cut, status) for cut in cuts]
    for cut, days in reversed(list(zip(cuts, changed, strict=True))):
        ledger.mark(cut.table, days, "started")
        if cut.columns:  # they are due from now on, even if the cause goes away
            ledger.mark(cut.table, days, "stale")
        if status == "removed" and cut.table.layer != EXPORT:
            for table in (cut.table, *_copies_of(ledger, cut)):
                ledger.warehouse.close_history(table)
        _make(ledger, cut)
    for cut, days in zip(cuts, changed, strict=True):
        if cut.is_whole:
            ledger.settle([_gone(ledger, cut.table, day, status, why) for day in sorted(days)])
        elif cut.columns:
            ledger.settle([_emptied(ledger.published[cut.table][day], cut) for day in sorted(days)])
        else:
            ledger.settle(recounted(ledger, cut.table, sorted(days)))


def _depth(ledger: Ledger, table: TableId) -> tuple[int, bool]:
    is_model = TableId(LAKE, table.name) not in ledger.tables
    return [*LAYERS, EXPORT].index(table.layer), is_model


def _exports_of(ledger: Ledger, cuts: Sequence[Cut]) -> list[Cut]:
    """The cuts that remove the exports of the days being cut."""
    exports: Days = {}
    for cut in cuts:
        export = TableId(EXPORT, cut.table.name)
        if cut.table.layer in OPEN_LAYERS and cut.table in ledger.tables.inputs_of(export):
            exports.setdefault(export, set()).update(cut.days & ledger.stored_days(export))
    for cut in cuts:
        if cut.table in exports:
            exports[cut.table] -= cut.days
    return whole_days(exports)


def _changed_days(ledger: Ledger, cut: Cut, status: str) -> set[date]:
    """The cut's days that need an entry in the ledger."""
    table = cut.table
    if cut.is_whole:
        if status == "expired":
            return cut.days - ledger.expired[table].keys()
        return cut.days & ledger.stored_days(table)
    if table.layer == LAKE:  # an erased record keeps its row
        return set()
    return cut.days & ledger.published[table].keys() if table in ledger.tables else cut.days


def _make(ledger: Ledger, cut: Cut) -> None:
    """Carry out one cut, in the table and in its rejects or quarantine."""
    warehouse, table = ledger.warehouse, cut.table
    if table.layer == EXPORT:
        folder = exports_of(warehouse.project)
        for day in cut.days:
            folder.remove(f"{table.name}/{day}")
        return
    if cut.rows is not None:
        if cut.rows:
            warehouse.transaction(cut.rows)
        return
    for target in (table, *_copies_of(ledger, cut)):
        names = [column.name for column in warehouse.columns(target)]
        nulls = ", ".join(f"{warehouse.quoted(n)} = null" for n in names if n in cut.columns)
        if names and cut.is_whole:
            warehouse.execute(warehouse.deletion(target, cut.days))
        elif nulls:
            on_days = warehouse.on_days(cut.days)
            warehouse.execute(f"update {warehouse.name_of(target)} set {nulls} where {on_days}")


def _copies_of(ledger: Ledger, cut: Cut) -> list[TableId]:
    table = cut.table
    copies = [rejects_of(table.name)] if table.layer == PII else []
    if table in ledger.tables and ledger.tables[table].has_quarantine and not cut.quarantined:
        copies.append(quarantine_of(table))
    return copies


def _gone(
    ledger: Ledger, table: TableId, day: date, status: Literal["removed", "expired"], why: str
) -> Entry:
    """The entry of a removed or expired day.

    An expired day keeps its version and counts, so that the later days that read it are not due.
    """
    last = ledger.published[table].get(day) if status == "expired" else None
    counts = (last.version, last.rows, last.files) if last else (None, 0, 0)
    return Entry.of(table, day, status, Evidence(message=why), *counts)


def _emptied(entry: Entry, cut: Cut) -> Entry:
    before = entry.evidence
    staying = [leak for leak in before.quarantined if leak.column not in cut.columns]
    return entry.amended(
        emptied=sorted({*before.emptied, *cut.columns}), quarantined=[*staying, *cut.quarantined]
    )
