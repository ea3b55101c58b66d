"""The records of a table in a `connection`: today's snapshot, or the days of its date column."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pii_assets.ingest.databases.records import FetchedRecords
from pii_assets.ingest.databases.tables import DatabaseTable, SourceColumn, TableName
from pii_assets.ingest.landing import day_named, today
from pii_assets.ingest.source import Records
from pii_assets.ingest.table_days import ARRIVAL, TableDays
from pii_assets.ledger.deliveries import Deliveries
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.paths import steps_of
from pii_assets.warehouse.base import Warehouse

if TYPE_CHECKING:
    from pii_assets.ingest.databases.base import Database


class ConnectedTable(TableDays):
    """It knows only what the lake holds until a run has fetched it: `find`, `dump`, `take`."""

    _marks: dict[date, str] | None = None
    _table: DatabaseTable
    _dated: SourceColumn | None = None

    def __init__(self, warehouse: Warehouse, deliveries: Deliveries, entity: EntitySchema) -> None:
        super().__init__(deliveries, entity)
        self._warehouse = warehouse
        self._fetched = FetchedRecords(warehouse, f"fetched_{entity.entity_name}")
        self._unloaded: set[date] = set()
        self._today = today()
        self.connection = entity.connection or ""
        self.is_wanted: Callable[[date], bool] = lambda day: True
        """Whether the run is to load a day."""

    @property
    def may_have_wanted_days(self) -> bool:
        return bool(self._entity.date_column) or self.is_wanted(self._today)

    def days(self) -> Collection[date]:
        """Unread, it may still be known to lack today's snapshot or its first load."""
        is_loaded = self._entity.date_column and self._deliveries.of(self._entity.entity_name)
        if self._marks is None and not is_loaded and self.is_wanted(self._today):
            return [self._today]
        return super().days()

    def absence(self, day: date) -> str:
        if self._entity.date_column:
            return super().absence(day)
        return f"There is no snapshot of {self._name} for {day}. One is only taken on its own day."

    def fail(self, error: Exception) -> None:
        self._problem = f"{self._name} in the connection {self.connection}: {error}"
        self._marks = None

    def find(self, database: "Database") -> None:
        self._table = database.table(TableName.parse(self._name))
        if name := self._entity.date_column:
            self._dated = database.date_column(self._table, name)

    def dump(self, database: "Database", file: Path) -> None:
        """Write the rows that the lake may lack, if there are any."""
        marks = database.day_marks(self._table, self._dated) if self._dated else None
        if marks is None:
            database.dump(self._table, file, self._dated)
            return
        self._set_marks({day_named(day or ""): mark for day, mark in marks.items()})
        if days := self._changes(filter(self.is_wanted, self.days()))[1]:
            database.dump(self._table, file, self._dated, days)

    def take(self, file: Path) -> None:
        """Read what `dump` wrote."""
        if not file.exists():
            return
        self._fetched.fill(file, self._table, None if self._dated else self._today)
        if self._marks is None:
            marks = self._fetched.marks()
            # An empty snapshot says that nobody is left.
            self._set_marks(marks if self._dated else {self._today: "empty", **marks})
        self._unloaded = set(self._changes(filter(self.is_wanted, self.days()))[1])
        self._drop_if_loaded()

    def _set_marks(self, marks: dict[date | None, str]) -> None:
        names = [column.name for column in self._table.columns]
        entity = self._entity
        self._marks = self._begun(marks, entity.connection, self._name, entity.date_column, names)

    def _drop_if_loaded(self) -> None:
        if not self._unloaded:
            self._fetched.drop()

    @contextmanager
    def read(self, days: Collection[date]) -> Iterator[Records]:
        records, filled = self._changes(days)
        if filled:
            counts, opened = self._fetched.counts(filled), self._opens_json()
            for day in filled:
                inner = self._fetched.places(day) if opened and day in counts else None
                places = inner or [(column.name,) for column in self._table.columns]
                self._add(records, day, counts.get(day, 0), places, tabular=True)
            rows = self._fetched.lake_rows(filled, self._name, ARRIVAL, datetime.now(UTC))
            records.rows = self._warehouse.stage(rows)
        yield records
        if filled:
            self._unloaded.difference_update(filled)
            self._drop_if_loaded()

    def _opens_json(self) -> bool:
        """Whether a field lies within a JSON column or an array, whose keys then matter."""
        paths = (steps_of(path) for field in self._entity.fields for path in field.paths)
        has_json = any(column.is_json for column in self._table.columns)
        return has_json and any(len(steps) > 1 for steps in paths)
