"""The rules that a hand-written model's columns must keep."""

from collections.abc import Iterator, Sequence

from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.schema.field import AUDIT_COLUMNS
from pii_assets.warehouse.tables import MARTS, Column


def broken_rules(table: Table, facts: Sequence[ColumnFacts]) -> Iterator[str]:
    by_name = {column.name.lower(): Column(column.name, column.type) for column in facts}
    if not by_name.keys() >= set(AUDIT_COLUMNS):
        yield "It lacks the audit columns. End its select with `, {{ add_audit_columns() }}`."
    if table.id.layer != MARTS:
        return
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
