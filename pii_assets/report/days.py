"""What became of each day. Checks appear by name only: their messages quote files' headers."""

from calendar import Calendar
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from datetime import date
from functools import lru_cache
from itertools import groupby

from pii_assets.ledger.entries import PUBLISHED, Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.warehouse.tables import TableId

FATES = ("expired", "ok", "due", "warned", "held", "blocked")
"""A day is shown by the last of these that any table has."""
_FATE_OF = {"closed": "expired", "removed": "due", "failed": "blocked"}
MOST_INCIDENTS = 100


@lru_cache(maxsize=4096)
def _outcomes(details: str) -> list[tuple[str, str]]:
    return [(check.name, check.outcome) for check in Evidence.model_validate_json(details).checks]


def checks_that(entry: Entry, outcome: str) -> list[str]:
    return [name for name, found in _outcomes(entry.details) if found == outcome]


def state_of(entry: Entry) -> str:
    if entry.status in PUBLISHED:
        if entry.status == "amended" and entry.evidence.quarantined:
            return "blocked"
        return "warned" if checks_that(entry, "warn") else "ok"
    return _FATE_OF.get(entry.status, entry.status)


class Days:
    def __init__(self, graph: Graph, ledger: Ledger, due: Mapping[TableId, set[date]]) -> None:
        self._ledger = ledger
        self.of_table: dict[TableId, dict[date, str]] = {}
        self.of_day: dict[date, Counter[str]] = defaultdict(Counter)
        self.checks: dict[str, Counter[str]] = defaultdict(Counter)
        for table in graph:
            fates = self.of_table[table.id] = {}
            pending = ledger.unfinished[table.id] | due.get(table.id, set())
            for day, entry in ledger.latest[table.id].items():
                if entry.status == "removed" and day not in pending:  # it has no delivery
                    continue
                fates[day] = (
                    "due" if day in pending and entry.status in PUBLISHED else state_of(entry)
                )
                self.of_day[day][fates[day]] += 1
                for name, outcome in _outcomes(entry.details):
                    self.checks[name][outcome] += 1
        self.all = sorted(self.of_day)

    def worst(self, day: date) -> str:
        return max(self.of_day[day], key=FATES.index)

    @property
    def stopped(self) -> int:
        return sum(self.worst(day) in ("held", "blocked") for day in self.all)

    def months(self) -> Iterator[tuple[date, list[date]]]:
        """The months that have a day, each with its whole weeks."""
        for first in sorted({day.replace(day=1) for day in self.all}):
            yield first, list(Calendar().itermonthdates(first.year, first.month))

    def stretches(self, table: TableId) -> Iterator[tuple[int, list[date], str]]:
        """Runs of days with one fate, so that a year takes a few shapes and not 365."""
        start = 0
        for fate, run in groupby(self.all, self.of_table[table].get):
            days = list(run)
            if fate:
                yield start, days, fate
            start += len(days)

    def incidents(self) -> list[tuple[Entry, str]]:
        """Each day that a run has stopped, newest first, and what has become of it since."""
        stops = self._ledger.history(["blocked", "failed"])
        last_stops = {(entry.table, entry.day): entry for entry in stops}.values()
        newest = sorted(last_stops, key=lambda entry: -entry.recorded_at)
        return [(entry, state_of(self._ledger.latest[entry.table][entry.day])) for entry in newest]
