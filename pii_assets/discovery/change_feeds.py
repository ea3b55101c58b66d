"""Draft the keys of an entity whose records mark deletes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pii_assets.discovery.delete_markers import Marker, find_marker
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.field_names import spelt
from pii_assets.discovery.fields import DraftField
from pii_assets.discovery.likely_key import named_as_key
from pii_assets.discovery.survey import Survey
from pii_assets.discovery.verdicts import Verdict
from pii_assets.reading import UnreadableFile
from pii_assets.schema.debezium import in_before


def with_marker_explained(found: Survey) -> Survey:
    """Judge the marker and the order to be harmless: a position in a log can look like an id."""
    if not (marker := find_marker(found.columns, found.envelope)):
        return found
    explained = {marker.cells.path: Verdict(None, "it marks deletes")}
    if marker.order:
        explained[marker.order.path] = Verdict(None, "it orders the changes")
    pairs = zip(found.columns, found.verdicts, strict=True)
    return replace(found, verdicts=[explained.get(cells.path, v) for cells, v in pairs])


def deleted_when(marker: Marker, fields: Sequence[DraftField]) -> dict[str, Any]:
    name = next(field.name for field in fields if field.cells.path == marker.cells.path)
    return {"field": name, **marker.values}


def feed_keys(
    base: EntityFile, found: Survey, fields: list[DraftField], notes: list[str]
) -> dict[str, Any]:
    """Return the entity's keys, and give its key's fields their paths in a delete."""
    envelope = found.envelope
    if not (marker := find_marker([field.cells for field in fields], envelope)):
        return {}
    _refuse_unusable(found)
    rule = deleted_when(marker, fields)
    named = (f for table in (base.name, *envelope.tables) for f in named_as_key(table, fields))
    usable = [field.name for field in named if field.keys.get("mask") in (None, "TOKEN")]
    if not (key := base.content.get("primary_key") or usable[:1]):
        if envelope.op:
            raise UnreadableFile(
                "it holds Debezium's change events, which do not say what the table's key is. "
                "In the entity file, set `primary_key: [...]`."
            )
        notes.append(
            f"{rule['field']} seems to mark deleted records. For a `_current` view without them, "
            "set `primary_key`, `delivery` and `deleted_when`."
        )
        return {}
    for place, field in enumerate(fields):
        if field.name in key and envelope.op:
            paths = [spelt(field.cells.path), spelt(in_before(field.cells.path))]
            fields[place] = replace(field, keys=field.keys | {"path": paths})
    order = [f.name for f in fields if marker.order and f.cells.path == marker.order.path]
    notes.append(
        f"Guessed that {rule['field']} marks deletes: datapool.{base.name}_current leaves them out."
        + ("" if envelope.op else " If each day holds everyone, set `delivery: snapshot`.")
    )
    return {
        "primary_key": key,
        "delivery": "changes",
        "order_by": next(iter(order), None),
        "deleted_when": rule,
    }


def _refuse_unusable(found: Survey) -> None:
    if len(found.envelope.tables) > 1:
        raise UnreadableFile(
            "it holds the changes of several tables, whose keys would be mixed up. Deliver a "
            "file for each table."
        )
    if any(cells.path == found.envelope.row for cells in found.columns):
        raise UnreadableFile(
            "it holds only deletes, which do not show the table's columns. First add a file that "
            "has other changes."
        )
