"""Open a connection by its name. Its URL goes no further than this file and the driver."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import sqlalchemy as sa

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.extras import needing
from pii_assets.ingest.databases.base import Database, explained
from pii_assets.ingest.databases.errors import DatabaseError, explain
from pii_assets.ingest.databases.mysql import MySQL
from pii_assets.ingest.databases.postgres import Postgres
from pii_assets.ingest.databases.sqlite import SQLite
from pii_assets.project.folder import Project
from pii_assets.project.settings import PREFIX, variables_of

_KINDS = {
    "postgresql": Postgres,
    "postgres": Postgres,
    "mysql": MySQL,
    "mariadb": MySQL,
    "sqlite": SQLite,
}
_EXAMPLE = "postgresql://user:password@host/database"

# Their warnings about a broken connection name its host and user.
for _logger in ("psycopg", "sqlalchemy.pool.impl.NullPool.source"):
    logging.getLogger(_logger).disabled = True


def variable_of(connection: str) -> str:
    return f"{PREFIX}CONNECTION_{connection.upper()}"


@contextmanager
def connected(project: Project, name: str) -> Iterator[Database]:
    """Connect, and yield the database in one read-only transaction."""
    variable = variable_of(name)
    url = _url(project, variable)
    kind = _KINDS.get(url.get_backend_name(), Database)
    try:
        connection = _engine(kind, kind.engine_url(url, project.root)).connect()
    except PiiAssetsError:
        raise
    except Exception as error:  # a wrong option in the URL can raise anything
        raise explain(error, variable) from None
    try:
        with explained(connection, variable):
            yield kind(connection, variable)
    finally:
        # Hangs up without a rollback, which a lost connection could not take.
        connection.invalidate()
        connection.close()


def _url(project: Project, variable: str) -> sa.URL:
    if not (text := variables_of(project.root).get(variable)):
        raise UsageError(f"{variable} is not set. Set it to a URL such as {_EXAMPLE}.")
    try:
        return sa.make_url(text.strip())
    except (sa.exc.ArgumentError, ValueError):
        raise UsageError(
            f"{variable} holds no URL like {_EXAMPLE}. In a password, write @ as %40."
        ) from None


def _engine(kind: type[Database], url: sa.URL) -> sa.Engine:
    create = partial(sa.create_engine, url, poolclass=sa.NullPool, pool_logging_name="source")
    if kind.extra:
        with needing(f"A {kind.__name__} connection", kind.extra):
            return create()
    try:
        return create()
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        missing = getattr(error, "name", None) or "SQLAlchemy dialect"
        raise DatabaseError(
            f"Its URL needs a driver that is not installed ({missing}). Install that."
        ) from None
