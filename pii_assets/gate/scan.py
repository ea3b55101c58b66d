"""Scan rows for values that look like PII."""

from collections.abc import Sequence
from datetime import date

from pii_assets.catalogue import kind_of_name, words_of
from pii_assets.gate.findings import RECORD, Finding, first_records
from pii_assets.ledger.entries import Leak
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

FEW_ROWS = 10_000
# In a column of such a name, 10.2.1.1 is no address.
_VERSION = frozenset({"version", "ver", "build", "release", "firmware"})


def pattern_findings(
    warehouse: Warehouse,
    relation: str,
    columns: Sequence[Column],
    day: str = "ingest_date",
    facts: Sequence[ColumnFacts] = (),
) -> list[Finding]:
    """Scan every value of these columns with the patterns.

    A finding is per day, column and kind.
    """
    fakes = {column.name for column in facts if column.has_fakes}
    hinted = [column | {"has_fakes": column["name"] in fakes} for column in _hinted(columns)]
    if warehouse.dialect == "duckdb" and _is_small_without_suspects(warehouse, relation, hinted):
        return []
    scan = warehouse.macros.pii_scan(relation, hinted, day)
    findings = [Finding(*row) for row in warehouse.rows(scan)]
    return [f for f in findings if f.kind != "IP" or _VERSION.isdisjoint(words_of(f.column))]


def _is_small_without_suspects(
    warehouse: Warehouse, relation: str, columns: Sequence[dict[str, object]]
) -> bool:
    """Whether there are few rows, and the scan's own first search dismisses every one.

    DuckDB plans that search in a fifth of the time of the whole scan, which would find nothing.
    """
    macros = warehouse.macros
    cells = ", ".join(["''", *filter(None, map(macros.pii_cell_text, columns))])
    rows = f"select concat_ws(chr(10), {cells}) as cells from {relation} limit {FEW_ROWS + 1}"
    suspects = warehouse.sql["count_if"](macros.pii_is_suspect("cells"))
    [(count, suspect_count)] = warehouse.rows(f"select count(*), {suspects} from ({rows})")
    return bool(count <= FEW_ROWS and not suspect_count)


def leaks(facts: Sequence[ColumnFacts], findings: Sequence[Finding], day: date) -> list[Leak]:
    """The findings of a day that no allowance covers."""
    allowed = {(column.name, kind) for column in facts for kind in column.allow}
    of_day = (f for f in findings if f.day == day and (f.column, f.kind) not in allowed)
    most = {(f.column, f.kind, f.copy_of): f for f in sorted(of_day, key=lambda f: f.cells)}
    return [
        Leak(column=f.column, kind=f.kind, copy_of=f.copy_of, cells=f.cells) for f in most.values()
    ]


def pattern_records(warehouse: Warehouse, raw_rows: str, column: Column, kind: str) -> list[int]:
    """The first raw records in which the patterns find a kind."""
    scan = warehouse.macros.pii_scan(raw_rows, _hinted([column]), RECORD)
    found = f"select scan_group as record from ({scan}) where kind = '{kind}'"
    return first_records(warehouse, found)


def _hinted(columns: Sequence[Column]) -> list[dict[str, object]]:
    """The columns, each with the kind that its name suggests. That decides what bare digits are."""
    return [column._asdict() | {"kind": kind_of_name(column.name)} for column in columns]
