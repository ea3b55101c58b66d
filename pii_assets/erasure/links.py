"""How each entity's records lead to a person."""

from pii_assets.errors import UsageError
from pii_assets.modelling.graph import ANY_TABLES_KEY, linked_entities
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.lifecycle import Link
from pii_assets.schema.paths import folded


def links_of(project: Project) -> dict[str, list[Link]]:
    """Every entity's links, declared or implied, each with its `to` filled in."""
    entities = project.entities
    links = {
        name: [_checked(project, entity, link) for link in entity.belongs_to or []]
        for name, entity in entities.items()
    }
    undeclared = [entity for entity in entities.values() if entity.belongs_to is None]
    for entity in undeclared:
        links[entity.entity_name] = list(map(_by_key, linked_entities(project.entities, entity)))
    # A payment follows its account even if accounts hold no PII of their own.
    while implied := [
        (entity, _by_key(owner))
        for entity in undeclared
        for name, owner in entities.items()
        if links[name] and _has_key_of(entity, owner)
        if _by_key(owner) not in links[entity.entity_name]
    ]:
        for entity, link in implied:
            links[entity.entity_name].append(link)
    return links


def _by_key(owner: EntitySchema) -> Link:
    return Link(entity=owner.entity_name, fields=owner.primary_key, to=owner.primary_key)


def _has_key_of(entity: EntitySchema, owner: EntitySchema) -> bool:
    return (
        entity is not owner
        and not {name.lower() for name in owner.primary_key} <= ANY_TABLES_KEY
        and {field.name for field in entity.fields}.issuperset(owner.primary_key)
    )


def _checked(project: Project, entity: EntitySchema, link: Link) -> Link:
    place = f"dbt_project/entities/{entity.entity_name}.yml: belongs_to"
    owner = project.entities.get(link.entity)
    if owner is None or owner is entity:
        raise UsageError(f"{place}: {link.entity} is no other entity here. Name one that is.")
    to = link.to or owner.primary_key
    if len(to) != len(link.fields) or not {field.name for field in owner.fields}.issuperset(to):
        raise UsageError(
            f"{place}: `fields` must pair up with the key of {link.entity}. "
            "Otherwise list the fields of it that they pair up with under `to`."
        )
    return link.model_copy(update={"to": to})


def fields_named(project: Project, name: str) -> dict[str, str]:
    """The field that `email` or `customers.email` means in each entity, also once renamed."""
    owner, _, rest = name.partition(".")
    entities = project.entities
    if rest and owner in entities:
        entities, name = {owner: entities[owner]}, rest
    found = {}
    for entity in entities.values():
        own = [field for field in entity.fields if folded((field.name,)) == folded((name,))]
        renamed = [
            field
            for field in entity.fields
            if folded((name,)) in (folded((path,)) for path in field.paths)
        ]
        if fields := own or renamed:
            found[entity.entity_name] = fields[0].name
    return found


def check_field(project: Project, name: str) -> None:
    """The name is not repeated unless it is a field's: a value may stand in its place."""
    found = fields_named(project, name)
    if not found:
        known = {
            field
            for entity in project.entities.values()
            for field in (*entity.primary_key, *entity.treatments)
        }
        raise UsageError(
            f"No entity has that field. Name one of: {', '.join(sorted(known)) or 'none yet'}."
        )
    if name.lower() in ANY_TABLES_KEY and len(found) > 1:
        raise UsageError(
            f"`{name}` means other people in each of {', '.join(found)}. "
            f"Name the entity too, as in `{min(found)}.{name}`."
        )
    for entity in project.entities.values():
        for owner in linked_entities(project.entities, entity):
            if owner.entity_name in found and (doubt := doubt_about(entity, owner)):
                raise UsageError(doubt)


def doubt_about(entity: EntitySchema, owner: EntitySchema) -> str:
    """What the user has to settle before an implied link may take records away, if anything."""
    if entity.belongs_to is not None or not _may_be_other_people(entity, owner):
        return ""
    name, key = owner.entity_name, ", ".join(owner.primary_key)
    return (
        f"dbt_project/entities/{entity.entity_name}.yml: its records have {key}, but may be people "
        f"in their own right. Add `belongs_to: []` if they stay when a record of {name} is erased, "
        f"or else `belongs_to: [{{entity: {name}, fields: [{key}]}}]`."
    )


def _may_be_other_people(entity: EntitySchema, owner: EntitySchema) -> bool:
    """As customers are, who have the `employee_id` of their adviser or the key of their store."""
    if not set(entity.primary_key).isdisjoint(owner.primary_key):
        return False
    signs = signs_of_a_person(entity)
    if {"NAME", "EMAIL"}.isdisjoint(signs_of_a_person(owner)):
        # The owner is a thing, so these cannot be copies of its own name or email.
        return bool(signs)
    is_person = signs.count("NAME") > 1 or ("NAME" in signs and ("DOB" in signs or "SSN" in signs))
    return bool(entity.primary_key) and is_person


def signs_of_a_person(entity: EntitySchema) -> list[str]:
    kinds = (treatment.kind for treatment in entity.treatments.values())
    return [kind for kind in kinds if kind in ("NAME", "EMAIL", "PHONE", "SSN", "DOB")]
