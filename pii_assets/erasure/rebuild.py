"""Make again what was built from an erased person: models, marts and exports."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from pii_assets.erasure.receipt import Receipt
from pii_assets.modelling.graph import Table
from pii_assets.phrases import counted
from pii_assets.pipeline.agenda import Agenda
from pii_assets.pipeline.build import Build
from pii_assets.pipeline.export import Export
from pii_assets.pipeline.ledger import UNWELL, Entry
from pii_assets.pipeline.plan import Days, Inputs, Request
from pii_assets.pipeline.retraction import remove_days
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import EXPORT, TableId

WHY = "It was built from somebody who has been erased."


@dataclass
class _Mending(State):
    """A held day is made again from the last good version of its inputs, and stays held."""

    made: set[tuple[TableId, date]] = field(default_factory=set)

    def settle(self, entries: Sequence[Entry]) -> None:
        self.made |= {(entry.table, entry.day) for entry in entries if entry.status == "published"}
        news, quiet = [], []
        for entry in entries:
            before = self.ledger.settled[entry.table].get(entry.day)
            if before and before.status in UNWELL:
                quiet += [entry, before] if entry.status == "published" else [before]
            else:
                news.append(entry)
        self.ledger.record(quiet)
        super().settle(news)


class _Regardless(Agenda):
    def __init__(self, state: State, days: Days) -> None:
        super().__init__(state, Request(days=(), tables=()))
        self.pending = {table: set(of_table) for table, of_table in days.items() if of_table}

    def _stopped(self, table: Table, inputs: Inputs, days: set[date]) -> dict[date, Entry]:
        return {}


def rebuild(state: State, receipt: Receipt) -> Iterator[str]:
    """Yields a note for each table that could not be made again on some days."""
    mending = _Mending(
        state.project, state.warehouse, state.dbt, state.run_id, state.ledger, state.outcomes
    )
    models = [table for table in state.graph if table.id.layer != EXPORT]
    frozen = {table.id: _frozen(state, table, receipt) for table in models}
    stale = {table.id: receipt.change(table.id).stale - frozen[table.id] for table in models}
    Build(mending, _Regardless(state, stale)).run()
    emptied: Days = {}
    for table in models:
        change, published = receipt.change(table.id), state.ledger.published[table.id]
        left = {day for day in change.stale if (table.id, day) not in mending.made} & set(published)
        is_anonymous = not any(column.per_person for column in state.stored_facts(table.id))
        if table.model and is_anonymous and (kept := left & frozen[table.id]):
            left -= kept
            yield f"Not recomputed: {counted(len(kept), 'day')} of {table.id}; its inputs expired."
        if change.is_traced and left:
            yield f"Lost the person's rows, but not made again: {_days(left, table.id)}."
        # What has just been built from such a day has the person too.
        after = set(Inputs(state, table).touching(published, emptied))
        if days := after | (set() if change.is_traced else left):
            emptied[table.id] = days
            yield f"Emptied, since the person's rows cannot be told there: {_days(days, table.id)}."
    for table_id, days in reversed(emptied.items()):
        remove_days(state, table_id, days, WHY)
    for table in state.graph:
        if table.id.layer == EXPORT:
            _export(mending, table, receipt.change(table.id).stale)


def _frozen(state: State, table: Table, receipt: Receipt) -> set[date]:
    return set(filter(Inputs(state, table).is_frozen, receipt.change(table.id).stale))


def _days(days: set[date], table: TableId) -> str:
    return f"{counted(len(days), 'day')} of {table}"


def _export(state: State, table: Table, stale: set[date]) -> None:
    [source], inputs = table.inputs, Inputs(state, table)
    if days := sorted(stale.intersection(state.ledger.published[source])):
        Export(state, table).run({day: inputs.version(day) for day in days})
