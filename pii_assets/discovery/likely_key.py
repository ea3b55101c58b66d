"""Find a table's key. A wrong one would drop rows later, so being unique today is not enough."""

from collections.abc import Sequence

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.fields import DraftField
from pii_assets.discovery.wrappers import unwrapped
from pii_assets.macros import macros_for
from pii_assets.schema.headings import IDS, ROLES, singular, topic_of


def likely_key(table: CellTable, entity: str, fields: Sequence[DraftField]) -> str | None:
    named = (field for field in named_as_key(entity, fields) if "mask" not in field.keys)
    return next((field.name for field in named if _is_unique(table, field)), None)


def named_as_key(entity: str, fields: Sequence[DraftField]) -> list[DraftField]:
    """The fields named like the table's key: `id`, or `customer_id` in a table of customers."""
    joined = entity.replace("_", "")
    topics = {topic_of(entity), joined, joined.removesuffix("s").removesuffix("header")}
    owners = {*topics, *map(singular, topics)} - {""}
    if singular(topic_of(entity)) in ROLES:
        owners.add("businessentity")  # where people and firms share one series of keys
    names = {"id", "uuid", "guid"} | {owner + ending for owner in owners for ending in IDS}
    names |= {f"id{owner}" for owner in owners}
    return [
        field
        for field in fields
        if field.name.replace("_", "") in names and len(unwrapped(field.cells.own_path)) == 1
    ]


def _is_unique(table: CellTable, field: DraftField) -> bool:
    is_blank = macros_for("duckdb").is_blank("c0")
    query = f"""
        select count(distinct c0) filter (not {is_blank}), count(*)
        from ({table.texts([field.cells.path])})
    """
    [(keys, records)] = table.db.execute(query).fetchall()
    return bool(keys == records > 0)
