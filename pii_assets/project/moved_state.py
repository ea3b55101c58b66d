"""Refuse a `state` folder that would lose something, or give something away."""

from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.project.settings import Settings

_IRREPLACEABLE = ("key", "erased.json", "withdrawn/*", "uses/*/*", "alerts/*/*/*.txt")
"""What the private folder has that no run can make again."""


def check_moved_state(private: Path, output: Path, settings: Settings) -> None:
    """Refuse a `state` inside a shared folder, or one that leaves the key or data behind.

    `private` is the project's own private folder, and `output` the one that `state` names.
    """
    root = private.parent
    for place in ("dbt_project", settings.exports.replace("{env}", settings.env)):
        if output.is_relative_to((root / Path(place).expanduser()).resolve()):
            raise UsageError(f"`state` holds raw data. Name a folder outside {place}/.")
    patterns = [f"{private.name}/{pattern}" for pattern in _IRREPLACEABLE]
    patterns += ["warehouse/*/*.duckdb"] if settings.warehouse == "duckdb" else []
    if left := next((path for pattern in patterns for path in root.glob(pattern)), None):
        raise UsageError(
            f"`state` is set, but {left.relative_to(root)} is still in the project's folder, where "
            f"nothing would read it. Move {private.name}/ and any warehouse/ into {output}/."
        )
