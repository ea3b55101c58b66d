"""Turn what somebody asks to erase, or to lift, into an entry of the list."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Self

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ledger.uses import checked_reference
from pii_assets.subjects.erased_list import ErasedList, Mark, Request, SharedKeyChoice
from pii_assets.subjects.identifiers import ASKED, fields_named, part_of
from pii_assets.subjects.links import ANY_TABLES_KEY, Links
from pii_assets.subjects.people import doubt_about
from pii_assets.subjects.spellings import Spellings, Value, readings


@dataclass(frozen=True)
class Erasure:
    field_name: str
    values: list[str] = field(repr=False)
    lift: bool = False
    shared_key: SharedKeyChoice | None = None
    reference: str = ""

    @classmethod
    def checked(
        cls,
        links: Links,
        name: str,
        lines: Collection[str],
        lift: bool,
        shared_key: SharedKeyChoice | None,
        reference: str = "",
    ) -> Self:
        check_field(links, name)
        values = list(dict.fromkeys(filter(None, (x.lstrip("\ufeff").strip() for x in lines))))
        if not values:
            raise UsageError("There is no value. Give one after the field, or one a line on stdin.")
        if any(unicodedata.category(c) in ("Cc", "Cs") for value in values for c in value):
            raise UsageError("A value holds control characters or is not UTF-8. Give plain text.")
        return cls(name, values, lift, shared_key, checked_reference(reference, values))

    def request(self, links: Links, spellings: Spellings, erased: ErasedList) -> Request:
        fields = fields_named(links.entities, self.field_name).items()
        values = list(readings(self.values, (part_of(links.entities[e], f) for e, f in fields)))
        marks = {
            mark
            for given, value in values
            for mark in spellings.marks(
                ASKED + self.field_name, [value], spellings.token(given)[:16]
            )
        }
        request = Request(field=self.field_name, values=len(self.values), reference=self.reference)
        if not marks:
            raise UsageError("A value is blank, or has only invisible characters. Check it.")
        if self.lift:
            listed = self._listed(links, erased, marks, [value for _, value in values])
            return request.model_copy(update={"is_lift": True, "lifted": listed})
        return request.model_copy(update={"marks": marks, "shared_key": self.shared_key})

    def _listed(
        self, links: Links, erased: ErasedList, marks: set[Mark], values: list[Value]
    ) -> set[tuple[str, str]]:
        """The listed requests and subjects that these values erased, or are the key of."""
        fields = fields_named(links.entities, self.field_name)
        tokens = {mark.token for mark in marks}
        lowered = {erased.key.token(value.written.lower()) for value in values}

        def is_meant(mark: Mark) -> bool:
            if mark.token not in (tokens | lowered if mark.form == "lower_case" else tokens):
                return False
            if mark.scope.startswith(ASKED):
                asked = fields_named(links.entities, mark.scope.removeprefix(ASKED))
                return not fields.items().isdisjoint(asked.items())
            return mark.scope.split(":")[1] in fields

        if not (subjects := {mark.subject for mark in erased.marks if is_meant(mark)}):
            raise PiiAssetsError(
                f"Nobody on the list has that {self.field_name}. Use the field and value that "
                "erased them."
            )
        return {(r.id, subject) for r in erased.requests for subject in r.subjects & subjects}


def check_field(links: Links, name: str) -> None:
    """Refuse an unknown or ambiguous field.

    An unknown name is not quoted, since the user may have typed a value in its place.
    """
    found = fields_named(links.entities, name)
    if not found:
        known = {f for e in links.entities.values() for f in (*e.primary_key, *e.treatments)}
        raise UsageError(
            f"No entity has that field. Name one of: {', '.join(sorted(known)) or 'none yet'}."
        )
    if name.lower() in ANY_TABLES_KEY and len(found) > 1:
        raise UsageError(
            f"`{name}` means other people in each of {', '.join(found)}. "
            f"Name the entity too, as in `{min(found)}.{name}`."
        )
    for link in links:
        if link.owns and link.owner in found and (doubt := doubt_about(links, link)):
            raise UsageError(doubt)
