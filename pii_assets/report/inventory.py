"""Each stored field and what became of it, and every exception with its reason."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from pii_assets.ledger.entries import Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import MIN_GROUP_SIZE
from pii_assets.report.holdings import Holdings
from pii_assets.report.words import kind_words
from pii_assets.warehouse.tables import EXPORT, PII, POOL, TableId


@dataclass(frozen=True)
class StoredField:
    name: str
    description: str
    kind: str | None
    """None if it is not stored as personal."""
    risk: str | None
    published: list[ColumnFacts]
    """What stands for it in the entity's datapool table; nothing if it is dropped."""
    derived: list[tuple[TableId, ColumnFacts]]
    """The hand-written columns that are made from it."""
    exports: list[str]


def stored_fields(ledger: Ledger, holdings: Holdings) -> dict[str, list[StoredField]]:
    """The stored fields of each entity, including those that no file describes any more."""

    def columns(table: TableId) -> list[ColumnFacts]:
        return ledger.tables[table].columns if table in holdings.of else []

    made_from = defaultdict(list)
    for model in holdings.models:
        for column in columns(model):
            for origin in column.origins:
                made_from[origin].append((model, column))

    def described(entity: str, raw: ColumnFacts) -> StoredField:
        table = TableId(POOL, entity)
        published = [c for c in columns(table) if (c.field or c.name) == raw.name]
        stood_for = [c for c in ledger.tables[table].columns if (c.field or c.name) == raw.name]
        origins = [(PII, entity, raw.name), *((*table, column.name) for column in stood_for)]
        derived = [item for origin in origins for item in made_from[origin]]
        holders = ([table] if published else []) + [holder for holder, _ in derived]
        exports = sorted({t.name for t in holders if holdings.is_exported(t.name)})
        return StoredField(
            raw.name, raw.description, raw.kind, raw.risk, published, derived, exports
        )

    return {
        name: [described(name, raw) for raw in ledger.tables[TableId(PII, name)].columns]
        for name in holdings.entities
        if any(table.name == name for table in holdings.of)
    }


def exceptions(graph: Graph, ledger: Ledger, holdings: Holdings) -> Iterator[tuple[str, str, str]]:
    """Each exception's place, kind and reason.

    An allowance counts once rows are published under it.
    """
    opt_outs = set()
    for name, entity in graph.entities.items():
        plain = {c.name for c in ledger.tables[TableId(PII, name)].columns if not c.kind}
        for field in entity.fields:
            if field.is_pii is False and field.reason and field.name in plain:
                opt_outs.add((name, field.reason))
                yield f"{name}.{field.name}", "Declared not personal", field.reason
        if entity.legal_hold:
            yield name, "Legal hold: kept when a person is erased", entity.legal_hold
    for table in (t for t in holdings.of if t.layer == POOL or t in holdings.models):
        for column in ledger.tables[table].columns:
            for kind, reason in column.allow.items():
                if (table.name, reason) not in opt_outs:
                    yield f"{table.name}.{column.name}", f"May hold {kind_words(kind)}", reason
    for seed in (step for step in graph.steps.values() if step.is_seed):
        for name, allowances in seed.options.allow.items():
            for kind, reason in allowances.items():
                yield f"{seed.name}.{name}", f"May hold {kind_words(kind)}", reason
    for model in (graph[t].model for t in holdings.models if t in graph.tables):
        if model and (size := model.options.min_group_size) != MIN_GROUP_SIZE:
            what = f"Shows groups from {size} people, not {MIN_GROUP_SIZE}"
            yield model.name, what, model.options.reason or ""


def singling_out(ledger: Ledger, holdings: Holdings) -> Iterator[tuple[Entry, Entry]]:
    """Of each measured table: its newest day, and the day on which the most people are alone."""
    for table in (table for table in holdings.of if table.layer in (POOL, EXPORT)):
        entries = [
            (figures.alone, entry.day, entry)
            for entry in ledger.published[table].values()
            if (figures := entry.evidence.singling_out) and figures.counting.columns
        ]
        if entries:
            yield max(entries, key=lambda item: item[1])[2], max(entries)[2]
