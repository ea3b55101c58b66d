"""Bring a day's files into the lake."""

import json
from collections.abc import Collection
from dataclasses import astuple
from datetime import UTC, date, datetime

from pii_assets import reading
from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.gate.conventions import FileConventions
from pii_assets.gate.records import UNREADABLE
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.deliveries import Delivery, LoadedFile
from pii_assets.pipeline.lake_table import LAKE_COLUMNS, Admit, lake_entry
from pii_assets.pipeline.landing import LandedFile
from pii_assets.pipeline.state import State
from pii_assets.redaction import redact_path
from pii_assets.storage import landing_of
from pii_assets.warehouse.base import local_rows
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
    """An entity's files. Those of several days are read here, then stored in one transaction."""

    def __init__(self, state: State, table: Table) -> None:
        entity = state.project.entities[table.id.name]
        self._state = state
        self._table = table
        self._entity = entity
        self._folder = f"{landing_of(state.project).shown}/{entity.entity_name}"
        self._options = reading.ReadOptions.of(dict(entity))
        self._read_with = fingerprint(astuple(self._options))
        # A field's type decides whether its values prove how dates and numbers are written.
        self._typed = [(f.paths, f.field_type) for f in entity.fields if f.field_type != "STRING"]
        self._now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f")
        self._files_read = 0
        self._new_files: list[tuple[object, ...]] = []

    def days(self) -> Collection[date]:
        return self._state.landing[self._entity.entity_name]

    def version(self, day: date) -> str:
        name = self._entity.entity_name
        wanted = self._state.deliveries.on(name, day).wanted(self._state.landing[name].get(day, []))
        return fingerprint(
            day, sorted(wanted.items()), self._read_with, self._typed, self._entity.decimal_mark
        )

    def load(self, versions: dict[date, str], admit: Admit) -> None:
        state, name = self._state, self._entity.entity_name
        deliveries, entries = {}, []
        self._new_files.clear()
        with guarded():
            state.warehouse.local.execute(f"drop table if exists {_RECORDS}")
            reading.create_records_table(state.warehouse.local, _RECORDS)
            for day, version in versions.items():
                delivery, problems = self._read_day(day, state.deliveries.on(name, day))
                absence = f"No file has arrived in {self._folder}/{day}/."
                entries.append(
                    lake_entry(state, self._table, day, version, delivery, problems, absence)
                )
                if not problems:
                    deliveries[day] = delivery
            if deliveries:
                state.start(self._table.id, list(deliveries))
                self._store(deliveries, admit)
            state.warehouse.local.execute(f"drop table {_RECORDS}")
        state.settle(entries)

    def _read_day(self, day: date, before: Delivery) -> tuple[Delivery, list[str]]:
        landed = self._state.landing[self._entity.entity_name].get(day, [])
        by_name = before.standing(landed)
        arrival = max((file.arrival for file in before.loaded.values()), default=0)
        loaded, problems = {}, []
        accepted = len(self._new_files)
        for checksum, name in before.wanted(landed).items():
            old = before.loaded.get(checksum)
            is_current = old and old.read_with == self._read_with and old.signs is not None
            try:
                if old and old.name == name and (is_current or name not in by_name):
                    loaded[checksum] = old
                else:
                    arrival += 1
                    loaded[checksum] = self._read_file(day, by_name[name], old, arrival)
                if doubt := self._conventions(loaded[checksum]).doubt:
                    raise PiiAssetsError(doubt)
            except PiiAssetsError as error:
                shown = redact_path(name)
                hint = f" (SHA-256 {checksum[:8]}...)" if shown != name else ""
                problems.append(f"{self._folder}/{day}/{shown}{hint}: {error}")
        if problems:
            del self._new_files[accepted:]
        seen = {file.name: (file.stamp, before.checksum_of(file)) for file in landed}
        return Delivery(loaded=loaded, withdrawn=before.withdrawn, seen=seen), problems

    def _read_file(
        self, day: date, file: LandedFile, old: LoadedFile | None, arrival: int
    ) -> LoadedFile:
        """A content that is read again, under a new name or new options, keeps its place."""
        self._files_read += 1
        local = self._state.warehouse.local
        with file.on_disk() as path:
            profile = reading.read_file(local, path, self._options, _RECORDS, self._files_read)
        loaded = LoadedFile(
            name=file.name,
            arrival=old.arrival if old else arrival,
            ingested_at=old.ingested_at if old else self._now,
            read_with=self._read_with,
            records=profile.records,
            tabular=profile.tabular,
            columns=tuple(map(tuple, profile.columns)),
            signs=profile.signs,
        )
        marks = (loaded.ingested_at, day, file.name, loaded.arrival)
        self._new_files.append((self._files_read, *marks, *self._conventions(loaded).proven))
        return loaded

    def _conventions(self, file: LoadedFile) -> FileConventions:
        return FileConventions(self._entity, file.columns, file.tabular, file.signs or {})

    def _proven_anew(self, day: date, file: LoadedFile) -> str:
        """For rows that stay in the lake, under an entity that may have changed since they came."""
        warehouse = self._state.warehouse
        kind = warehouse.sql["types"]["BOOLEAN"]
        order, mark = (
            f"cast({json.dumps(value)} as {kind})" for value in self._conventions(file).proven
        )
        return (
            f"update {warehouse.name_of(self._table.id)} "
            f"set _day_first = {order}, _decimal_comma = {mark} "
            f"where {warehouse.on_days([day])} and _arrival = {file.arrival} "
            f"and (_day_first is distinct from {order} or _decimal_comma is distinct from {mark})"
        )

    def _store(self, deliveries: dict[date, Delivery], admit: Admit) -> None:
        state, warehouse, lake = self._state, self._state.warehouse, self._table.id
        statements = []
        for day, delivery in deliveries.items():
            before = state.deliveries.on(lake.name, day).loaded
            # The new arrivals are cleared too, so that a retry of this cannot double them.
            changed = {
                file.arrival
                for key, file in (*before.items(), *delivery.loaded.items())
                if before.get(key) != delivery.loaded.get(key)
            }
            if gone := list(map(str, sorted(changed))):
                deletion = warehouse.deletion(lake, [day])
                statements.append(f"{deletion} and _arrival in ({', '.join(gone)})")
            kept = (file for file in delivery.loaded.values() if file.arrival not in changed)
            statements += [self._proven_anew(day, file) for file in kept if file.signs]
        if self._new_files:
            files = [file for delivery in deliveries.values() for file in delivery.loaded.values()]
            source = admit(warehouse.stage(self._new_rows()), files)
            statements.append(warehouse.insertion(lake, LAKE_COLUMNS, source))
        state.deliveries.save(lake.name, deliveries, statements)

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
