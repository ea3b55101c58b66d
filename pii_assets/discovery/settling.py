"""Finish drafts among the other entities: their links, and what the gate would say of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from pii_assets.discovery.link_files import LinkFiles
from pii_assets.discovery.link_guesses import Guess, LinkGuesser
from pii_assets.discovery.name_parts import made_from_names
from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.phrases import counted
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.treatment import UNNAMED_KIND
from pii_assets.subjects.links import Link, Links

if TYPE_CHECKING:
    from pii_assets.discovery.draft import Draft


def settle(
    gate: Rehearsal, drafts: Sequence[Draft], foreign_keys: Mapping[Link, str] | None = None
) -> Links:
    """Guess the links of the drafts and the other entities, and mask what the gate would block."""
    gate.drafted |= {draft.base.name: (draft.profile, draft.table) for draft in drafts}
    written = drafts[0].base.others() | {draft.base.name: draft.entity() for draft in drafts}
    personal = None
    # A table in which the gate finds its first PII can own others, so the links are guessed again.
    while personal != (personal := {name for name in written if written[name].own_treatments}):
        guesses = _guess_links(gate, written, foreign_keys or {}) if len(written) > 1 else {}
        links = Links(_entities(written, guesses))
        # Owners come first, since the values of theirs that are masked are sought in the others.
        depths = {name: max(map(len, links.chains(name)), default=0) for name in written}
        for draft in sorted(drafts, key=lambda draft: depths[draft.base.name]):
            draft.links = guesses
            _clear_linked(draft, links)
            _rehearse(gate, draft, written)
    for draft in drafts:
        draft.notes[:] = dict.fromkeys(draft.notes)
    return Links(_entities(written, guesses))


def _entities(
    written: Mapping[str, EntitySchema], guesses: Mapping[str, Guess]
) -> dict[str, EntitySchema]:
    """The entities with their guessed links, less those to entities that are not added yet."""
    entities = {}
    for name, entity in written.items():
        links = guesses[name].belongs_to if name in guesses else entity.belongs_to
        links = links and [link for link in links if link.entity in written]
        entities[name] = entity.model_copy(update={"belongs_to": links})
    return entities


def _guess_links(
    gate: Rehearsal, written: Mapping[str, EntitySchema], foreign_keys: Mapping[Link, str]
) -> dict[str, Guess]:
    files = LinkFiles(gate.project)
    guesser = LinkGuesser(
        gate, _entities(written, {}), lambda name: gate.rows_of(written[name]), foreign_keys
    )
    guesses = guesser.guesses([name for name in written if files.is_undecided(written[name])])
    return {n: guess for n, guess in guesses.items() if guess.belongs_to != written[n].belongs_to}


def _clear_linked(draft: Draft, links: Links) -> None:
    """Drop the review mask of a linked column, which takes the mask of its key instead."""
    owners = {name: link.owner for link in links.of(draft.base.name) for name in link.fields}
    for place, field in enumerate(draft.fields):
        if field.needs_review and field.name in owners:
            draft.fields[place] = field.unmasked(f"a key of {owners[field.name]}")


def _mask_made_from_names(gate: Rehearsal, draft: Draft) -> None:
    found = made_from_names(gate, draft.entity())
    for place, field in enumerate(draft.fields):
        if field.name in found:
            draft.fields[place] = field.masked(UNNAMED_KIND, "it is made from the name", "TOKEN")


def _rehearse(gate: Rehearsal, draft: Draft, written: dict[str, EntitySchema]) -> None:
    """Mask what the gate would object to. That makes more values known, so it is asked again."""
    _mask_made_from_names(gate, draft)
    while True:
        entity = written[draft.base.name] = draft.entity()
        findings = gate.findings(Links(_entities(written, draft.links)), entity.entity_name)
        by_column = {found.column: found for found in findings}
        if by_column.keys().isdisjoint(field.name for field in draft.fields):
            break
        for place, field in enumerate(draft.fields):
            if found := by_column.get(field.name):
                evidence = f"it repeats {found.copy_of}" if found.copy_of else "its values"
                mask = "TOKEN" if field.name in entity.primary_key else "REDACTED"
                draft.fields[place] = field.masked(found.kind, evidence, mask)
        if draft.keys.get("order_by") in by_column:
            del draft.keys["order_by"]
    draft.notes += [
        f"The gate will block this day: {name} holds {found.kind} in "
        f"{counted(found.cells, 'cell')}. Give that field a `mask`."
        for name, found in by_column.items()
    ]
    misfits = gate.misfits(entity) if draft.base.entity else {}
    draft.notes += [
        f"{name} is not a valid {entity.field(name).field_type} in {counted(cells, 'cell')}, so "
        "those records will be set aside. Check its `field_type`."
        for name, cells in misfits.items()
    ]
