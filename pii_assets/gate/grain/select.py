"""Follow one select, clause by clause, in the order in which SQL applies them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from sqlglot import exp

from pii_assets.gate.grain.counting import HeadCount, only_result, without_wrapping
from pii_assets.gate.grain.dependencies import Dependencies, Value
from pii_assets.gate.grain.rows import Rows
from pii_assets.gate.sql_tree import aggregates_in, conjuncts

if TYPE_CHECKING:
    from pii_assets.gate.grain.query import QueryGrain

_VARIES_BY_ROW = (exp.Window, exp.Query, exp.Rand, exp.Uuid, exp.Explode, exp.Unnest, exp.Anonymous)


class Select:
    def __init__(self, query: "QueryGrain", select: Any) -> None:
        self._query = query
        self._known, self._people = query.known, query.people
        self._select = select
        self._sources: dict[str, Rows] = {}
        self._values: dict[Any, Value] = {}

    def rows(self) -> Rows:
        clauses = self._select.args
        rows = self._from()
        if where := clauses.get("where"):
            rows = self._filtered(rows, where.this)
        if rows.unscreened and _repeats_rows(self._select):
            rows = replace(rows, has_totals=True)
        if clauses.get("group") or any(map(aggregates_in, self._select.expressions)):
            rows = self._grouped(rows)
        rows = self._with_totals(
            replace(rows, drops_groups=rows.drops_groups or "having" in _given(clauses))
        )
        rows = replace(
            rows, columns={e.alias_or_name: self._value(e) for e in self._select.expressions}
        )
        self._known.add([rows.row], rows.columns.values())
        if qualify_clause := clauses.get("qualify"):
            self._keep_firsts(qualify_clause.this, rows)
        if distinct := clauses.get("distinct"):
            rows = self._distinct(rows, distinct.args.get("on"))
        if rows.is_summary and _given(clauses) & {"qualify", "limit"}:
            return replace(rows, drops_groups=True)
        return rows

    def _from(self) -> Rows:
        if not (source := self._select.args.get("from_")):
            self._known.add([], [(rows := Rows()).row])
            return rows
        rows = self._source(source.this)
        for join in self._select.args.get("joins") or []:
            if join.kind not in ("SEMI", "ANTI"):
                rows = self._joined(rows, join)
        return rows

    def _source(self, node: Any) -> Rows:
        inner = node.this if isinstance(node, exp.Subquery) else node
        if isinstance(inner, exp.Table) and inner is not node:  # joins in brackets
            return self._query.unknown(node)
        self._sources[node.alias_or_name] = rows = self._query.rows_of(node)
        return rows

    def _joined(self, left: Rows, join: Any) -> Rows:
        right, both_ways = self._source(join.this), Dependencies(list(self._known.rules))
        joined = set(right.columns.values())
        for pair in self._equalities(join.args.get("on")):
            for given, settled in (pair, pair[::-1]):
                both_ways.add([given], [settled])
                # An outer join keeps the rows of one side that fail its condition.
                if join.side in ("", "LEFT" if {settled, *settled.made_of} & joined else "RIGHT"):
                    self._known.add([given], [settled])
        both_ways.rules += self._known.rules
        rows = (left.row, right.row)
        is_one_to_one = all(both_ways.settles([a], b) for a, b in (rows, rows[::-1]))
        result = left.beside(right, overlap=not is_one_to_one)
        self._known.add(rows, [result.row])
        self._known.add([result.row], rows)
        return result

    def _filtered(self, rows: Rows, condition: Any) -> Rows:
        for pair in self._equalities(condition):
            self._known.add(pair[:1], pair[1:])
            self._known.add(pair[1:], pair[:1])
        read = {self._value(column) for column in condition.find_all(exp.Column)}
        drops_groups = rows.is_summary and not read <= self._query.days
        return replace(rows, drops_groups=rows.drops_groups or drops_groups)

    def _grouped(self, rows: Rows) -> Rows:
        group, items = self._select.args.get("group") or exp.Group(), self._select.expressions
        has_subtotals = bool(group.find(exp.Rollup, exp.Cube, exp.GroupingSets))
        keys = [] if has_subtotals else group.expressions
        if group.args.get("all"):
            keys = [item for item in items if not aggregates_in(item) and not item.find(exp.Window)]
        groups, row = list(map(self._value, keys)), Value()
        if not has_subtotals:
            self._known.add(groups, [row])
        self._known.add([row], groups)
        for aggregate in (found for item in items for found in aggregates_in(item)):
            person = self._people.counted_by(
                aggregate, self._value, groups, rows.row, rows.is_summary
            )
            self._values[aggregate] = HeadCount(person=person, row=row) if person else Value()
        is_summary = bool(rows.people) and not any(map(self._people.identify, groups))
        has_totals = rows.has_totals or (has_subtotals and bool(rows.unscreened))
        # The totals of a ROLLUP cover only the rows that were left before it.
        drops_groups = rows.drops_groups and (rows.has_totals or not has_subtotals)
        return replace(
            rows, row=row, is_summary=is_summary, has_totals=has_totals, drops_groups=drops_groups
        )

    def _with_totals(self, rows: Rows) -> Rows:
        """Note a window or a subquery that puts a figure of other groups beside each row."""
        for item in self._select.expressions if rows.is_summary else ():
            for node in item.walk(prune=lambda node: isinstance(node, exp.Query)):
                if isinstance(node, exp.Subquery):
                    both = rows.beside(self._query.rows_of(node), overlap=True)
                    rows = replace(rows, has_totals=both.has_totals)
                elif _reads_other_rows(node) and rows.unscreened and not rows.has_totals:
                    rows = replace(rows, has_totals=True, drops_groups=False)
        return rows

    def _keep_firsts(self, condition: Any, rows: Rows) -> None:
        """Note that `row_number() = 1`, or a rank with no ties, leaves one row per partition."""
        for test in conjuncts(condition):
            window = test.this if isinstance(test, exp.EQ) and test.expression.is_int else None
            if isinstance(window, exp.Column):
                named = (e for e in self._select.expressions if e.alias == window.name)
                window = next(named, window).unalias()
            if isinstance(window, exp.Window):
                self._add_ranking(window, rows.row, [])

    def _add_ranking(self, window: Any, row: Value, rank: list[Value]) -> None:
        partition = [self._value(item) for item in window.args.get("partition_by") or []]
        order = [
            self._value(item.this) for item in (window.args.get("order") or exp.Order()).expressions
        ]
        is_rank = isinstance(window.this, exp.Rank) and self._known.settles(partition + order, row)
        if is_rank or isinstance(window.this, exp.RowNumber):
            self._known.add([*partition, *rank], [row])

    def _distinct(self, rows: Rows, on: Any) -> Rows:
        if on:
            keys = (rows.columns.get(e.name) if _is_bare(e) else None for e in on.expressions)
            values = [key or self._value(e) for key, e in zip(keys, on.expressions, strict=True)]
            self._known.add(values, [rows.row])
            return rows
        values, row = list(rows.columns.values()), Value()
        self._known.add(values, [row])
        self._known.add([row], values)
        is_summary = rows.is_summary or not any(map(self._people.identify, values))
        return replace(rows, row=row, is_summary=is_summary and bool(rows.people))

    def _equalities(self, condition: Any) -> Iterator[tuple[Value, Value]]:
        for test in conjuncts(condition):
            if isinstance(test, exp.EQ | exp.NullSafeEQ):
                yield self._value(test.this), self._value(test.expression)

    def _value(self, node: Any) -> Value:
        node = (
            node.unalias().unnest()
            if not isinstance(node.unalias(), exp.Subquery)
            else node.unalias()
        )
        if isinstance(node, exp.Tuple) and len(node.expressions) == 1:
            return self._value(node.expressions[0])
        if node not in self._values:
            self._values[node] = self._new_value(node)
        return self._values[node]

    def _new_value(self, node: Any) -> Value:
        if isinstance(node, exp.Column):
            source = self._sources.get(node.table)
            return (source and source.columns.get(node.name)) or Value()
        inner = without_wrapping(node)
        if inner is not node and isinstance(count := self._value(inner), HeadCount):
            return count
        if isinstance(node, exp.Window):
            rank, row = Value(), Value()
            self._known.add([row], (source.row for source in self._sources.values()))
            if not self._select.args.get("group"):
                self._add_ranking(node, row, [rank])
            return rank
        if node.find(*_VARIES_BY_ROW, exp.AggFunc):
            return Value()
        read = [self._value(column) for column in node.find_all(exp.Column)]
        if isinstance(node, exp.Coalesce) and self._is_using(node):
            return read[0]
        result = only_result(node)
        made_of = frozenset(read).union(*(value.made_of for value in read))
        value = Value(made_of, self._value(result) if result else None)
        self._known.add(read, [value])
        if isinstance(node, exp.Coalesce):
            self._people.add_either(value, list(map(self._value, [node.this, *node.expressions])))
        return value

    def _is_using(self, node: Any) -> bool:
        """Whether a COALESCE comes from `join ... using (a)` and equals the left side's `a`."""
        items, sides = (
            [node.this, *node.expressions],
            {j.side for j in self._select.args.get("joins") or []},
        )
        is_one_name = all(isinstance(e, exp.Column) and e.name == node.this.name for e in items)
        first = self._value(node.this)
        is_joined = all(self._known.settles([first], self._value(item)) for item in items)
        return is_one_name and is_joined and sides <= {"", "LEFT"}


def _given(clauses: dict[str, Any]) -> set[str]:
    return {name for name, clause in clauses.items() if clause}


def _is_bare(node: Any) -> bool:
    return isinstance(node, exp.Column) and not node.table


def _repeats_rows(select: Any) -> bool:
    """Whether each row is set under several labels, as by `unnest([country, 'ALL'])`."""
    spread = (node for node in select.find_all(exp.Unnest, exp.Explode) if node.find(exp.Array))
    crossed = (
        join
        for join in select.args.get("joins") or []
        if not join.args.get("on") and join.this.find(exp.Values, exp.Union)
    )
    return any(
        node.parent_select is select and not node.find_ancestor(exp.In) for node in spread
    ) or any(crossed)


def _reads_other_rows(node: Any) -> bool:
    return isinstance(node, exp.Window) and bool(node.this.find(exp.Column, exp.Star))
