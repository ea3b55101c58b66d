"""The files of the dbt project that its users wrote or installed."""

from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from pii_assets.errors import UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.generate import GENERATED

_FOLDERS = {
    "model-paths": "models",
    "macro-paths": "macros",
    "test-paths": "tests",
    "seed-paths": "seeds",
    "snapshot-paths": "snapshots",
    "analysis-paths": "analyses",
}
_PACKAGE_LISTS = ("packages.yml", "dependencies.yml")


class DbtFiles:
    """Each file is known by its path from the dbt project's folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._settings_text = (folder / "dbt_project.yml").read_bytes()
        try:
            self._settings: dict[str, Any] = dict(yaml.load(self._settings_text, yaml.CSafeLoader))
        except (yaml.YAMLError, TypeError, ValueError):
            raise UsageError("dbt_project/dbt_project.yml cannot be read. Mend the YAML.") from None

    @cached_property
    def own(self) -> dict[str, bytes]:
        """All that dbt parses. The installed packages are one entry, their folder."""
        files = {name: text for key in _FOLDERS for name, text in self._under(key).items()}
        lists = [self._folder / name for name in _PACKAGE_LISTS]
        files |= {path.name: path.read_bytes() for path in lists if path.is_file()}
        if self.installed:
            files[self._packages] = fingerprint(self.installed).encode()
        return files

    @cached_property
    def context(self) -> str:
        """A fingerprint of what may shape any model's or test's SQL: macros, packages, settings."""
        generic = {name: text for name, text in self._tests.items() if name not in self.singular}
        packages = self.own.get(self._packages)
        return fingerprint(self._settings_text, self._under("macro-paths"), generic, packages)

    @cached_property
    def singular(self) -> dict[str, bytes]:
        """The files of singular tests."""
        others = tuple(
            f"{folder}/{name}/"
            for folder in self._folders("test-paths")
            for name in ("generic", "fixtures")
        )
        tests = self._tests.items()
        return {n: text for n, text in tests if n.endswith(".sql") and not n.startswith(others)}

    @cached_property
    def installed(self) -> dict[str, bytes]:
        """The packages' files. A local package is a link, which a search does not follow."""
        return {
            f"{package.name}/{path.relative_to(package)}": path.read_bytes()
            for package in sorted((self._folder / self._packages).glob("*"))
            for path in sorted(package.glob("**/*.*"))
            if path.suffix in (".sql", ".yml", ".yaml", ".csv") and path.is_file()
            if path.relative_to(package).parts[0] != "target"
        }

    @property
    def _packages(self) -> str:
        return str(self._settings.get("packages-install-path", "dbt_packages"))

    @cached_property
    def _tests(self) -> dict[str, bytes]:
        return self._under("test-paths")

    def _folders(self, key: str) -> list[Path]:
        return [Path(str(name)) for name in self._settings.get(key) or [_FOLDERS[key]]]

    def _under(self, key: str) -> dict[str, bytes]:
        return {
            str(folder / inside): path.read_bytes()
            for folder in self._folders(key)
            for path in sorted((self._folder / folder).rglob("*.*"))
            for inside in [path.relative_to(self._folder / folder)]
            if path.is_file() and GENERATED not in inside.parts
        }
