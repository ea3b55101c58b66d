"""Take a person out of records that are still JSON: in the lake, in the rejects, or arriving."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any

from pii_assets.schema.debezium import ROW_PLACES
from pii_assets.schema.paths import ELEMENT, Steps, folded, steps_of
from pii_assets.schema.records import ERASED
from pii_assets.subjects.places import VERSION, Place
from pii_assets.subjects.search import Hit, RecordId
from pii_assets.warehouse.base import Warehouse

_ID = {"ingest_date": "DATE", "_arrival": "INTEGER", "_record": "INTEGER"}
_EDIT = _ID | {"is_erased": "BOOLEAN", "new_content": "STRING", "drops_envelope": "BOOLEAN"}
SAME_RECORD = " and ".join(f"old.{name} = edit.{name}" for name in _ID)


class Edits:
    """The changes that take a person out of one table of JSON records.

    An erased record keeps its row, with no content, so that the counts still add up.
    """

    def __init__(
        self,
        warehouse: Warehouse,
        place: Place,
        hits: Sequence[Hit],
        mentions: Mapping[RecordId, bool],
    ) -> None:
        self._warehouse = warehouse
        self.place = place
        self.mentions = mentions
        whole = (hit for hit in hits if not (hit.is_element or _is_before(hit)))
        self.erased = {hit.record for hit in whole if hit.record}
        self.erased |= {record for record, is_own in mentions.items() if is_own}
        self._elements: dict[RecordId, list[Hit]] = defaultdict(list)
        for hit in hits:
            if hit.record and hit.record not in self.erased:
                self._elements[hit.record].append(hit)
        self.records = {*self.erased, *self._elements, *mentions}
        self.days = {day for day, *_ in self.records}
        self.files = {(day, arrival) for day, arrival, _ in self.records}

    @cached_property
    def staged(self) -> str:
        """The relation that `new_values` reads as `edit`."""
        pruned = self._pruned()
        erased = self.erased | (self._elements.keys() - pruned.keys())
        return self._warehouse.stage_rows(
            _EDIT,
            (
                (*key, key in erased, pruned.get(key), key in erased or key in self.mentions)
                for key in self.records
            ),
        )

    def _pruned(self) -> dict[RecordId, str]:
        """Each record that holds several people, without the parts that are this person."""
        if not self._elements:
            return {}
        entity, pruned = self.place.entity, {}
        for record, content in contents_of(self._warehouse, self.place, self._elements).items():
            document = json.loads(content)
            for hit in self._elements[record]:
                if _is_before(hit):
                    _drop_before(document)
                    continue
                for identifier in hit.marks:
                    field = max(map(entity.field, identifier.fields), key=lambda f: f.depth)
                    for path in field.paths:
                        _prune(document, steps_of(path), hit.texts[field.name])
            if document != json.loads(content):
                text = json.dumps(document, ensure_ascii=False, separators=(",", ":"))
                pruned[record] = text
        return pruned


def contents_of(
    warehouse: Warehouse, place: Place, records: Collection[RecordId]
) -> dict[RecordId, str]:
    on_days = warehouse.on_days({day for day, *_ in records})
    rows = warehouse.rows(
        f"""
        select old.ingest_date, old._arrival, old._record, content
        from (select * from {place.records} where {on_days}) as old
        join {warehouse.stage_rows(_ID, records)} as edit on {SAME_RECORD}
        """
    )
    return {(day, arrival, record): content for day, arrival, record, content in rows}


def new_values(reason: str = "_reason") -> dict[str, str]:
    """What becomes of the columns of a record `old`, given its `edit` or none."""
    return {
        "content": "if(edit.is_erased, null, coalesce(edit.new_content, old.content))",
        reason: f"if(edit.is_erased, '{ERASED}', old.{reason})",
    }


NEW_ENVELOPE = {"_envelope": "if(edit.drops_envelope, null, old._envelope)"}


def _is_before(hit: Hit) -> bool:
    return hit.texts.get(VERSION) == "before"


def _drop_before(document: Any) -> None:
    """Remove the `before` image from a change event that has an `after`, which is another's."""
    for *payload, after in ROW_PLACES:
        event = document
        for step in payload:
            event = event.get(step) if isinstance(event, dict) else None
        if isinstance(event, dict) and event.get(after):
            event["before"] = None


def _prune(node: Any, steps: Steps, text: str | None) -> bool:
    """Drop the innermost elements that hold `text`. True if `node` itself has to go."""
    if not steps:
        return (node.strip() if isinstance(node, str) else json.dumps(node)) == text
    if steps[0] == ELEMENT and isinstance(node, list):
        node[:] = [item for item in node if not _prune(item, steps[1:], text)]
    elif isinstance(node, dict):
        alike = [key for key in node if folded((key,)) == folded(steps[:1])]
        return any(_prune(node[key], steps[1:], text) for key in alike)
    return False
