"""Users' names and texts as they are written into a dbt model, where they stay text."""

import re

# Words that DuckDB or BigQuery does not take as a bare column name.
_KEYWORDS = """
    all analyse analyze and anti any array as asc asof assert_rows_modified asymmetric at
    authorization between binary both by case cast check collate collation column columns
    concurrently constraint contains create cross cube current default deferrable define desc
    describe distinct do else end enum escape except exclude exists extract false fetch following
    for foreign freeze from full generated glob graph_table group grouping groups hash having if
    ignore ilike in initially inner intersect interval into is isnull join lambda lateral leading
    left like limit lookup map merge natural new no not notnull null nulls of offset on only or
    order outer over overlaps partition pivot pivot_longer pivot_wider placing positional preceding
    primary proto qualify range recursive references respect returning right rollup rows select
    semi set show similar some struct summarize symmetric table tablesample then to trailing treat
    true try_cast tuple unbounded union unique unnest unpack unpivot using variadic verbose when
    where window with within
"""
_NOT_BARE = frozenset(_KEYWORDS.split())


def quoted(value: object) -> str:
    """A Jinja literal. Jinja reads Python's own spelling, and runs nothing inside it."""
    return repr(value)


def is_bare(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name)) and name.lower() not in _NOT_BARE


def column(name: str) -> str:
    """A column in SQL."""
    return name if is_bare(name) else f"{{{{ sql_name({quoted(name)}) }}}}"


def argument(name: str) -> str:
    """A column as a macro's argument."""
    return quoted(name) if is_bare(name) else f"sql_name({quoted(name)})"


def text(value: str) -> str:
    """A string in SQL."""
    is_plain = re.fullmatch(r"[\w :]*", value)
    return f"'{value}'" if is_plain else f"{{{{ sql_literal({quoted(value)}) }}}}"


def in_yaml(value: str) -> str:
    """A text for a YAML file of dbt's, escaped so that dbt does not run it as Jinja."""
    return f"{{{{ {quoted(value)} }}}}" if "{" in value or "}" in value else value
