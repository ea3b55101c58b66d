"""Guess whose each entity's records are, from the names and values of its columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from pii_assets.discovery.key_owners import (
    is_ruled_out,
    is_to_anybody,
    may_own,
    shows_its_owner,
    staff_stamps,
)
from pii_assets.discovery.rehearsal import Rows
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.lifecycle import BelongsTo
from pii_assets.subjects.key_columns import is_named, key_columns, possible_links
from pii_assets.subjects.links import Link, Links
from pii_assets.subjects.people import (
    is_beside_the_owner,
    is_table_of_people,
    leads_to_a_subject,
    may_be_other_people,
    signs_of_a_person,
)
from pii_assets.warehouse.base import Warehouse

BY_DEFAULT = "its name"


@dataclass(frozen=True)
class Guess:
    belongs_to: list[BelongsTo]
    why: str


class LinkGuesser:
    def __init__(
        self,
        warehouse: Warehouse,
        entities: Mapping[str, EntitySchema],
        rows_of: Callable[[str], Rows],
        foreign_keys: Mapping[Link, str],
    ) -> None:
        self._foreign_keys = foreign_keys
        """Each with its evidence."""
        self._warehouse = warehouse
        self._entities = entities
        self._rows_of = rows_of
        self._found: dict[str, dict[Link, str]] = defaultdict(dict)
        """Each link that holds, with its evidence."""
        self._tried: set[Link] = set()
        self._stamps = staff_stamps(foreign_keys)

    def guesses(self, undecided: Collection[str]) -> dict[str, Guess]:
        """Guess links for those of `undecided` whose default links are too few or wrong."""
        # People come last, so that of two tables with one key the other points at them.
        order = sorted(undecided, key=lambda name: len(signs_of_a_person(self._entities[name])))
        for name in order:
            if self._entities[name].belongs_to:
                self._found[name] = dict.fromkeys(self._still_likely(name), "an earlier guess")
        self._entities = {**self._entities, **{name: self._with(name, None) for name in order}}
        # A table that has just got an owner can own others in turn.
        while sum(map(self._follow_keys, order)) or sum(map(self._search, order)):
            pass
        for name in filter(self._links().is_address_book, order):
            self._found[name] |= self._residents(self._links(), name)
        links, dead_ends = self._links(), set[str]()
        self._stamps |= staff_stamps([*links, *self._foreign_keys])
        while True:
            guesses = {name: g for name in order if (g := self._guess(links, name, dead_ends))}
            # A table with no PII that turns out to be nobody's leads to nobody.
            empty = (name for name, guess in guesses.items() if not guess.belongs_to)
            found = {name for name in empty if not self._entities[name].own_treatments}
            if found <= dead_ends:
                return guesses
            dead_ends |= found

    def _still_likely(self, name: str) -> list[Link]:
        """Its guessed links, less any whose field names an entity that has been added since."""
        unlinked = Links({**self._entities, name: self._with(name, None)})
        named = {link.fields for link in possible_links(unlinked, name) if is_named(link)}
        earlier = Links(self._entities).owners(name)
        return [link for link in earlier if is_named(link) or link.fields not in named]

    def _residents(self, links: Links, name: str) -> dict[Link, str]:
        """An address belongs to the people who have its key, if no two of them have the same.

        If none shares one, it belongs to their purchases and the like in the same way.
        """
        uses = [x for x in (*links, *self._foreign_keys) if x.owner == name and len(x.fields) == 1]
        of_people = [x for x in uses if is_table_of_people(links, x.entity)]
        own = [x for x in of_people if self._is_unique(x.entity, *x.fields)]
        if own == of_people:
            own += [x for x in uses if x not in of_people and self._has_one_owner(links, x)]
        return {Link(name, x.to, x.entity, x.fields): f"its use in {x.entity}" for x in own}

    def _has_one_owner(self, links: Links, use: Link) -> bool:
        """Whether the records that point at one address are all the same person's."""
        rows, quoted = self._rows_of(use.entity), self._warehouse.quoted
        owners = [
            x for x in links.owners(use.entity) if may_own(x) and leads_to_a_subject(links, x)
        ]
        fields = dict.fromkeys(field for link in (use, *owners) for field in link.fields)
        if not owners or not rows.has(fields):
            return False
        address = quoted(use.fields[0])
        return self._warehouse.rows(
            f"select count(distinct {address}) = count({address}) "
            f"from (select distinct {', '.join(map(quoted, fields))} from {rows.table})"
        ) == [(True,)]

    def _with(self, name: str, links: Collection[Link] | None) -> EntitySchema:
        belongs_to = None if links is None else list(map(self._written, links))
        return self._entities[name].model_copy(update={"belongs_to": belongs_to})

    def _written(self, link: Link) -> BelongsTo:
        is_to_key = list(link.to) == self._entities[link.owner].primary_key
        return BelongsTo(
            entity=link.owner, fields=list(link.fields), to=[] if is_to_key else list(link.to)
        )

    def _links(self) -> Links:
        linked = {name: self._with(name, found) for name, found in self._found.items() if found}
        return Links({**self._entities, **linked})

    def _follow_keys(self, name: str) -> bool:
        """Take its foreign keys that lead to people. Returns whether there was a new one."""
        keys = [k for k in self._foreign_keys if k.entity == name != k.owner]
        keys = [key for key in keys if key not in self._stamps]
        if not (keys := [key for key in keys if key not in self._tried and may_own(key)]):
            return False
        links = self._links()
        keys = [k for k in keys if links.can_own(k.owner) and not links.is_address_book(k.owner)]
        self._tried.update(keys)
        self._found[name] |= {k: self._foreign_keys[k] for k in _without_circles(links, keys)}
        return bool(keys)

    def _search(self, name: str) -> bool:
        """Search an entity's columns for links. Returns whether it found a new one."""
        links = self._links()
        possible = [
            link
            for link in possible_links(links, name, self._keys(links))
            if link not in self._tried
        ]
        possible = _without_circles(links, possible)
        self._tried.update(possible)
        if not possible or not (own := self._rows_of(name)).columns:
            return False
        owners = {
            x.owner: rows.table for x in possible if (rows := self._rows_of(x.owner)).has(x.to)
        }
        possible = [link for link in possible if own.has(link.fields)]
        columns = key_columns(self._warehouse, self._entities[name], own.table, possible, owners)
        sure = [c for c in columns if c.shared or self._entities[c.link.owner].primary_key]
        best = {c.link.fields: c for c in sorted(sure, key=lambda column: column.shared)}
        if best:
            self._found[name] |= {
                link: BY_DEFAULT for link in links.owners(name) if link not in self._found[name]
            }
            self._found[name] |= {column.link: column.evidence for column in best.values()}
        return bool(best)

    def _keys(self, links: Links) -> dict[str, str]:
        """Each primary key. In a table of people that has none, a unique first column stands in."""
        keys = {}
        for name, entity in links.entities.items():
            first = entity.fields[0].name
            if len(entity.primary_key) == 1:
                keys[name] = entity.primary_key[0]
            elif (
                not entity.primary_key
                and signs_of_a_person(entity)
                and self._is_unique(name, first)
            ):
                keys[name] = first
        return keys

    def _is_unique(self, name: str, field: str) -> bool:
        rows, column = self._rows_of(name), self._warehouse.quoted(field)
        select = f"select count(distinct {column}) = count({column}) from {rows.table}"
        return rows.has([field]) and self._warehouse.rows(select) == [(True,)]

    def _is_same_person(self, key: Link) -> bool:
        """Whether a key is one to one with a person, as a patient's own `user_id` is."""
        is_single = len(key.fields) == 1 and is_to_anybody(key)
        return is_single and self._is_unique(key.entity, *key.fields)

    def _guess(self, links: Links, name: str, dead_ends: set[str]) -> Guess | None:
        by_name = (link for link in links.of(name) if not links.is_address_book(link.owner))
        every = {replace(link, owns=True): BY_DEFAULT for link in by_name} | self._found[name]
        keys = [key for key in self._foreign_keys if key.entity == name]
        open_links = [link for link in every if not is_ruled_out(links, link, keys, every)]
        open_links = [link for link in open_links if link not in self._stamps]
        open_links = [x for x in open_links if not (x in keys and x.owner in dead_ends)]
        others = [link for link in open_links if may_be_other_people(links, link)]
        others = [link for link in others if not (link in keys and self._is_same_person(link))]
        if links.is_address_book(name):
            others = [link for link in others if link not in self._residents(links, name)]
        if not is_table_of_people(links, name):
            others = [x for x in others if not (x in keys and shows_its_owner(links, x))]
            if others and not set(others) <= set(keys):
                return None  # only the user can say, and a run or an erasure asks them to
        kept = [
            x
            for x in open_links
            if x not in others and not is_beside_the_owner(links, x, open_links)
        ]
        if not self._found[name] and len(kept) == len(every):
            return None
        return Guess(list(map(self._written, kept)), "; ".join(_reasons(every, kept)))


def _without_circles(links: Links, new: Iterable[Link]) -> list[Link]:
    return [x for x in new if all(c[-1].owner != x.entity for c in links.chains(x.owner))]


def _reasons(every: Mapping[Link, str], kept: Collection[Link]) -> Iterator[str]:
    for link, evidence in every.items():
        fields = ", ".join(link.fields)
        yield f"{fields} by {evidence}" if link in kept else f"not the {link.owner} in {fields}"
