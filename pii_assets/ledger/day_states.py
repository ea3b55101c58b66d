"""The state of each day of each table, as it follows from the ledger's entries."""

from collections import defaultdict
from datetime import date

from pii_assets.ledger.entries import PUBLISHED, STOPPED, Entry, Status
from pii_assets.warehouse.tables import TableId


class DayStates:
    """Held in memory. Each mapping is by table, then by day."""

    def __init__(self, clock: int) -> None:
        self.clock = clock
        """The time of the newest entry."""
        self.latest: dict[TableId, dict[date, Entry]] = defaultdict(dict)
        """The entry that gives each day its status."""
        self.published: dict[TableId, dict[date, Entry]] = defaultdict(dict)
        """The entry of the rows that the table holds. A later block leaves it in place."""
        self.expired: dict[TableId, dict[date, Entry]] = defaultdict(dict)
        self.unfinished: dict[TableId, set[date]] = defaultdict(set)
        """The days that were started and never settled."""
        self.stale: dict[TableId, set[date]] = defaultdict(set)
        self.last_at: dict[tuple[TableId, date, Status], int] = {}
        """When each day last had each status."""

    def stored_days(self, table: TableId) -> set[date]:
        """The days on which the table, or its rejects, may have rows."""
        latest = self.latest[table].items()
        days = {day for day, entry in latest if entry.status not in ("removed", "expired")}
        return days | self.unfinished[table]

    def is_due(self, table: TableId, day: date, version: str) -> bool:
        """Whether a day is unfinished, stale, or not published at `version`."""
        entry = self.latest[table].get(day)
        is_current = entry is not None and entry.status in PUBLISHED and entry.version == version
        return not is_current or day in self.unfinished[table] or day in self.stale[table]

    def is_stopped(self, table: TableId, day: date) -> bool:
        """Whether the day is blocked, failed or held."""
        return day in self.latest[table] and self.latest[table][day].status in STOPPED

    def is_blocked_by(self, table: TableId, *checks: str) -> bool:
        """Whether one of these checks blocks any of the table's days."""
        blocked = (entry for entry in self.latest[table].values() if entry.status == "blocked")
        return any(entry.evidence.blocks(*checks) for entry in blocked)

    def _apply(self, entry: Entry) -> None:
        """Update the states by one entry. Entries must come oldest first."""
        table, day, status = entry.table, entry.day, entry.status
        self.clock = max(self.clock, entry.recorded_at)
        self.last_at[table, day, status] = entry.recorded_at
        if status in ("started", "stale"):
            (self.stale if status == "stale" else self.unfinished)[table].add(day)
            return
        self.unfinished[table].discard(day)
        if status != "amended":
            self.stale[table].discard(day)
        if status in PUBLISHED:
            self.published[table][day] = entry
        elif status in ("removed", "expired"):
            self.published[table].pop(day, None)
        if status == "expired":
            self.expired[table][day] = entry
        if status == "closed":
            self.latest[table][day] = self.published[table].get(day, entry)
        elif status not in ("amended", "removed") or not self.is_stopped(table, day):
            self.latest[table][day] = entry

    def _clear(self) -> None:
        for days in (self.latest, self.published, self.expired, self.unfinished, self.stale):
            days.clear()
        self.last_at.clear()
