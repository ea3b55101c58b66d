"""Which files the lake holds for each day. Restricted: a name or header may be personal."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from datetime import date

from pydantic import BaseModel

from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.lists import withdrawn_files
from pii_assets.reading.contract import Signs
from pii_assets.schema.paths import Steps
from pii_assets.storage.base import StoredFile
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, TableId

DELIVERIES = TableId(LAKE, "_deliveries")
COLUMNS = {"entity": "STRING", "ingest_date": "DATE", "delivery": "STRING"}


def id_of_name(name: str) -> str:
    """A hash that stands for a file's name, since erasure may have to remove the name itself."""
    return fingerprint(name)


class LoadedFile(BaseModel):
    name: str
    """The name that its rows have in `_source_file`."""
    name_id: str
    arrival: int
    """Its number among the day's files. Its rows in the lake have it as `_arrival`."""
    ingested_at: str
    read_with: str | None = None
    """The fingerprint of the options that a file was read with."""
    records: int
    tabular: bool
    columns: tuple[Steps, ...]
    signs: Signs = {}
    conventions: tuple[bool | None, bool | None] | None = None
    """Its rows' `_day_first` and `_decimal_comma` in the lake, if that is known."""
    member_ends: tuple[int, ...] = ()
    """In an archive of several members, the number of each one's last record."""


class Delivery(BaseModel):
    """One day of one entity. Files are known by the checksum of their content."""

    loaded: dict[str, LoadedFile] = {}
    withdrawn: list[str] = []
    seen: dict[str, tuple[str, str]] = {}
    """The stamp and checksum under each name's id, so that the file is not read again."""
    read_again: bool = False
    """Set if the files must be loaded again, as after a lifted erasure."""

    def checksum_of(self, file: StoredFile) -> str:
        """The file's checksum. The file is read only if it has changed since it was last seen."""
        stamp, checksum = self.seen.get(id_of_name(file.name), ("", ""))
        return checksum if stamp == file.stamp else file.checksum

    def with_withdrawn(self, checksum: str) -> "Delivery":
        return self.model_copy(update={"withdrawn": sorted({*self.withdrawn, checksum})})

    def not_withdrawn(self, landed: Sequence[StoredFile]) -> dict[str, StoredFile]:
        """The landed files that are not withdrawn, by `id_of_name`."""
        kept = (file for file in landed if self.checksum_of(file) not in self.withdrawn)
        return {id_of_name(file.name): file for file in kept}

    def wanted(self, landed: Sequence[StoredFile]) -> dict[str, str]:
        """The files that the lake should hold, in order of arrival: checksum to `id_of_name`."""
        now = {name: self.checksum_of(file) for name, file in self.not_withdrawn(landed).items()}
        # A file that left `landing/` stays; one that changed there is replaced.
        wanted = {
            checksum: file.name_id
            for checksum, file in self.loaded.items()
            if now.get(file.name_id, checksum) == checksum
        }
        for name, checksum in now.items():
            if wanted.get(checksum) not in now:
                wanted[checksum] = name
        return {
            checksum: name for checksum, name in wanted.items() if checksum not in self.withdrawn
        }


class Deliveries:
    """The table of deliveries. It is read once, and an entity's are parsed on first use."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._stored: dict[str, dict[date, str]] = defaultdict(dict)
        self._withdrawn = withdrawn_files(warehouse.project)
        self._unsaved: dict[str, set[date]] = defaultdict(set)
        self._parsed: dict[str, dict[date, Delivery]] = {}
        self._turn = threading.Lock()
        for entity, day, text in warehouse.all_rows(DELIVERIES, COLUMNS):
            self._stored[entity][day] = text

    def of(self, entity: str) -> dict[date, Delivery]:
        if entity not in self._parsed:
            stored = self._stored[entity]
            days = {day: Delivery.model_validate_json(text) for day, text in stored.items()}
            for _, day, checksum in (file for file in self._withdrawn if file.entity == entity):
                if checksum not in (delivery := days.get(day, Delivery())).withdrawn:
                    days[day] = delivery.with_withdrawn(checksum)
                    self._unsaved[entity].add(day)
            self._parsed.setdefault(entity, days)
        return self._parsed[entity]

    def on(self, entity: str, day: date) -> Delivery:
        return self.of(entity).get(day) or Delivery()

    def with_unsaved_withdrawals(self, entity: str) -> dict[date, Delivery]:
        """The deliveries with a withdrawal that the warehouse does not have yet."""
        days = self.of(entity)
        return {day: days[day] for day in self._unsaved[entity] if day in days}

    def files(self, entity: str) -> list[LoadedFile]:
        return [file for delivery in self.of(entity).values() for file in delivery.loaded.values()]

    def save(self, entity: str, days: Mapping[date, Delivery], along_with: Sequence[str]) -> None:
        """Store deliveries in one transaction with the statements that change the lake's rows.

        BigQuery cancels one of two transactions that delete from a table at once. So those take
        turns, and new days, which only insert, need not wait.
        """
        warehouse, parsed, stored = self._warehouse, self.of(entity), self._stored[entity]
        with self._turn:
            warehouse.create_if_missing(DELIVERIES, COLUMNS)
        texts = {day: delivery.model_dump_json() for day, delivery in days.items()}
        rows = warehouse.stage_rows(COLUMNS, [(entity, *item) for item in texts.items()])
        statements = [*along_with]
        if replaced := days.keys() & stored.keys():
            is_own = f"entity = {warehouse.literal(entity)}"
            statements.append(f"{warehouse.deletion(DELIVERIES, replaced)} and {is_own}")
        stored.update(texts)  # first, since a commit's answer can be lost
        with self._turn if replaced else nullcontext():
            warehouse.transaction([*statements, warehouse.insertion(DELIVERIES, COLUMNS, rows)])
        parsed.update(days)
        self._unsaved[entity] -= days.keys()
