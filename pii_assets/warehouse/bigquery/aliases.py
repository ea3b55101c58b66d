"""Keep tables' names apart from columns' names.

Where a table and a column share a name, DuckDB reads the column and BigQuery the whole row.
"""

from collections.abc import Collection, Iterator

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

Edit = tuple[int, int, str]
_QUERIES = (exp.Select, exp.Update, exp.Delete)


def with_safe_aliases(sql: str, fields: Collection[str]) -> str:
    """Give each table that is named like a column an alias that no field can have.

    A column is one of `fields`, in lower case, or any name that the SQL has alone in backticks.
    """
    try:
        statement = sqlglot.parse_one(sql, read="bigquery")
    except SqlglotError:
        return sql  # BigQuery says what is wrong with it
    columns = list(statement.find_all(exp.Column))
    quoted = {c.name.lower() for c in columns if not c.table and c.this.args.get("quoted")}
    tables = (t for query in statement.find_all(*_QUERIES) for t in _tables_of(query))
    clashing = [t for t in tables if (name := _name_of(t)) in fields or name in quoted]
    aliases = {id(table): f"_this_row_{number}" for number, table in enumerate(clashing, 1)}
    edits = [_aliasing(table, aliases[id(table)]) for table in clashing]
    for column in (column for column in columns if aliases and column.table):
        qualifier = column.parts[0]
        if alias := aliases.get(id(_table_named(qualifier.name.lower(), column))):
            edits.append(_renaming(qualifier, alias))
    for start, end, text in sorted(set(edits), reverse=True):
        sql = sql[:start] + text + sql[end:]
    return sql


def _tables_of(query: exp.Expr) -> Iterator[exp.Expr]:
    """The tables and subqueries whose names a query's expressions can use."""
    clauses = [query.args.get("from_"), *query.args.get("joins", [])]
    left = [query.this, *(clause.this for clause in clauses if clause)]
    while left:
        table = left.pop()
        if isinstance(table, exp.Table | exp.Subquery):
            yield table
            left += [join.this for join in table.args.get("joins") or []]
            if isinstance(table, exp.Subquery):  # it may be a join in brackets
                left.append(table.this)


def _name_of(table: exp.Expr) -> str:
    return (table.alias or (table.name if isinstance(table, exp.Table) else "")).lower()


def _table_named(name: str, column: exp.Column) -> exp.Expr | None:
    """The nearest table of that name that a column can see."""
    for_input, node = False, column.parent
    while node:
        if isinstance(node, _QUERIES):
            tables = () if for_input else _tables_of(node)
            if found := next((table for table in tables if _name_of(table) == name), None):
                return found
            for_input = isinstance(node.find_ancestor(exp.CTE, *_QUERIES), exp.CTE)
        elif isinstance(node, exp.Subquery) and isinstance(node.parent, exp.From | exp.Join):
            for_input = node.arg_key == "this" and isinstance(node.unnest(), exp.Query)
        node = node.parent
    return None


def _aliasing(table: exp.Expr, alias: str) -> Edit:
    if table.alias:
        return _renaming(table.args["alias"].this, alias)
    end = table.this.meta["end"] + 1
    return end, end, f" as {alias}"


def _renaming(name: exp.Expr, alias: str) -> Edit:
    return name.meta["start"], name.meta["end"] + 1, alias
