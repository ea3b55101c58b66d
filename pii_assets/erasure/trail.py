"""Follow a person from one value to their keys, and from those to all their records."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import product

from pii_assets.erasure.identifiers import PERSON, Identifier, Identifiers
from pii_assets.erasure.mark_query import SEPARATOR
from pii_assets.erasure.places import Place, model_place, places_of
from pii_assets.erasure.register import Mark, Register, token_of
from pii_assets.erasure.search import Hit, Search, usable
from pii_assets.errors import UsageError
from pii_assets.pipeline.state import State
from pii_assets.project.folder import Project
from pii_assets.project.key import find_key
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import POOL, TableId

Found = list[tuple[Place, list[Hit]]]


class Spellings:
    """A value as it was delivered, and as each hash that the datapool may hold in its place."""

    def __init__(self, project: Project, register: Register) -> None:
        self._register = register
        self._key = find_key(project)
        treatments = (t for entity in project.entities.values() for t in entity.treatments.values())
        self._digests = {treatment.mask.lower() for treatment in treatments} & {"sha256", "sha512"}

    def marks(self, scope: str, value: str, subject: str) -> Iterator[Mark]:
        for parts in product(*map(self._of_part, value.split(SEPARATOR))):
            yield Mark(scope, self._register.token(SEPARATOR.join(parts)), subject)

    def _of_part(self, text: str) -> set[str]:
        cases = (text.encode(), text.lower().encode())
        digests = {hashlib.new(name, case).hexdigest() for name in self._digests for case in cases}
        return {text, *digests, *([token_of(self._key, text)] if self._key else [])}


class Trail:
    def __init__(self, state: State, register: Register, marks: Collection[Mark]) -> None:
        self._state = state
        self._spellings = Spellings(state.project, register)
        self.marks = set(marks)
        self.identifiers = Identifiers(state.project, {mark.scope for mark in marks})
        self.search = Search(state.warehouse, register.key)
        self.search.look_for(self.marks)
        self.found: dict[str, Found] = {}
        """The generated tables of each entity that the trail reaches, with their rows."""
        self._keys: dict[str, dict[tuple[TableId, str], set[str]]] = defaultdict(dict)

    def matching(self, entity: EntitySchema) -> list[Identifier]:
        scopes = {mark.scope for mark in self.marks}
        return [item for item in self.identifiers.matching(entity) if item.scope in scopes]

    def fields(self, entity: EntitySchema) -> list[str]:
        identifiers = [*self.identifiers.matching(entity), *self._telling(entity)]
        return list(dict.fromkeys(field for item in identifiers for field in item.fields))

    def _telling(self, entity: EntitySchema) -> list[Identifier]:
        naming = (item for choice in self.identifiers.naming(entity) for item in choice)
        return [*self.identifiers.targets(entity), *naming]

    def follow(self) -> None:
        """Search each entity again for as long as there are new marks that count in it."""
        entities, links = self._state.project.entities, self.identifiers.links
        searched = dict.fromkeys(sorted(entities, key=lambda name: len(links[name])), 0)
        while name := next((n for n in searched if self._marks_in(n) > searched[n]), None):
            searched[name] = self._marks_in(name)
            places = places_of(self._state, entities[name], self.fields(entities[name]))
            self.found[name] = [(place, self.examine(place)) for place in places]

    def _marks_in(self, name: str) -> int:
        scopes = {i.scope for i in self.identifiers.matching(self._state.project.entities[name])}
        return sum(mark.scope in scopes for mark in self.marks)

    def examine(self, place: Place) -> list[Hit]:
        """The person's rows in one place. What they tell of the person joins the marks."""
        entity = place.entity
        hits = self.search.hits(place, self.matching(entity), self._telling(entity))
        for hit in hits:
            if all(doubts := [identifier.doubt for identifier in hit.subjects]):
                raise UsageError(doubts[0])
        lessons = {lesson for hit in hits for lesson in self._lessons(entity, hit)}
        for scope, value, subject in lessons:
            if scope.startswith(PERSON):
                self._keys[subject].setdefault((place.table, scope), set()).add(value.lower())
        if new := {m for lesson in lessons for m in self._spellings.marks(*lesson)} - self.marks:
            self.marks |= new
            self.search.look_for(new)
        return hits

    def _lessons(self, entity: EntitySchema, hit: Hit) -> Iterator[tuple[str, str, str]]:
        """The scope, value and subject of each mark that these rows lead to."""
        for matched, subjects in hit.subjects.items():
            telling = self.identifiers.targets(entity)
            if matched.is_direct:
                telling += self._naming(entity, hit)
            if matched.of_element:  # one member of a household does not lead to the household
                telling = [identifier for identifier in telling if identifier.of_element]
            for identifier in telling:
                if value := hit.values.get(identifier):
                    yield from ((identifier.scope, value, subject) for subject in subjects)

    def _naming(self, entity: EntitySchema, hit: Hit) -> list[Identifier]:
        """The first way to name the person for which these rows have every value."""
        for choice in self.identifiers.naming(entity):
            if all(hit.values.get(identifier) for identifier in choice):
                return choice
        return []

    @cached_property
    def in_models(self) -> Found:
        """The hand-written tables, also of deleted models, with something to know the person by."""
        entities, found = self._state.project.entities, []
        models = [t for t in self._state.ledger.notes if t.layer == POOL and t.name not in entities]
        for model, entity in product(models, map(entities.__getitem__, self.found)):
            place = model_place(self._state, model, entity, self.fields(entity))
            if not entity.legal_hold and (matching := usable(place, self.matching(entity))):
                found.append((place, self.search.hits(place, matching)))
        return found

    @property
    def people(self) -> int:
        """How many keys of people match. A value with records but no such key counts as one."""
        entities, links = self._state.project.entities, self.identifiers.links
        of_people = {PERSON + n for n, e in entities.items() if e.delivery or not links[n]}
        hits = (hit for found in self.found.values() for _, hits in found for hit in hits)
        people = set()
        for subject in {s for hit in hits for subjects in hit.subjects.values() for s in subjects}:
            keys = [
                {(scope, key) for key in keys}
                for (_, scope), keys in self._keys[subject].items()
                if scope in of_people
            ]
            people |= max(keys, key=len, default={("", subject)})
        return len(people)
