"""What `scan` reports of a file: every column of every sheet, and never a value."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from duckdb import DuckDBPyConnection

from pii_assets import catalogue, reading
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.first_line import personal_kind
from pii_assets.discovery.matches import pattern_matches
from pii_assets.discovery.nesting import wrapped_records
from pii_assets.discovery.survey import RECORDS, survey
from pii_assets.discovery.verdicts import BY_MATCHES, Verdict
from pii_assets.discovery.workspace import in_workspace
from pii_assets.project.folder import Project
from pii_assets.schema.paths import path_of
from pii_assets.schema.treatment import UNNAMED_KIND


@dataclass(frozen=True)
class ColumnFinding:
    name: str
    verdict: Verdict
    matches: dict[str, int]

    @property
    def risk(self) -> str | None:
        kind = self.verdict.kind
        return "HIGH" if kind == UNNAMED_KIND else kind and catalogue.risk_of(kind)

    @property
    def mask(self) -> str | None:
        if not (kind := self.verdict.kind):
            return self.verdict.review_mask
        return "REDACTED" if self.verdict.is_mixed else catalogue.default_mask(kind, self.name)


@dataclass(frozen=True)
class FileFindings:
    rows: int
    columns: list[ColumnFinding]


def scan_file(
    file: Path, encoding: str | None = None, project: Project | None = None
) -> FileFindings:
    """Scan every sheet. A large file spills into the project's scratch space, if one is given."""
    sheets: list[str | None] = [*reading.sheet_names(file)] if file.is_file() else []
    tables = {}
    for number, sheet in enumerate(sheets or [None], 1):
        options = reading.ReadOptions(encoding=encoding, sheet=sheet)
        tables[number] = in_workspace(project, partial(_scan_table, file=file, options=options))
    used = {number: table for number, table in tables.items() if table.columns}
    columns = [
        # Sheets are often named after people, so they go by number.
        replace(column, name=f"sheet {number}: {column.name}") if len(used) > 1 else column
        for number, table in used.items()
        for column in table.columns
    ]
    return FileFindings(sum(table.rows for table in used.values()), columns)


def _scan_table(db: DuckDBPyConnection, file: Path, options: reading.ReadOptions) -> FileFindings:
    """A row that may be a record is scanned as one."""
    try:
        found = survey(db, file, options)
    except reading.UnclearLabels:
        return _scan_table(db, file, replace(options, label_rows=0))
    except reading.UnclearHeader:
        found = survey(db, file, replace(options, header_row=0))
    wrapped = wrapped_records(db, file, options.encoding, found)
    columns = [*map(_finding, found.columns, found.verdicts), *_in_broken_rows(db)]
    return FileFindings(wrapped[1] if wrapped else found.profile.rows, columns)


def _finding(cells: Cells, verdict: Verdict) -> ColumnFinding:
    kinds = [personal_kind(step) for step in cells.path]
    shown = (f"[{kind}]" if kind else step for kind, step in zip(kinds, cells.path, strict=True))
    if any(kinds) and not verdict.kind:
        verdict = Verdict(next(filter(None, kinds)), "its name is a personal value", is_mixed=True)
    return ColumnFinding(path_of(tuple(shown)), verdict, cells.matches)


def _in_broken_rows(db: DuckDBPyConnection) -> list[ColumnFinding]:
    lines = f"""(
        select 0 as place, content ->> '$' as cell, 1 as copies
        from {RECORDS} where problem is not null
    )"""
    [matches] = pattern_matches(db, lines, [None])
    kind = max(matches, key=matches.__getitem__, default=None)
    verdict = Verdict(kind, BY_MATCHES, is_mixed=True)
    return [ColumnFinding("(rows that fit no column)", verdict, matches)] if kind else []
