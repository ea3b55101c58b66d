"""An entity's raw rows, as the yardstick for another table's cells."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.known_values import copies_of_anyone, known_fields
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import Finding
from pii_assets.modelling.graph import reach_of_people
from pii_assets.pipeline.plan import InputDays
from pii_assets.pipeline.state import State
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import PII, POOL, Column, TableId


def rows_for(state: State, source: InputDays, day: date) -> str:
    """The rows of an input that a day is built from."""
    days = f"ingest_date between date '{source.first_day(day)}' and date '{day}'"
    return f"(select * from {state.warehouse.name_of(source.table)} where {days})"


def current_of(state: State, entity: EntitySchema, day: date) -> str:
    """What `as_of` gives of a datapool table of changes."""
    table = state.warehouse.name_of(TableId(POOL, entity.entity_name))
    recency = entity.recency(masked=True)
    return f"({state.warehouse.macros.current_rows(table, recency, f'date {str(day)!r}')})"


class RawRows:
    def __init__(self, state: State, entity: EntitySchema, *, all_days: bool = False) -> None:
        self._state = state
        self._warehouse = state.warehouse
        self._entity = entity
        self._table = TableId(PII, entity.entity_name)
        self._days = InputDays(
            state, self._table, "history" if all_days else reach_of_people(entity)
        )
        self.fields = known_fields(entity, state.warehouse.columns(self._table), state.project.env)

    def _up_to(self, day: date) -> str:
        """The day's rows or, where it had no file, those of the last day that had one."""
        return rows_for(self._state, self._days, day)

    def copies_by_key(
        self,
        rows: str,
        day: date,
        suspects: Sequence[Column],
        key: Sequence[str],
        *,
        is_masked: bool,
    ) -> Iterator[Finding]:
        """`key` names the columns of `rows` that hold the entity's key, raw or masked."""
        values = [self._key_value(field, is_masked) for field in self._entity.primary_key]
        keys = list(zip(key, values, strict=True))
        person = SamePerson(
            self._warehouse, rows, f"date '{day}'", self.fields, self._up_to(day), keys
        )
        return person.copies_in(suspects)

    def _key_value(self, field: str, is_masked: bool) -> str:
        value = self._warehouse.quoted(field)
        if is_masked and (treatment := self._entity.treatments.get(field)):
            return str(getattr(self._warehouse.macros, treatment.macro)(value))
        return value

    def copies_of_field(
        self, rows: str, day: date, suspect: Column, name: str
    ) -> Iterator[Finding]:
        for field in self.fields:
            if field.column.name == name:
                raw = self._up_to(day)
                yield from copies_of_anyone(self._warehouse, rows, day, suspect, raw, field)
