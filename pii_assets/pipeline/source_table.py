"""Bring the days of an entity's `source_table` into the lake. A run never changes that table."""

import logging
from collections.abc import Collection
from datetime import UTC, date, datetime
from functools import cached_property

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.deliveries import Delivery, LoadedFile
from pii_assets.pipeline.lake_table import LAKE_COLUMNS, Admit, lake_entry
from pii_assets.pipeline.landing import today
from pii_assets.pipeline.source_columns import places_in, samples_of
from pii_assets.pipeline.source_rows import ARRIVAL, SourceRows
from pii_assets.pipeline.state import State
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.local import guarded
from pii_assets.warehouse.tables import OPEN_LAYERS, SCRATCH, OutsideTable, TableId

_INCOMING = TableId(SCRATCH, "source_rows")
log = logging.getLogger("pii_assets")


class SourceTable:
    def __init__(self, state: State, table: Table) -> None:
        self._state = state
        self._table = table
        self._entity = state.project.entities[table.id.name]
        self._name = self._entity.source_table or ""
        self._problem: str | None = None

    @cached_property
    def outside(self) -> OutsideTable:
        warehouse = self._state.warehouse
        found = warehouse.outside_table(self._name, self._entity.source_date_column)
        own = {warehouse.name_of(table.id).lower() for table in self._state.graph}
        if found.relation.lower() in own or set(self._name.split(".")[:-1]) & set(OPEN_LAYERS):
            raise WarehouseError(
                "That place is one that pii-assets writes or analysts read. Move or rename it."
            )
        return found

    @cached_property
    def rows(self) -> SourceRows:
        return SourceRows(self._state.warehouse, self._entity, self.outside)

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
        before = self._state.deliveries.on(self._table.id.name, day)
        marks = [self._marks[day]] if day in self._marks else before.loaded
        return [mark for mark in marks if mark not in before.withdrawn]

    def version(self, day: date) -> str:
        wanted = self._wanted(day)
        return fingerprint(day, wanted, self._problem if day == today() else None)

    def load(self, versions: dict[date, str], admit: Admit) -> None:
        state, name = self._state, self._table.id.name
        wanted = {day: self._wanted(day) for day in versions}
        if self._problem:
            raise PiiAssetsError(self._problem)
        loaded = {day: state.deliveries.on(name, day).loaded for day in versions}
        # Lifting an erasure sets `read_with`, to have the day read again.
        reopened = {d for d in self._marks if any(f.read_with for f in loaded.get(d, {}).values())}
        if days := [d for d in versions if wanted[d] != list(loaded[d]) or d in reopened]:
            state.start(self._table.id, days)
            self._replace(days, [day for day in days if wanted[day]], admit)
        state.settle(
            [
                lake_entry(
                    state,
                    self._table,
                    day,
                    version,
                    state.deliveries.on(name, day),
                    [],
                    f"{self._name} has no rows of {day}.",
                )
                for day, version in versions.items()
            ]
        )

    def _replace(self, days: list[date], filled: list[date], admit: Admit) -> None:
        state, warehouse, lake = self._state, self._state.warehouse, self._table.id
        statements, files = [warehouse.deletion(lake, days)], {}
        if filled:
            # Read once, so that what is counted is what is stored though the source goes on.
            warehouse.create_as(_INCOMING, self.rows.select(filled))
            incoming = f"(select * from {warehouse.name_of(_INCOMING)})"
            files = self._described(incoming)
            rows = admit(incoming, list(files.values()))
            statements.append(warehouse.insertion(lake, LAKE_COLUMNS, rows))
        deliveries = {
            day: Delivery(
                loaded={self._marks[day]: files[day]} if day in files else {},
                withdrawn=state.deliveries.on(lake.name, day).withdrawn,
            )
            for day in days
        }
        state.deliveries.save(lake.name, deliveries, statements)
        warehouse.execute(f"drop table if exists {warehouse.name_of(_INCOMING)}")

    def _described(self, incoming: str) -> dict[date, LoadedFile]:
        warehouse, columns = self._state.warehouse, self.outside.columns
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
                arrival=ARRIVAL,
                ingested_at=datetime.now(UTC).strftime("%Y-%m-%d %H:%M:%S.%f"),
                read_with="",
                records=count,
                tabular=not self.rows.is_raw,
                columns=tuple(p for p in places if self.rows.is_raw or p[0].lower() not in unsaid),
            )
        return files
