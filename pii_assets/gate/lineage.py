"""Follow a hand-written model's SQL from each output column to its inputs' columns."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import Node, lineage
from sqlglot.optimizer.qualify import qualify

from pii_assets.gate.digests import has_digest, without_masks
from pii_assets.gate.lookups import with_keys_for_lookups
from pii_assets.gate.sql_tree import input_alias, is_coarse_mask, is_scrubbing
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.schema.field import AUDIT_COLUMNS

OWN_COLUMNS = ("ingest_date", "group_size", *AUDIT_COLUMNS)
Sources = Callable[[str], list[ColumnFacts]]
Walk = Callable[[Node], Iterable[Node]]

# Counting or testing a column gives none of its values away.
_VALUELESS = (exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Predicate)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv, exp.Mod, exp.Bracket)
# After these a value can still be read whole. By name, since sqlglot's classes come and go.
_KEEPING_FUNCTIONS = """
    cast trycast lower upper initcap trim pad replace reverse strip_accents encode
    concat concatws format printf coalesce nullif if greatest least
    array struct map row explode unnest columns arraytostring sortarray arraysort
    jsonformat jsonobject jsonarray to_json row_to_json json_group_array
    arrayagg groupconcat min max mode anyvalue first last firstvalue lastvalue lag lead
"""
_KEEP_THE_VALUE = frozenset(_KEEPING_FUNCTIONS.split())


class Lineage:
    """Traces each output column. Where that fails, it is assumed to come from all that it might."""

    def __init__(self, query: Any, dialect: str, inputs: Sequence[Sequence[ColumnFacts]]) -> None:
        """`query` is from `parse_query`, or None. `inputs` has each input's columns."""
        self._query = query
        self._dialect = dialect
        self._columns = {
            input_alias(number): {column.name.lower(): column for column in columns}
            for number, columns in enumerate(inputs)
        }
        self._schema: dict[str, Any] = {
            alias: dict.fromkeys(names, "unknown") for alias, names in self._columns.items()
        }

    @cached_property
    def sources(self) -> Sources:
        """The input columns that an output is computed from."""
        return self._follow(self._query and self._query.transform(_values_only).transform(_flat))

    @cached_property
    def copies(self) -> Sources:
        """The input columns whose values can be read whole in an output."""
        return self._follow(self._query and self._query.transform(_whole_values_only))

    @cached_property
    def outside_coarse_masks(self) -> Sources:
        """The sources, less those that reach the output only through DOMAIN, AREA or SHIFT."""
        if not (self._query and any(map(is_coarse_mask, self._query.walk()))):
            return self.sources
        rest = self._query.transform(lambda node: exp.null() if is_coarse_mask(node) else node)
        return self._follow(rest.transform(_values_only).transform(_flat))

    @cached_property
    def digested(self) -> Sources:
        """The input columns that reach an output through a digest or an encoding with no key."""
        rest = self._query.transform(without_masks).transform(_values_only)
        if not has_digest(rest):
            return lambda output: []
        return self._follow(rest.transform(_flat), _below_digests)

    def with_lookup_keys(self, lookups: Collection[int]) -> Sources:
        """Like `sources`, plus the join keys of the columns that come from the `lookups` inputs."""
        if not lookups:
            return self.sources
        try:
            query = qualify(
                self._query.copy(),
                dialect=self._dialect,
                schema=self._schema,
                validate_qualify_columns=False,
                identify=False,
            )
            query = with_keys_for_lookups(query, [*map(input_alias, lookups)])
        except SqlglotError:
            return self.sources
        return self._follow(query.transform(_values_only).transform(_flat))

    def _follow(self, query: Any, walk: Walk = Node.walk) -> Sources:
        every = [column for columns in self._columns.values() for column in columns.values()]
        named = {column.name for column in query.find_all(exp.Column)} if query else set()
        defined = {alias.alias for alias in query.find_all(exp.Alias)} if query else set()
        takes_rows = not query or _takes_whole_rows(
            query, defined | {c.name.lower() for c in every}
        )
        traced = {} if takes_rows or query.find(exp.Pivot) else self._traced(query, walk)

        def sources(output: str) -> list[ColumnFacts]:
            name = output.lower()
            if name in traced:
                return traced[name]
            namesakes = [column for column in every if column.name.lower() == name]
            if name in OWN_COLUMNS or (namesakes and name not in defined):
                return namesakes
            return [column for column in every if takes_rows or column.name.lower() in named]

        return sources

    def _traced(self, query: Any, walk: Walk) -> dict[str, list[ColumnFacts]]:
        try:
            outputs = lineage(None, query, schema=self._schema, dialect=self._dialect)
        except SqlglotError:
            return {}
        return {
            name.lower(): [column for leaf in walk(output) if (column := self._input_of(leaf))]
            for name, output in outputs.items()
        }

    def _input_of(self, leaf: Any) -> ColumnFacts | None:
        if not isinstance(leaf.source, exp.Table) or leaf.source.name not in self._columns:
            return None
        name = exp.to_column(leaf.name).name  # sqlglot spells it in its own dialect
        return self._columns[leaf.source.name].get(name)


