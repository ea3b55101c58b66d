"""What became of each day. Checks appear by name only: their messages quote files' headers."""

from calendar import Calendar
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import groupby

from pii_assets.ledger.entries import PUBLISHED, Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.export_files import has_files
from pii_assets.modelling.graph import Graph
from pii_assets.warehouse.tables import EXPORT, Days, TableId

FATES = ("expired", "ok", "due", "warned", "overdue", "held", "blocked")
"""A day is shown by the last of these that any table has."""
_FATE_OF = {"closed": "ok", "removed": "due", "failed": "blocked"}
TICKS = 3


@lru_cache(maxsize=4096)
def _outcomes(details: str) -> list[tuple[str, str]]:
    return [(check.name, check.outcome) for check in Evidence.model_validate_json(details).checks]


def checks_that(entry: Entry, outcome: str) -> list[str]:
    return [name for name, found in _outcomes(entry.details) if found == outcome]


def _state_of(entry: Entry) -> str:
    if entry.status in PUBLISHED:
        if entry.status == "amended" and entry.evidence.quarantined:
            return "blocked"
        return "warned" if checks_that(entry, "warn") else "ok"
    return _FATE_OF.get(entry.status, entry.status)


class Fates:
    def __init__(self, graph: Graph, ledger: Ledger, due: Days, overdue: Days) -> None:
        self.of_table: dict[TableId, dict[date, str]] = {}
        self.of_day: dict[date, Counter[str]] = defaultdict(Counter)
        self.checks: dict[str, Counter[str]] = defaultdict(Counter)
        stored = filter(ledger.stored_days, ledger.tables)
        for table in dict.fromkeys([*graph.tables, *stored, *overdue]):
            fates = {}
            for day, entry in ledger.latest[table].items():
                is_unwritten = table.layer == EXPORT and entry.status in PUBLISHED
                if entry.status != "removed" and not (is_unwritten and not has_files(entry)):
                    fates[day] = _state_of(entry)
                for name, outcome in _outcomes(entry.details):
                    self.checks[name][outcome] += 1
            pending = ledger.unfinished[table] | due.get(table, set())
            for fate, days in (("due", pending), ("overdue", overdue.get(table, set()))):
                fates |= {day: fate for day in days if fates.get(day) not in ("held", "blocked")}
            for day, fate in fates.items():
                self.of_day[day][fate] += 1
            if fates:
                self.of_table[table] = fates
        self.all = sorted(self.of_day)

    def worst(self, day: date) -> str:
        return max(self.of_day[day], key=FATES.index)

    def days(self, table: TableId, fate: str) -> list[date]:
        return [day for day, found in self.of_table[table].items() if found == fate]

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

    def ticks(self) -> list[tuple[float, date]]:
        """A few days for the strips' axis, each with the share of the width at which it starts."""
        step = -(-len(self.all) // TICKS)
        places = range(0, len(self.all) - step + 1, step)
        return [(place / len(self.all), self.all[place]) for place in places]
