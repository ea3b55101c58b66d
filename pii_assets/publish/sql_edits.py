"""Change compiled SQL at the places that its tree shows, and keep the rest of the user's text."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sqlglot
from sqlglot import TokenType, exp

from pii_assets.gate.sql_tree import one_select


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class Replacement(NamedTuple):
    rows: str
    name: str
    """What the rows are called where the SQL gives them no alias."""
    label: str
    """What replaces the table's name inside a string, where `union_relations` puts it."""


def edited(sql: str, edits: Iterable[Edit]) -> str:
    for start, end, text in sorted(edits, reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql


def with_tables_replaced(sql: str, dialect: str, tables: Mapping[str, Replacement]) -> str:
    """Replace these tables in a select by other rows. The result can be used as a subquery."""
    by_parts = {
        tuple(part.name for part in exp.to_table(name, dialect=dialect).parts): replacement
        for name, replacement in tables.items()
    }
    edits = []
    for node in one_select(sql, dialect).find_all(exp.Table, exp.Column):
        is_table = isinstance(node, exp.Table)
        parts = node.parts if is_table else node.parts[:-1]
        if found := by_parts.get(tuple(part.name for part in parts)):
            rows = found.rows if node.alias else f"{found.rows} as {found.name}"
            start, end = parts[0].meta["start"], parts[-1].meta["end"] + 1
            edits.append(Edit(start, end, rows if is_table else found.name))
    tokens = sqlglot.tokenize(sql, dialect)
    for token in (token for token in tokens if token.token_type == TokenType.STRING):
        text = written = sql[token.start : token.end + 1]
        for name, replacement in tables.items():
            text = text.replace(name, replacement.label)
        edits += [Edit(token.start, token.end + 1, text)] if text != written else []
    last = max(token.end for token in tokens if token.token_type != TokenType.SEMICOLON)
    return edited(sql[: last + 1], edits)
