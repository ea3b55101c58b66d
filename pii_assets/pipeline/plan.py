"""Which days of which tables are due."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import accumulate, filterfalse

from pii_assets.errors import UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.graph import Reach, Table
from pii_assets.pipeline.landing import is_arriving, today
from pii_assets.pipeline.ledger import UNWELL
from pii_assets.pipeline.sources import source_of
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import LAKE, PII, TableId

Days = dict[TableId, set[date]]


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


class InputDays:
    """The published days of one input, as a model sees them."""

    def __init__(self, state: State, table: TableId, reach: Reach) -> None:
        self.table = table
        self.reach = reach
        # An expired day still counts, or each expiry would make all later days due.
        self._published = state.ledger.expired[table] | state.ledger.published[table]
        self._counting: list[date] = []
        if reach != "day":
            # An empty snapshot says that nobody is left; a day with no file says nothing.
            self._counting = sorted(
                day
                for day, entry in self._published.items()
                if (entry.files if reach == "snapshot" else entry.rows)
            )
        versions = [self._published[day].version for day in self._counting if reach == "history"]
        self._versions_up_to = list(accumulate(versions, fingerprint, initial=""))

    def first_day(self, day: date) -> date:
        """The earliest day of the input that `day` is built from."""
        if self.reach == "day":
            return day
        place = bisect_right(self._counting, day)
        return self._counting[place - 1] if place and self.reach == "snapshot" else date.min

    def version(self, day: date) -> str:
        if self.reach == "history":
            return self._versions_up_to[bisect_right(self._counting, day)]
        entry = self._published.get(self.first_day(day))
        return entry.version if entry else ""

    def first_among(self, sorted_days: Sequence[date], day: date) -> date | None:
        """The first of some days of the input that `day` is built from."""
        place = bisect_left(sorted_days, self.first_day(day))
        return (
            sorted_days[place] if place < len(sorted_days) and sorted_days[place] <= day else None
        )


class Inputs:
    def __init__(self, state: State, table: Table) -> None:
        self._state = state
        self._table = table
        self._source = source_of(state, table) if table.id.layer == LAKE else None
        self.each = [InputDays(state, source, reach) for source, reach in table.inputs.items()]
        self._compared = [InputDays(state, *other) for other in table.compared_with.items()]

    def version(self, day: date) -> str:
        if self._source:
            return self._source.version(day)
        inputs = [source.version(day) for source in (*self.each, *self._compared)]
        return fingerprint(self._table.definition, self._state.key_fingerprint, day, inputs)

    def awaiting(self, days: Collection[date], planned: Days) -> set[date]:
        """Those of `days` that are built from, or compared with, one of the planned days."""
        return set(_touching([*self.each, *self._compared], days, planned))

    def is_frozen(self, day: date) -> bool:
        """Whether the day has expired, or what it is built from has. It is never built again."""
        state, table = self._state, self._table.id
        return state.is_expired(table, day) or any(
            state.is_expired(source.table, day)
            or (
                day in state.ledger.published[table]
                and date.min < source.first_day(day)
                and state.is_expired(source.table, source.first_day(day))
            )
            for source in self.each
        )

    def touching(self, days: Collection[date], of: Days) -> dict[date, tuple[TableId, date]]:
        """Those of `days` that are built from one of the input days in `of`, and from which."""
        return _touching(self.each, days, of)


def _touching(
    sources: Sequence[InputDays], days: Collection[date], of: Days
) -> dict[date, tuple[TableId, date]]:
    found = {}
    for source in sources:
        if input_days := sorted(of.get(source.table, ())):
            for day in days:
                if first := source.first_among(input_days, day):
                    found[day] = (source.table, first)
    return found


def known_days(state: State, expected: date | None = None) -> Days:
    """A table has a day if it was ever run for it, or if one of its inputs has it."""
    known: Days = {}
    for table in state.graph:
        # A model that reads nothing, such as a list of constants, is there on every day.
        inputs = table.inputs or (list(known) if table.model else [])
        days = set[date]().union(*(known[i] for i in inputs))
        if table.id.layer == LAKE:
            days |= {*source_of(state, table).days(), *([expected] if expected else [])}
        ran = state.ledger.latest[table.id].keys()
        known[table.id] = {*ran, *filterfalse(Inputs(state, table).is_frozen, days - ran)}
    return known


def planned_days(state: State, request: Request) -> Days:
    known = known_days(state, request.expected)
    planned: Days = {}
    # Raw tables first, since another entity's table may be compared with them.
    for table in sorted(state.graph, key=lambda table: table.id.layer not in (LAKE, PII)):
        if request.tables is not None and table.id not in request.tables:
            continue
        inputs = Inputs(state, table)
        asked = known[table.id] if request.days is None else request.days
        days = set(filterfalse(inputs.is_frozen, asked))
        if request.days is not None:
            planned[table.id] = days
            continue
        if table.id.layer == LAKE and request.only_settled:
            landed = state.landing[table.id.name]
            days -= {day for day, files in landed.items() if is_arriving(state.project, files)}
        if not request.retry:
            days -= {day for day, e in state.ledger.latest[table.id].items() if e.status in UNWELL}
        planned[table.id] = inputs.awaiting(days, planned) | {
            day for day in days if not state.ledger.is_current(table.id, day, inputs.version(day))
        }
    return {table.id: planned[table.id] for table in state.graph if planned.get(table.id)}
