"""The records of an entity's `source_table` in the warehouse. A run never changes that table."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from functools import cached_property, partial

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import today
from pii_assets.ingest.source import Records
from pii_assets.ingest.source_columns import places_in, samples_of
from pii_assets.ingest.source_rows import ARRIVAL, SourceRows
from pii_assets.ledger.deliveries import Deliveries, Delivery, LoadedFile, id_of_name
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse, WarehouseError
from pii_assets.warehouse.local import guarded
from pii_assets.warehouse.tables import OPEN_LAYERS, SCRATCH, OutsideTable, TableId

_INCOMING = TableId(SCRATCH, "source_rows")
log = logging.getLogger("pii_assets")


class SourceTable:
    def __init__(
        self,
        warehouse: Warehouse,
        deliveries: Deliveries,
        entity: EntitySchema,
        own_tables: Collection[TableId],
    ) -> None:
        self._warehouse = warehouse
        self._delivered = partial(deliveries.on, entity.entity_name)
        self._entity = entity
        self._own_tables = own_tables
        self._name = entity.source_table or ""
        self._problem: str | None = None

    @cached_property
    def outside(self) -> OutsideTable:
        found = self._warehouse.outside_table(self._name, self._entity.source_date_column)
        own = {self._warehouse.name_of(table).lower() for table in self._own_tables}
        if found.relation.lower() in own or set(self._name.split(".")[:-1]) & set(OPEN_LAYERS):
            raise WarehouseError(
                "That place is one that pii-assets writes or analysts read. Move or rename it."
            )
        return found

    @cached_property
    def rows(self) -> SourceRows:
        return SourceRows(self._warehouse, self._entity, self.outside)

    @cached_property
    def _marks(self) -> dict[date, str]:
        """A table that cannot be read fails today's load, and holds up no other entity."""
        try:
            marks = self.rows.marks()
        except WarehouseError as error:
            self._problem = f"The source_table {self._name}: {error}"
            return {}
        if None in marks:
            column = self._entity.source_date_column
            log.warning(
                "Rows of %s with no %s have no day, and are not loaded.", self._name, column
            )
        read_with = (self._name, self._entity.source_date_column, self._entity.records)
        return {d: fingerprint(mark, read_with) for d, mark in marks.items() if d and d <= today()}

    def days(self) -> Collection[date]:
        return self._marks or ([today()] if self._problem else [])

    def _wanted(self, day: date) -> list[str]:
        """A day that has left the source stays in the lake, as a file that has left does."""
        before = self._delivered(day)
        marks = [self._marks[day]] if day in self._marks else before.loaded
        return [mark for mark in marks if mark not in before.withdrawn]

    def version(self, day: date) -> str:
        wanted = self._wanted(day)
        return fingerprint(day, wanted, self._problem if day == today() else None)

    def absence(self, day: date) -> str:
        return f"{self._name} has no rows of {day}."

    @contextmanager
    def read(self, days: Collection[date]) -> Iterator[Records]:
        wanted = {day: self._wanted(day) for day in days}
        if self._problem:
            raise PiiAssetsError(self._problem)
        records = Records()
        for day in days:
            before = self._delivered(day)
            if wanted[day] != list(before.loaded) or (before.read_again and day in self._marks):
                records.deliveries[day] = Delivery(withdrawn=before.withdrawn)
        if filled := [day for day in records.deliveries if wanted[day]]:
            # Read once, so that what is counted is what is stored though the source goes on.
            self._warehouse.create_as(_INCOMING, self.rows.select(filled))
            records.rows = f"(select * from {self._warehouse.name_of(_INCOMING)})"
            for day, file in self._described(records.rows).items():
                records.deliveries[day].loaded = {self._marks[day]: file}
                records.arrivals.add((day, file.arrival))
        yield records
        if filled:
            self._warehouse.drop(_INCOMING)

    def _described(self, incoming: str) -> dict[date, LoadedFile]:
        warehouse, columns = self._warehouse, self.outside.columns
        is_flat = not self.rows.is_raw and not any(column.is_nested for column in columns)
        samples = {} if is_flat else samples_of(warehouse, incoming)
        declared = {path.lower() for field in self._entity.fields for path in field.paths}
        # The date column is no undeclared one: it becomes `ingest_date`.
        unsaid = {self._entity.source_date_column.lower()} - declared
        files = {}
        for day, count in warehouse.rows(
            f"select ingest_date, count(*) from {incoming} group by 1"
        ):
            with guarded():
                places = places_in(warehouse, samples[day]) if day in samples else ()
            places = tuple((column.name,) for column in columns) if is_flat else places
            files[day] = LoadedFile(
                name=self._name,
                name_id=id_of_name(self._name),
                arrival=ARRIVAL,
                ingested_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f"),
                records=count,
                tabular=not self.rows.is_raw,
                columns=tuple(p for p in places if self.rows.is_raw or p[0].lower() not in unsaid),
            )
        return files
