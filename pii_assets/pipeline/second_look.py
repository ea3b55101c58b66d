"""A blocked day keeps its published rows, unless they turn out to hold the same leak.

They may have passed before their people's file came, or before an upgrade.
"""

import logging
from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.scan import Finding, pattern_findings
from pii_assets.modelling.graph import linked_entities
from pii_assets.pipeline.people import RawRows
from pii_assets.pipeline.retraction import blank_columns, built_from
from pii_assets.pipeline.state import State
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import POOL, Column, TableId

log = logging.getLogger("pii_assets")


def blank_published_leaks(state: State, entity: EntitySchema, findings: Sequence[Finding]) -> None:
    """`findings` block the new rows. Only columns go, since some days cannot be built again."""
    table = TableId(POOL, entity.entity_name)
    for day in sorted({found.day for found in findings} & state.ledger.published[table].keys()):
        of_day = [found for found in findings if found.day == day]
        again = {(found.column, found.kind) for found in _in_published(state, entity, day, of_day)}
        if names := {found.column for found in of_day if (found.column, found.kind) in again}:
            log.warning("Taking %s out of %s, %s.", ", ".join(sorted(names)), table, day)
            origins = {(POOL, entity.entity_name, name) for name in names}
            # The table itself comes last: until then, a run that dies leaves the job for the next.
            days = {table: {day}} | built_from(state, {table: {day}})
            for other in reversed(days):
                facts = state.stored_facts(other)
                if made := [c.name for c in facts if not origins.isdisjoint(c.origins)]:
                    blank_columns(state, other, made, days[other])


def _in_published(
    state: State, entity: EntitySchema, day: date, findings: Sequence[Finding]
) -> Iterator[Finding]:
    warehouse, table = state.warehouse, TableId(POOL, entity.entity_name)
    columns = {column.name: column for column in warehouse.columns(table)}
    rows = warehouse.days_of(table, [day])
    suspects = [columns[name] for name in columns.keys() & {found.column for found in findings}]
    yield from pattern_findings(warehouse, rows, suspects)
    for other in linked_entities(state.project.entities, entity):
        people = RawRows(state, other)
        if key := _joining_key(entity, other, columns):
            yield from people.copies_by_key(rows, day, suspects, key, is_masked=True)
            continue
        for found in findings:
            owner, _, field = (found.copy_of or "").partition(".")
            if owner == other.entity_name and found.column in columns:
                yield from people.copies_of_field(rows, day, columns[found.column], field)


def _joining_key(
    entity: EntitySchema, other: EntitySchema, columns: dict[str, Column]
) -> list[str]:
    """The published columns that hold the other entity's key, if both mask it alike."""
    key = []
    for field in other.primary_key:
        masks = {
            e.treatments[field].mask if field in e.treatments else None for e in (entity, other)
        }
        name = entity.published_name(field) or ""
        if len(masks) > 1 or name not in columns:
            return []
        key.append(name)
    return key
