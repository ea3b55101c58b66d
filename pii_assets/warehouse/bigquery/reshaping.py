"""Change a table's columns in place: writing it anew would read every day and lose its tags."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pii_assets.warehouse.bigquery.schema import annotate, policy_tags_of
from pii_assets.warehouse.tables import Column, TableId

if TYPE_CHECKING:
    from pii_assets.warehouse.bigquery.warehouse import BigQueryWarehouse

_DRAFT = "_retyped_"


def alter_columns(
    warehouse: "BigQueryWarehouse",
    table: TableId,
    present: Sequence[Column],
    wanted: Sequence[Column],
) -> None:
    """Add, drop and retype columns. New ones come last, and stay empty until they are labelled."""
    quoted = warehouse.quoted

    def alter(action: str, items: Sequence[str]) -> None:
        if items:
            actions = ", ".join(f"{action} column {item}" for item in items)
            warehouse.execute(f"alter table {warehouse.name_of(table)} {actions}")

    old = {column.name.lower(): column for column in present}
    new = {column.name.lower(): column for column in wanted}
    # Each changed column is filled beside the old one, and then takes its place.
    drafts = {
        name: Column(_DRAFT + name, column.type)
        for name, column in new.items()
        if old.get(name, column) != column
    }
    alter("drop", [quoted(column.name) for name, column in old.items() if name not in new])
    added = [column for name, column in new.items() if name not in old]
    alter("add", [warehouse.declared([column]) for column in (*added, *drafts.values())])
    if not drafts:
        return
    stored = warehouse.stored(table)
    tags = {name.lower(): tag for name, tag in policy_tags_of(stored).items()}
    annotate(warehouse.connection, stored, {drafts[n].name: tags[n] for n in drafts if n in tags})
    values = (
        f"{quoted(draft.name)} = {_converted(warehouse, old[name], draft)}"
        for name, draft in drafts.items()
    )
    warehouse.execute(f"update {warehouse.name_of(table)} set {', '.join(values)} where true")
    alter("drop", [quoted(old[name].name) for name in drafts])
    alter("rename", [f"{quoted(drafts[name].name)} to {quoted(new[name].name)}" for name in drafts])


def _converted(warehouse: "BigQueryWarehouse", old: Column, new: Column) -> str:
    no_text_form = ("ARRAY", "STRUCT", "JSON", "GEOGRAPHY")
    if old.type != new.type and any(c.type.startswith(no_text_form) for c in (old, new)):
        return "null"
    return warehouse.converted(old, new)
