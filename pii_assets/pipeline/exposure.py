"""When a user starts to protect or drops a column, no published day may go on showing it.

This does not wait for those days to be built again, since they may be blocked or expired.
"""

import logging

from pii_assets.modelling.facts import READABLE, ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.retraction import blank_columns
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import OPEN_LAYERS, PII, POOL, TableId

log = logging.getLogger("pii_assets")
Origin = tuple[str, str, str]


def retract_exposed_columns(state: State) -> None:
    graph = state.graph
    origins = {origin for table in graph for origin in _exposed_origins(state, table)}
    # An entity's own table comes last: until then, a run that dies leaves the job for the next.
    stored = [table for table in state.ledger.notes if table.layer in OPEN_LAYERS]
    for table in sorted(stored, key=lambda table: table.name in state.project.entities):
        allowed = _allowed_kinds(state, table)
        exposed = [
            column.name
            for column in state.stored_facts(table)
            if not origins.isdisjoint(column.origins)
            or (allowed is not None and not allowed.issuperset(column.allow))
        ]
        if exposed:
            _blank(state, table, exposed)


def _exposed_origins(state: State, table: Table) -> list[Origin]:
    if not table.entity or table.id.layer not in (PII, POOL):
        return []
    before = state.stored_facts(table.id)
    exposed = [old for old in before if not any(_stays(old, new) for new in table.facts)]
    # An expression may read any of the table's columns.
    exposed += [column for column in before if column.is_expression and exposed]
    return [origin for column in exposed for origin in column.origins]


def _stays(old: ColumnFacts, new: ColumnFacts) -> bool:
    """Whether what `old` showed may still be shown, be it under another name."""
    if not old.field:  # a raw column, which only hand-written models show
        return new.name == old.name and (new.kind is None or old.kind is not None)
    is_as_open = new.mask in (old.mask, None, READABLE)
    return new.field == old.field and is_as_open and new.allow.keys() >= old.allow.keys()


def _allowed_kinds(state: State, table: TableId) -> set[str] | None:
    """What a hand-written model, or anything that it is built from, allows."""
    if table not in state.graph.tables or not state.graph[table].model:
        return None
    return {
        kind
        for source in (*state.graph.upstream(table), state.graph[table])
        for allow in (
            source.model.options.allow.values() if source.model else (c.allow for c in source.facts)
        )
        for kind in allow
    }


def _blank(state: State, table: TableId, exposed: list[str]) -> None:
    log.warning("Taking %s out of the days that %s has published.", ", ".join(exposed), table)
    blank_columns(state, table, exposed, list(state.ledger.latest[table]))
    state.store_facts(table, [c for c in state.stored_facts(table) if c.name not in exposed])
