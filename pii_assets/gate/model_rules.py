"""The rules that a hand-written model's SQL and columns must keep."""

from collections.abc import Iterator, Sequence
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.sql_tree import has_open_pivot, parse_query, side_doors
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import KEY_TABLE, MARTS, Column, TableId


def checked_query(warehouse: Warehouse, sql: str, inputs: Sequence[TableId]) -> Any:
    """Parse a model's SQL, and refuse all but one select that reads only these inputs."""
    query = parse_query(sql, warehouse.dialect, map(warehouse.name_of, inputs))
    for problem in side_doors(query, warehouse.name_of(KEY_TABLE), warehouse.dialect):
        raise PiiAssetsError(problem)
    if has_open_pivot(query):
        raise PiiAssetsError(
            "A model has the same columns every day. Give its PIVOT a list: `in ('a', 'b')`."
        )
    return query


def broken_rules(table: Table, facts: Sequence[ColumnFacts]) -> Iterator[str]:
    """Yield a problem for each rule that the model's columns break."""
    by_name = {column.name.lower(): Column(column.name, column.type) for column in facts}
    options = table.options
    if unknown := [name for name in options.quasi_identifiers or [] if name.lower() not in by_name]:
        yield f"`quasi_identifiers` names {unknown[0]}, which it does not select. Correct the name."
    if table.id.layer != MARTS:
        return
    if options.k_anonymity or options.quasi_identifiers:
        yield "`k_anonymity` and `quasi_identifiers` are for the datapool. Use `min_group_size`."
    if per_person := [column.name for column in facts if column.per_person]:
        yield (
            f"A mart holds no key, token or masked value, but {', '.join(per_person)} is made from "
            "one. Count it instead, or move the model to models/datapool/."
        )
    size = by_name.get("group_size")
    if table.about_people and (size is None or size.family != "number"):
        yield (
            "A mart about people needs `group_size`, the number of distinct people in the row. "
            "Add `count(distinct <their key>) as group_size`."
        )
