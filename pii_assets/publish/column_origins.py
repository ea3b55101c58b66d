"""Which table or subquery can give `ingest_date` or an audit column to a select."""

from collections.abc import Collection, Iterator
from typing import Any

from sqlglot import exp

from pii_assets.gate.sql_tree import cte_of, is_inside

LACKS, CARRIES, SELECTS = range(3)
"""A query lacks the column, can pass it on from a stored table, or selects it by name."""


class Origins:
    def __init__(self, seeds: Collection[str]) -> None:
        self._seeds = seeds
        self._known: dict[tuple[int, str], int] = {}

    def has(self, node: Any, name: str) -> int:
        if (id(node), name) not in self._known:
            self._known[id(node), name] = self._find(node, name)
        return self._known[id(node), name]

    def is_stored(self, node: Any) -> bool:
        return isinstance(node, exp.Table) and bool(node.db) and node.name not in self._seeds

    def starred(self, select: Any, name: str) -> list[Any]:
        """The sources from which a select's stars can take the column, the best first."""
        sources = (
            source
            for star, sources in stars_of(select)
            if name not in taken_out(star)
            for source in sources
            if self.has(source, name)
        )
        return sorted(sources, key=lambda source: -self.has(source, name))

    def _find(self, node: Any, name: str) -> int:
        if self.is_stored(node):
            return CARRIES
        if isinstance(node, exp.Select):
            if name in node.named_selects:
                return SELECTS
            return max((self.has(each, name) for each in self.starred(node, name)), default=LACKS)
        found = [self.has(part, name) for part in parts_of(node)] or [LACKS]
        return max(found) if node.args.get("by_name") or all(found) else LACKS


def parts_of(node: Any) -> list[Any]:
    """The queries that a set operation, a subquery or a CTE's name stands for."""
    if isinstance(node, exp.SetOperation):
        inside = node.dfs(prune=lambda part: not isinstance(part, exp.SetOperation))
        sides = (part for part in inside if part.arg_key in ("this", "expression"))
        return [side for side in sides if not isinstance(side, exp.SetOperation)]
    if isinstance(node, exp.Table) and (cte := cte_of(node)):
        if not is_inside(node, cte):
            return [cte.this]
        return [first for first in parts_of(cte.this)[:1] if not is_inside(node, first)]
    return [node.this] if isinstance(node, exp.Subquery | exp.Lateral | exp.Pivot) else []


def sources_of(reader: Any) -> list[Any]:
    """The tables and subqueries that a select, or a PIVOT that stands alone, reads."""
    first = reader.args.get("from_") if isinstance(reader, exp.Select) else reader
    return [*_opened(first.this), *_joined(reader)] if first and first.this else []


def _opened(source: Any) -> Iterator[Any]:
    is_bracket = isinstance(source, exp.Subquery) and not source.alias
    if is_bracket and isinstance(source.this, exp.Table | exp.Subquery):
        yield from _opened(source.this)
    else:
        yield source
    yield from _joined(source)


def _joined(node: Any) -> Iterator[Any]:
    for join in node.args.get("joins") or ():
        yield from _opened(join.this)


def is_called(source: Any, table: str) -> bool:
    pivots = source.args.get("pivots") or ()
    return table in ("", source.alias_or_name, *(pivot.alias for pivot in pivots))


def stars_of(select: Any) -> Iterator[tuple[Any, list[Any]]]:
    """Each `*` among a select's items, with the sources that it stands for."""
    for item in select.selects:
        if isinstance(star := item.this if isinstance(item, exp.Column) else item, exp.Star):
            sources = (s for s in sources_of(select) if is_called(s, item.text("table")))
            yield star, [s for s in sources if s.parent.text("kind") not in ("SEMI", "ANTI")]


def taken_out(star: Any) -> set[str]:
    renamed = (item.this for item in star.args.get("rename") or ())
    return {column.name for column in (*(star.args.get("except_") or ()), *renamed)}
