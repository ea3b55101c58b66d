"""An entity's tables with no rows, made from what is known of their columns."""

from collections.abc import Sequence

from pii_assets.gate.expressions import with_expressions_traced
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.schema.deletes import DELETED
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII

_OWN_COLUMNS = {
    "ingest_date": "DATE",
    "_run_id": "STRING",
    "_source_file": "STRING",
    "_processed_at": "TIMESTAMP",
    "_transformed_at": "TIMESTAMP",
}


def create_entity_table(
    warehouse: Warehouse, table: Table, entity: EntitySchema
) -> Sequence[ColumnFacts]:
    """Create it in `datapool_pii` or the datapool, binding its rules. Returns its facts."""
    is_raw = table.id.layer == PII
    rules = {} if is_raw else {c.name: c.rule for c in entity.published if c.is_added}
    own = ({DELETED: "BOOLEAN"} if entity.deleted_when else {}) | _OWN_COLUMNS
    own |= {"_arrival": "INTEGER", "_record": "INTEGER"} if is_raw else {}
    types = {
        column.name: _sql_type(
            warehouse, column.type, entity.field(column.field or column.name).scale
        )
        for column in table.facts
        if not rules.get(column.name)
    }
    items = list(map(warehouse.quoted, types))
    distinct_rules = {str(rule): rule for rule in rules.values() if rule}.values()
    for rule in distinct_rules:
        source = warehouse.quoted(rule["column"])
        items.append(warehouse.macros.apply_enrichment([rule | {"column": source}]))
    items += own
    types |= {name: _sql_type(warehouse, kind) for name, kind in own.items()}
    nulls = (f"cast(null as {kind}) as {warehouse.quoted(name)}" for name, kind in types.items())
    warehouse.execute(
        f"create table {warehouse.name_of(table.id)} as with masked as (select {', '.join(nulls)}) "
        f"select {', '.join(items)} from masked limit 0"
    )
    return (
        table.facts if is_raw else with_expressions_traced(entity, table.facts, warehouse.dialect)
    )


def _sql_type(warehouse: Warehouse, kind: str, scale: int = 9) -> str:
    if kind == "NUMERIC" and warehouse.dialect == "duckdb":
        return f"decimal(38, {scale})"
    return "bignumeric" if kind == "NUMERIC" and scale > 9 else str(warehouse.sql["types"][kind])
