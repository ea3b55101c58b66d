"""The raw rows of the people whom an entity's links lead to."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.day_spans import SPAN, DaySpans
from pii_assets.gate.findings import Finding
from pii_assets.gate.raw_rows import RawRows, comparable
from pii_assets.gate.same_person import SamePerson
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import reach_of_people
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import Chain, Links
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column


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
        return self._entity.published_names(self._chain[0].fields)

    def copies_in(
        self, rows: str, days: Sequence[date], suspects: Sequence[Column], *, is_masked: bool
    ) -> Iterator[Finding]:
        """Find the owners' raw values in `rows`: the first entity's raw or masked rows."""
        if not (days and self.is_stored and self.last.fields):
            return iter(())
        warehouse, keys = self._warehouse, self.keys(is_masked=is_masked)
        spans = DaySpans(warehouse, [step.days for step in self._steps], days)
        steps = [(step.entity, spans.rows(step.days), step.columns) for step in self._steps]
        people = joined_along(warehouse, self._chain, steps, in_spans=True)
        person = SamePerson(warehouse, rows, "ingest_date", self.last.fields, people, keys, spans)
        return person.copies_in(suspects)

    def keys(self, *, is_masked: bool) -> list[tuple[str, str]]:
        """The join keys, as pairs of SQL on the first entity's rows and SQL on the owners' rows."""
        warehouse, link, owner = self._warehouse, self._chain[0], self._steps[0].entity
        keys = []
        for place, (field, to) in enumerate(zip(link.fields, link.to, strict=True)):
            theirs, treatment = f"_pii_link_{place}", self._entity.treatments.get(field)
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
    warehouse: Warehouse,
    chain: Chain,
    steps: Sequence[tuple[EntitySchema, str, list[Column]]],
    *,
    in_spans: bool = False,
) -> str:
    """The last owner's rows, with the values that lead to them as `_pii_link_0`, `_pii_link_1`...

    `steps` has each owner with its raw rows and their columns. Rows that come `in_spans` meet
    within their span, and get the day on which the last of them came.
    """
    as_text, to = warehouse.sql["text"], chain[0].to
    leads = ", ".join(f"{warehouse.quoted(name)} as _pii_link_{n}" for n, name in enumerate(to))
    names = ", ".join(f"_pii_link_{n}" for n in range(len(to)))
    rows = f"(select *, {leads} from {steps[0][1]})"
    for (entity, relation, own_columns), link in zip(steps[1:], chain[1:], strict=True):
        sides = [
            ", ".join(
                f"{as_text(comparable(warehouse, entity, to, column))} as _pii_on_{n}"
                for n, (column, to) in enumerate(zip(columns, link.to, strict=True))
            )
            for columns in (link.fields, link.to)
        ]
        on = ", ".join(f"_pii_on_{n}" for n in range(len(link.to)))
        own = ", ".join(warehouse.quoted(c.name) for c in own_columns if c.name != "ingest_date")
        owned = f"select distinct {names}, {sides[0]} from {rows}"
        if in_spans:
            on += f", {SPAN}"
            own += f", {SPAN}, greatest(owned.ingest_date, owners.ingest_date) as ingest_date"
            owned = (
                f"select {names}, {sides[0]}, {SPAN}, min(ingest_date) as ingest_date "
                f"from {rows} group by {names}, {on}"
            )
        rows = f"""(
            select {names}, {own}
            from ({owned}) as owned
            join (select *, {sides[1]} from {relation}) as owners using ({on})
        )"""
    return rows
