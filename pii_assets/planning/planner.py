"""Which days of which tables are due."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from graphlib import TopologicalSorter
from itertools import filterfalse

from pii_assets.errors import UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import is_arriving, today
from pii_assets.ingest.sources import Sources
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table
from pii_assets.planning.input_days import InputDays, days_built_from
from pii_assets.planning.kept_days import days_to_keep, first_kept_day
from pii_assets.planning.known_days import days_from_deliveries
from pii_assets.warehouse.tables import EXPORT, LAKE, Days, TableId


@dataclass(frozen=True)
class Request:
    """What a run is asked to build."""

    days: Collection[date] | None = None
    """Build these whether due or not. None: every day that is due."""
    tables: Collection[TableId] | None = None
    expected: date | None = None
    """Every entity should have had a file on this day."""
    only_settled: bool = False
    """Leave the days whose files are still coming in for a later run."""
    files_only: bool = False
    """Read no database."""
    retry: bool = True
    """Also try the stopped days again: those that are blocked, failed or held."""


def days_between(first: date, last: date) -> list[date]:
    """The days of a range with both ends. It must not reach into the future."""
    if first > last:
        raise UsageError(f"The range starts on {first}, after its end on {last}. Swap the two.")
    if last > today():
        raise UsageError(f"{last} has not begun in UTC. The last day to run is {today()}.")
    return [first + timedelta(days) for days in range((last - first).days + 1)]


class Planner:
    """Compares the project and its sources with the ledger, to find the days that are due."""

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self.graph = graph
        self.ledger = ledger
        self.sources = Sources(graph, ledger)

    @cached_property
    def first_kept_days(self) -> dict[TableId, date]:
        return {t.id: first_kept_day(days_to_keep(self.graph, t.id)) for t in self.graph}

    def is_expired(self, table: TableId, day: date) -> bool:
        """Whether a day is past its retention, by the ledger or by the calendar.

        The calendar keeps a rebuilt warehouse from loading old days again.
        """
        return day < self.first_kept_days[table] or day in self.ledger.expired[table]

    def frozen(self, table: TableId, days: Collection[date]) -> set[date]:
        """Those of `days` that can never be built again. For a leftover table, that is all."""
        if table not in self.graph.tables:
            return set() if table.name in self.graph.broken else set(days)
        return set(filter(Inputs(self, self.graph[table]).is_frozen, days))

    def read_databases(self, request: Request) -> None:
        """Fetch the requested database tables, since only their rows show what has changed."""

        def is_wanted(name: str, day: date) -> bool:
            is_asked = request.days is None or day in request.days
            return is_asked and not self.is_expired(TableId(LAKE, name), day)

        lakes = (table.id for table in self.graph if table.id.layer == LAKE)
        self.sources.fetch([lake.name for lake in lakes if self._covers(request, lake)], is_wanted)

    def _covers(self, request: Request, table: TableId) -> bool:
        if (
            request.files_only
            and table.layer == LAKE
            and self.graph.entities[table.name].connection
        ):
            return False
        return request.tables is None or table in request.tables

    def known_days(self) -> Days:
        """The days that each table has, or will have once what is due is built."""
        lakes = (table.id for table in self.graph if table.id.layer == LAKE)
        delivered = {lake: self._delivered(lake) for lake in lakes}
        return days_from_deliveries(self.graph, self.ledger, delivered, self.frozen)

    def _delivered(self, lake: TableId) -> set[date]:
        """The days on which an entity has a delivery that is not withdrawn."""
        ledger, source = self.ledger, self.sources[lake.name]
        ran = {*ledger.latest[lake], *ledger.unfinished[lake]}
        empty = {day for day, entry in ledger.published[lake].items() if not entry.files}
        landed = set(source.days())
        empty -= {day for day in empty & landed if ledger.is_due(lake, day, source.version(day))}
        return (ran | landed) - empty - self.frozen(lake, landed - ran)

    def planned_days(self, request: Request) -> Days:
        """The days of each table that a run for `request` has to build, in the graph's order."""
        ledger, known = self.ledger, self.known_days()
        planned: Days = {}
        order = TopologicalSorter({t.id: [*t.inputs, *t.compared_with] for t in self.graph})
        for table in map(self.graph.__getitem__, order.static_order()):
            if not self._covers(request, table.id):
                continue
            inputs = Inputs(self, table)
            days = set(filterfalse(inputs.is_frozen, self._asked(table.id, known, request)))
            if request.days is not None:
                planned[table.id] = days
                continue
            if table.id.layer == LAKE and request.only_settled:
                landed = self.sources.landed(table.id.name).items()
                days -= {day for day, files in landed if is_arriving(self.graph.project, files)}
            if not request.retry:
                days = {day for day in days if not ledger.is_stopped(table.id, day)}
            planned[table.id] = inputs.awaiting(days, planned) | {
                day for day in days if ledger.is_due(table.id, day, inputs.version(day))
            }
        return {table.id: planned[table.id] for table in self.graph if planned.get(table.id)}

    def _asked(self, table: TableId, known: Days, request: Request) -> Collection[date]:
        """The table's days that the request covers.

        The lake also gets the days with no delivery, so that it can warn of them.
        """
        if table.layer != LAKE:
            return known[table] if request.days is None else known[table] & set(request.days)
        if request.days is not None:
            return request.days
        ran = {*self.ledger.latest[table], *self.ledger.unfinished[table]}
        return known[table] | ran | ({request.expected} if request.expected else set())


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
        """A hash of the table's definition, the key, the day and its inputs' versions."""
        if self._table.id.layer == LAKE:
            return self._planner.sources[self._table.id.name].version(day)
        inputs = [source.version(day) for source in (*self.each, *self._compared)]
        if self._table.model and (
            read := self._planner.ledger.tables[self._table.id].read_by_macros
        ):
            inputs.append(read)
        return fingerprint(
            self._table.definition, self._planner.ledger.key_fingerprint, day, inputs
        )

    def awaiting(self, days: Collection[date], planned: Days) -> set[date]:
        """Those of `days` that are built from, or compared with, one of the planned days."""
        return set(days_built_from([*self.each, *self._compared], days, planned))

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
