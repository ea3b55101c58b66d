"""What one version of a project publishes: as it is stored, or as a run would store it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.stored_tables import StoredTable
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.terms import Terms, terms_of
from pii_assets.plan.changes import Change
from pii_assets.warehouse.tables import EXPORT, PII, POOL, TableId

Place = tuple[str, str, str]
"""A column: its layer, table and name."""


@dataclass
class Shape:
    env: str
    tables: dict[TableId, StoredTable] = field(default_factory=dict)
    problems: list[Change] = field(default_factory=list)
    """What a run would refuse, and what only a run can check."""
    unknown: set[TableId] = field(default_factory=set)
    """The tables that may have more columns than are known here."""
    overrides: dict[str, str] = field(default_factory=dict)
    """The macros that take the place of built-in ones, each with a fingerprint."""

    @classmethod
    def stored_in(cls, ledger: Ledger, graph: Graph) -> Self:
        """A table of format 1 has no stored terms, so it is taken to have today's."""
        shape = cls(graph.project.env)
        for table in ledger.tables:
            stored = ledger.tables[table]
            if not stored.terms and table in graph.tables:
                stored = stored.model_copy(update={"terms": terms_of(graph, graph[table])})
            shape.tables[table] = stored
        return shape

    @cached_property
    def unchecked(self) -> set[TableId]:
        """The tables that only a run can check, and those that are made from them."""
        named = {problem.subject for problem in self.problems if problem.kind == "unchecked"}
        return set(self._downstream(table for table in self.tables if str(table) in named))

    def terms(self, table: TableId) -> Terms:
        return (self.tables[table].terms if table in self.tables else None) or Terms()

    def inputs(self, table: TableId) -> list[TableId]:
        return list(map(TableId.named, self.tables[table].inputs)) if table in self.tables else []

    def columns(self, table: TableId) -> dict[str, ColumnFacts]:
        """By name in lower case. An export has its table's, unless it is withheld for PII."""
        if table.layer == EXPORT:
            columns = {k: c for i in self.inputs(table)[-1:] for k, c in self.columns(i).items()}
            return {} if any(column.is_readable for column in columns.values()) else columns
        stored = self.tables.get(table) or StoredTable()
        return {column.name.lower(): column for column in stored.columns}

    def reached(self, table: TableId, column: ColumnFacts | None = None) -> list[str]:
        """The models and exports that are made from a column, or from any part of a table."""
        if column is None:
            return sorted(str(each) for each in self._downstream([table]) if each != table)
        places: set[Place] = {(*table, column.name)}
        if column.field and not column.kind:
            places.add((PII, table.name, column.field))
        found = [table]
        for other in self.tables:  # each comes after its inputs
            own = {(*other, c.name) for c in self._made_from(other, places)}
            places |= own
            is_next = not set(found).isdisjoint(self.inputs(other))
            if other != table and (own or (is_next and other in self.unchecked)):
                found.append(other)
        return sorted(map(str, found[1:]))

    def _made_from(self, table: TableId, places: set[Place]) -> Iterator[ColumnFacts]:
        for column in self.columns(table).values():
            if table.layer == EXPORT:
                read = [(*source, column.name) for source in self.inputs(table)]
            elif column.is_expression:
                read = [(POOL, table.name, c.name) for c in self.read_by(table, column)]
            else:
                read = column.inputs
            if not places.isdisjoint(read):
                yield column

    def read_by(self, table: TableId, column: ColumnFacts) -> list[ColumnFacts]:
        """The other columns whose names stand in an EXPRESSION."""
        text = self.terms(table).rules.get(column.name, {}).get("expression", "").lower()
        return [c for name, c in self.columns(table).items() if name in text and c is not column]

    def _downstream(self, tables: Iterable[TableId]) -> list[TableId]:
        found = list(tables)
        for table in self.tables:
            if not set(found).isdisjoint(self.inputs(table)):
                found.append(table)
        return found
