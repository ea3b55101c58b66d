"""The links that a database's catalogue does not declare, and the tables that are left without."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from pii_assets.catalogue import words_of
from pii_assets.discovery.draft import Draft
from pii_assets.discovery.key_owners import has_a_name
from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import IDS, ROLES, Heading, is_thing
from pii_assets.subjects.key_columns import is_beyond_chance
from pii_assets.subjects.links import Link, Links, is_mere_namesake
from pii_assets.subjects.people import is_table_of_people

_AUTHORS = {"author", "owner", "creator", "poster"}
_LOGINS = {"user", "account", "member", "person"}


def implied_keys(
    gate: Rehearsal, entities: Mapping[str, EntitySchema], declared: Collection[Link]
) -> Iterator[Link]:
    """Yield undeclared foreign keys, such as a `post_author` that holds users' keys."""
    taken = {(key.entity, field) for key in declared for field in key.fields}
    owners = {n: e for n, e in entities.items() if len(e.primary_key) == 1 and e.own_treatments}
    for name, entity in entities.items():
        for field in (f.name for f in entity.fields if (name, f.name) not in taken):
            links = [Link(name, (field,), n, (*e.primary_key,)) for n, e in owners.items()]
            links = [link for link in links if link.owner != name]
            for link in links:
                is_namesake = link.fields == link.to and is_mere_namesake(
                    entity, owners[link.owner]
                )
                if is_namesake and is_beyond_chance(*_overlap(gate, entities, link)):
                    yield link
            if _names_an_author(entities, name, field):
                yield from _to_the_users(gate, entities, links)


def link_notes(links: Links, drafts: Sequence[Draft]) -> Iterator[str]:
    """What the drafts do not show: masks that come by a link, and rows that no link reaches."""
    for draft in drafts:
        name, own = draft.base.name, draft.entity().treatments
        for link in links.of(name):
            for field, to in zip(link.fields, link.to, strict=True):
                if field not in own and field in links.entities[name].treatments:
                    yield f"{name}.{field} takes the mask of {link.owner}.{to}."
    if unlinked := [draft.base.name for draft in drafts if _is_unreached(links, draft.base.name)]:
        yield (
            f"No link says whose the rows of {', '.join(unlinked)} are, so `erase` will not reach "
            "them from a person. Where they are somebody's, write `belongs_to`."
        )


def _is_unreached(links: Links, name: str) -> bool:
    entity = links.entities[name]
    if links.owners(name) or is_table_of_people(links, name) or has_a_name(entity):
        return False
    return bool(entity.treatments) or any(_subject(f.name).says(ROLES) for f in entity.fields)


def _subject(field: str) -> Heading:
    """A field's last word other than "id": `author` for `post_author` and `author_id`."""
    return Heading.of(("".join([word for word in words_of(field) if word not in IDS][-1:]),))


def _names_an_author(entities: Mapping[str, EntitySchema], name: str, field: str) -> bool:
    """Whether a field names the user who wrote a row. A book's author is no user."""
    subject = _subject(field)
    if not subject.says(_AUTHORS) or is_thing(name):
        return False
    return not any(Heading.of_topic(other).says(set(subject.words)) for other in entities)


def _to_the_users(
    gate: Rehearsal, entities: Mapping[str, EntitySchema], links: Sequence[Link]
) -> list[Link]:
    """The link to the table of users, if the values fit. Of several, the same prefix decides."""
    links = [link for link in links if Heading.of_topic(link.owner).says(_LOGINS)]
    links = [x for x in links if x.owner.split("_")[0] == x.entity.split("_")[0]] or links
    if len(links) != 1:
        return []
    shared, total = _overlap(gate, entities, links[0])
    return links if shared > 0.9 * total else []


def _overlap(gate: Rehearsal, entities: Mapping[str, EntitySchema], link: Link) -> tuple[int, int]:
    """How many of the field's distinct values are keys, and how many it has. 0 is nobody."""
    own, theirs = gate.rows_of(entities[link.entity]), gate.rows_of(entities[link.owner])
    if not (own.has(link.fields) and theirs.has(link.to)):
        return 0, 0
    field, key = (f"{gate.quoted(name)}::varchar" for name in (*link.fields, *link.to))
    [(shared, total)] = gate.rows(
        f"select count(*) filter (cell in (select {key} from {theirs.table})), count(*) "
        f"from (select distinct {field} as cell from {own.table}) where cell <> '0'"
    )
    return shared, total
