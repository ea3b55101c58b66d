"""Two changes that make Dagster's storage quicker to open and to write. Check them on upgrades."""

from typing import Any

import sqlalchemy
from alembic.config import Config
from alembic.script import ScriptDirectory

from pii_assets.project.folder import STATE

_read_migrations = ScriptDirectory.from_config
_migrations: dict[str, ScriptDirectory] = {}


def take_shortcuts() -> None:
    sqlalchemy.event.listen(sqlalchemy.Engine, "do_connect", _connect_with_few_syncs)
    ScriptDirectory.from_config = _migrations_read_once  # type: ignore[method-assign]


def _migrations_read_once(config: Config) -> ScriptDirectory:
    """Dagster would load all its migrations twice for each file that it makes, as for each run."""
    folder = config.get_main_option("script_location", "")
    if not folder.startswith("dagster:"):
        return _read_migrations(config)
    return _migrations.setdefault(folder, _read_migrations(config))  # it loads them on first use


def _connect_with_few_syncs(dialect: Any, _: object, args: list[Any], options: Any) -> Any:
    """Open the files of a project's Dagster storage so that a commit does not wait for the disk.

    With a write-ahead log, a power cut can then lose the last events but break nothing.
    """
    if dialect.name != "sqlite" or f"/{STATE}/dagster/" not in str(args[0]):
        return None
    connection = dialect.connect(*args, **options)
    connection.executescript("pragma synchronous = normal; pragma journal_mode = wal")
    return connection
