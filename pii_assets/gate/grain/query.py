"""Follow a whole query: its inputs, CTEs, subqueries and unions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.qualify import qualify

from pii_assets.gate.grain.counting import HeadCount, People
from pii_assets.gate.grain.dependencies import Dependencies, Value
from pii_assets.gate.grain.rows import Input, Rows
from pii_assets.gate.grain.select import Select
from pii_assets.gate.sql_tree import cte_of, input_alias, is_inside
from pii_assets.modelling.facts import Grain, Person

DAY = "ingest_date"


def qualified(query: Any, dialect: str, inputs: Sequence[Input]) -> Any:
    """The tree with each column under its table's name, or None if that cannot be worked out."""
    schema: dict[str, object] = {
        input_alias(number): dict.fromkeys(source.columns, "unknown")
        for number, source in enumerate(inputs)
    }
    try:
        return qualify(query.copy(), dialect, schema=schema, validate_qualify_columns=False)
    except SqlglotError:
        return None


def grain_of(query: Any, inputs: Sequence[Input], one_row_each: Collection[int] = ()) -> Grain:
    """Work out a query's grain.

    `one_row_each` numbers the inputs assumed to have a row a person.
    """
    return QueryGrain(inputs, one_row_each).grain(query) if query else Grain()


class QueryGrain:
    """Follows one query, and collects what it learns in `known` and `people`."""

    def __init__(self, inputs: Sequence[Input], one_row_each: Collection[int]) -> None:
        self._inputs = {input_alias(number): source for number, source in enumerate(inputs)}
        self._one_row_each = set(map(input_alias, one_row_each))
        self.known = Dependencies()
        self.people = People(self.known)
        self.days: set[Value] = set()

    def grain(self, query: Any) -> Grain:
        rows = self.rows_of(query)
        shown = {name: value for name, value in rows.columns.items() if name != DAY}
        names = {value: name for name, value in reversed(shown.items())}
        people = []
        for person in self.people.all:
            is_shown = all(column in names for column in person.columns)
            columns = [names[column] for column in person.columns] if is_shown else []
            counts = [
                n
                for n, v in shown.items()
                if (count := self.count_in(rows, v)) and count.person is person
            ]
            plain = {name: value for name, value in shown.items() if name not in counts}
            per = self.known.fewest(plain, [person], rows.row)
            if columns or counts or (per == [] and not rows.is_summary):
                unproven = sorted(person.unproven)
                people.append(
                    Person(columns=columns, one_row_per=per, counts=counts, unproven=unproven)
                )
        return Grain(
            key=self.known.fewest(shown, [], rows.row),
            people=people,
            is_summary=rows.is_summary,
            has_totals=rows.has_totals,
            drops_groups=rows.drops_groups,
        )

    def count_in(self, rows: Rows, value: Value) -> HeadCount | None:
        """The value, if it counts the people of each row. A join may have repeated it."""
        if isinstance(value, HeadCount) and value.row and self.known.settles([value.row], rows.row):
            return value
        return None

    def rows_of(self, node: Any) -> Rows:
        if node.args.get("pivots") or isinstance(node, exp.Pivot):
            return self.unknown(node)
        if isinstance(node, exp.Table) and node.name in self._inputs:
            return self._input(node.name)
        if isinstance(node, exp.Table) and (cte := cte_of(node)) and not is_inside(node, cte):
            return self.rows_of(cte.this)
        if isinstance(node, exp.Subquery):
            return self.rows_of(node.this)
        if isinstance(node, exp.SetOperation):
            return self._combined(node)
        return Select(self, node).rows() if isinstance(node, exp.Select) else self.unknown(node)

    def unknown(self, node: Any) -> Rows:
        """The rows of a part that cannot be followed. Only whom they may be about is known."""
        tables = {table.name for table in node.find_all(exp.Table)}
        sources = [
            source
            for name, source in self._inputs.items()
            if tables - set(self._inputs) or name in tables
        ]
        people = frozenset[str]().union(*(source.people for source in sources))
        return Rows(people=people, unscreened=people)

    def _input(self, alias: str) -> Rows:
        source, row = self._inputs[alias], Value()
        grain, columns = source.grain, {name.lower(): Value() for name in source.columns}

        def values(names: Iterable[str]) -> list[Value]:
            return [columns.setdefault(name.lower(), Value()) for name in names]

        for place, described in enumerate(grain.people):
            person = self.people.add(values(described.columns), frozenset(described.unproven))
            columns |= {
                name.lower(): HeadCount(person=person, row=row) for name in described.counts
            }
            if described.one_row_per is not None:
                self.known.add([person, *values([DAY, *described.one_row_per])], [row])
            if place == 0 and described.columns and alias in self._one_row_each:
                self.known.add([person], [row])
        if grain.key is not None:
            self.known.add(values([DAY, *grain.key]), [row])
        self.known.add([row], columns.values())
        self.days.update(values([DAY]))
        unscreened = frozenset() if source.is_mart else source.people
        drops_groups = grain.drops_groups or source.is_mart
        has_totals = grain.has_totals and not source.is_mart
        rows = Rows(columns, row, source.people, unscreened, grain.is_summary, has_totals)
        return replace(rows, drops_groups=drops_groups, inputs=frozenset([alias]))

    def _combined(self, node: Any) -> Rows:
        left, right = self.rows_of(node.this), self.rows_of(node.expression)
        if not isinstance(node, exp.Union):
            return replace(left, drops_groups=left.drops_groups or left.is_summary)
        rows = left.beside(right, overlap=True)
        # Once under their group and once under 'ALL', the same rows add up to a total.
        if left.inputs & right.inputs and left.unscreened & right.unscreened:
            rows = replace(rows, has_totals=True)
        others = right.columns
        if not node.args.get("by_name"):
            others = dict(zip(left.columns, right.columns.values(), strict=False))
        for name, value in left.columns.items():
            other = others.get(name, Value())
            counts = [c for c in (self.count_in(left, value), self.count_in(right, other)) if c]
            if len(counts) == 2:
                unproven = frozenset().union(*(c.person.unproven for c in counts if c.person))
                rows.columns[name] = HeadCount(person=self.people.add([], unproven), row=rows.row)
            else:
                rows.columns[name] = Value()
                self.people.add_either(rows.columns[name], [value, other])
        self.known.add([rows.row], rows.columns.values())
        if node.args.get("distinct"):
            self.known.add(rows.columns.values(), [rows.row])
        return replace(rows, drops_groups=rows.drops_groups or bool(node.args.get("limit")))
