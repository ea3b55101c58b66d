"""Entities made in Python are written as files too, so that every command knows them."""

from collections.abc import Iterable

import yaml

from pii_assets.atomic import write_atomically
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.schema.entity import EntitySchema


def write_python_entities(project: Project, entities: Iterable[EntitySchema]) -> None:
    """Write each entity as a file, and delete the files of those that are gone."""
    folder = project.python_entities
    wanted = {
        folder / f"{entity.entity_name}.yml": yaml.safe_dump(
            entity.model_dump(mode="json", exclude_defaults=True), sort_keys=False
        )
        for entity in entities
    }
    with locked(project, "dbt"):
        folder.mkdir(parents=True, exist_ok=True)
        for stale in set(folder.glob("*.yml")) - set(wanted):
            stale.unlink()
        for path, text in wanted.items():
            if path.exists() and path.read_text(encoding="utf-8") == text:
                continue  # the sensor would take a new time for a change, after every run
            write_atomically(path, text.encode())
