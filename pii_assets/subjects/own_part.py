"""Cut a delivered record down to what is one person's."""

import json
from collections.abc import Sequence
from typing import Any

from pii_assets.catalogue import kind_in_table_of_people, kind_of_name
from pii_assets.redaction import redact
from pii_assets.schema.debezium import ROW_PLACES, in_before
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.paths import ELEMENT, Steps, folded, steps_of
from pii_assets.subjects.other_people import Share
from pii_assets.subjects.places import VERSION
from pii_assets.subjects.search import Hit

WITHHELD = "[withheld: it may be about somebody else]"


class OwnPart:
    """`hits` are those of one record: one for each element or version that is the person's."""

    def __init__(self, entity: EntitySchema, hits: Sequence[Hit], share: Share) -> None:
        self._share = share
        paths = [(steps_of(path), f.name) for f in entity.fields for path in f.paths]
        paths += [(in_before(steps), name) for steps, name in paths]
        self._fields = {folded(steps): name for steps, name in paths}
        self._containers = {folded(s[:n]) for s, _ in paths for n in range(len(s))}
        versions = {hit.texts.get(VERSION) for hit in hits}
        # A row that changed hands was somebody else's before the change, or is after it.
        self._other_versions = {
            (*payload, version)
            for *payload, _ in ROW_PLACES
            for version in ("before", "after")
            if None not in versions and version not in versions
        }
        self._is_element = all(hit.is_element for hit in hits)
        self._element_texts = {
            hit.texts[field]
            for hit in hits
            for item in hit.marks
            for field in item.fields
            if entity.field(field).depth
        }

    def of(self, node: Any, steps: Steps = ()) -> Any:
        place = folded(steps)
        if node in (None, "", [], {}):
            return node
        if steps in self._other_versions:
            return WITHHELD
        if field := self._fields.get(place):
            return WITHHELD if field in self._share.others else node
        if isinstance(node, dict) and place in self._containers:
            return {key: self.of(value, (*steps, key)) for key, value in node.items()}
        if isinstance(node, list) and place in self._containers:
            items = filter(self._holds_them, node) if self._is_element else node
            return [self.of(item, (*steps, ELEMENT)) for item in items]
        return node if self._is_own(node, steps) else WITHHELD

    def _holds_them(self, node: Any) -> bool:
        if isinstance(node, dict | list):
            return any(map(self._holds_them, node.values() if isinstance(node, dict) else node))
        return (node.strip() if isinstance(node, str) else json.dumps(node)) in self._element_texts

    def _is_own(self, value: Any, steps: Steps) -> bool:
        """Judge an undeclared value, of which nothing is known but its name and its looks."""
        if isinstance(value, dict | list) or not steps or self._share.is_anothers(" ".join(steps)):
            return False
        is_inside = ELEMENT in steps
        if not (is_inside if self._is_element else not self._share.is_shared):
            return False
        if kind_of_name(steps[-1]) or kind_in_table_of_people(steps[-1]):
            return is_inside == self._is_element
        return redact(str(value)) == str(value)
