"""Raw PII in a hand-written model's rows, found by following its SQL and by comparing values."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.findings import Finding
from pii_assets.gate.lineage import OWN_COLUMNS, Lineage, Sources
from pii_assets.gate.names_and_addresses import names_and_addresses
from pii_assets.gate.raw_rows import RawRows, comparable
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts, names_by_origin
from pii_assets.modelling.graph import Graph, Table
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, POOL, Column


def raw_copies(
    ledger: Ledger,
    graph: Graph,
    table: Table,
    lineage: Lineage,
    facts: Sequence[ColumnFacts],
    days: Sequence[date],
    rows: str,
) -> Iterator[Finding]:
    """Yield each column that the SQL makes from a raw field, or whose values repeat one."""
    if not days:
        return
    if any(source.layer == PII for source in table.inputs):
        yield from _shown_by_sql(ledger.warehouse, graph, lineage, facts, rows)
    rows = _without_fakes(ledger.warehouse, facts, rows)
    suspects = [
        f
        for f in facts
        if f.name not in OWN_COLUMNS or any(o[0] == PII for o in f.origins)
        if not _is_coarse(graph, lineage, f)
    ]
    columns = [Column(suspect.name, suspect.type) for suspect in suspects]
    # What comes from the datapool has been judged there, with all its rows.
    from_raw = [
        Column(f.name, f.type) for f in facts if not f.mask and any(o[0] == PII for o in f.origins)
    ]
    yield from names_and_addresses(ledger.warehouse, rows, from_raw)
    for source in graph.upstream(table.id):
        if source.id.layer != PII or not source.entity or not source.entity.treatments:
            continue
        looks_back = table.inputs.get(source.id) == "history"
        people = RawRows(ledger, source.entity, "history" if looks_back else None)
        keys = _keys_of(ledger.warehouse, source.entity, facts)
        if keys:
            yield from people.copies_by_key(rows, days, columns, keys)
        for suspect, column in zip(suspects, columns, strict=True):
            for layer, entity, field in suspect.origins:
                if (layer, entity) == source.id:
                    yield from people.copies_of_field(rows, days, column, field)


def _is_coarse(graph: Graph, lineage: Lineage, column: ColumnFacts) -> bool:
    """Whether it is made only by masks whose result may equal a raw value, as 37.8 degrees do."""
    coarse = {
        (POOL, name, published.name)
        for name in {entity for _, entity, _ in column.origins} & graph.entities.keys()
        for published in graph.entities[name].published
        if published.treatment and published.treatment.rules.coarse
    }
    sources = lineage.outside_coarse_masks(column.name)
    return bool(column.origins) and all(s.origins and coarse.issuperset(s.origins) for s in sources)


def _without_fakes(warehouse: Warehouse, facts: Sequence[ColumnFacts], rows: str) -> str:
    """The rows less what FAKE has made, since an invented name may be somebody's by chance."""
    items = [
        f"{text} as {warehouse.quoted(column.name)}"
        for column in facts
        if column.has_fakes and Column(column.name, column.type).family in ("text", "other")
        if (text := warehouse.macros.pii_cell_text(column.model_dump(exclude={"kind"})))
    ]
    return f"(select * replace ({', '.join(items)}) from {rows})" if items else rows


def _shown_by_sql(
    warehouse: Warehouse, graph: Graph, lineage: Lineage, facts: Sequence[ColumnFacts], rows: str
) -> Iterator[Finding]:
    for sources, is_digest in ((lineage.copies, False), (lineage.digested, True)):
        for column, kind, field in made_of_raw(graph, sources, facts):
            count = f"count({warehouse.quoted(column.name)})"
            counts = f"select ingest_date, {count} from {rows} group by 1 having {count} > 0"
            for day, cells in warehouse.rows(counts):
                yield Finding(day, column.name, kind, cells, field, is_digest=is_digest)


def made_of_raw(
    graph: Graph, sources: Sources, facts: Sequence[ColumnFacts]
) -> Iterator[tuple[ColumnFacts, str, str]]:
    """The columns that have a raw personal field among these sources, with its kind and name."""
    for column in facts:
        origins = {origin for source in sources(column.name) for origin in source.origins}
        for layer, entity, field in sorted(origins):
            treatment = graph.entities[entity].treatments.get(field) if layer == PII else None
            if treatment and treatment.mask_in(graph.project.env) != "NONE":
                yield column, treatment.kind, f"{entity}.{field}"


def _keys_of(
    warehouse: Warehouse, entity: EntitySchema, facts: Sequence[ColumnFacts]
) -> list[tuple[str, str]]:
    """What joins a model with the entity's raw rows: its columns that are made from the key."""
    by_origin, keys = names_by_origin(facts), []
    for field in entity.primary_key:
        raw, treatment = comparable(warehouse, entity, field, field), entity.treatments.get(field)
        if column := by_origin.get((POOL, entity.entity_name, entity.published_name(field) or "")):
            masked = (
                treatment.hashed(warehouse.macros, warehouse.quoted(field)) if treatment else raw
            )
            keys.append((warehouse.quoted(column), masked))
        elif column := by_origin.get((PII, entity.entity_name, field)):
            keys.append((comparable(warehouse, entity, field, column), raw))
        else:
            return []
    return keys
