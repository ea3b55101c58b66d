"""The records of an entity's `source_table` in the warehouse. A run never changes that table."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date
from functools import cached_property

from pii_assets.ingest.source import Records
from pii_assets.ingest.source_columns import places_in, samples_of
from pii_assets.ingest.source_rows import SourceRows
from pii_assets.ingest.table_days import TableDays
from pii_assets.ledger.deliveries import Deliveries
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse, WarehouseError
from pii_assets.warehouse.local import guarded
from pii_assets.warehouse.tables import OPEN_LAYERS, SCRATCH, OutsideTable, TableId


class SourceTable(TableDays):
    def __init__(
        self,
        warehouse: Warehouse,
        deliveries: Deliveries,
        entity: EntitySchema,
        own_tables: Collection[TableId],
    ) -> None:
        super().__init__(deliveries, entity)
        self._warehouse = warehouse
        self._own_tables = own_tables

    @cached_property
    def outside(self) -> OutsideTable:
        found = self._warehouse.outside_table(self._name, self._entity.date_column)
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
    def _checksums(self) -> dict[date, str] | None:
        try:
            checksums = self.rows.checksums()
        except WarehouseError as error:
            self._problem = f"The source_table {self._name}: {error}"
            return None
        return self._begun(checksums, self._name, self._entity.date_column, self._entity.records)

    @contextmanager
    def read(self, days: Collection[date]) -> Iterator[Records]:
        records, filled = self._changes(days)
        copy = TableId(SCRATCH, f"source_rows_{self._entity.entity_name}")
        if filled:
            # Read once, so that what is counted is what is stored though the source goes on.
            self._warehouse.create_as(copy, self.rows.select(filled))
            records.rows = f"(select * from {self._warehouse.name_of(copy)})"
            self._describe(records, records.rows)
        yield records
        if filled:
            self._warehouse.drop(copy)

    def _describe(self, records: Records, incoming: str) -> None:
        warehouse, columns = self._warehouse, self.outside.columns
        is_flat = not self.rows.is_raw and not any(column.is_nested for column in columns)
        samples = {} if is_flat else samples_of(warehouse, incoming)
        for day, count in warehouse.rows(
            f"select ingest_date, count(*) from {incoming} group by 1"
        ):
            with guarded():
                places = places_in(warehouse, samples[day]) if day in samples else ()
            places = tuple((column.name,) for column in columns) if is_flat else places
            self._add(records, day, count, places, tabular=not self.rows.is_raw)