def _below_digests(output: Node) -> Iterable[Node]:
    return (below for step in output.walk() if has_digest(step.expression) for below in step.walk())


def _values_only(node: Any) -> Any:
    if isinstance(node, exp.Window):
        node.set("partition_by", None)
        node.set("order", None)
    if isinstance(node, exp.Order):  # as in `first(plan order by customer_id)`
        node.set("expressions", [exp.Ordered(this=exp.true())])
    is_pivot_list = isinstance(node, exp.In) and node.find_ancestor(exp.Pivot)
    return exp.true() if isinstance(node, _VALUELESS) and not is_pivot_list else node


def _flat(node: Any) -> Any:
    """Rewrite `(select f(x) from unnest([a]) as x)` as a call on `a`, which sqlglot can trace."""
    is_a_value = isinstance(node, exp.Subquery) and not isinstance(node.parent, exp.From | exp.Join)
    if not is_a_value or not node.find(exp.Unnest) or node.find(exp.Table):
        return node
    read = (column.copy() for column in node.find_all(exp.Column) if not _is_bound(column, node))
    return exp.Anonymous(this="hash" if has_digest(node) else "made_of", expressions=list(read))


def _is_bound(column: exp.Column, subquery: exp.Expr) -> bool:
    """Whether it is a variable of the subquery. In `unnest([x]) as x`, the first `x` is not."""
    node, left_array = column.parent, None
    while node and node is not subquery:
        left_array = node if isinstance(node, exp.Unnest) else left_array
        for clause in node.iter_expressions():
            is_source = isinstance(clause, exp.From | exp.Join) and clause.this is not left_array
            if is_source and column.name in _names_of(clause.this):
                return True
        node = node.parent
    return False


def _names_of(source: exp.Expr) -> set[str]:
    return {source.alias, *source.alias_column_names}


def _whole_values_only(node: Any) -> Any:
    if isinstance(node, exp.TimeToStr):
        keeps = any(day in node.text("format") for day in ("%d", "%-d", "%e", "%j", "%F"))
    elif isinstance(node, exp.Case):
        keeps = not is_scrubbing(node)
    elif isinstance(node, exp.Func):
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
        keeps = name in _KEEP_THE_VALUE
    else:
        keeps = not isinstance(node, _ARITHMETIC)
    return _values_only(node) if keeps else exp.null()


def _takes_whole_rows(query: Any, column_names: set[str]) -> bool:
    """Whether the query passes whole rows on, as `to_json(customers)` and `columns(*)` do."""
    tables = {node.alias_or_name for node in query.find_all(exp.Table, exp.Subquery)} - column_names
    return (
        any(not column.table and column.name in tables for column in query.find_all(exp.Column))
        or any(
            isinstance(star.find_ancestor(exp.Func, exp.Select), exp.Func)
            for star in query.find_all(exp.Star)
        )
        or bool(query.find(exp.Columns))
    )
