"""Keep `*` from repeating `ingest_date` and the audit columns, which every table has."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

from sqlglot import exp
from sqlglot.errors import OptimizeError
from sqlglot.optimizer.scope import Scope, traverse_scope

from pii_assets.gate.sql_tree import one_select
from pii_assets.publish.sql_edits import Edit, edited
from pii_assets.schema.field import AUDIT_COLUMNS

SHARED_COLUMNS = ("ingest_date", *AUDIT_COLUMNS)


def without_doubled_columns(
    sql: str, dialect: str, columns_of: Callable[[str], Iterable[str]]
) -> str:
    """One that a select names wins, or else its first table's."""
    stars = _Stars(dialect, columns_of)
    with suppress(OptimizeError):  # such as an alias used twice, which the warehouse will name
        for scope in traverse_scope(one_select(sql, dialect)):
            stars.read(scope)
    return edited(sql, stars.edits)


class _Stars:
    def __init__(self, dialect: str, columns_of: Callable[[str], Iterable[str]]) -> None:
        self._dialect = dialect
        self._columns_of_table = columns_of
        self._given: dict[int, set[str]] = {}
        """The shared columns that each query gives."""
        self.edits: list[Edit] = []

    def read(self, scope: Scope) -> None:
        query: Any = scope.expression
        if isinstance(query, exp.SetOperation):
            self._given[id(query)] = self._given.get(id(query.this.unnest()), set())
        elif isinstance(query, exp.Select):
            given = {item.output_name.lower() for item in query.selects}.intersection(
                SHARED_COLUMNS
            )
            for item in query.selects:
                if isinstance(
                    star := item.this if isinstance(item, exp.Column) else item, exp.Star
                ):
                    given |= self._expand(star, scope, item.text("table").lower(), given)
            self._given[id(query)] = given

    def _expand(self, star: Any, scope: Scope, table: str, given: set[str]) -> set[str]:
        """The shared columns that a star adds to those `given`. It is made to leave the others."""
        holders: dict[str, list[Any]] = {}
        for alias, (node, source) in scope.selected_sources.items():
            if table in ("", alias.lower()):
                for name in self._columns_of(node, source):
                    holders.setdefault(name, []).append(_alias_of(node))
        for column in star.args.get("except_") or ():
            holders.pop(column.name.lower(), None)
        changed = {item.alias.lower() for item in star.args.get("replace") or ()}
        merged = set() if table else set(_merged_by_joins(scope.expression))
        first = {
            name: f"{aliases[0].sql(self._dialect)}.{name}"
            for name, aliases in sorted(holders.items())
            if len(aliases) > 1 and aliases[0] and name not in given | merged | changed
        }
        if left_out := sorted(first.keys() | (holders.keys() & given) - changed):
            self.edits += self._edits(star, ", ".join(left_out), first.values())
        return set(holders)

    def _columns_of(self, node: Any, source: Any) -> set[str]:
        if node.args.get("pivots") or node.parent.args.get("pivots"):
            return set()
        if isinstance(source, Scope):
            return self._given.get(id(source.expression), set())
        columns = self._columns_of_table(source.name) if source.db else ()
        return set(SHARED_COLUMNS).intersection(columns)

    def _edits(self, star: Any, left_out: str, kept: Collection[str]) -> Iterator[Edit]:
        place = star.meta["start"]
        yield Edit(place, place, "".join(f"{column}, " for column in kept))
        if others := star.args.get("except_"):
            place = others[0].parts[0].meta["start"]
            yield Edit(place, place, f"{left_out}, ")
        else:
            yield Edit(place + 1, place + 1, f" except ({left_out})")


def _alias_of(source: Any) -> Any:
    """The name by which a select knows a table or a subquery, or None."""
    named = source if isinstance(source, exp.Table) else source.parent
    alias = named.args.get("alias")
    return alias.this if alias else source.this if named is source else None


def _merged_by_joins(select: Any) -> Iterator[str]:
    for join in select.args.get("joins") or ():
        names = (column.name.lower() for column in join.args.get("using") or ())
        yield from SHARED_COLUMNS if join.method == "NATURAL" else names
