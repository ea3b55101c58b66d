"""The days of a table as a source: which have changed, and which have lost all their rows."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import today
from pii_assets.ingest.source import LOADED_LATE, Records
from pii_assets.ledger.deliveries import Deliveries, Delivery, LoadedFile, id_of_name
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.paths import Steps

ARRIVAL = 1
"""A day of a table counts as one file, with this number and the day's checksum."""
log = logging.getLogger("pii_assets")


class TableDays(ABC):
    def __init__(self, deliveries: Deliveries, entity: EntitySchema) -> None:
        self._deliveries = deliveries
        self._entity = entity
        self._name = entity.source_table or ""
        self._problem: str | None = None
        """Why the table cannot be read. That fails today's load, and holds up no other entity."""

    @property
    @abstractmethod
    def _checksums(self) -> Mapping[date, str] | None:
        """A checksum of each day, which changes when its rows do. None: the table was not read."""

    def days(self) -> Collection[date]:
        return self._checksums or ([today()] if self._problem else [])

    def version(self, day: date) -> str:
        wanted = self._wanted(day)
        problem = self._problem if day == today() else None
        return fingerprint(day, wanted, problem or self._doubt(day))

    def absence(self, day: date) -> str:
        return f"{self._name} has no rows of {day}. {LOADED_LATE}"

    def _delivered(self, day: date) -> Delivery:
        return self._deliveries.on(self._entity.entity_name, day)

    def _begun(self, checksums: Mapping[date | None, str], *read_with: Any) -> dict[date, str]:
        """The checksums of the days up to today, combined with how the table is read."""
        if None in checksums:
            column = self._entity.date_column
            log.warning(
                "Rows of %s with no %s have no day, and are not loaded.", self._name, column
            )
        return {
            d: fingerprint(checksum, read_with)
            for d, checksum in checksums.items()
            if d and d <= today()
        }

    def _wanted(self, day: date) -> list[str]:
        before, checksums = self._delivered(day), self._checksums or {}
        if day in checksums:
            return [checksums[day]] if checksums[day] not in before.withdrawn else []
        stays = [checksum for checksum in before.loaded if checksum not in before.withdrawn]
        return [] if stays and self._was_deleted(day) else stays

    def _was_deleted(self, day: date) -> bool | None:
        """Whether a day left the table since its rows were deleted, and not trimmed to save room.

        None: either may be so, and `_current` depends on which.
        """
        entity = self._entity
        came_from = {file.name_id for file in self._delivered(day).loaded.values()}
        if (
            self._checksums is None
            or not entity.date_column
            or came_from != {id_of_name(self._name)}
        ):
            return False
        if entity.source_trimmed is not None:
            return not entity.source_trimmed
        if day > self._first_day:
            return True
        if entity.delivery != "changes":
            return False
        return True if self._only_the_first_row_left else None

    @cached_property
    def _first_day(self) -> date:
        return min(self._checksums or (), default=date.max)

    @cached_property
    def _only_the_first_row_left(self) -> bool:
        """Whether just one row has gone from before the table's first day. That is a deletion.

        If more have gone, the table may be trimmed, which the user has to say.
        """
        days = sorted(self._deliveries.of(self._entity.entity_name).items())
        left = [
            sum(f.records for f in one.loaded.values()) for d, one in days if d < self._first_day
        ]
        return left[:1] == [1] and sum(left) == 1

    def _doubt(self, day: date) -> str | None:
        if day in (self._checksums or ()) or self._was_deleted(day) is not None:
            return None
        return (
            f"{self._name} has lost its oldest days, with all rows of this one. In the entity "
            "file, set `source_trimmed: false` if they were deleted and should leave, or `true` "
            "if the table only keeps recent days."
        )

    def _changes(self, days: Iterable[date]) -> tuple[Records, list[date]]:
        """An empty delivery for each day that has changed, and those of them that have rows."""
        wanted = {day: self._wanted(day) for day in days}
        if self._problem:
            raise PiiAssetsError(self._problem)
        records = Records()
        for day, checksums in wanted.items():
            before = self._delivered(day)
            if doubt := self._doubt(day):
                records.problems[day] = [doubt]
            elif checksums != list(before.loaded) or (
                before.read_again and day in (self._checksums or ())
            ):
                records.deliveries[day] = Delivery(withdrawn=before.withdrawn)
        return records, [day for day in records.deliveries if wanted[day]]

    def _add(
        self, records: Records, day: date, count: int, places: Iterable[Steps], *, tabular: bool
    ) -> None:
        """Enter a day's rows in its delivery."""
        declared = {path.lower() for field in self._entity.fields for path in field.paths}
        # The date column is no undeclared one: it becomes `ingest_date`.
        unsaid = {self._entity.date_column.lower()} - declared if tabular else set()
        file = LoadedFile(
            name=self._name,
            name_id=id_of_name(self._name),
            arrival=ARRIVAL,
            ingested_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f"),
            records=count,
            tabular=tabular,
            columns=tuple(place for place in places if place[0].lower() not in unsaid),
        )
        records.deliveries[day].loaded = dict.fromkeys(self._wanted(day), file)
        records.arrivals.add((day, ARRIVAL))
