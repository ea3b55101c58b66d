"""Where a project keeps things."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pii_assets.errors import UsageError
from pii_assets.project.bigquery_limits import check_fits_bigquery
from pii_assets.project.moved_state import check_moved_state
from pii_assets.project.settings import Settings, read_settings
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import read_entity

STATE = ".pii_assets"
_ENTITY_FILES = "[!.]*.y*ml"
_PYTHON_ENTITIES = "dbt_project/entities/generated"


@dataclass(frozen=True)
class Project:
    root: Path
    settings: Settings

    @classmethod
    def at(cls, folder: Path | str) -> Self:
        root = Path(folder).resolve()
        if not (root / "dbt_project" / "dbt_project.yml").is_file():
            raise UsageError(
                f"{root} is not a pii-assets project. Change to one, or make one with "
                "`pii-assets init DIR`."
            )
        project = cls(root, read_settings(root))
        if project.is_state_moved:
            check_moved_state(root / STATE, project.output, project.settings)
        return project

    @property
    def env(self) -> str:
        return self.settings.env

    @property
    def dbt(self) -> Path:
        return self.root / "dbt_project"

    @property
    def entity_folder(self) -> Path:
        return self.dbt / "entities"

    @cached_property
    def output(self) -> Path:
        """Where runs write all but the exports: the setting `state`, or the project's folder."""
        return (self.root / Path(self.settings.state or ".").expanduser()).resolve()

    @property
    def is_state_moved(self) -> bool:
        return self.output != self.root.resolve()

    @property
    def state_may_be_lost(self) -> bool:
        """Whether each run may get a new, empty folder, so that only the warehouse lasts."""
        return self.is_state_moved and self.settings.warehouse == "bigquery"

    @property
    def dbt_build(self) -> Path:
        """The dbt project with its generated files, on which dbt works."""
        return self.state / self.dbt.name if self.is_state_moved else self.dbt

    @property
    def generated(self) -> Path:
        """The folder of what is written for editors and for other dbt projects."""
        return self.output / self.dbt.name / "generated"

    @property
    def python_entities(self) -> Path:
        return self.output / _PYTHON_ENTITIES

    @property
    def warehouse(self) -> Path:
        return self.output / "warehouse" / self.env

    @cached_property
    def state(self) -> Path:
        """Private and git-ignored: the key, Dagster's storage, unsent alerts and caches."""
        folder = self.output / STATE
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @property
    def transfers(self) -> Path:
        """Holds the scratch folders: files that are on their way, unpacked or decrypted."""
        return self.state / "transfers" / self.env

    @property
    def entity_files(self) -> list[Path]:
        """All entity files. With `state` set, those made in Python are read from there."""
        files = sorted(self.entity_folder.rglob(_ENTITY_FILES))
        if self.is_state_moved and self.python_entities.is_dir():
            files = [file for file in files if file.parent != self.root / _PYTHON_ENTITIES]
            files += sorted(self.python_entities.glob(_ENTITY_FILES))
        return files

    @cached_property
    def entities(self) -> dict[str, EntitySchema]:
        """The entities as written. `Links.entities` adds the masks that linked fields take."""
        found: dict[str, EntitySchema] = {}
        for path in self.entity_files:
            if path.stem in found:
                raise UsageError(f"{self.shown(path)}: {path.stem} is described twice. Keep one.")
            found[path.stem] = read_entity(path, self.shown(path))
            if self.settings.warehouse == "bigquery":
                check_fits_bigquery(found[path.stem], self.shown(path))
        return found

    def file_of(self, entity: str) -> Path | None:
        return next((path for path in self.entity_files if path.stem == entity), None)

    def shown(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()
