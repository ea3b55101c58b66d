"""The stored tables that may hold an entity's records."""

from collections.abc import Iterator, Sequence

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import READABLE, ColumnFacts, names_by_origin
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.masks import HASHES
from pii_assets.schema.records import LAKE_COLUMNS, REJECT_COLUMNS
from pii_assets.subjects.places import Place, json_place, typed_place
from pii_assets.warehouse.tables import LAKE, PII, POOL, TableId, quarantine_of, rejects_of


def generated_places(
    ledger: Ledger, entity: EntitySchema, fields: Sequence[str]
) -> Iterator[Place]:
    """An entity's lake, rejects, raw and masked tables.

    A blocked or expired day may be in only one.
    """
    warehouse, name = ledger.warehouse, entity.entity_name
    lake, rejects, files = TableId(LAKE, name), rejects_of(name), ledger.deliveries.files(name)
    if warehouse.columns(lake):
        yield json_place(warehouse, lake, entity, warehouse.name_of(lake), fields, files)
    if warehouse.columns(rejects):
        nulls = ", ".join(
            f"cast(null as {warehouse.sql['types'][kind]}) as {column}"
            for column, kind in LAKE_COLUMNS.items()
            if column not in (*REJECT_COLUMNS, "_reason")
        )
        rows = f"(select *, reason as _reason, {nulls} from {warehouse.name_of(rejects)})"
        yield json_place(warehouse, rejects, entity, rows, fields, files)
    yield typed_place(warehouse, TableId(PII, name), entity, {field: field for field in fields})
    published = _published(ledger, entity, fields)
    columns = {field: column.name for field, column in published.items()}
    hashed = {field for field, column in published.items() if column.mask in HASHES}
    yield from _with_quarantine(ledger, TableId(POOL, name), entity, columns, hashed)


def model_places(
    ledger: Ledger, model: TableId, entity: EntitySchema, fields: Sequence[str]
) -> Iterator[Place]:
    """A hand-written model and its quarantine, with the column that holds each field."""
    by_origin, name = names_by_origin(reversed(ledger.tables[model].columns)), entity.entity_name
    published, columns, hashed = _published(ledger, entity, fields), {}, set()
    for field in fields:
        if (column := published.get(field)) and (POOL, name, column.name) in by_origin:
            columns[field] = by_origin[POOL, name, column.name]
            hashed |= {field} if column.mask in HASHES else set()
        elif (PII, name, field) in by_origin:
            columns[field] = by_origin[PII, name, field]
    return _with_quarantine(ledger, model, entity, columns, hashed)


def _published(
    ledger: Ledger, entity: EntitySchema, fields: Sequence[str]
) -> dict[str, ColumnFacts]:
    """The stored column that has each field's values or their hashes. The entity may be newer."""
    names = {f: (entity.published_name(f), f, f"{f}_hash") for f in fields}
    return {
        column.field: column
        for column in ledger.tables[TableId(POOL, entity.entity_name)].columns
        if column.name in names.get(column.field, ()) and column.mask in (*HASHES, READABLE, None)
    }


def _with_quarantine(
    ledger: Ledger, table: TableId, entity: EntitySchema, columns: dict[str, str], hashed: set[str]
) -> Iterator[Place]:
    old_tokens = ledger.old_token_days(table) | ledger.old_token_days(
        TableId(POOL, entity.entity_name)
    )
    for stored in [table, quarantine_of(table)] if ledger.tables[table].has_quarantine else [table]:
        yield typed_place(ledger.warehouse, stored, entity, columns, hashed, old_tokens)
