"""Runs on different machines take turns: only one can create a table of a given name."""

import hashlib
import logging
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta

from google.api_core.exceptions import Conflict
from google.cloud import bigquery

from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project
from pii_assets.warehouse.bigquery.connection import Connection
from pii_assets.warehouse.bigquery.errors import guarded
from pii_assets.warehouse.tables import SCRATCH, TableId

LEASE = TableId(SCRATCH, "_lease")
LIFE = timedelta(minutes=10)
RENEWAL_SECONDS = 120
POLL_SECONDS = 10

log = logging.getLogger("pii_assets")


@contextmanager
def leased(connection: Connection, project: Project) -> Iterator[None]:
    """Hold the lease, waiting for it if need be. That of a dead run expires."""
    table_id, holder = connection.id_of(LEASE), _holder(project)
    deadline = time.monotonic() + project.settings.wait_seconds
    while not _taken(connection, table_id, holder):
        if time.monotonic() >= deadline:
            raise PiiAssetsError(
                f"A run from elsewhere holds {table_id}. Try again when it has finished; if it "
                f"was killed, that takes {LIFE.seconds // 60} minutes."
            )
        log.warning("Waiting for a run from elsewhere to finish.")
        time.sleep(POLL_SECONDS)
    done = threading.Event()
    threading.Thread(target=_renew, args=(connection, table_id, done), daemon=True).start()
    try:
        yield
    finally:
        done.set()
        with suppress(PiiAssetsError), guarded():
            if (lease := connection.table(table_id)) and lease.description == holder:
                connection.client.delete_table(table_id)


def _holder(project: Project) -> str:
    """This folder's name on a lease. A lease found under that name is a dead run's."""
    mark = project.state / "folder_id"
    if not mark.exists():
        mark.write_text(secrets.token_hex(), encoding="utf-8")
    place = f"{socket.gethostname()} {project.root} {mark.read_text(encoding='utf-8')}"
    return f"Held by {hashlib.sha256(place.encode()).hexdigest()[:16]} while it runs."


def _fresh(table_id: str) -> bigquery.Table:
    lease = bigquery.Table(table_id)
    lease.expires = datetime.now(UTC) + LIFE
    return lease


def _taken(connection: Connection, table_id: str, holder: str) -> bool:
    lease = _fresh(table_id)
    lease.description = holder
    with guarded():
        with suppress(Conflict):
            connection.client.create_table(lease)
            return True
        held = connection.table(table_id)
        if is_ours := held is not None and held.description == holder:
            connection.client.update_table(lease, ["expires"])
        return is_ours


def _renew(connection: Connection, table_id: str, done: threading.Event) -> None:
    while not done.wait(RENEWAL_SECONDS):
        with suppress(PiiAssetsError), guarded():
            connection.client.update_table(_fresh(table_id), ["expires"])
