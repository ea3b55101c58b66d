"""The days that a run still has to build, and which of them can be built now."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property

from pii_assets.ledger.entries import PUBLISHED, Entry, Evidence
from pii_assets.modelling.graph import Table
from pii_assets.planning.input_days import days_built_from
from pii_assets.planning.planner import Inputs, Planner
from pii_assets.warehouse.tables import LAKE, MARTS, PII, Days, TableId

MOST_DAYS_AT_ONCE = 32


class Agenda:
    """The pending days of each table. The steps of a run `take` days, and `settle` the results."""

    def __init__(
        self, planner: Planner, days: Days, *, force: bool = False, from_last_good: bool = False
    ) -> None:
        """Start with `days` pending. `force` also builds those that are not due.

        `from_last_good` builds a held day from the last good version of its inputs. It stays held.
        """
        self.planner = planner
        self.pending = {table: set(of_table) for table, of_table in days.items() if of_table}
        self._ledger = planner.ledger
        self._force = force
        self._from_last_good = from_last_good
        for watcher in self._ledger.watchers:
            watcher.planned(self.pending)

    @cached_property
    def _known(self) -> Days:
        """The days that each table has. Read only after loading, which shows the delivered days."""
        return self.planner.known_days()

    def take(self, table: Table, most: int = MOST_DAYS_AT_ONCE) -> dict[date, str]:
        """Remove and return the table's next due days, each with its version.

        Days whose inputs are still pending stay on the agenda. Days that cannot be built are
        settled as held or waiting.
        """
        inputs = Inputs(self.planner, table)
        pending = self.pending.pop(table.id, set())
        if table.id.layer != LAKE and not self._from_last_good:
            pending &= self._known[table.id]
        may_be_owners = (TableId(PII, link.owner) for link in table.possible_links)
        is_early = any(raw in self.pending for raw in may_be_owners)
        later = pending if is_early else inputs.awaiting(pending, self.pending)
        unbuildable = (
            {} if self._from_last_good else self._unbuildable(table, inputs, pending - later)
        )
        self.settle(list(unbuildable.values()))
        versions = {day: inputs.version(day) for day in sorted(pending - later - set(unbuildable))}
        days = [
            day
            for day, version in versions.items()
            if self._force or self._ledger.is_due(table.id, day, version)
        ]
        self.put_back(table, [*later, *days[most:]])
        return {day: versions[day] for day in days[:most]}

    def reopen(self, table: Table, taken: Sequence[date]) -> None:
        """Put the table's other days back, with those of the pending tables that depend on it.

        A forced run builds only the days that were asked for, so there they stay due.
        """
        graph = self.planner.graph
        changed = graph.downstream([table.id])
        changed |= graph.downstream(t.id for t in graph if not changed.isdisjoint(t.compared_with))
        for each in () if self._force else changed & {table.id, *self.pending}:
            days = self._known[each].difference(taken if each == table.id else ())
            self.put_back(graph[each], list(days - self.planner.frozen(each, days)))

    def refresh(self) -> None:
        """Forget which days the tables have, since some may have been taken back."""
        self.__dict__.pop("_known", None)

    def put_back(self, table: Table, days: list[date]) -> None:
        if days:
            self.pending.setdefault(table.id, set()).update(days)

    def settle(self, entries: Sequence[Entry]) -> None:
        """Record the results. A day that was stopped before `from_last_good` stays stopped."""
        if self._from_last_good:
            stopped = [
                entry for entry in entries if self._ledger.is_stopped(entry.table, entry.day)
            ]
            entries = [entry for entry in entries if entry not in stopped]
            entries += [replace(e, status="amended") for e in stopped if e.status == "published"]
        self._ledger.settle(entries)

    def _unbuildable(self, table: Table, inputs: Inputs, days: set[date]) -> dict[date, Entry]:
        """A `waiting` or `held` entry for each of the days whose inputs are not published."""
        latest, unbuildable = self._ledger.latest, {}
        for day in sorted(days):
            unrun = [source for source in table.inputs if day not in latest[source]]
            if landed := [source for source in unrun if day in self._known[source]]:
                message = f"{landed[0]} has not been run for this day. Run it first."
                unbuildable[day] = Entry.of(table.id, day, "waiting", Evidence(message=message))
        stopped = {source: self._unpublished(source) for source in table.inputs}
        holds = {
            day: f"{source} is not published for {'that day' if cause == day else cause}."
            for day, (source, cause) in days_built_from(inputs.each, days, stopped).items()
        }
        for source in self.planner.graph.upstream(table.id) if table.id.layer == MARTS else ():
            if source.possible_links and self._ledger.is_blocked_by(source.id, "people_linked"):
                holds = dict.fromkeys(days, f"It is not settled whom {source.id} is about.") | holds
        for day, cause in sorted(holds.items()):
            evidence = Evidence(message=f"{cause} Mend that first.")
            unbuildable[day] = Entry.of(table.id, day, "held", evidence)
        return unbuildable

    def _unpublished(self, table: TableId) -> set[date]:
        """The table's days that were tried and not published, less the frozen ones."""
        latest = self._ledger.latest[table].items()
        days = {day for day, entry in latest if entry.status not in PUBLISHED}
        days = (days | self._ledger.unfinished[table]) & self._known[table]
        return days - self.planner.frozen(table, days)
