"""Which days of an input a day is built from."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from itertools import accumulate

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import Reach
from pii_assets.warehouse.tables import LAKE, Days, TableId


class InputDays:
    """The published days of one input, as a model sees them."""

    def __init__(self, ledger: Ledger, table: TableId, reach: Reach) -> None:
        self.table = table
        self.reach = reach
        self._ledger = ledger
        # An expired day still counts, or each expiry would make all later days due.
        self._published = ledger.expired[table] | ledger.published[table]
        self._counting: list[date] = []
        if reach != "day":
            # An empty snapshot says that nobody is left; a day with no file says nothing.
            self._counting = sorted(
                day
                for day, entry in self._published.items()
                if (entry.files if reach == "snapshot" else entry.rows)
            )
        versions = [
            self._published[day].version or "" for day in self._counting if reach == "history"
        ]
        self._versions_up_to = list(accumulate(versions, fingerprint, initial=""))

    def first_day(self, day: date) -> date:
        """The earliest day of the input that `day` is built from."""
        if self.reach == "day":
            return day
        place = bisect_right(self._counting, day)
        return self._counting[place - 1] if place and self.reach == "snapshot" else date.min

    def version(self, day: date) -> str:
        """The version of the input's rows that `day` is built from."""
        if self.reach == "history":
            return self._versions_up_to[bisect_right(self._counting, day)]
        entry = self._published.get(self.first_day(day))
        version = (entry and entry.version) or ""
        if self.table.layer == LAKE and day not in self._ledger.stale[self.table]:
            # Read again after a lifted erasure, the same files give other rows.
            reopened = self._ledger.last_at.get((self.table, day, "stale"))
            return fingerprint(version, reopened) if reopened else version
        return version

    def first_among(self, sorted_days: Sequence[date], day: date) -> date | None:
        """The earliest of the input's `sorted_days` that `day` is built from, if any."""
        place = bisect_left(sorted_days, self.first_day(day))
        return (
            sorted_days[place] if place < len(sorted_days) and sorted_days[place] <= day else None
        )


def days_built_from(
    sources: Iterable[InputDays], days: Collection[date], of: Days
) -> dict[date, tuple[TableId, date]]:
    """Map each of `days` that is built from an input day in `of` to that input and day."""
    found = {}
    for source in sources:
        if input_days := sorted(of.get(source.table, ())):
            for day in days:
                if first := source.first_among(input_days, day):
                    found[day] = (source.table, first)
    return found
