"""The answer to an access request, as a document that can be handed to the person."""

import json
import os
import tempfile
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

from pii_assets.errors import UsageError
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.uses import Use
from pii_assets.lifecycle.access.rows import OwnRows, Row
from pii_assets.lifecycle.export_files import has_files
from pii_assets.modelling.graph import Graph
from pii_assets.project.folder import Project
from pii_assets.schema.address import is_url
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import EXPORT, OPEN_LAYERS, TableId

ANSWER_VERSION = 1


def answer(graph: Graph, ledger: Ledger, rows: OwnRows, use: Use) -> dict[str, Any]:
    return {
        "answer_version": ANSWER_VERSION,
        "reference": use.reference or None,
        "created_at": use.at.isoformat(timespec="seconds"),
        "environment": graph.project.env,
        "searched_by": use.field,
        "entities": {
            name: _about(graph.entities[name]) | {"tables": _tables(ledger, tables)}
            for name, tables in rows.of_entities.items()
        },
        "models": _tables(ledger, rows.of_models),
    }


def _about(entity: EntitySchema) -> dict[str, Any]:
    kept = entity.retention
    return {
        "description": entity.description or None,
        "source": entity.system_id or None,
        "owner": entity.owner or None,
        "purpose": entity.purpose or None,
        "lawful_basis": entity.lawful_basis or None,
        "retention_days": {**dict(kept), "restricted": kept.restricted or kept.published},
        "legal_hold": entity.legal_hold,
    }


def _tables(ledger: Ledger, tables: Mapping[TableId, list[Row]]) -> dict[str, Any]:
    found = {}
    for table, rows in tables.items():
        exported = ledger.published[TableId(EXPORT, table.name)].values()
        days = {e.day for e in exported if has_files(e) and table.layer in OPEN_LAYERS}
        days &= {row["ingest_date"] for row in rows}
        found[str(table)] = {"exported_days": sorted(days), "rows": rows}
    return found


def check_place(project: Project, path: Path) -> None:
    """Refuse a place where the file cannot be written, or would be loaded or handed out."""
    path, settings = path.resolve(), project.settings
    shared = [p.replace("{env}", project.env) for p in (settings.landing, settings.exports)]
    folders = [project.root / Path(place).expanduser() for place in shared if not is_url(place)]
    folders += [project.dbt, project.warehouse.parent, project.state]
    if inside := [folder for folder in folders if path.is_relative_to(folder.resolve())]:
        raise UsageError(f"The answer is raw data. Write it outside {project.shown(inside[0])}/.")
    if (path.exists() and not path.is_file()) or not os.access(path.parent, os.W_OK):
        raise UsageError("The answer cannot be written there. Name a file in a folder of yours.")


def write_private(path: Path, document: Mapping[str, Any]) -> None:
    """Write JSON atomically, to a file that only its owner can ever read."""
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, "answer.json")
        draft.touch(mode=0o600)
        text = json.dumps(document, indent=2, ensure_ascii=False, default=_plain)
        draft.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")
        draft.replace(path)


def _plain(value: object) -> str:
    """A value as text for JSON. A decimal stays exact, without trailing zeros."""
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return text.rstrip("0").rstrip(".") if isinstance(value, Decimal) and "." in text else text
