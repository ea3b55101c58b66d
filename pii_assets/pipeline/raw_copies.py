"""Raw PII in a hand-written model's rows, found by following its SQL and by comparing values."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date

from pii_assets.gate.lineage import OWN_COLUMNS, Lineage
from pii_assets.gate.scan import Finding
from pii_assets.modelling.facts import ColumnFacts, names_by_origin
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.people import RawRows
from pii_assets.pipeline.state import State
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import PII, POOL, Column


def raw_copies(
    state: State,
    table: Table,
    lineage: Lineage,
    facts: Sequence[ColumnFacts],
    days: Sequence[date],
    rows_of: Callable[[Sequence[date]], str],
) -> Iterator[Finding]:
    if any(source.layer == PII for source in table.inputs):
        yield from _selected_whole(state, lineage, facts, rows_of(days))
    suspects = [
        f for f in facts if f.name not in OWN_COLUMNS or any(o[0] == PII for o in f.origins)
    ]
    columns = [Column(suspect.name, suspect.type) for suspect in suspects]
    for source in state.graph.upstream(table.id):
        if source.id.layer != PII or not source.entity or not source.entity.treatments:
            continue
        people = RawRows(state, source.entity, all_days=table.inputs.get(source.id) == "history")
        key, is_masked = _key_of(source.entity, facts)
        for day in days:
            if key:
                yield from people.copies_by_key(
                    rows_of([day]), day, columns, key, is_masked=is_masked
                )
            for suspect, column in zip(suspects, columns, strict=True):
                for layer, entity, field in suspect.origins:
                    if (layer, entity) == source.id:
                        yield from people.copies_of_field(rows_of([day]), day, column, field)


def _selected_whole(
    state: State, lineage: Lineage, facts: Sequence[ColumnFacts], rows: str
) -> Iterator[Finding]:
    """The SQL itself shows these, however few the rows and whatever their type."""
    warehouse, project = state.warehouse, state.project
    for column in facts:
        origins = {origin for source in lineage.copies(column.name) for origin in source.origins}
        for layer, entity, field in sorted(origins):
            treatment = project.entities[entity].treatments.get(field) if layer == PII else None
            if treatment and treatment.mask_in(project.env) != "NONE":
                count = f"count({warehouse.quoted(column.name)})"
                counts = f"select ingest_date, {count} from {rows} group by 1 having {count} > 0"
                for day, cells in warehouse.rows(counts):
                    yield Finding(day, column.name, treatment.kind, cells, f"{entity}.{field}")


def _key_of(entity: EntitySchema, facts: Sequence[ColumnFacts]) -> tuple[list[str], bool]:
    """The model's columns that are made from the entity's key alone, and if they are masked."""
    by_origin = names_by_origin(facts)
    for layer, names in ((POOL, entity.published_key), (PII, entity.primary_key)):
        origins = [(layer, entity.entity_name, name) for name in names]
        if origins and all(origin in by_origin for origin in origins):
            return [by_origin[origin] for origin in origins], layer == POOL
    return [], False
