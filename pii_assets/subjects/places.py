"""A table in which a person is searched for, with a text for each of the fields that it has."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from pii_assets.schema.debezium import in_before
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.matching import DeliveredFile, field_paths
from pii_assets.subjects.identifiers import Identifier
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import TableId

VERSION = ""
"""Among a place's `texts`, and no field's name: `before` or `after`, in a change event."""


@dataclass(frozen=True)
class Place:
    table: TableId
    entity: EntitySchema
    rows: str
    texts: dict[str, str]
    """SQL for each field's raw value or, for those in `hashed`, its hash."""
    records: str = ""
    """Where its rows are JSON: the relation that has their `content`."""
    hashed: Collection[str] = ()
    old_token_days: Collection[date] = ()

    def usable(self, identifiers: Iterable[Identifier]) -> list[Identifier]:
        return [item for item in identifiers if self.texts.keys() >= set(item.fields)]


def json_place(
    warehouse: Warehouse,
    table: TableId,
    entity: EntitySchema,
    records: str,
    fields: Sequence[str],
    files: Iterable[DeliveredFile],
) -> Place:
    """A place for JSON records that have the lake's columns. Only `fields` are parsed.

    A change event gives a second row, with the values that it had before the change.
    """
    paths = field_paths(entity, files)
    texts = {name: f"_field_{number}" for number, name in enumerate(fields)}
    now = {texts[name]: paths[name] for name in fields}
    before = {text: list(dict.fromkeys(map(in_before, places))) for text, places in now.items()}
    parsed = warehouse.macros.lake_records(records, now)
    if before != now:
        texts[VERSION] = "_version"
        parsed = f"""
            select *, 'after' as _version from ({parsed})
            union all
            select *, 'before' from ({warehouse.macros.lake_records(records, before)})
        """
    return Place(table, entity, f"({parsed})", texts, records)


def typed_place(
    warehouse: Warehouse,
    table: TableId,
    entity: EntitySchema,
    columns: Mapping[str, str],
    hashed: Collection[str] = (),
    old_token_days: Collection[date] = (),
) -> Place:
    """A place for a typed table. `columns` maps fields to columns; missing ones are left out."""
    stored = warehouse.columns(table) if columns else []
    present = {column.name for column in stored if column.family != "other"}
    texts = {
        field: str(warehouse.macros.sql_text(warehouse.quoted(column)))
        for field, column in columns.items()
        if column in present
    }
    return Place(table, entity, warehouse.name_of(table), texts, "", hashed, old_token_days)
