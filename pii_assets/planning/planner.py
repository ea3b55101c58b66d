"""Which days of which tables are due."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from itertools import filterfalse

from pii_assets.errors import UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import is_arriving, today
from pii_assets.ingest.sources import Sources
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table
from pii_assets.planning.input_days import InputDays, touching
from pii_assets.planning.kept_days import days_to_keep, first_kept_day
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, Days, TableId


@dataclass(frozen=True)
class Request:
    days: Collection[date] | None = None
    """Build these whether due or not. None: every day that is due."""
    tables: Collection[TableId] | None = None
    expected: date | None = None
    """Every entity should have had a file on this day."""
    only_settled: bool = False
    """Leave the days whose files are still coming in for a later run."""
    retry: bool = True
    """Take up the days that are blocked, failed or held, and whatever would follow from them."""


def days_between(first: date, last: date) -> list[date]:
    if first > last:
        raise UsageError(f"The range starts on {first}, after its end on {last}. Swap the two.")
    if last > today():
        raise UsageError(f"{last} has not begun in UTC. The last day to run is {today()}.")
    return [first + timedelta(days) for days in range((last - first).days + 1)]


class Planner:
    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self.graph = graph
        self.ledger = ledger
        self.sources = Sources(graph, ledger)

    @cached_property
    def first_kept_days(self) -> dict[TableId, date]:
        return {t.id: first_kept_day(days_to_keep(self.graph, t.id)) for t in self.graph}

    def is_expired(self, table: TableId, day: date) -> bool:
        """The calendar counts too, so that a rebuilt warehouse does not load old days again."""
        return day < self.first_kept_days[table] or day in self.ledger.expired[table]

    def frozen(self, table: TableId, days: Collection[date]) -> set[date]:
        """Those of `days` that can never be built again, as are all of a leftover table."""
        if table not in self.graph.tables:
            return set() if table.name in self.graph.broken else set(days)
        return set(filter(Inputs(self, self.graph[table]).is_frozen, days))

    def known_days(self, expected: date | None = None) -> Days:
        """A table has a day if it was ever run for it, or if one of its inputs has it.

        A model that only looks back also has each later day that a model which reads it has.
        """
        needed: Days = {table.id: set() for table in self.graph}
        while True:
            known, before = self._days_from_inputs(expected, needed), sum(map(len, needed.values()))
            for table in reversed(self.graph.tables.values()):
                for source, reach in table.inputs.items() if table.model else ():
                    if reach == "day" and self.graph.looks_back(source):
                        first = min(known[source], default=date.max)
                        needed[source] |= {
                            day for day in known[table.id] - known[source] if day > first
                        }
            if sum(map(len, needed.values())) == before:
                return known

    def _days_from_inputs(self, expected: date | None, needed: Days) -> Days:
        known: Days = {}
        for table in self.graph:
            # A model that reads nothing, such as a list of constants, is there on every day.
            inputs = table.inputs or (list(known) if table.model else [])
            days = needed[table.id].union(*(known[i] for i in inputs))
            if table.id.layer == LAKE:
                days |= {*self.sources[table.id.name].days(), *([expected] if expected else [])}
            ran = {*self.ledger.latest[table.id], *self.ledger.unfinished[table.id]}
            known[table.id] = ran | days - self.frozen(table.id, days - ran)
        return known

    def planned_days(self, request: Request) -> Days:
        ledger, known = self.ledger, self.known_days(request.expected)
        planned: Days = {}
        # Raw tables first, since another entity's table may be compared with them.
        for table in sorted(self.graph, key=lambda table: table.id.layer not in (LAKE, PII)):
            if request.tables is not None and table.id not in request.tables:
                continue
            inputs = Inputs(self, table)
            asked = known[table.id] if request.days is None else request.days
            days = set(filterfalse(inputs.is_frozen, asked))
            if request.days is not None:
                planned[table.id] = days
                continue
            if table.id.layer == LAKE and request.only_settled:
                landed = self.sources.landed(table.id.name).items()
                days -= {day for day, files in landed if is_arriving(self.graph.project, files)}
            if not request.retry:
                days = {day for day in days if not ledger.is_unwell(table.id, day)}
            planned[table.id] = inputs.awaiting(days, planned) | {
                day for day in days if ledger.is_due(table.id, day, inputs.version(day))
            }
        return {table.id: planned[table.id] for table in self.graph if planned.get(table.id)}


class Inputs:
    """What one table's days are built from, as the ledger stands now."""

    def __init__(self, planner: Planner, table: Table) -> None:
        self._planner = planner
        self._table = table
        self.each = [InputDays(planner.ledger, *source) for source in table.inputs.items()]
        self._compared = [
            InputDays(planner.ledger, *other) for other in table.compared_with.items()
        ]

    def version(self, day: date) -> str:
        if self._table.id.layer == LAKE:
            return self._planner.sources[self._table.id.name].version(day)
        inputs = [source.version(day) for source in (*self.each, *self._compared)]
        return fingerprint(
            self._table.definition, self._planner.ledger.key_fingerprint, day, inputs
        )

    def awaiting(self, days: Collection[date], planned: Days) -> set[date]:
        """Those of `days` that are built from, or compared with, one of the planned days."""
        return set(touching([*self.each, *self._compared], days, planned))

    def is_frozen(self, day: date) -> bool:
        """Whether the day has expired, or what it is built from has. It is never built again."""
        is_expired, table = self._planner.is_expired, self._table.id
        if table.layer == EXPORT and day not in self._planner.ledger.published[self.each[0].table]:
            return bool(self._planner.frozen(self.each[0].table, [day]))
        return is_expired(table, day) or any(
            is_expired(source.table, day)
            or (
                day in self._planner.ledger.published[table]
                and date.min < source.first_day(day)
                and is_expired(source.table, source.first_day(day))
            )
            for source in self.each
        )
