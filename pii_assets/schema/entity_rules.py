"""Refuse an entity whose keys contradict each other."""

from collections import Counter
from typing import TYPE_CHECKING

from pii_assets.schema.deletes import DELETED, typed_values
from pii_assets.schema.paths import array_of, steps_of

if TYPE_CHECKING:
    from pii_assets.schema.entity import EntitySchema


def check_entity(entity: "EntitySchema") -> None:
    """Raise a ValueError for the first broken rule."""
    _check_fields(entity)
    _check_quasi_identifiers(entity)
    _check_key(entity)
    _check_delivery(entity)
    _check_files(entity)
    _check_connection(entity)
    _check_links(entity)


def _check_fields(entity: "EntitySchema") -> None:
    _refuse_twins([field.name for field in entity.fields], "two fields are named", "rename one")
    _refuse_twins(
        [column.name for column in entity.published],
        "two datapool columns would be named",
        "give one a `publish_as` or a `target`",
    )
    innermost = entity.array
    for field in entity.fields:
        array = array_of(steps_of(field.paths[0]))
        if innermost[: len(array)] != array:
            raise ValueError(
                f"field {field.name} lies in a second array, which would multiply the rows; "
                "give that array an entity of its own"
            )


def _check_quasi_identifiers(entity: "EntitySchema") -> None:
    if not entity.quasi_columns and entity.k_anonymity:
        raise ValueError("`k_anonymity` has no column to blank; list `quasi_identifiers`")


def _check_key(entity: "EntitySchema") -> None:
    depths = {field.name: field.depth for field in entity.fields}
    order = [entity.order_by] if entity.order_by else []
    deleted = [entity.deleted_when.field] if entity.deleted_when else []
    named = {"primary_key": entity.primary_key, "order_by": order, "deleted_when": deleted}
    for key, names in named.items():
        for name in names:
            if name not in depths:
                raise ValueError(f"`{key}` names {name}, which is not a field; declare it")
            if depths[name]:
                raise ValueError(f"`{key}` is about the record, but {name} is in an array")
    if (entity.order_by or entity.delivery == "changes") and not entity.primary_key:
        raise ValueError("`order_by` and `delivery: changes` need a `primary_key`; add one")
    if entity.delivery == "changes" and not entity.published_key:
        raise ValueError("`delivery: changes` needs its key in the datapool; mask it as TOKEN")
    if entity.delivery == "changes" and entity.order_by in entity.treatments:
        raise ValueError(f"`order_by` needs a field that is not PII, unlike {entity.order_by}")


def _check_delivery(entity: "EntitySchema") -> None:
    if entity.snapshot_files and entity.delivery != "snapshot":
        raise ValueError("`snapshot_files` needs `delivery: snapshot`; add that")
    if not (rule := entity.deleted_when):
        return
    if entity.delivery != "changes" and (rule.truncate_values or not entity.delivery):
        raise ValueError("`deleted_when` needs `delivery: changes`; add that")
    typed_values(entity.field(rule.field), [*rule.values, *rule.truncate_values])
    names = [field.name for field in entity.fields] + [column.name for column in entity.published]
    if DELETED in map(str.lower, names):
        raise ValueError(
            f"`deleted_when` adds the column {DELETED}; give that field another name, and "
            f"`path: {DELETED}`"
        )


def _check_files(entity: "EntitySchema") -> None:
    if entity.files and entity.source_table:
        raise ValueError("`files` and `source_table` are two sources; keep one")
    if entity.files and entity.retention.landing:
        raise ValueError("`files` are never deleted, so remove `landing` from `retention`")


def _check_connection(entity: "EntitySchema") -> None:
    if entity.connection and not entity.source_table:
        raise ValueError("`connection` needs `source_table`; name the table to read")


def _check_links(entity: "EntitySchema") -> None:
    linking = {name for link in entity.belongs_to or [] for name in link.fields}
    if unknown := linking - {field.name for field in entity.fields}:
        raise ValueError(f"`belongs_to` names {min(unknown)}, which is not a field; declare it")


def _refuse_twins(names: list[str], problem: str, fix: str) -> None:
    for name, count in Counter(name.lower() for name in names).items():
        if count > 1:
            raise ValueError(f"{problem} {name}; {fix}")
