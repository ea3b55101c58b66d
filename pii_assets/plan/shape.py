"""What one version of a project publishes: as it is stored, or as a run would store it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.stored_tables import StoredTable
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.terms import Terms, terms_of
from pii_assets.plan.changes import Change
from pii_assets.warehouse.tables import EXPORT, PII, TableId

Place = tuple[str, str, str]
"""A column: its layer, table and name."""


@dataclass(eq=False)
class Shape:
    env: str
    tables: dict[TableId, StoredTable] = field(default_factory=dict)
    problems: list[Change] = field(default_factory=list)
    """What a run would refuse, and what only a run can check."""
    unknown: set[TableId] = field(default_factory=set)
    """The tables that may have more columns than are known here."""
    broken: set[str] = field(default_factory=set)
    """The models that cannot be read. They have no table here, but are not dropped."""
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
        """By name in lower case."""
        return self._columns.get(table, {})

    @cached_property
    def _columns(self) -> dict[TableId, dict[str, ColumnFacts]]:
        """An export has its table's, unless it is withheld since one of them is readable PII."""
        found = {t: {c.name.lower(): c for c in self.tables[t].columns} for t in self.tables}
        for export in (table for table in self.tables if table.layer == EXPORT):
            for source in self.inputs(export):
                columns = found.get(source, {})
                found[export] = {} if any(c.is_readable for c in columns.values()) else columns
        return found

    def reached(self, table: TableId, column: ColumnFacts | None = None) -> list[str]:
        """The models and exports that are made from a column, or from any part of a table."""
        if column is None:
            return sorted(str(each) for each in self._downstream([table]) if each != table)
        places, new = set[Place](), {(*table, column.name)}
        if column.field and not column.kind:
            new.add((PII, table.name, column.field))
        while new := new - places:
            places |= new
            new = {reader for place in new for reader in self._readers.get(place, ())}
        found = {TableId(layer, name) for layer, name, _ in places if layer != PII}
        maybe = (other for other in self.unchecked if not found.isdisjoint(self.inputs(other)))
        return sorted(map(str, found.union(self._downstream(maybe)) - {table}))

    @cached_property
    def _readers(self) -> dict[Place, list[Place]]:
        """The columns that read each column directly."""
        readers: dict[Place, list[Place]] = defaultdict(list)
        for table, columns in self._columns.items():
            for column in columns.values():
                if table.layer == EXPORT:
                    read = [(*source, column.name) for source in self.inputs(table)]
                elif column.is_expression:
                    read = [(*table, other.name) for other in self.read_by(table, column)]
                else:
                    read = column.inputs
                for place in read:
                    readers[place].append((*table, column.name))
        return readers

    def read_by(self, table: TableId, column: ColumnFacts) -> list[ColumnFacts]:
        """The other columns whose names stand in an EXPRESSION."""
        text = self.terms(table).rules.get(column.name, {}).get("expression", "").lower()
        return [c for name, c in self.columns(table).items() if name in text and c is not column]

    def _downstream(self, tables: Iterable[TableId]) -> list[TableId]:
        """Of a dry run, in which each table comes after its inputs."""
        found = list(tables)
        for table in self.tables:
            if not set(found).isdisjoint(self.inputs(table)):
                found.append(table)
        return found
