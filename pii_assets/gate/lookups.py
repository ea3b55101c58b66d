"""Trace a looked-up value to the key that it was joined on, since the value can reveal that key."""

from collections.abc import Collection
from typing import Any

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from pii_assets.gate.sql_tree import conjuncts


def with_keys_for_lookups(qualified: Any, lookups: Collection[str]) -> Any:
    """Rewrite each column of these tables to depend on the columns that pick its row."""
    for scope in traverse_scope(qualified):
        if not isinstance(select := scope.expression, exp.Select):
            continue
        where = select.args.get("where")
        tests = [where and where.this, *(j.args.get("on") for j in select.args.get("joins") or [])]
        compared = [list(part.find_all(exp.Column)) for test in tests for part in conjuncts(test)]
        for column in [c for item in select.expressions for c in item.find_all(exp.Column)]:
            if _is_lookup(scope.sources.get(column.table), lookups):
                joined = (of for of in compared if any(c.table == column.table for c in of))
                keys = [key.copy() for of in joined for key in of]
                column.replace(exp.Anonymous(this="made_of", expressions=[column.copy(), *keys]))
    return qualified


def _is_lookup(source: Any, lookups: Collection[str]) -> bool:
    """Whether it reads no other input, as a VALUES list does, or a step over a seed."""
    if isinstance(source, Scope):
        parts = [part for _, part in source.selected_sources.values()]
        return all(_is_lookup(part, lookups) for part in (*parts, *source.union_scopes))
    return isinstance(source, exp.Table) and source.name in lookups
