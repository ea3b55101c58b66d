"""Each PII column and its treatment, and every exception with its reason."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pii_assets.ledger.stored_tables import StoredTables
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import MIN_GROUP_SIZE
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import EXPORT, PII, POOL, TableId


@dataclass(frozen=True)
class PiiField:
    name: str
    kind: str
    risk: str
    published: list[ColumnFacts]
    """What stands for it in the entity's datapool table; nothing if it is dropped."""
    derived: list[tuple[TableId, ColumnFacts]]
    """The hand-written columns that are made from it."""
    exports: list[str]


def pii_fields(graph: Graph, stored: StoredTables) -> dict[str, list[PiiField]]:
    made_from = defaultdict(list)
    for table in graph:
        for column in stored[table.id].columns if table.model else []:
            for origin in column.origins:
                made_from[origin].append((table.id, column))

    def described(entity: EntitySchema, name: str) -> PiiField:
        table, treatment = TableId(POOL, entity.entity_name), entity.treatments[name]
        published = [column for column in graph[table].facts if column.field == name]
        origins = [(PII, table.name, name), *((*table, column.name) for column in published)]
        derived = [item for origin in origins for item in made_from[origin]]
        holders = ([table] if published else []) + [holder for holder, _ in derived]
        exports = {t.name for t in holders if TableId(EXPORT, t.name) in graph.tables}
        return PiiField(name, treatment.kind, treatment.risk, published, derived, sorted(exports))

    return {
        name: [described(entity, field) for field in entity.treatments]
        for name, entity in graph.entities.items()
        if entity.treatments
    }


def exceptions(graph: Graph) -> Iterator[tuple[str, str, str]]:
    """Where, what and why."""
    for name, entity in graph.entities.items():
        for field in entity.fields:
            place = f"{name}.{field.name}"
            if field.is_pii is False and field.reason:
                yield place, "Declared not personal", field.reason
            for kind, reason in field.allow.items():
                yield place, f"May hold {kind}", reason
        if entity.legal_hold:
            yield name, "Kept when a person is erased", entity.legal_hold
    for table in graph:
        if table.model:
            options = table.model.options
            for column, allowances in options.allow.items():
                for kind, reason in allowances.items():
                    yield f"{table.id}.{column}", f"May hold {kind}", reason
            if options.min_group_size != MIN_GROUP_SIZE:
                what = f"Groups from {options.min_group_size} people, not {MIN_GROUP_SIZE}"
                yield str(table.id), what, options.reason or ""
