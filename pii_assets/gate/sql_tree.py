"""A model's compiled SQL as a tree, and the tables that it reads."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

import sqlglot
from sqlglot import exp

from pii_assets.errors import PiiAssetsError

logging.getLogger("sqlglot").disabled = True

_MAKE_ROWS = frozenset(
    ("generateseries", "explodinggenerateseries", "unnest", "explode", "json_each", "json_tree")
)
"""The table functions that read nothing but their arguments."""


class UnreadableSql(PiiAssetsError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Its SQL cannot be checked, since {cause}. Write that another way.")


def input_alias(number: int) -> str:
    return f"_input_{number}"


def one_select(sql: str, dialect: str) -> Any:
    """Parse SQL that must be one select. The tree's names keep their positions in the text."""
    try:
        statements = [s for s in sqlglot.parse(sql, dialect=dialect) if s and s.key != "semicolon"]
    except sqlglot.errors.SqlglotError as error:
        # Compiled SQL holds no personal value, so the place may be shown.
        near = "".join(f" near `{e['highlight']}`" for e in getattr(error, "errors", [])[:1])
        raise UnreadableSql(f"it cannot be parsed{near}") from None
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query):
        raise UnreadableSql("it is not one select")
    return query


def parse_query(sql: str, dialect: str, inputs: Iterable[str] = ()) -> Any:
    """The tree, in lower case, with each of these tables under the `input_alias` of its place."""
    query = one_select(sql, dialect)
    aliases = {_spelling(name, dialect): input_alias(n) for n, name in enumerate(inputs)}
    for table in query.find_all(exp.Table):
        if alias := aliases.get(_parts(table)):
            table.args.update(db=None, catalog=None)
            table.set("this", exp.to_identifier(alias))
            table.meta["is_input"] = True
    for identifier in query.find_all(exp.Identifier):
        identifier.set("this", identifier.name.lower())
    return query


def side_doors(query: Any, key_table: str, dialect: str) -> Iterator[str]:
    """Yield a problem if the query reads a table or a file directly, and so avoids the rules."""
    key = tuple((name.lower(), quoted) for name, quoted in _spelling(key_table, dialect))
    for table in query.find_all(exp.Table, exp.Lateral):
        source = table.this
        if isinstance(source, exp.Func):
            name = source.name.lower() if isinstance(source, exp.Anonymous) else source.key
            is_allowed = name in _MAKE_ROWS
        else:
            is_allowed = (
                isinstance(table, exp.Lateral)
                or table.meta.get("is_input")
                or cte_of(table)
                or (_parts(table) == key and _is_hashed(table))
            )
        if not is_allowed:
            yield (
                "It names a table or a file directly, so its inputs cannot be checked. "
                "Read them with ref(), as_of() or history()."
            )
            return


def has_open_pivot(query: Any) -> bool:
    """Whether a PIVOT takes its columns from the rows, for want of a list of values."""
    return any(
        not isinstance(on, exp.In) or not on.expressions or on.find(exp.Query)
        for pivot in query.find_all(exp.Pivot)
        if not pivot.unpivot
        for on in (pivot.expressions if pivot.this else pivot.fields)
    )


def is_coarse_mask(node: Any) -> bool:
    """Whether it is the CASE that `pii_coarse` puts around a mask."""
    return isinstance(node, exp.Case) and node.this == exp.Literal.string("pii_coarse")


def is_faking(node: Any) -> bool:
    """Whether it is the text that `mask_fake` puts before a value."""
    return isinstance(node, exp.Literal) and node.name == " fake "


def is_scrubbing(node: Any) -> bool:
    """Whether it is the CASE that `mask_scrub` puts around its result."""
    return isinstance(node, exp.Case) and node.this == exp.Literal.string("pii_scrubbed")


def cte_of(table: Any) -> Any:
    """The CTE that a table's name means where it stands, or None."""
    node, inside = table, None
    while not table.db and (node := node.parent):
        inside = node if isinstance(node, exp.CTE) else inside
        if isinstance(node, exp.Query) and (ctes := node.ctes):
            # A CTE sees those before it, and itself only if it is recursive.
            is_own = inside is not None and inside.parent is ctes[0].parent
            is_recursive = bool(node.args["with_"].recursive)
            visible = ctes[: (inside.index or 0) + is_recursive] if inside and is_own else ctes
            if found := [cte for cte in visible if cte.alias == table.name]:
                return found[-1]
    return None


def _is_hashed(node: Any) -> bool:
    """Whether the node is inside a SHA-2 call. Only a token may read the key's table."""
    while node := node.parent:
        if node.key in ("sha2", "sha2digest"):
            return True
    return False


def _spelling(name: str, dialect: str) -> tuple[tuple[str, bool], ...]:
    return _parts(exp.to_table(name, dialect=dialect))


def _parts(table: Any) -> tuple[tuple[str, bool], ...]:
    """Each part of a table's name, and whether it is quoted. Names from our macros always are."""
    return tuple((part.name, bool(part.args.get("quoted"))) for part in table.parts)


def aggregates_in(item: Any) -> list[Any]:
    """The aggregate calls in a select item, except those of a subquery or a window."""
    nodes = item.walk(prune=lambda node: isinstance(node, exp.Query))
    return [node for node in nodes if isinstance(node, exp.AggFunc) and not _has_window(node)]


def _has_window(function: Any) -> bool:
    while isinstance(function.parent, exp.Filter | exp.IgnoreNulls | exp.RespectNulls):
        function = function.parent
    return isinstance(function.parent, exp.Window) and function.arg_key == "this"


def conjuncts(condition: Any) -> list[Any]:
    condition = condition and condition.unnest()
    if isinstance(condition, exp.And):
        return [*conjuncts(condition.this), *conjuncts(condition.expression)]
    return [condition] if condition else []


def is_inside(node: Any, ancestor: Any) -> bool:
    while node := node.parent:
        if node is ancestor:
            return True
    return False
