"""Which foreign keys say whose a row is. An erasure follows those, and must follow no other."""

from collections.abc import Collection

from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.headings import ROLES, STAFF, Heading, is_thing, topic_of, vocabulary
from pii_assets.subjects.links import Link, Links, is_mere_namesake
from pii_assets.subjects.people import is_table_of_people, signs_of_a_person

_EDITS = vocabulary("""
    updated modified changed edited approved reviewed deleted assigned closed verified processed
    handled invited referred referrer voided retired cancelled canceled archived removed locked
""")
_EDITORS = vocabulary("editor modifier updater")
_ENTRIES = vocabulary("by creator created entered")


def may_own(key: Link) -> bool:
    """Whether a key may lead to a row's owner, and not just to whoever edited or entered it."""
    field = Heading.of((" ".join(key.fields),))
    return not (field.says(_EDITS) or (field.says({"by"}) and is_thing(key.entity)))


def staff_stamps(keys: Collection[Link]) -> set[Link]:
    """The keys, such as `created_by`, that only say which of the staff entered or handled a row.

    Whoever enters other people's records is staff. Elsewhere, a row is its creator's.
    """
    stamps = {key for key in keys if Heading.of((" ".join(key.fields),)).says(_ENTRIES)}
    rest = [key for key in keys if key not in stamps and may_own(key)]
    staff = set()
    for stamp in stamps:
        about = {stamp.entity, *(key.owner for key in rest if key.entity == stamp.entity)}
        if stamp.owner not in about and any(map(_are_subjects, about)):
            staff.add(stamp.owner)
    of_others = {key.entity for key in rest if key.owner not in staff and _are_subjects(key.owner)}
    handlers = {key for key in rest if key.entity in of_others and not is_to_anybody(key)}
    return {key for key in stamps | handlers if key.owner in staff}


def is_ruled_out(links: Links, link: Link, keys: Collection[Link], every: Collection[Link]) -> bool:
    """Whether the table's foreign keys or other links speak against one of `every`."""
    entity, owner = links.entities[link.entity], links.entities[link.owner]
    if entity.connection and _is_to_nobody(links, link):
        return True
    # A post is its owner's, and not also that of the user who last edited it.
    if _is_of_an_edit(link) and any(x.owner == link.owner and not _is_of_an_edit(x) for x in every):
        return True
    if link not in keys:
        is_chance = link.fields == link.to and is_mere_namesake(entity, owner)
        return is_chance or any(key.fields == link.fields for key in keys)
    is_lookup = _is_a_lookup(links, link.owner)
    if not may_own(link) or (is_lookup and _are_subjects(link.entity)):
        return True
    # An order's line is the buyer's, and not also that of whoever sells the product.
    return (is_lookup or is_thing(link.owner)) and any(
        may_own(x) and not is_thing(x.owner) and not _is_a_lookup(links, x.owner) for x in every
    )


def shows_its_owner(links: Links, key: Link) -> bool:
    """Whether a row with names in it is still its owner's, as an order is its buyer's."""
    if is_thing(key.owner):
        return is_thing(key.entity)
    is_staff = Heading.of((" ".join([*key.fields, topic_of(key.owner)]),)).says(STAFF)
    is_person = is_table_of_people(links, key.owner) or has_a_name(links.entities[key.owner])
    return not is_staff and (is_person or bool(links.owners(key.owner)))


def has_a_name(entity: EntitySchema) -> bool:
    """Whether it has a name or an email, by which a request can find the person."""
    return not {"NAME", "EMAIL"}.isdisjoint(signs_of_a_person(entity))


def is_to_anybody(key: Link) -> bool:
    """Whether its field and its owner both name a person with no role, as `user_id` does."""
    names = (" ".join(key.fields), topic_of(key.owner))
    return all(Heading.of((name,)).says({"user", "person", "account"}) for name in names)


def _is_to_nobody(links: Links, link: Link, seen: tuple[str, ...] = ()) -> bool:
    """Whether it ends at a category or an organisation, whose contact does not own its things."""
    onward = (x for x in links.owners(link.owner) if may_own(x) and x.owner not in seen)
    if not all(_is_to_nobody(links, x, (*seen, link.owner)) for x in onward):
        return False
    if is_thing(link.owner):
        return True
    if not is_thing(link.entity) or is_table_of_people(links, link.owner):
        return False
    owner = links.entities[link.owner]
    names = (field for field, found in owner.own_treatments.items() if found.kind == "NAME")
    return not signs_of_a_person(owner) or any(Heading.of((n,)).says({"contact"}) for n in names)


def _is_a_lookup(links: Links, name: str) -> bool:
    """Whether only masks for review suggest that a table, or an owner of it, is about people."""
    tables = {name, *links.all_owners(name)}
    fields = (field for table in tables for field in links.entities[table].fields)
    has_pii = any(f.is_pii is not False and (f.pii_type or f.named_kind) for f in fields)
    return not (has_pii or any(Heading.of_topic(table).says(ROLES) for table in tables))


def _is_of_an_edit(link: Link) -> bool:
    return Heading.of((" ".join(link.fields),)).says(_EDITS | _EDITORS)


def _are_subjects(entity: str) -> bool:
    topic = Heading.of_topic(entity)
    return topic.says(ROLES) and not topic.says(STAFF)
