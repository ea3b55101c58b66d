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
    """A database table as a source. A run fetches it with `find`, `dump` and `take`.

    Until then, it knows only what the lake holds.
    """

    _checksums: dict[date, str] | None = None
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
        """The days with rows. Before a fetch, today stands for a missing snapshot or first load."""
        is_loaded = self._entity.date_column and self._deliveries.of(self._entity.entity_name)
        if self._checksums is None and not is_loaded and self.is_wanted(self._today):
            return [self._today]
        return super().days()

    def absence(self, day: date) -> str:
        if self._entity.date_column:
            return super().absence(day)
        return f"There is no snapshot of {self._name} for {day}. One is only taken on its own day."

    def fail(self, error: Exception) -> None:
        self._problem = f"{self._name} in the connection {self.connection}: {error}"
        self._checksums = None

    def find(self, database: "Database") -> None:
        self._table = database.table(TableName.parse(self._name))
        if name := self._entity.date_column:
            self._dated = database.date_column(self._table, name)

    def dump(self, database: "Database", file: Path) -> None:
        """Write the rows that the lake may lack, if there are any."""
        checksums = database.day_checksums(self._table, self._dated) if self._dated else None
        if checksums is None:
            database.dump(self._table, file, self._dated)
            return
        self._set_checksums({day_named(day or ""): checksum for day, checksum in checksums.items()})
        if days := self._changes(filter(self.is_wanted, self.days()))[1]:
            database.dump(self._table, file, self._dated, days)

    def take(self, file: Path) -> None:
        """Read what `dump` wrote."""
        if not file.exists():
            return
        self._fetched.fill(file, self._table, None if self._dated else self._today)
        if self._checksums is None:
            checksums = self._fetched.checksums()
            # An empty snapshot says that nobody is left.
            self._set_checksums(checksums if self._dated else {self._today: "empty", **checksums})
        self._unloaded = set(self._changes(filter(self.is_wanted, self.days()))[1])
        self._drop_if_loaded()

    def _set_checksums(self, checksums: dict[date | None, str]) -> None:
        names = [column.name for column in self._table.columns]
        entity = self._entity
        self._checksums = self._begun(
            checksums, entity.connection, self._name, entity.date_column, names
        )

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
