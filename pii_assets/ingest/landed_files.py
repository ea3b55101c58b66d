"""The records of an entity's files."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import astuple
from datetime import UTC, date, datetime
from functools import partial
from typing import Any

from pii_assets import reading
from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.dated_files import DatedFiles
from pii_assets.ingest.landing import LandedFile, today
from pii_assets.ingest.members import read_members
from pii_assets.ingest.name_times import in_order_of_times
from pii_assets.ingest.source import LOADED_LATE, Records
from pii_assets.ledger.deliveries import Deliveries, Delivery, LoadedFile, id_of_name
from pii_assets.reading.file_conventions import FileConventions
from pii_assets.redaction import redact_path
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.records import LAKE_COLUMNS, UNREADABLE
from pii_assets.storage import landing_of
from pii_assets.storage.archives import unpacked
from pii_assets.warehouse.base import Warehouse, local_rows
from pii_assets.warehouse.local import guarded

_OF_FILE = (
    "ingested_at",
    "ingest_date",
    "_source_file",
    "_arrival",
    "_day_first",
    "_decimal_comma",
)
_RECORDS = "records"


class LandedFiles:
    def __init__(
        self,
        warehouse: Warehouse,
        deliveries: Deliveries,
        entity: EntitySchema,
        landed: Mapping[date, list[LandedFile]],
        outage: str | None,
    ) -> None:
        """`outage` is why the entity's `files` cannot be listed. It fails today's load."""
        self._outage = outage
        self._warehouse = warehouse
        self._delivered = partial(deliveries.on, entity.entity_name)
        self._entity = entity
        self._landed = landed
        self._folder = f"{landing_of(warehouse.project).shown}/{entity.entity_name}"
        self._options = reading.ReadOptions.of(dict(entity))
        self._read_with = fingerprint((*astuple(self._options), *entity.members))
        # A field's type decides whether its values prove how dates and numbers are written.
        self._typed = [(f.paths, f.field_type) for f in entity.fields if f.field_type != "STRING"]
        self._now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
        self._files_read = 0
        self._new_files: list[tuple[Any, ...]] = []

    def days(self) -> Collection[date]:
        return [today()] if self._outage else self._landed

    def version(self, day: date) -> str:
        if self._outage and day == today():
            return fingerprint(self._outage)
        wanted = self._delivered(day).wanted(self._landed.get(day, []))
        return fingerprint(
            day, sorted(wanted.items()), self._read_with, self._typed, self._entity.decimal_mark
        )

    def absence(self, day: date) -> str:
        if pattern := self._entity.files:
            expected = DatedFiles(self._warehouse.project, pattern).shown
            return f"No file has arrived for {day} as {expected}. {LOADED_LATE}"
        return f"No file has arrived in {self._folder}/{day}/. {LOADED_LATE}"

    @contextmanager
    def read(self, days: Collection[date]) -> Iterator[Records]:
        if self._outage:
            raise PiiAssetsError(self._outage)
        records, local = Records(), self._warehouse.local
        self._new_files.clear()
        with guarded():
            local.execute(f"drop table if exists {_RECORDS}")
            reading.create_records_table(local, _RECORDS)
            for day in days:
                delivery, records.problems[day] = self._read_day(day, self._delivered(day))
                if not records.problems[day]:
                    records.deliveries[day] = delivery
            if self._new_files:
                records.rows = self._warehouse.stage(self._new_rows())
                records.arrivals = {(day, arrival) for _, _, day, _, arrival, *_ in self._new_files}
            yield records
            local.execute(f"drop table if exists {_RECORDS}")

    def _read_day(self, day: date, before: Delivery) -> tuple[Delivery, list[str]]:
        landed = self._landed.get(day, [])
        standing = before.not_withdrawn(landed)
        wanted = before.wanted(landed)
        loaded, problems = {}, []
        accepted = len(self._new_files)
        for checksum, arrival in _arrivals(before, wanted, standing).items():
            name_id = wanted[checksum]
            old, file = before.loaded.get(checksum), standing.get(name_id)
            is_current = old and old.read_with == self._read_with and not before.read_again
            try:
                if old and old.name_id == name_id and (is_current or not file):
                    loaded[checksum] = old.model_copy(update={"arrival": arrival})
                else:
                    loaded[checksum] = self._read_file(day, standing[name_id], old, arrival)
                conventions = self._conventions(loaded[checksum])
                if conventions.doubt:
                    raise PiiAssetsError(conventions.doubt)
                loaded[checksum].conventions = conventions.proven
            except PiiAssetsError as error:
                name = file.name if file else loaded[checksum].name
                shown = redact_path(name)
                hint = f" (SHA-256 {checksum[:8]}...)" if shown != name else ""
                folder = file.folder if file else f"{self._folder}/{day}"
                problems.append(f"{folder}/{shown}{hint}: {error}")
        if problems:
            del self._new_files[accepted:]
        seen = {id_of_name(file.name): (file.stamp, before.checksum_of(file)) for file in landed}
        return Delivery(loaded=loaded, withdrawn=before.withdrawn, seen=seen), problems

    def _read_file(
        self, day: date, file: LandedFile, old: LoadedFile | None, arrival: int
    ) -> LoadedFile:
        self._files_read += 1
        local, project = self._warehouse.local, self._warehouse.project
        with file.on_disk() as path, unpacked(project, path, self._entity.members) as members:
            profile = read_members(local, members, self._options, _RECORDS, self._files_read)
        loaded = LoadedFile(
            name=file.name,
            name_id=id_of_name(file.name),
            arrival=arrival,
            ingested_at=old.ingested_at if old else self._now,
            read_with=self._read_with,
            records=profile.records,
            tabular=profile.tabular,
            columns=tuple(map(tuple, profile.columns)),
            signs=profile.signs,
            member_ends=profile.member_ends,
        )
        marks = (loaded.ingested_at, day, file.name, loaded.arrival)
        self._new_files.append((self._files_read, *marks, *self._conventions(loaded).proven))
        return loaded

    def _conventions(self, file: LoadedFile) -> FileConventions:
        return FileConventions(self._entity, file.columns, file.tabular, file.signs)

    def _new_rows(self) -> str:
        types = {"file_id": "INTEGER"} | {name: LAKE_COLUMNS[name] for name in _OF_FILE}
        return f"""
            select
                content, {", ".join(_OF_FILE)}, {_RECORDS}.rowid - first_row + 1 as _record,
                '{UNREADABLE}: ' || problem as _reason, envelope as _envelope
            from {_RECORDS}
            join (
                from ({local_rows(types, self._new_files)})
                join (select file_id, min(rowid) as first_row from {_RECORDS} group by all)
                using (file_id)
            ) using (file_id)
        """


def _arrivals(
    before: Delivery, wanted: Mapping[str, str], standing: Mapping[str, LandedFile]
) -> dict[str, int]:
    """Number a day's files by checksum.

    A loaded one keeps its number unless a late one goes first.
    """

    def name_of(checksum: str) -> str:
        return (standing.get(wanted[checksum]) or before.loaded[checksum]).name

    highest = max((file.arrival for file in before.loaded.values()), default=0)
    arrivals, last = {}, 0
    for checksum in in_order_of_times(list(wanted), name_of):
        old = before.loaded.get(checksum)
        last = old.arrival if old and old.arrival > last else max(last, highest) + 1
        arrivals[checksum] = last
    return arrivals
