"""Files that were replaced. A program that had one open goes on reading it."""

import logging
import os
import secrets
from contextlib import suppress
from pathlib import Path

from pii_assets.warehouse.duckdb.holders import is_open, is_open_for_writing, system_locks
from pii_assets.warehouse.tables import LAYERS, RESTRICTED_LAYERS

log = logging.getLogger("pii_assets")


class OldFiles:
    """Keeps a private link to each replaced file, to check whether it is still being read."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def replace(self, path: Path, new: Path) -> Path | None:
        """Put a new file in a layer's place, and return the old one. Analysts keep their access."""
        old = self._folder / f"{path.stem}.{secrets.token_hex(4)}.old"
        if path.stem in RESTRICTED_LAYERS:
            new.chmod(0o600)
        elif path.exists():
            if is_open_for_writing(path):
                log.warning(
                    "Another program has %s open for writing. The run replaces that file, so what "
                    "the program writes there is lost. Let it open the file read-only.",
                    path.name,
                )
            before = path.stat()
            new.chmod(before.st_mode)
            with suppress(PermissionError):
                os.chown(new, -1, before.st_gid)
        with suppress(OSError):  # not every file system has links
            old.hardlink_to(path)
        new.replace(path)
        return old if old.exists() else None

    def delete_unread(self) -> None:
        for old in self._folder.glob("*.old"):
            if not is_open(old):
                old.unlink()

    def delete_all(self) -> set[str]:
        """Delete the old files. Returns the layers of which a program still reads one."""
        read, locks = set(), system_locks()
        for layer in LAYERS:
            note = self._folder / f"{layer}.readers"
            readers = locks.intersection(note.read_text().splitlines() if note.exists() else ())
            for old in self._folder.glob(f"{layer}.*.old"):
                if is_open(old):
                    read.add(layer)
                    readers |= {lock for lock in locks if lock.endswith(f":{old.stat().st_ino}")}
                old.unlink()
            if readers:
                read.add(layer)
                note.write_text("\n".join(readers))
            else:
                note.unlink(missing_ok=True)
        return read
