"""The entity file that `add` starts from: none, one with only a few keys, or a whole one."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pii_assets.errors import UsageError
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import read_entity, read_yaml, validated

_ANY_FIELDS = [{"name": "any", "field_type": "STRING"}]


class EntityFile:
    def __init__(self, project: Project, name: str, *, reads_a_table: bool = False) -> None:
        validated(EntitySchema, {"entity_name": name, "fields": _ANY_FIELDS}, "--name")
        self.project, self.name = project, name
        self._all = {path.stem: path for path in project.entity_files}
        self.path = self._all.get(name, project.entity_folder / f"{name}.yml")
        self.shown = project.shown(self.path)
        self.content = read_yaml(self.path, self.shown) if self.path.exists() else {}
        self.text = self.path.read_bytes().decode("utf-8-sig") if self.path.exists() else ""
        self.entity = read_entity(self.path, self.shown) if self.content.get("fields") else None
        self.keys = self._keys()
        if self.keys["source_table"] and not reads_a_table:
            raise UsageError(f"{self.shown} reads a table, not files. Choose another `--name`.")
        if not self.entity and any((project.dbt / "models").glob(f"*/**/{name}.sql")):
            raise UsageError(f"A model is named {name} already. Choose another `--name`.")

    def _keys(self) -> dict[str, Any]:
        """Its checked keys, with the defaults."""
        of_fields = dict.fromkeys(
            ("order_by", "delivery", "deleted_when", "snapshot_files", "belongs_to")
        )
        unbound = {"primary_key": [], "fields": _ANY_FIELDS, **of_fields}
        content = {"entity_name": self.name} | self.content | unbound
        return validated(EntitySchema, content, self.shown).model_dump()

    def others(self) -> dict[str, EntitySchema]:
        """The project's other entities, less those that wait for their own `add`."""
        found = {}
        for name, path in self._all.items():
            with suppress(UsageError):
                found[name] = read_entity(path, path.name)
        return {name: entity for name, entity in found.items() if name != self.name}

    @property
    def _memory(self) -> Path:
        return self.project.state / f"drafted-{self.name}.json"

    def drafted_before(self) -> set[str]:
        """The paths that `add` has drafted before. If the file lacks one, the user removed it."""
        is_known = self.entity and self._memory.exists()
        return set(json.loads(self._memory.read_text())) if is_known else set()

    @contextmanager
    def replacing(self, text: str, drafted: Iterable[str]) -> Iterator[None]:
        """Write the text to the file if the block ends without an error."""
        offered = sorted(self.drafted_before().union(drafted))
        self.path.parent.mkdir(exist_ok=True)
        draft = self.path.with_name(f".{self.path.name}.part")
        try:
            draft.write_bytes(text.encode())
            validated(EntitySchema, read_yaml(draft, self.shown), self.shown)
            yield
            if text != self.text:
                draft.replace(self.path)
            self._memory.write_text(json.dumps(offered))
        finally:
            draft.unlink(missing_ok=True)
