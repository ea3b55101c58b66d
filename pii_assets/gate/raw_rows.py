"""People's raw rows, as the yardstick for another table's cells."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.findings import Finding
from pii_assets.gate.known_values import copies_of_anyone, known_fields
from pii_assets.gate.same_person import SamePerson
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import Reach
from pii_assets.modelling.graph import reach_of_people
from pii_assets.planning.input_days import InputDays
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import Chain, Links
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, Column, TableId


def rows_for(warehouse: Warehouse, source: InputDays, *days: date) -> str:
    """The rows of an input that some days are built from."""
    span = f"ingest_date between date '{source.first_day(min(days))}' and date '{max(days)}'"
    return f"(select * from {warehouse.name_of(source.table)} where {span})"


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
        self, rows: str, day: date, suspects: Sequence[Column], keys: Sequence[tuple[str, str]]
    ) -> Iterator[Finding]:
        """`keys` pair SQL on `rows` with SQL on the raw rows."""
        people = self.up_to(day)
        person = SamePerson(self._warehouse, rows, f"date '{day}'", self.fields, people, keys)
        return person.copies_in(suspects)

    def copies_of_field(
        self, rows: str, day: date, suspect: Column, name: str
    ) -> Iterator[Finding]:
        for field in self.fields:
            if field.column.name == name:
                raw = self.up_to(day)
                yield from copies_of_anyone(self._warehouse, rows, day, suspect, raw, field)


class Owners:
    """The raw rows at the end of a chain of links, each under the values that lead to it."""

    def __init__(
        self, ledger: Ledger, links: Links, chain: Chain, *, looks_back: bool = False
    ) -> None:
        self._warehouse = ledger.warehouse
        self._chain = chain
        self._entity = links.entities[chain[0].entity]
        owners = (links.entities[link.owner] for link in chain)
        self._steps = [RawRows(ledger, o, reach_of_people(o, looks_back)) for o in owners]
        self.last = self._steps[-1]
        self.is_stored = all(
            {column.name for column in step.columns}.issuperset([*link.to, *onward])
            for step, link, onward in zip(
                self._steps, chain, [*(link.fields for link in chain[1:]), ()], strict=True
            )
        )

    @property
    def published_key(self) -> list[str]:
        """The datapool columns that lead to the owner; none if a mask merges their values."""
        names = [self._entity.published_name(field) for field in self._chain[0].fields]
        return [name for name in names if name] if all(names) else []

    def copies_in(
        self, rows: str, day: date, suspects: Sequence[Column], *, is_masked: bool
    ) -> Iterator[Finding]:
        """`rows` are the first entity's: raw ones, or else its datapool rows."""
        if not (self.is_stored and self.last.fields):
            return iter(())
        people, keys = self.rows([day]), self.keys(is_masked=is_masked)
        person = SamePerson(self._warehouse, rows, f"date '{day}'", self.last.fields, people, keys)
        return person.copies_in(suspects)

    def keys(self, *, is_masked: bool) -> list[tuple[str, str]]:
        """What joins the two: SQL on the first entity's rows, and SQL on `rows`."""
        warehouse, link, owner = self._warehouse, self._chain[0], self._steps[0].entity
        keys = []
        for place, (field, to) in enumerate(zip(link.fields, link.to, strict=True)):
            theirs, treatment = f"_link_{place}", self._entity.treatments.get(field)
            if is_masked and treatment:
                own = warehouse.quoted(self.published_key[place])
                keys.append((own, treatment.hashed(warehouse.macros, theirs)))
            else:
                column = self.published_key[place] if is_masked else field
                own = comparable(warehouse, owner, to, column)
                keys.append((own, comparable(warehouse, owner, to, theirs)))
        return keys

    def rows(self, days: Sequence[date]) -> str:
        steps = [(step.entity, step.up_to(*days), step.columns) for step in self._steps]
        return joined_along(self._warehouse, self._chain, steps)


def joined_along(
    warehouse: Warehouse, chain: Chain, steps: Sequence[tuple[EntitySchema, str, list[Column]]]
) -> str:
    """The last owner's rows, with the values that lead to them as `_link_0`, `_link_1`...

    `steps` has each owner with its raw rows and their columns.
    """
    as_text, to = warehouse.sql["text"], chain[0].to
    leads = ", ".join(f"{warehouse.quoted(name)} as _link_{n}" for n, name in enumerate(to))
    names = ", ".join(f"_link_{n}" for n in range(len(to)))
    rows = f"(select *, {leads} from {steps[0][1]})"
    for (entity, relation, own_columns), link in zip(steps[1:], chain[1:], strict=True):
        sides = [
            ", ".join(
                f"{as_text(comparable(warehouse, entity, to, column))} as _on_{n}"
                for n, (column, to) in enumerate(zip(columns, link.to, strict=True))
            )
            for columns in (link.fields, link.to)
        ]
        on = ", ".join(f"_on_{n}" for n in range(len(link.to)))
        own = ", ".join(warehouse.quoted(column.name) for column in own_columns)
        rows = f"""(
            select {names}, {own}
            from (select distinct {names}, {sides[0]} from {rows}) as owned
            join (select *, {sides[1]} from {relation}) as owners using ({on})
        )"""
    return rows
