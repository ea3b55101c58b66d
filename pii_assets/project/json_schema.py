"""The entity file's JSON Schema, with which editors complete and check it."""

import json
from functools import cache

from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema

EDITOR_HINT = "# yaml-language-server: $schema=../generated/entity.schema.json"


def write_json_schema(project: Project) -> None:
    path = project.generated / "entity.schema.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_json_schema(), encoding="utf-8")


@cache
def _json_schema() -> str:
    return json.dumps(EntitySchema.model_json_schema(), indent=1)
