"""The tests of an entity's fields, as they stand in its generated dbt properties."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from pii_assets.modelling import spelling
from pii_assets.schema.data_tests import name_and_keys
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import file_of
from pii_assets.warehouse.tables import PII, POOL


def field_tests(
    entities: Mapping[str, EntitySchema], entity: EntitySchema, layer: str
) -> dict[str, dict[str, Any]]:
    """The dbt properties of each column of a layer that has tests."""
    columns: dict[str, dict[str, Any]] = {}
    for test_layer, column, test in _placed(entities, entity):
        if test_layer == layer:
            empty = {"quote": not spelling.is_bare(column), "data_tests": []}
            columns.setdefault(column, empty)["data_tests"].append(test)
    return columns


def _placed(
    entities: Mapping[str, EntitySchema], entity: EntitySchema
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """A test reads the field before its mask, unless it compares the field with tokens."""
    by_ref = {f"ref({q}{name}{q})": other for name, other in entities.items() for q in "'\""}
    for field in entity.fields:
        for test in field.data_tests:
            token = field.name in entity.treatments and entity.published_name(field.name)
            name, keys = name_and_keys(test)
            arguments = keys.get("arguments") or keys
            to = str(arguments.get("to", "")).strip("{} ").replace(" ", "")
            layer, column = PII, field.name
            other = by_ref.get(to)
            if other and any(arguments.get("field") == own.name for own in other.fields):
                arguments = arguments | {"to": f"ref('{other.entity_name}_pii')"}
                keys = keys | {"arguments": arguments} if "arguments" in keys else arguments
            elif token and to and "_pii" not in to:
                layer, column = POOL, token
            yield layer, column, {name: keys}


def files_with_tests(dbt_folder: Path) -> Iterator[str]:
    for path in dbt_folder.glob("models/*/generated/*.yml"):
        if b" data_tests:" in path.read_bytes():
            yield str(path.relative_to(dbt_folder))


def remove_tests(properties: Path) -> None:
    content = yaml.safe_load(properties.read_bytes())
    for column in content["models"][0]["columns"]:
        column.pop("data_tests", None)
    properties.write_text(yaml.safe_dump(content), "utf-8")


def entity_file_of(properties: str) -> str:
    return file_of(Path(properties).stem.removesuffix("_pii"))
