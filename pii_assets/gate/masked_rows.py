"""The audit of an entity's rows in the datapool."""

from collections.abc import Collection, Sequence
from datetime import date
from functools import partial

from pii_assets.gate.checks import row_count_check
from pii_assets.gate.findings import Finding
from pii_assets.gate.known_values import known_fields
from pii_assets.gate.names_and_addresses import names_and_addresses
from pii_assets.gate.owners import Owners
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import pattern_findings, pattern_records
from pii_assets.gate.scan_check import scan_check
from pii_assets.gate.shifts import shift_checks
from pii_assets.gate.unlinked_keys import links_check
from pii_assets.ledger.entries import Check, Evidence, Leak
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.phrases import counted
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import Links
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import PII, Column, TableId


def audit_masked(
    ledger: Ledger,
    links: Links,
    table: Table,
    facts: Sequence[ColumnFacts],
    candidate: TableId,
    days: Sequence[date],
) -> dict[date, Evidence]:
    """Run every check of an entity's masked candidate, and return each day's evidence."""
    warehouse, entity = ledger.warehouse, links.entities[table.id.name]
    rows = warehouse.name_of(candidate)
    columns = warehouse.columns(candidate)
    with warehouse.together() as pool:
        patterns = pool.submit(pattern_findings, warehouse, rows, columns, facts=facts)
        unmasked = pool.submit(_in_unmasked_fields, ledger, links, entity, days)
        counts = pool.submit(_rows_and_keys, warehouse, entity, rows)
        linked = pool.submit(links_check, ledger, links, table, days)
        shifts = pool.submit(shift_checks, warehouse, links, entity.entity_name, rows, days)
    findings = [_with_its_records(warehouse, entity, facts, found) for found in patterns.result()]
    findings += unmasked.result()
    verdicts = {}
    for day in days:
        kept, keys = counts.result().get(day, (0, 0))
        arrived = ledger.published[TableId(PII, entity.entity_name)][day].rows
        twins = (
            f"Once masked, {', '.join(entity.primary_key)} is repeated in "
            f"{counted(kept - keys, 'row')}. Make the keys differ by more than their spelling."
        )
        checks = [
            scan_check(ledger, table, facts, findings, day),
            row_count_check(arrived, kept),
            Check.of("unique_keys", [twins] if kept != keys else []),
            linked.result(),
            *shifts.result()[day],
        ]
        verdicts[day] = Evidence(rows_in=arrived, kept=kept, checks=checks)
    return verdicts


def leaks_in(
    ledger: Ledger, links: Links, name: str, stored: TableId, day: date, wanted: Collection[Leak]
) -> list[Leak]:
    """Those of the `wanted` leaks that a day of an entity's masked rows in `stored` has."""
    warehouse = ledger.warehouse
    columns = {column.name: column for column in warehouse.columns(stored)}
    rows = warehouse.days_of(stored, [day])
    if not (suspects := [columns[c] for c in columns.keys() & {leak.column for leak in wanted}]):
        return []
    found = pattern_findings(warehouse, rows, suspects)
    found += names_and_addresses(warehouse, rows, suspects)
    for chain in links.chains(name):
        owners = Owners(ledger, links, chain)
        if owners.published_key and columns.keys() >= set(owners.published_key):
            found += owners.copies_in(rows, [day], suspects, is_masked=True)
            continue
        for leak in wanted:
            field = (leak.copy_of or "").partition(".")[2]  # its entity may have been renamed
            if leak.column in columns:
                found += owners.last.copies_of_field(rows, [day], columns[leak.column], field)
    cells = {(f.column, f.kind): f.cells for f in sorted(found, key=lambda f: f.cells)}
    return [
        leak.model_copy(update={"cells": cells[leak.column, leak.kind]})
        for leak in wanted
        if (leak.column, leak.kind) in cells
    ]


def _with_its_records(
    warehouse: Warehouse, entity: EntitySchema, facts: Sequence[ColumnFacts], found: Finding
) -> Finding:
    """Let a finding locate its records by scanning the raw field. Masked rows have no numbers."""
    raw = TableId(PII, entity.entity_name)
    fields = {column.field for column in facts if column.name == found.column}
    for column in (column for column in warehouse.columns(raw) if column.name in fields):
        rows = warehouse.days_of(raw, [found.day])
        return found._replace(locate=partial(pattern_records, warehouse, rows, column, found.kind))
    return found


def _rows_and_keys(
    warehouse: Warehouse, entity: EntitySchema, rows: str
) -> dict[date, tuple[int, int]]:
    """Each day's number of rows, and of distinct keys."""
    key = [] if entity.array else entity.published_key
    groups = ", ".join(["ingest_date", *map(warehouse.quoted, key)])
    if key and _may_repeat(warehouse, groups, rows):
        per_key = f"select ingest_date, count(*) as n from {rows} group by {groups}"
        counts = f"sum(n), count(*) from ({per_key})"
    else:
        counts = f"count(*), count(*) from {rows}"
    found = warehouse.rows(f"select ingest_date, {counts} group by ingest_date")
    return {day: (total, keys) for day, total, keys in found}


def _may_repeat(warehouse: Warehouse, columns: str, rows: str) -> bool:
    """Whether two rows may have the same key. Comparing digests is quicker than counting keys."""
    dialect = warehouse.macros.lake_dialect()
    repeated = dialect["repeated"](dialect["digest"](columns), rows)
    return warehouse.rows(f"select count(*) from ({repeated})") != [(0,)]


def _in_unmasked_fields(
    ledger: Ledger, links: Links, entity: EntitySchema, days: Sequence[date]
) -> list[Finding]:
    """Search the unmasked fields for known values, names and addresses.

    Those fields pass through unchanged, so the search runs on the raw table.
    """
    warehouse, raw = ledger.warehouse, TableId(PII, entity.entity_name)
    columns = warehouse.columns(raw)
    unmasked = {field.name for field in entity.fields} - set(entity.treatments)
    suspects: list[Column] = [c for c in columns if c.name in unmasked and c.family != "other"]
    known = known_fields(entity, columns, warehouse.project.env)
    rows = warehouse.days_of(raw, days)
    owners = [Owners(ledger, links, chain) for chain in links.chains(entity.entity_name)]
    searches = [
        SamePerson(warehouse, rows, "ingest_date", known).copies_in(suspects),
        *(owner.copies_in(rows, days, suspects, is_masked=False) for owner in owners),
        names_and_addresses(warehouse, rows, suspects),
    ]
    with warehouse.together() as pool:
        found = [finding for some in pool.map(list[Finding], searches) for finding in some]
    return [f._replace(column=entity.published_name(f.column) or f.column) for f in found]
