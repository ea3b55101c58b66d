"""Follow a person from one value to their keys, and from those to all their records."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial

from pii_assets.errors import UsageError
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.erased_list import ErasedList, Mark, Sign
from pii_assets.subjects.identifiers import (
    PERSON,
    Identifier,
    Identifiers,
    Part,
    owner_scope,
    part_of,
)
from pii_assets.subjects.likeness import OWNER, WEIGHTS, Profile, profile_of
from pii_assets.subjects.links import Links
from pii_assets.subjects.places import Place
from pii_assets.subjects.search import Answers, Hit, Search
from pii_assets.subjects.spellings import Spellings, Value
from pii_assets.warehouse.base import Warehouse

Found = list[tuple[Place, list[Hit]]]
PlacesOf = Callable[[EntitySchema, list[str]], Iterable[Place]]
"""From an entity and the fields to read, to the tables to search."""


class Trail:
    """The search for some people: the marks known so far, and the rows found by them."""

    def __init__(
        self,
        warehouse: Warehouse,
        links: Links,
        erased: ErasedList,
        spellings: Spellings,
        marks: Collection[Mark],
    ) -> None:
        self.links = links
        self.erased = erased
        self.spellings = spellings
        self.search = Search(warehouse, erased.key)
        self.identifiers = Identifiers(links, {mark.scope for mark in marks})
        self._detours = {n: self.identifiers.detours(e) for n, e in links.entities.items()}
        self.first_marks = set(marks)
        self._start = {*marks, *self._as_owners(marks)}
        self.marks: set[Mark] = set()
        self._scopes: set[tuple[str, str]] = set()
        """Each scope with each subject that has a mark in it."""
        choices, left_out = erased.choices, (m for r in erased.requests for m in r.left_out)
        self.left_out = {mark for mark in left_out if choices.get(mark.subject) != "all"}
        self.found: dict[str, Found] = {}
        """The tables of each entity that the trail reaches, with the person's rows."""
        self.strangers: dict[str, list[Hit]] = {}
        """Records under one of the person's keys that name another owner."""

    def _as_owners(self, marks: Collection[Mark]) -> Iterator[Mark]:
        """Each person's key as an owner's mark too, for links declared after their erasure."""
        for mark in marks:
            if entity := self.links.entities.get(mark.scope.removeprefix(PERSON)):
                yield mark._replace(scope=owner_scope(entity.entity_name, entity.primary_key))

    def follow(self, names: Iterable[str], places_of: PlacesOf) -> None:
        """Search these entities, each again for as long as there are new marks that count in it."""
        self.marks, self.found, self.strangers = self._start - self.left_out, {}, {}
        self._look_for_marks()
        searched = dict.fromkeys(sorted(names, key=lambda name: len(self.links.owners(name))), 0)
        answers = Answers()
        while name := next((n for n in searched if self._marks_in(n) > searched[n]), None):
            searched[name], self.strangers[name] = self._marks_in(name), []
            entity = self.links.entities[name]
            # The lake is the slowest to search, so it comes last, when most marks are known.
            places = list(places_of(entity, self.fields(entity)))[::-1]
            self.found[name] = [(place, self._examine(place, answers)) for place in places][::-1]

    def hits_in(self, place: Place) -> list[Hit]:
        """The person's rows in a table, without following them any further."""
        hits = self.search.hits(
            place, self.identifiers.matching(place.entity), self._parts(place.entity)
        )
        return [hit for hit in hits if not self._is_a_strangers(place.entity, hit)]

    def can_find_in(self, place: Place) -> bool:
        return bool(place.usable(self.search.marked(self.identifiers.matching(place.entity))))

    def fields(self, entity: EntitySchema) -> list[str]:
        return list(dict.fromkeys(part.field for part in self._parts(entity)))

    def profile(self, entity: EntitySchema, hit: Hit) -> Profile:
        return profile_of(hit.values, self._signs_in(entity), self.spellings.token)

    @property
    def signs(self) -> set[Sign]:
        """The signs in the raw records that match the person directly."""
        return {
            Sign(kind, token, subject)
            for found in self.found.values()
            for place, hits in found
            for hit in hits
            if not place.hashed and not hit.is_element and any(i.is_direct for i in hit.marks)
            for kind, token in self.profile(place.entity, hit)
            for subject in hit.subjects
            if kind != OWNER
        }

    @property
    def people(self) -> int:
        """How many keys of people match. A value with records but no such key counts as one."""
        keys: dict[str, dict[object, set[object]]] = {}
        for name, found in self.found.items():
            # Many hits match by the same identifiers, and the answer walks the links.
            person = cache(partial(self.identifiers.person, self.links.entities[name]))
            for place, hit in ((place, hit) for place, hits in found for hit in hits):
                direct = tuple(item for item in hit.marks if item.is_direct)
                for subject in hit.subjects:
                    by_table = keys.setdefault(subject, defaultdict(set))
                    for key in person(direct) if direct else ():
                        if hit.value_of(key):
                            canonical = tuple(value.canonical for value in hit.value_of(key))
                            by_table[place.table].add((name, canonical))
        most = (max(found.values(), key=len, default={s}) for s, found in keys.items())
        return len(set[object]().union(*most))

    def _marks_in(self, name: str) -> int:
        scopes = {item.scope for item in self.identifiers.matching(self.links.entities[name])}
        return sum(mark.scope in scopes for mark in self.marks)

    def _signs_in(self, entity: EntitySchema) -> dict[Part, str]:
        parts = (part_of(entity, name) for name in entity.own_treatments)
        own = {p: p.kind for p in parts if p.kind in WEIGHTS and not entity.field(p.field).depth}
        signs = own | {
            part: OWNER for item in self.identifiers.owners(entity) for part in item.parts
        }
        return {part: kind for part, kind in signs.items() if part.field not in entity.primary_key}

    def _parts(self, entity: EntitySchema) -> list[Part]:
        naming = (item for choice in self.identifiers.naming(entity) for item in choice)
        read = [*self.identifiers.matching(entity), *self.identifiers.targets(entity), *naming]
        return [*(part for item in read for part in item.parts), *self._signs_in(entity)]

    def _examine(self, place: Place, answers: Answers) -> list[Hit]:
        """The person's rows in one table. What they say of the person joins the marks."""
        entity, own = place.entity, list[Hit]()
        matching = self.identifiers.matching(entity)
        for hit in self.search.hits(place, matching, self._parts(entity), answers):
            if all(doubts := [identifier.doubt for identifier in hit.marks]):
                raise UsageError(doubts[0])
            is_strangers = self._is_a_strangers(entity, hit)
            (self.strangers[entity.entity_name] if is_strangers else own).append(hit)
        leads = {lead for hit in own for lead in self._leads(entity, hit)}
        marks = {
            mark._replace(form="old_token") if is_old_token else mark
            for scope, values, subject, is_old_token in leads
            for mark in self.spellings.marks(scope, values, subject)
        }
        if new := marks - self.left_out - self.marks:
            self.marks |= new
            self._look_for_marks()
        return own

    def _look_for_marks(self) -> None:
        self.search.look_for(self.marks)
        self._scopes = {(mark.scope, mark.subject) for mark in self.marks | self.left_out}

    def _is_a_strangers(self, entity: EntitySchema, hit: Hit) -> bool:
        """Whether the rows name another owner, as an account's do once it has changed hands."""
        owners, detours = self.identifiers.owners(entity), self._detours[entity.entity_name]

        def names_another(item: Identifier) -> bool:
            if item not in detours:
                return any(map(hit.value_of, owners))
            # A link to users says nothing against a patient who is not one of them.
            scopes = (link.scope for link in detours[item] if hit.value_of(link))
            return any((scope, who) in self._scopes for scope in scopes for who in hit.subjects)

        return all(not item.is_direct and names_another(item) for item in hit.marks)

    def _leads(
        self, entity: EntitySchema, hit: Hit
    ) -> Iterator[tuple[str, tuple[Value, ...], str, bool]]:
        """The scope, values and subject of each mark that these rows lead to.

        The fourth item says that the value is an old token, which today may be somebody else's.
        """
        for matched, marks in hit.marks.items():
            leads = self.identifiers.targets(entity)
            if matched.is_direct:  # its own spelling may be what a plain hash was made from
                leads += [matched, *self._naming(entity, hit)]
            if matched.of_element:  # one member of a household does not lead to the household
                leads = [identifier for identifier in leads if identifier.of_element]
            for identifier in leads:
                if values := hit.value_of(identifier):
                    is_same = identifier.fields == matched.fields
                    for mark in marks:
                        is_old_token = is_same and mark.form == "old_token"
                        yield identifier.scope, values, mark.subject, is_old_token

    def _naming(self, entity: EntitySchema, hit: Hit) -> list[Identifier]:
        """The first way to name the person for which these rows have every value."""
        choices = self.identifiers.naming(entity)
        return next((choice for choice in choices if all(map(hit.value_of, choice))), [])
