"""What the column of an EXPRESSION rule inherits from the columns that it reads."""

import re
from collections.abc import Sequence

from pii_assets.gate.inheritance import inherited
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.schema.entity import EntitySchema


def with_expressions_traced(
    entity: EntitySchema, facts: Sequence[ColumnFacts], dialect: str
) -> list[ColumnFacts]:
    """The facts, with each EXPRESSION column as personal as the columns that it reads."""
    traced = {column.name: column for column in facts}
    for column in (column for column in entity.published if column.expression):
        personal = [
            re.escape(c.name)
            for c in traced.values()
            if c.kind or c.per_person or c.is_quasi or c.is_quasi_by_default
        ]
        if personal and re.search("|".join([*personal, "masked|columns"]), column.expression, re.I):
            # This loads sqlglot, which most expressions do without.
            from pii_assets.gate.lineage import Lineage
            from pii_assets.gate.sql_tree import UnreadableSql, input_alias, parse_query

            others = [other for other in traced.values() if other.name != column.name]
            masked = f"with masked as (select * from {input_alias(0)})"
            try:
                query = parse_query(
                    f"{masked} select ({column.expression}) as _x from masked", dialect
                )
            except UnreadableSql:
                query = None
            sources = Lineage(query, dialect, [others]).sources("_x")
            traced[column.name] = inherited(traced[column.name], sources)
    return list(traced.values())
