"""Keep the trail away from other people who have, or had, one of the person's keys."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import date

from pii_assets.phrases import span_of
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.erased_list import Mark
from pii_assets.subjects.identifiers import ASKED
from pii_assets.subjects.likeness import Profile, look_different
from pii_assets.subjects.search import Hit
from pii_assets.subjects.spellings import Value
from pii_assets.subjects.trail import PlacesOf, Trail


@dataclass(frozen=True)
class SharedKey:
    entity: EntitySchema
    subject: str
    marks: set[Mark]
    days: set[date]
    is_asked_for: bool = False
    """The request gave this very key, so leaving it out is no choice."""
    is_in_doubt: bool = True
    """Whether some record stays or goes depending on whose the key is."""

    @property
    def problem(self) -> str:
        return (
            f"In {self.entity.entity_name}, the records under one "
            f"{', '.join(self.entity.primary_key)} look like those of different people "
            f"({span_of(sorted(self.days))})."
        )


def follow_one_person(trail: Trail, names: Collection[str], places_of: PlacesOf) -> list[SharedKey]:
    """Follow the trail, leaving out shared keys. Returns those that the user has yet to judge."""
    choices = trail.erased.choices
    doubts: list[SharedKey] = []
    while True:
        trail.follow(names, places_of)
        shared = [key for key in _shared_keys(trail) if choices.get(key.subject) != "all"]
        doubts += [
            key
            for key in shared
            if key.is_asked_for or (key.is_in_doubt and key.subject not in choices)
        ]
        marks = {mark for key in shared if not key.is_asked_for for mark in key.marks}
        if marks <= trail.left_out:
            return doubts
        trail.left_out |= marks


def _shared_keys(trail: Trail) -> Iterator[SharedKey]:
    for name, found in trail.found.items():
        entity = trail.links.entities[name]
        raw = [hit for place, hits in found if not place.hashed for hit in hits]
        for values, subject, hits in _by_key(trail, entity, raw):
            # A record that has the value itself is the person's, whatever else it holds.
            by_key = [h for h in hits if all(i.fields == entity.primary_key for i in h.marks)]
            matched = [item for hit in by_key for item in hit.marks]
            if any(item.is_direct for item in matched):
                profiles = [trail.profile(entity, hit) for hit in hits]
                if look_different([*profiles, _remembered(trail, entity, subject)]):
                    marks, days = _marks(trail, entity, values, subject), {h.day for h in hits}
                    is_asked_for = any(item.scope.startswith(ASKED) for item in matched)
                    yield SharedKey(entity, subject, marks, days, is_asked_for)
        for values, subject, hits in _by_key(trail, entity, trail.strangers[name]):
            marks, days = _marks(trail, entity, values, subject), {hit.day for hit in hits}
            yield SharedKey(entity, subject, marks, days, is_in_doubt=_leads_on(trail, name, marks))


def _by_key(
    trail: Trail, entity: EntitySchema, hits: list[Hit]
) -> Iterator[tuple[set[tuple[Value, ...]], str, list[Hit]]]:
    """The spellings of one key, a subject, and that subject's hits under the key."""
    for key in trail.identifiers.key(entity):
        groups = defaultdict(list)
        for hit in hits:
            for subject in hit.subjects if hit.value_of(key) and not hit.is_element else ():
                groups[tuple(value.canonical for value in hit.value_of(key)), subject].append(hit)
        for (_, subject), group in groups.items():
            yield {hit.value_of(key) for hit in group}, subject, group


def _remembered(trail: Trail, entity: EntitySchema, subject: str) -> Profile:
    """What the list knows of the person. With a `delivery`, a key is declared to stay theirs."""
    signs = (sign for request in trail.erased.requests for sign in request.signs)
    return frozenset(
        (s.kind, s.token) for s in signs if s.subject == subject and not entity.delivery
    )


def _marks(
    trail: Trail, entity: EntitySchema, spellings: set[tuple[Value, ...]], subject: str
) -> set[Mark]:
    keys = [*trail.identifiers.key(entity), *trail.identifiers.targets(entity)]
    return {
        mark._replace(form=form)
        for key in keys
        if key.fields == entity.primary_key
        for values in spellings
        for mark in trail.spellings.marks(key.scope, values, subject)
        for form in (mark.form, "lower_case")
    }


def _leads_on(trail: Trail, name: str, marks: set[Mark]) -> bool:
    """Whether another entity's record was found by these marks alone."""
    return any(
        all(matched <= marks for matched in hit.marks.values())
        for other, found in trail.found.items()
        if other != name
        for _, hits in found
        for hit in hits
    )
