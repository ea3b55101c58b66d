"""Whom each entity's rows are about. The gate, marts, erasure and the report all ask here."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pydantic import ValidationError

from pii_assets.catalogue import kind_of_name, words_of
from pii_assets.errors import UsageError
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import IDS, topic_of
from pii_assets.schema.lifecycle import BelongsTo
from pii_assets.schema.masks import HASHES
from pii_assets.schema.treatment import Treatment

ANY_TABLES_KEY = {"id", "_id", "key", "uuid"}
"""Two tables that both call their key so are not about the same people."""


@dataclass(frozen=True)
class Link:
    """Some fields of an entity that hold the values of `to` in its owner."""

    entity: str
    fields: tuple[str, ...]
    owner: str
    to: tuple[str, ...]
    owns: bool = True
    """False for a key that `belongs_to` leaves out. It is protected, but erasure stops at it."""


Chain = tuple[Link, ...]


class Links:
    """`belongs_to`, or by default each column that has the name of another entity's key."""

    def __init__(self, entities: Mapping[str, EntitySchema]) -> None:
        self._written = entities
        self._links = {
            name: [self._declared(entity, item) for item in entity.belongs_to or []]
            for name, entity in entities.items()
        }
        self._declared_owners = {link.owner for link in self}
        # A payment follows its account even if accounts hold no PII of their own.
        while new := [link for link in self._by_key_name() if link not in self._links[link.entity]]:
            for link in new:
                self._links[link.entity].append(link)
        self.entities = {name: self._with_masks(entity) for name, entity in entities.items()}
        """The entities, in which each linked field has the mask of the field that it points at."""

    def __iter__(self) -> Iterator[Link]:
        return (link for links in self._links.values() for link in links)

    def of(self, entity: str) -> list[Link]:
        return self._links[entity]

    def owners(self, entity: str) -> list[Link]:
        """The links along which the entity's records go when their owner is erased."""
        return [link for link in self._links[entity] if link.owns]

    def all_owners(self, entity: str) -> set[str]:
        """The entities that its records belong to, directly or through others."""
        return {chain[-1].owner for chain in self.chains(entity) if chain[0].owns}

    def is_about_people(self, entity: str) -> bool:
        return self.can_own(entity) or bool(self._links[entity])

    def can_own(self, entity: str) -> bool:
        """Whether its records are people or people's things, so that its key leads to them."""
        has_pii = bool(self._written[entity].own_treatments)
        return has_pii or entity in self._declared_owners or bool(self.owners(entity))

    def is_address_book(self, entity: str) -> bool:
        """Whether it lists addresses, but has no key of those who live there. It owns nobody."""
        written = self._written[entity]
        if kind_of_name(topic_of(entity)) != "ADDRESS":
            return False
        people = (e for e in self._written.values() if e.own_treatments and e is not written)
        has_a_key = any(
            _has_a_distinctive_key(e) and _has_fields(written, e.primary_key) for e in people
        )
        return not has_a_key and all(item.to for item in written.belongs_to or [])

    def chains(self, entity: str, seen: tuple[str, ...] = ()) -> Iterator[Chain]:
        """Each way from an entity to another: payment to account, and on to the customer."""
        for link in self.owners(entity) if seen else self.of(entity):
            if link.owner not in seen:
                yield (link,)
                yield from ((link, *rest) for rest in self.chains(link.owner, (*seen, entity)))

    def _declared(self, entity: EntitySchema, item: BelongsTo) -> Link:
        place = f"{file_of(entity.entity_name)}: belongs_to"
        owner = self._written.get(item.entity)
        if owner is None or owner is entity:
            raise UsageError(f"{place}: {item.entity} is no other entity here. Name one that is.")
        to = item.to or owner.primary_key
        if len(to) != len(item.fields) or not _has_fields(owner, to):
            raise UsageError(
                f"{place}: `fields` must pair up with the key of {item.entity}. "
                "Otherwise list the fields of it that they pair up with under `to`."
            )
        return Link(entity.entity_name, tuple(item.fields), item.entity, tuple(to))

    def _by_key_name(self) -> Iterator[Link]:
        for name, owner in self._written.items():
            key = tuple(owner.primary_key)
            if not (_has_a_distinctive_key(owner) and self.can_own(name)):
                continue
            for entity in self._written.values():
                if entity is owner or not _has_fields(entity, owner.primary_key):
                    continue
                if is_mere_namesake(entity, owner):
                    continue
                link = Link(entity.entity_name, key, name, key)
                if entity.belongs_to is not None or self.is_address_book(name):
                    if owner.own_treatments and link not in self._links[link.entity]:
                        yield replace(link, owns=False)
                elif owner.own_treatments or entity.primary_key != owner.primary_key:
                    yield link

    def _with_masks(self, entity: EntitySchema) -> EntitySchema:
        name = entity.entity_name
        masks = {
            field: treatment
            for link in self.of(name)
            for field in link.fields
            if (treatment := self._treatment(name, field, ())) != entity.own_treatments.get(field)
            if treatment
        }
        try:
            return entity.with_masks(masks) if masks else entity
        except ValidationError as error:
            cause = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise UsageError(
                f"{file_of(name)}: {', '.join(masks)} takes the mask of the key that it points "
                f"at, and then {cause}."
            ) from None

    def _treatment(self, name: str, field: str, seen: tuple[str, ...]) -> Treatment | None:
        """A field's own treatment, or that of the field which it points at."""
        entity = self._written[name]
        own, chosen = entity.own_treatments.get(field), entity.field(field).named_masks
        for link in self.of(name):
            if field in link.fields and link.owner not in seen:
                target = link.to[link.fields.index(field)]
                if other := self._treatment(link.owner, target, (*seen, name)):
                    if chosen and chosen != ["SCRUB"]:
                        return Treatment.of(other.kind, other.risk, chosen)
                    if other.mask in HASHES or not own:
                        return replace(other, also=())
        return own


def file_of(entity: str) -> str:
    return f"dbt_project/entities/{entity}.yml"


def is_mere_namesake(entity: EntitySchema, owner: EntitySchema) -> bool:
    """Whether it has the name of the owner's key, as many tables of one database have `code`."""
    if not entity.connection or entity.connection != owner.connection:
        return False
    is_plain = IDS.issuperset(words_of(" ".join(owner.primary_key))) and _has_a_distinctive_key(
        owner
    )
    return is_plain and _has_fields(entity, owner.primary_key)


def _has_a_distinctive_key(entity: EntitySchema) -> bool:
    return not {field.lower() for field in entity.primary_key} <= ANY_TABLES_KEY


def _has_fields(entity: EntitySchema, names: list[str]) -> bool:
    return {field.name for field in entity.fields}.issuperset(names)
