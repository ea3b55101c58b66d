"""`pii-assets scan`."""

import json
import sys
from pathlib import Path

import typer

from pii_assets.cli.output import print_table
from pii_assets.discovery.file_names import shown_path
from pii_assets.discovery.findings import ColumnFinding, FileFindings, scan_file
from pii_assets.discovery.verdicts import BY_MATCHES
from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.project.folder import Project
from pii_assets.reading import is_stray
from pii_assets.storage.archives import is_packed, unpacked


def scan(files: list[Path], as_json: bool, encoding: str | None) -> None:
    status = 0
    for file in files:
        name = shown_path(file)
        try:
            tables = _scan_tables(file, encoding)
        except PiiAssetsError as error:
            if file.is_file() and is_stray(file.name):
                print(f"{name}: skipped, since it is no data file.", file=sys.stderr)
                continue
            print(f"Error: {name}: {error}{_hint(str(error))}", file=sys.stderr)
            status = UsageError.exit_status
            continue
        for table, findings in tables:
            (_print_json if as_json else _print_text)(table, findings)
            status = max(status, int(any(column.verdict.kind for column in findings.columns)))
    raise typer.Exit(status)


def _scan_tables(file: Path, encoding: str | None) -> list[tuple[str, FileFindings]]:
    """An archive is opened in the project's scratch space, with its key."""
    if not is_packed(file.name):
        return [(shown_path(file), scan_file(file, encoding))]
    project = Project.at(".")
    with unpacked(project, file) as members:
        return [
            (shown_path(file / name), scan_file(path, encoding, project)) for name, path in members
        ]


def _hint(error: str) -> str:
    if "`encoding`" in error:
        return " `scan` takes it as an option, such as `--encoding cp1252`."
    return " `scan` reads no entity file; `pii-assets add` does." * ("entity file" in error)


def _print_json(file: str, findings: FileFindings) -> None:
    columns = [
        {"name": c.name, "pii_type": c.verdict.kind, "risk": c.risk, "matches": c.matches}
        for c in findings.columns
    ]
    print(json.dumps({"file": file, "rows": findings.rows, "columns": columns}))


def _print_text(file: str, findings: FileFindings) -> None:
    personal = sum(bool(column.verdict.kind) for column in findings.columns)
    counts = f"{personal or 'none'} of {len(findings.columns)} columns"
    print(f"{file}: PII in {counts}. Rows read: {findings.rows:,}.\n")
    if findings.columns:
        print_table(["column", "kind", "risk", "evidence", "mask"], map(_row, findings.columns))
        print()


def _row(column: ColumnFinding) -> list[str]:
    verdict = column.verdict
    evidence = [] if verdict.evidence in ("", BY_MATCHES) else [verdict.evidence]
    evidence += [
        f"{cells:,} {kind} match{'es' * (cells > 1)}" for kind, cells in column.matches.items()
    ]
    mask = column.mask or ""
    return [column.name, verdict.kind or "-", column.risk or "", ", ".join(evidence), mask]
