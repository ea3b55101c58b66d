"""Notice exports that are missing, or are not the ones that the ledger has."""

import json
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

from pii_assets.ingest.landing import day_named
from pii_assets.ledger.entries import Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.storage import exports_of
from pii_assets.storage.base import MANIFEST, StoredFile
from pii_assets.warehouse.tables import EXPORT, Days, TableId


def has_files(entry: Entry) -> bool:
    """Whether an export's published day has files. It has none if the table has readable PII."""
    return bool(entry.evidence.checks)


def wrong_exports(ledger: Ledger) -> Days:
    """The export days whose files are missing, changed, or there though they should be gone."""
    found = {}
    for table in [table for table, days in ledger.latest.items() if table.layer == EXPORT and days]:
        files, published = _files_by_day(ledger, table), ledger.published[table]
        found[table] = {
            day
            for day in ledger.latest[table].keys() - ledger.unfinished[table]
            if (
                not _is_intact(ledger, published[day], files[day])
                if day in published
                else files[day]
            )
        }
    for rename in ledger.renames.all.values():
        if rename.new and not ledger.latest[old := TableId(EXPORT, rename.old)]:
            found[old] = set(_files_by_day(ledger, old))
    return {table: days for table, days in found.items() if days}


def unknown_exports(ledger: Ledger) -> Days:
    """The exported days that the ledger does not have, such as those of an earlier warehouse."""
    tables = (TableId(EXPORT, name) for name in exports_of(ledger.warehouse.project).entries())
    found = {t: _files_by_day(ledger, t).keys() - ledger.latest[t].keys() for t in tables}
    return {table: days for table, days in found.items() if days}


def _files_by_day(ledger: Ledger, table: TableId) -> dict[date, dict[str, StoredFile]]:
    files: dict[date, dict[str, StoredFile]] = defaultdict(dict)
    for file in exports_of(ledger.warehouse.project).files(table.name):
        folder, _, name = file.name.partition("/")
        if day := day_named(folder):
            files[day][name] = file
    return files


def _is_intact(ledger: Ledger, entry: Entry, files: Mapping[str, StoredFile]) -> bool:
    """Whether a day's files are the ones that its entry wrote.

    Files last modified during that run are trusted. Others are compared with the manifest.
    """
    if MANIFEST not in files:
        return not (files or has_files(entry))
    started = ledger.last_at.get((entry.table, entry.day, "started"), entry.recorded_at)
    # S3 and SFTP give whole seconds.
    is_own = (
        started <= (file.modified + file.modified.is_integer()) * 1e6
        and file.modified * 1e6 <= entry.recorded_at
        for file in files.values()
    )
    if len(files) > 1 and all(is_own):
        return True
    try:
        with files[MANIFEST].on_disk() as path:
            manifest = json.loads(path.read_bytes())
        listed = {item["name"]: item["sha256"] for item in manifest["files"]}
        return manifest["run_id"] == entry.run_id and all(
            name in files and files[name].checksum == checksum for name, checksum in listed.items()
        )
    except (ValueError, KeyError, TypeError):
        return False
