"""An entity's raw rows, with which another table's cells are compared."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.day_spans import DaySpans, rows_for
from pii_assets.gate.findings import Finding
from pii_assets.gate.known_values import copies_of_anyone, known_fields
from pii_assets.gate.same_person import SamePerson
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import Reach
from pii_assets.modelling.graph import reach_of_people
from pii_assets.planning.input_days import InputDays
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, Column, TableId


def comparable(warehouse: Warehouse, entity: EntitySchema, field: str, column: str) -> str:
    """SQL for a raw column that holds an entity's field, in the form in which two are joined."""
    value, treatment = warehouse.quoted(column), entity.treatments.get(field)
    return str(warehouse.macros.pii_canonical(value, treatment.kind)) if treatment else value


class RawRows:
    def __init__(self, ledger: Ledger, entity: EntitySchema, reach: Reach | None = None) -> None:
        self._warehouse = warehouse = ledger.warehouse
        self.entity = entity
        table = TableId(PII, entity.entity_name)
        self.days = InputDays(ledger, table, reach or reach_of_people(entity))
        self.columns = warehouse.columns(table)
        self.fields = known_fields(entity, self.columns, warehouse.project.env)

    def up_to(self, *days: date) -> str:
        """The day's rows or, where it had no file, those of the last day that had one."""
        return rows_for(self._warehouse, self.days, *days)

    def copies_by_key(
        self,
        rows: str,
        days: Sequence[date],
        suspects: Sequence[Column],
        keys: Sequence[tuple[str, str]],
    ) -> Iterator[Finding]:
        """Find each row's own person's values.

        `keys` pair SQL on `rows` with SQL on the raw rows.
        """
        spans = DaySpans(self._warehouse, [self.days], days)
        people = spans.rows(self.days)
        person = SamePerson(self._warehouse, rows, "ingest_date", self.fields, people, keys, spans)
        return person.copies_in(suspects)

    def copies_of_field(
        self, rows: str, days: Sequence[date], suspect: Column, name: str
    ) -> Iterator[Finding]:
        for field in self.fields:
            if field.column.name == name:
                yield from copies_of_anyone(self._warehouse, rows, days, suspect, self.days, field)
