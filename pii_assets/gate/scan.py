"""Scan rows for values that look like PII, and say what was found."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from pii_assets.catalogue import kind_of_name, words_of
from pii_assets.gate.records import where_to_look
from pii_assets.ledger.entries import Check, Leak
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.phrases import counted
from pii_assets.redaction import redact
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

# In a column of such a name, 10.2.1.1 is no address.
_VERSION = frozenset({"version", "ver", "build", "release", "firmware"})


class Finding(NamedTuple):
    day: date
    column: str
    kind: str
    cells: int
    copy_of: str | None = None
    """The raw field whose values the cells repeat; None when a pattern found them."""


def pattern_findings(
    warehouse: Warehouse, relation: str, columns: Sequence[Column], day: str = "ingest_date"
) -> list[Finding]:
    # A column's name can tell what bare digits in it are.
    hinted = [column._asdict() | {"kind": kind_of_name(column.name)} for column in columns]
    scan = warehouse.macros.pii_scan(relation, hinted, day)
    findings = [Finding(*row) for row in warehouse.rows(scan)]
    return [f for f in findings if f.kind != "IP" or _VERSION.isdisjoint(words_of(f.column))]


def leaks(facts: Sequence[ColumnFacts], findings: Sequence[Finding], day: date) -> list[Leak]:
    """The findings of a day that no allowance covers."""
    allowed = {(column.name, kind) for column in facts for kind in column.allow}
    of_day = (f for f in findings if f.day == day and (f.column, f.kind) not in allowed)
    return list(
        dict.fromkeys(Leak(column=f.column, kind=f.kind, copy_of=f.copy_of) for f in of_day)
    )


def scan_check(
    table: Table, facts: Sequence[ColumnFacts], findings: Sequence[Finding], day: date
) -> Check:
    by_name = {column.name: column for column in facts}
    problems, allowed = [], []
    # A pattern and a known value may both tell of one leak.
    of_day = {(found.column, found.kind): found for found in findings[::-1] if found.day == day}
    for _, found in sorted(of_day.items()):
        column = by_name.get(found.column) or ColumnFacts(name=found.column)
        cells = f"{counted(found.cells, 'cell')} of column {redact(found.column)}"
        if found.kind in column.allow:
            allowed.append(f"{found.kind} is allowed in {cells}.")
        else:
            source = f" (raw {found.copy_of})" if found.copy_of else ""
            problems.append(f"{found.kind}{source} in {cells}. {_fix(table, column, found)}")
    return Check.of("validate_no_pii_in_export", problems, note=" ".join(allowed))


def _fix(table: Table, column: ColumnFacts, found: Finding) -> str:
    if column.name == "_source_file":
        return "It is in a file's name: rename the file in landing/."
    sources = sorted({entity for _, entity, _ in column.origins})
    look = f" See {where_to_look(sources[0], found.day)}." if sources else ""
    if table.entity:
        return (
            f"In the entity, give that field `pii_type: {found.kind}` or, for free text, "
            f"`mask: SCRUB`; if it is not personal, `allow: {{{found.kind}: <reason>}}`.{look}"
        )
    if table.model:
        return (
            f"In {table.model.file}, drop or mask it; if it is not personal, allow it with "
            f"`config(meta={{'allow': {{'<column>': {{'{found.kind}': '<reason>'}}}}}})`.{look}"
        )
    return f"Run {next(iter(table.inputs))} again for this day.{look}"
