"""Fetch the tables of a connection in one transaction, before any of them is loaded."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from datetime import date
from functools import partial

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.connected_table import ConnectedTable
from pii_assets.ingest.databases.connecting import connected
from pii_assets.ingest.databases.errors import ConnectionLost, DatabaseError
from pii_assets.phrases import counted
from pii_assets.project.folder import Project
from pii_assets.project.scratch import scratch_folder

log = logging.getLogger("pii_assets")


def fetch_all(
    project: Project,
    tables: Mapping[str, ConnectedTable],
    names: Collection[str],
    is_wanted: Callable[[str, date], bool],
) -> None:
    """Fetch the wanted days of the tables with these `names`, a connection at a time."""
    by_connection = defaultdict(list)
    for name, table in tables.items():
        table.is_wanted = partial(is_wanted, name) if name in names else lambda day: False
        if name in names and table.may_have_wanted_days:
            by_connection[table.connection].append(table)
    for connection, of_connection in by_connection.items():
        _fetch(project, connection, of_connection)


def _fetch(project: Project, connection: str, tables: Sequence[ConnectedTable]) -> None:
    """Dump one connection's tables in one transaction, then read the dumps.

    A table that is missing or forbidden fails alone. Any other error fails them all, since rows
    that were read at different times do not match.
    """
    log.info("Reading %s of the connection %s", counted(len(tables), "table"), connection)
    with scratch_folder(project) as folder:
        files = {table: folder / f"{place}.csv" for place, table in enumerate(tables)}
        try:
            with connected(project, connection) as database:
                # All are found first, which locks each against TRUNCATE and ALTER.
                for table in tables:
                    try:
                        table.find(database)
                    except ConnectionLost:
                        raise
                    except DatabaseError as error:
                        table.fail(error)
                        del files[table]
                for table, file in files.items():
                    table.dump(database, file)
        except (PiiAssetsError, OSError) as error:
            for table in files:
                table.fail(error)
            return
        for table, file in files.items():
            try:
                table.take(file)
            except PiiAssetsError as error:
                table.fail(error)
            file.unlink(missing_ok=True)
