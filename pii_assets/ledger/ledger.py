"""The record of what became of each day of each table, and the way to all other bookkeeping."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import Protocol

from pydantic import BaseModel

from pii_assets.ledger import alerts
from pii_assets.ledger.day_states import DayStates
from pii_assets.ledger.deliveries import DELIVERIES, Deliveries
from pii_assets.ledger.documents import Documents
from pii_assets.ledger.entries import PUBLISHED, Entry, Status, last_attempts
from pii_assets.ledger.formats import COLUMNS, FORMAT, LEDGER, StoredFormat, format_row
from pii_assets.ledger.kept_alerts import KeptAlerts
from pii_assets.ledger.lists import ErasedStore
from pii_assets.ledger.receipts import Receipts
from pii_assets.ledger.stored_tables import StoredTables
from pii_assets.ledger.uses import Uses
from pii_assets.subjects.erased_list import Rename
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Days, Stamp, TableId

CHANGES_ROWS = (*PUBLISHED, "removed", "expired")


class TokenKey(BaseModel):
    fingerprint: str


class Watcher(Protocol):
    """Follows a run as it goes."""

    def planned(self, pending: Days) -> None:
        """`pending` has the days left to build, and is kept up to date."""

    def settled(self, entries: Sequence[Entry]) -> None: ...


class Ledger(DayStates):
    """Appends entries to `datalake._ledger`, and keeps the days' states up to date."""

    def __init__(self, warehouse: Warehouse, stored: StoredFormat | None, run_id: str) -> None:
        super().__init__(clock=stored.since if stored else 0)
        self.warehouse = warehouse
        self.run_id = run_id
        self.tables = StoredTables(warehouse)
        self.receipts = Receipts(warehouse)
        self.uses = Uses(warehouse)
        self.kept_alerts = KeptAlerts(warehouse)
        self.erased = ErasedStore(warehouse)
        self.keys = Documents(warehouse, "_keys", TokenKey)
        self.renames = Documents(warehouse, "_renames", Rename)
        """The renames that this warehouse has carried out."""
        self.outcomes: list[Entry] = []
        """What this run has settled."""
        self.watchers: list[Watcher] = []
        self._format = stored
        self._load()
        self.stamps = warehouse.stamps()
        self.behind = {
            table.layer: stamp.covers
            for (table, _, status), at in self.last_at.items()
            if (stamp := self.stamps.get(table.layer)) and status in CHANGES_ROWS
            if at > stamp.covers
        }
        """The layers whose file is older than the ledger, each with the time that it covers."""

    @cached_property
    def deliveries(self) -> Deliveries:
        return Deliveries(self.warehouse)

    @property
    def key_fingerprint(self) -> str | None:
        key = self.keys.all.get("tokens")
        return key.fingerprint if key else None

    @property
    def attempts(self) -> list[Entry]:
        return last_attempts(self.outcomes)

    def old_token_days(self, table: TableId) -> set[date]:
        """The published days that were built in an earlier format."""
        since = self._format.since if self._format else 0
        days = self.published[table]
        return {day for day in days if self.last_at.get((table, day, "published"), since) < since}

    def history(self, statuses: Sequence[Status]) -> list[Entry]:
        """All entries with these statuses, oldest first, not only each day's last."""
        wanted = f"status in ({', '.join(map(self.warehouse.literal, statuses))})"
        return list(self._read(wanted, "recorded_at order by recorded_at"))

    def mark(self, table: TableId, days: Iterable[date], status: Status) -> None:
        """Record a status that needs no evidence."""
        self._record([Entry(table, day, status) for day in sorted(days)])

    def start(self, days: Mapping[TableId, Iterable[date]]) -> None:
        """Record in one step that these days of several tables are about to change."""
        self._record(
            [Entry(table, day, "started") for table in days for day in sorted(days[table])]
        )

    def settle(self, entries: Sequence[Entry]) -> None:
        """Record the days' results, queue alerts for new problems, and notify the watchers."""
        changes = [(entry, self.latest[entry.table].get(entry.day)) for entry in entries]
        alerts.queue_new_problems(self.warehouse.project, changes)
        self.kept_alerts.sync()  # first, since a recorded problem is never queued again
        settled = self._record([entry for entry in entries if entry.status != "waiting"])
        settled += [entry for entry in entries if entry.status == "waiting"]
        self.outcomes += settled
        for watcher in self.watchers if settled else ():
            watcher.settled(settled)

    def mark_caught_up(self) -> None:
        """Record that the layers which were behind agree with the ledger again."""
        for layer in self.behind:
            self.warehouse.stamp(layer, Stamp(self.clock, self.clock))
        self.behind = {}

    def rename(self, old: str, new: str) -> None:
        """Move an entity's days and deliveries to its new name, replacing any under that name."""
        warehouse, statements = self.warehouse, []
        for table, column in ((LEDGER, "table_name"), (DELIVERIES, "entity")):
            if warehouse.columns(table):
                name = warehouse.name_of(table)
                is_old, is_new = (f"{column} = {warehouse.literal(n)}" for n in (old, new))
                statements.append(f"delete from {name} where {is_new}")
                statements.append(f"update {name} set {is_new} where {is_old}")
        warehouse.transaction(statements)
        self.__dict__.pop("deliveries", None)
        self._load()

    def replace_in_messages(self, old: str, new: str) -> None:
        """Replace a text, such as a personal file name, in every entry and receipt."""
        warehouse = self.warehouse
        as_stored = [json.dumps(text, ensure_ascii=False)[1:-1] for text in (old, new)]
        texts = warehouse.stage_rows({"old_text": "STRING", "new_text": "STRING"}, [as_stored])
        for table, column in ((LEDGER, "details"), (self.receipts.table, "content")):
            warehouse.execute(
                f"update {warehouse.name_of(table)} "
                f"set {column} = replace({column}, old_text, new_text) "
                f"from {texts} as texts where strpos({column}, old_text) > 0"
            )

    def _load(self) -> None:
        """Read the states anew, from each day's last entry of each status."""
        self._clear()
        for entry in self._read("layer <> ''", "status order by recorded_at desc"):
            self._apply(entry)

    def _read(self, condition: str, first_per: str) -> Iterator[Entry]:
        """The entries that meet `condition`: for each day, the first of each `first_per` group."""
        select = f"""
            select {", ".join(COLUMNS)} from {self.warehouse.name_of(LEDGER)} where {condition}
            qualify row_number() over (partition by layer, table_name, ingest_date, {first_per}) = 1
            order by recorded_at
        """
        for at, layer, table, *rest in self.warehouse.rows(select) if self._format else ():
            yield Entry(TableId(layer, table), *[*rest, at])

    def _record(self, entries: Sequence[Entry]) -> list[Entry]:
        """Append entries to the table, and return them with their run and time."""
        if not entries:
            return []
        # Order must hold even when the machine's clock is set back.
        start = max(self.clock, time.time_ns() // 1000)
        if not self._format:
            self.warehouse.create_if_missing(LEDGER, COLUMNS)
            self.warehouse.append_harmless(LEDGER, COLUMNS, [format_row(start)])
            self._format, self.clock = StoredFormat(FORMAT, start), start
        entries = [
            replace(entry, run_id=self.run_id, recorded_at=start + number)
            for number, entry in enumerate(entries, 1)
        ]
        changed = {entry.table.layer for entry in entries if entry.status in CHANGES_ROWS}
        for layer in changed.intersection(self.stamps).difference(self.behind):
            self.warehouse.stamp(layer, Stamp(self.clock, entries[-1].recorded_at))
        rows = (
            (
                e.recorded_at,
                *e.table,
                e.day,
                e.status,
                e.details,
                e.version,
                e.rows,
                e.files,
                e.run_id,
            )
            for e in entries
        )
        if any(entry.may_name_files for entry in entries):
            self.warehouse.append(LEDGER, COLUMNS, rows)
        else:
            self.warehouse.append_harmless(LEDGER, COLUMNS, rows)
        for entry in entries:
            self._apply(entry)
        return entries
