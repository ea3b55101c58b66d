"""Where a project keeps things."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from pii_assets.errors import UsageError
from pii_assets.project.bigquery_limits import check_fits_bigquery
from pii_assets.project.settings import Settings, read_settings
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import read_entity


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
        return cls(root, read_settings(root))

    @property
    def env(self) -> str:
        return self.settings.env

    @property
    def dbt(self) -> Path:
        return self.root / "dbt_project"

    @property
    def entity_folder(self) -> Path:
        return self.dbt / "entities"

    @property
    def warehouse(self) -> Path:
        return self.root / "warehouse" / self.env

    @cached_property
    def state(self) -> Path:
        """Private and git-ignored: the key, Dagster's storage, unsent alerts and caches."""
        folder = self.root / ".pii_assets"
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def transfers(self) -> Path:
        """Holds the scratch folders: files that are on their way, unpacked or decrypted."""
        return self.state / "transfers" / self.env

    @property
    def entity_files(self) -> list[Path]:
        return sorted(self.entity_folder.rglob("[!.]*.y*ml"))

    @cached_property
    def entities(self) -> dict[str, EntitySchema]:
        """As their files have them. `Links.entities` adds the masks that linked fields take."""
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
