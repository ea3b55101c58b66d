"""What `doctor` says of a connection."""

from collections.abc import Iterator

from pii_assets.diagnosis import Diagnosis
from pii_assets.ingest.databases.connecting import connected
from pii_assets.ingest.databases.errors import DatabaseError
from pii_assets.ingest.databases.tables import TableName
from pii_assets.phrases import counted
from pii_assets.project.folder import Project


def diagnose(project: Project, connection: str) -> Iterator[Diagnosis]:
    """Check that each entity's table can be read, without reading a row."""
    entities = [e for e in project.entities.values() if e.connection == connection]
    failures = []
    with connected(project, connection) as database:
        for entity in entities:
            try:
                table = database.table(TableName.parse(entity.source_table or ""))
                if entity.date_column:
                    database.date_column(table, entity.date_column)
            except DatabaseError as error:
                failures.append(Diagnosis(connection, "failed", f"{entity.source_table}: {error}"))
    yield from failures
    if readable := len(entities) - len(failures):
        yield Diagnosis(connection, "ok", f"The connection can read {counted(readable, 'table')}.")
