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
    for field in entity.fields:
        for test in field.data_tests:
            name, keys = name_and_keys(test)
            arguments = keys.get("arguments") or keys
            its_layer, column, changes = _place(entities, entity, field.name, arguments)
            if its_layer == layer:
                arguments = arguments | changes
                keys = keys | {"arguments": arguments} if keys.get("arguments") else arguments
                empty = {"quote": not spelling.is_bare(column), "data_tests": []}
                columns.setdefault(column, empty)["data_tests"].append({name: keys})
    return columns


def _place(
    entities: Mapping[str, EntitySchema],
    entity: EntitySchema,
    field: str,
    arguments: dict[str, Any],
) -> tuple[str, str, dict[str, str]]:
    """The layer and column of a field's test, and the arguments that change there.

    It reads the field before its mask, unless the rows that it is compared with are masked.
    """
    to = str(arguments.get("to", "")).strip("{} ").replace(" ", "").replace('"', "'")
    other = entities.get(to.removeprefix("ref('").removesuffix("')"))
    own, target = entity.published_name(field), arguments.get("field")
    if other and target in [each.name for each in other.fields]:
        theirs = other.published_name(target)
        is_alike = entity.treatments.get(field) == other.treatments.get(target)
        if other.retention.restricted and own and theirs and is_alike:  # its raw rows go early
            return POOL, own, {"field": spelling.column(theirs)}
        return (
            PII,
            field,
            {"to": f"ref('{other.entity_name}_pii')", "field": spelling.column(target)},
        )
    if own and field in entity.treatments and to and not to.endswith("_pii')"):
        return POOL, own, {}
    return PII, field, {}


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
