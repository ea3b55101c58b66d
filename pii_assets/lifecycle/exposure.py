"""Empty the published columns that the project has started to protect, or has dropped.

This does not wait for their days to be built again, since those may be blocked or expired.
"""

import logging

from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.retraction import Cut, retract
from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.modelling.graph import Graph, Table
from pii_assets.planning.planner import Planner
from pii_assets.schema.masks import HASHES
from pii_assets.warehouse.tables import OPEN_LAYERS, PII, POOL, TableId

log = logging.getLogger("pii_assets")
Origin = tuple[str, str, str]


def exposed_columns(graph: Graph, ledger: Ledger) -> dict[TableId, list[str]]:
    """The stored columns of the open layers that show more than the project now allows."""
    origins = {origin for table in graph for origin in _exposed_origins(ledger, table)}
    found = {}
    for table in (table for table in ledger.tables if table.layer in OPEN_LAYERS):
        allowed = _allowed_kinds(graph, table)
        found[table] = [
            column.name
            for column in ledger.tables[table].columns
            if not origins.isdisjoint([*column.origins, *column.looked_up_by])
            or (allowed is not None and not allowed.issuperset(column.allow))
        ]
    return {table: names for table, names in found.items() if names}


def retract_exposed_columns(planner: Planner) -> None:
    """Empty those columns on every stored day. The key must be installed."""
    ledger, exposed = planner.ledger, exposed_columns(planner.graph, planner.ledger)
    for table, names in exposed.items():
        log.warning("Taking %s out of the days that %s has published.", ", ".join(names), table)
        _hash_in_place(planner, table, names)
    cuts = (Cut(t, ledger.stored_days(t), columns=names) for t, names in exposed.items())
    retract(ledger, cuts, "A column of it is protected now.")
    # Until this is saved, a run that dies leaves the job for the next.
    left = {t: [c for c in ledger.tables[t].columns if c.name not in exposed[t]] for t in exposed}
    ledger.tables.save({t: ledger.tables[t].model_copy(update={"columns": left[t]}) for t in left})


def _hash_in_place(planner: Planner, table: TableId, exposed: list[str]) -> None:
    """Hash a newly masked key from its published values, on the days that no run will build."""
    ledger, warehouse = planner.ledger, planner.ledger.warehouse
    published, entity = ledger.published[table], planner.graph.entities.get(table.name)
    days = planner.frozen(table, published) | {d for d in published if ledger.is_stopped(table, d)}
    if not (entity and days):
        return
    readable = [c.name for c in ledger.tables[table].columns if c.mask in (None, READABLE)]
    for new in planner.graph[table].facts:
        if new.mask in HASHES and new.name != new.field and new.field in {*exposed} & {*readable}:
            name, old, target = (
                warehouse.name_of(table),
                *map(warehouse.quoted, (new.field, new.name)),
            )
            kind = warehouse.sql["types"]["STRING"]
            warehouse.execute(f"alter table {name} add column if not exists {target} {kind}")
            warehouse.execute(
                f"update {name} "
                f"set {target} = {entity.treatments[new.field].hashed(warehouse.macros, old)} "
                f"where {warehouse.on_days(days)} and {old} is not null"
            )
            others = [c for c in ledger.tables[table].columns if c.name != new.name]
            ledger.tables.update(table, columns=[*others, new])


def _exposed_origins(ledger: Ledger, table: Table) -> list[Origin]:
    """The origins of an entity's stored columns that may no longer be shown."""
    if not table.entity or table.id.layer not in (PII, POOL):
        return []
    before, by_field = ledger.tables[table.id].columns, dict[str, list[ColumnFacts]]()
    for new in table.facts:
        by_field.setdefault(new.field or new.name, []).append(new)
    exposed = [
        old
        for old in before
        if not any(_stays(old, new) for new in by_field.get(old.field or old.name, []))
    ]
    # An expression may read any of the table's columns.
    exposed += [column for column in before if column.is_expression and exposed]
    return [origin for column in exposed for origin in column.origins]


def _stays(old: ColumnFacts, new: ColumnFacts) -> bool:
    """Whether what `old` showed of a field may still be shown, be it under another name."""
    if not old.field:  # a raw column, which only hand-written models show
        return new.kind is None or old.kind is not None
    shows_no_less = old.mask in (new.mask, "REDACTED") or new.mask in (None, READABLE)
    return shows_no_less and new.allow.keys() >= old.allow.keys()


def _allowed_kinds(graph: Graph, table: TableId) -> set[str] | None:
    """What a hand-written model, or anything that it is built from, allows."""
    if table not in graph.tables or not graph[table].model:
        return None
    sources = (*graph.upstream(table), graph[table])
    models = [model for s in sources if s.model for model in (s.model, *s.steps)]
    return {
        *(kind for model in models for allow in model.options.allow.values() for kind in allow),
        *(kind for s in sources if not s.model for column in s.facts for kind in column.allow),
    }
