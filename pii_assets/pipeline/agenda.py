"""The days that a run still has to build, and which of them can be built now."""

from datetime import date

from pii_assets.modelling.graph import Table
from pii_assets.pipeline.ledger import Entry, Evidence
from pii_assets.pipeline.plan import Days, Inputs, Request, known_days, planned_days
from pii_assets.pipeline.state import State

MOST_DAYS_AT_ONCE = 32


class Agenda:
    def __init__(self, state: State, request: Request) -> None:
        self._state = state
        self._is_forced = request.days is not None
        self._known = known_days(state)
        self.pending: Days = planned_days(state, request)

    def take(self, table: Table, most: int = MOST_DAYS_AT_ONCE) -> dict[date, str]:
        """The next days to build, each with its version. Those that cannot be built are settled."""
        state, inputs = self._state, Inputs(self._state, table)
        pending = self.pending.pop(table.id, set())
        later = inputs.awaiting(pending, self.pending)
        stopped = self._stopped(table, inputs, pending - later)
        state.settle(list(stopped.values()))
        versions = {day: inputs.version(day) for day in sorted(pending - later - set(stopped))}
        days = [
            day
            for day, version in versions.items()
            if self._is_forced or not state.ledger.is_current(table.id, day, version)
        ]
        self.put_back(table, [*later, *days[most:]])
        return {day: versions[day] for day in days[:most]}

    def put_back(self, table: Table, days: list[date]) -> None:
        if days:
            self.pending.setdefault(table.id, set()).update(days)

    def _stopped(self, table: Table, inputs: Inputs, days: set[date]) -> dict[date, Entry]:
        state, latest = self._state, self._state.ledger.latest
        stopped = {}
        for day in sorted(days):
            unrun = [source for source in table.inputs if day not in latest[source]]
            landed = [source for source in unrun if day in self._known[source]]
            has_nothing = len(unrun) == len(inputs.each) and {*table.inputs.values()} == {"day"}
            if landed or has_nothing:
                message = f"{(landed or unrun)[0]} has not been run for this day. Run it first."
                stopped[day] = state.entry(table.id, day, "waiting", Evidence(message=message))
        unwell = {
            source: {
                day
                for day, entry in latest[source].items()
                if entry.status != "published" and not of_source.is_frozen(day)
            }
            for source in table.inputs
            for of_source in [Inputs(state, state.graph[source])]
        }
        for day, (source, cause) in sorted(inputs.touching(days, unwell).items()):
            when = "that day" if cause == day else cause
            message = f"{source} is not published for {when}. Mend that first."
            stopped[day] = state.entry(table.id, day, "held", Evidence(message=message))
        return stopped
