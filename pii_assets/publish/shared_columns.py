"""Keep `ingest_date` and the audit columns, which every table has, out of `*` until asked for.

Otherwise they would take part in `distinct *`, `except`, a natural join or a PIVOT.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from sqlglot import exp

from pii_assets.gate.sql_tree import parse_query
from pii_assets.publish.column_origins import (
    SELECTS,
    Origins,
    is_called,
    parts_of,
    sources_of,
    stars_of,
    taken_out,
)
from pii_assets.publish.sql_edits import Edit, edited
from pii_assets.schema.field import AUDIT_COLUMNS

SHARED_COLUMNS = ("ingest_date", *AUDIT_COLUMNS)


def with_shared_columns_hidden(
    sql: str, dialect: str, seeds: Collection[str], shown: Collection[str] = ()
) -> str:
    """Edit each `*` to leave out the shared columns, except where other SQL names them.

    `seeds` are the tables that lack those columns. The result keeps the ones in `shown`.
    """
    query, stars = parse_query(sql, dialect), _Stars(dialect, Origins(seeds))
    for name in shown:
        stars.ask([query], name)
    for node in query.walk():
        stars.note_names(node)
    for select in reversed(list(query.find_all(exp.Select))):
        stars.given_by(select)
    return edited(sql, stars.edits)


class _Stars:
    def __init__(self, dialect: str, origins: Origins) -> None:
        self._dialect = dialect
        self._origins = origins
        self._asked: dict[int, set[str]] = defaultdict(set)
        self._given: dict[int, set[str]] = {}
        self.edits: list[Edit] = []

    def note_names(self, node: Any) -> None:
        """Ask for each shared column that this part of the SQL needs."""
        if isinstance(node, exp.Column) and node.name in SHARED_COLUMNS:
            self.ask(self._meant_by(node, node.table, node.name), node.name)
        elif node.arg_key == "replace" and node.alias in SHARED_COLUMNS:
            table = node.parent.parent.text("table")
            self.ask(self._meant_by(node, table, node.alias), node.alias)
        elif node.arg_key == "using" and node.name in SHARED_COLUMNS:
            self.ask([*self._meant_by(node, "", node.name)[:1], node.parent.this], node.name)
        elif isinstance(node, exp.SetOperation) and not isinstance(node.parent, exp.SetOperation):
            # A side that lists the audit columns expects them of a `*` on the other side.
            for side in parts_of(node):
                named = {n for n in SHARED_COLUMNS if self._origins.has(side, n) == SELECTS}
                for name in named if named.issuperset(AUDIT_COLUMNS) else ():
                    self.ask([node], name)

    def _meant_by(self, node: Any, table: str, name: str) -> list[Any]:
        """The sources that have the column, in the nearest query around `node` with any."""
        while outer := node.parent:
            if isinstance(outer, exp.SetOperation) and node.arg_key == "order":
                return [outer]
            if isinstance(outer, exp.Select | exp.Pivot):
                sources = (each for each in sources_of(outer) if is_called(each, table))
                if found := [each for each in sources if self._origins.has(each, name)]:
                    return found
            node = outer
        return []

    def ask(self, nodes: list[Any], name: str) -> None:
        """Mark a column as needed from these sources, and from the sources behind their stars."""
        for node in nodes:
            if name not in self._asked[id(node)] and self._origins.has(node, name):
                self._asked[id(node)].add(name)
                if not isinstance(node, exp.Select):
                    self.ask(parts_of(node), name)
                elif name not in node.named_selects:
                    self.ask(self._origins.starred(node, name)[:1], name)

    def given_by(self, node: Any) -> set[str]:
        """The shared columns that a source has once its stars are edited."""
        if isinstance(node, exp.Pivot) or node.args.get("pivots") or node.alias_column_names:
            return set()  # they may have become other columns
        if self._origins.is_stored(node):
            return set(SHARED_COLUMNS)
        if not isinstance(node, exp.Select):
            return set().union(*map(self.given_by, parts_of(node)[:1]))
        if id(node) not in self._given:
            given = set(node.named_selects).intersection(SHARED_COLUMNS)
            for star, sources in stars_of(node):
                given |= self._narrow(node, star, sources, given)
            self._given[id(node)] = given
        return self._given[id(node)]

    def _narrow(self, select: Any, star: Any, sources: list[Any], given: set[str]) -> set[str]:
        """Edit a star to leave out unneeded shared columns.

        Returns those that it adds to `given`.
        """
        replaced = {item.alias for item in star.args.get("replace") or ()}
        added, left_out, picked = set(), [], []
        for name in sorted(set(SHARED_COLUMNS) - taken_out(star)):
            if not (holders := [source for source in sources if name in self.given_by(source)]):
                continue
            best = max(holders, key=lambda source: self._origins.has(source, name))
            is_wanted = name in self._asked[id(select)] or self._origins.has(best, name) == SELECTS
            # DuckDB's `from x` has a star that is not in the text.
            is_fixed = name in replaced or not star.meta.get("start")
            if not is_fixed and (name in given or not is_wanted):
                left_out.append(name)
                continue
            added.add(name)
            if not is_fixed and holders[1:] and best.alias_or_name and not _is_merged(select, name):
                left_out.append(name)
                picked.append(exp.column(name, best.alias_or_name, quoted=True).sql(self._dialect))
        self.edits += _edits(star, ", ".join(left_out), picked) if left_out else ()
        return added


def _edits(star: Any, left_out: str, picked: Collection[str]) -> Iterator[Edit]:
    place = star.meta["start"]
    yield Edit(place, place, "".join(f"{column}, " for column in picked))
    if others := star.args.get("except_"):
        place = others[0].parts[0].meta["start"]
        yield Edit(place, place, f"{left_out}, ")
    else:
        yield Edit(place + 1, place + 1, f" except ({left_out})")


def _is_merged(select: Any, name: str) -> bool:
    return any(
        join.method == "NATURAL" or name in (each.name for each in join.args.get("using") or ())
        for join in select.args.get("joins") or ()
    )
