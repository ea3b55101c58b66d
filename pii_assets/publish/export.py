"""Write a published day as files for outsiders, with a manifest as the evidence."""

import hashlib
import json
import shutil
import threading
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from pii_assets.gate.checks import row_count_check
from pii_assets.gate.scan import pattern_findings
from pii_assets.gate.scan_check import SCAN, scan_check
from pii_assets.ledger.entries import Check, Entry, Evidence, SinglingOut
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts, Grain
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.terms import terms_of
from pii_assets.project.scratch import scratch_folder
from pii_assets.publish.k_anonymity import Anonymity
from pii_assets.publish.work import Versions, Work
from pii_assets.storage import exports_of
from pii_assets.storage.base import MANIFEST

MANIFEST_VERSION = 1
_FORMULA = r"^[=+\-@\t\r]"
_NUMBER = r"^[+-]?\d+(\.\d+)?$"
_FOLDER_IN_USE = threading.Lock()
"""Exports are made side by side, and moved in one at a time."""


class Export:
    """Writes `exports/<env>/<table>/<day>/`. A day appears there whole or not at all."""

    def __init__(self, graph: Graph, ledger: Ledger, table: Table) -> None:
        self._graph = graph
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._folder = exports_of(graph.project)
        self._table = table
        self._source = graph[next(iter(table.inputs))]
        self._columns = ledger.warehouse.columns(self._source.id)
        self._facts = ledger.tables[self._source.id].columns
        self._anonymity = Anonymity(ledger, self._source, self._columns)

    def prepare(self, versions: Versions) -> Work:
        table = self._table
        stored, terms = self._ledger.tables, terms_of(self._graph, table)
        built = stored.after_build(table.id, [], table.inputs, Grain(), terms, whole=True)
        stored.save({table.id: built})
        return Work(versions, lambda: [self._export(*item) for item in versions.items()])

    def _export(self, day: date, version: str) -> Entry:
        table, place = self._table.id, f"{self._table.id.name}/{day}"
        if readable := [column.name for column in self._facts if column.is_readable]:
            with _FOLDER_IN_USE:
                self._folder.remove(place)
            message = (
                f"Not exported: {', '.join(readable)} can be read in {self._graph.project.env}."
            )
            return Entry.of(table, day, "published", Evidence(message=message), version)
        source = self._ledger.published[self._source.id][day]
        rows = self._warehouse.days_of(self._source.id, [day])
        [(count,)] = self._warehouse.rows(f"select count(*) from {rows}")
        checks = [self._scan(rows, source), row_count_check(source.rows, count)]
        if refusal := self._anonymity.refusal:
            checks.append(refusal)
        evidence = Evidence(rows_in=source.rows, kept=count, checks=checks)
        if evidence.is_blocked:
            return Entry.of(table, day, "blocked", evidence)
        rows, evidence = self._anonymity.applied(rows, source, evidence)
        with scratch_folder(self._graph.project) as folder:
            self._warehouse.export(self._select(rows), folder, self._source.export_format or "")
            manifest = json.dumps(self._manifest(source, evidence, folder), indent=2)
            (folder / MANIFEST).write_text(manifest + "\n", encoding="utf-8")
            self._move_in(folder, place)
        self._warehouse.drop(self._anonymity.blanked)
        return Entry.of(table, day, "published", evidence, version, count, source.files)

    def _move_in(self, files: Path, place: str) -> None:
        with _FOLDER_IN_USE, self._folder.staging() as staged:
            for file in list(files.iterdir()):
                shutil.move(file, staged)
            self._folder.publish(staged, place)

    def _scan(self, rows: str, source: Entry) -> Check:
        """Scan the rows, or reuse the result if this same run has scanned and published them."""
        if source.status == "published" and source.run_id == self._ledger.run_id:
            return next(check for check in source.evidence.checks if check.name == SCAN)
        findings = pattern_findings(self._warehouse, rows, self._columns, facts=self._facts)
        return scan_check(self._ledger, self._table, self._facts, findings, source.day)

    def _select(self, rows: str) -> str:
        warehouse, matches = self._warehouse, self._warehouse.sql["matches"]
        items = []
        for column in self._columns:
            value = name = warehouse.quoted(column.name)
            if self._source.export_format == "csv" and column.family == "text":
                # A spreadsheet would run such a cell; after an apostrophe it is text.
                starts, number = (matches(name, warehouse.literal(p)) for p in (_FORMULA, _NUMBER))
                apostrophe = warehouse.literal("'")
                value = f"if({starts} and not {number}, {apostrophe} || {name}, {name})"
            is_formula = self._source.export_format == "csv" and column.name[0] in "=+-@"
            items.append(
                f"{value} as {warehouse.quoted(f'_{column.name}') if is_formula else name}"
            )
        return f"select {', '.join(items)} from {rows}"

    def _manifest(self, source: Entry, own: Evidence, folder: Path) -> dict[str, Any]:
        ledger, model = self._ledger, self._source.model
        facts = {column.name: column for column in self._facts}
        earlier = [*self._graph.upstream(self._source.id), self._source]
        entries = [entry for t in earlier if (entry := ledger.published[t.id].get(source.day))]
        checks = [(entry.table, entry.evidence.checks) for entry in entries]
        has_groups = any(check.name == "group_size" for check in source.evidence.checks)
        return {
            "manifest_version": MANIFEST_VERSION,
            "table": str(self._source.id),
            "ingest_date": str(source.day),
            "environment": self._graph.project.env,
            "run_id": ledger.run_id,
            "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
            "rows": source.rows,
            "rows_withheld": source.evidence.withheld,
            "rows_withheld_from_inputs": sum(entry.evidence.withheld for entry in entries[:-1]),
            "columns_emptied": source.evidence.emptied,
            "min_group_size": model.options.min_group_size if model and has_groups else None,
            "min_group_size_reason": model.options.reason if model and has_groups else None,
            "k_anonymity": self._anonymity.k,
            "singling_out": _figures(own.singling_out),
            "files": [_described(path) for path in sorted(folder.iterdir())],
            "columns": [
                {"name": name, "type": kind}
                | facts.get(name, ColumnFacts(name=name)).model_dump(
                    include={"kind", "risk", "mask", "allow"}
                )
                for name, kind in self._columns
            ],
            # Messages of earlier layers name files and headers, which outsiders need not see.
            "checks": [
                {"table": str(table), "name": check.name, "result": check.outcome}
                for table, of_table in [*checks, (self._table.id, own.checks)]
                for check in of_table
            ],
        }


def _figures(figures: SinglingOut | None) -> dict[str, Any] | None:
    """The manifest's figures on singling out, for the rows as they are exported."""
    if not (figures and figures.counting.columns):
        return None
    return {
        "quasi_identifiers": figures.counting.columns,
        "counts_people": figures.counting.is_exact,
        **figures.model_dump(exclude={"counting"}),
    }


def _described(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return {"name": path.name, "bytes": path.stat().st_size, "sha256": checksum}
