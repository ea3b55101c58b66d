"""Draft an entity for a file, or the fields that its entity lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pii_assets.discovery.change_feeds import feed_keys, with_marker_explained
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.field_types import Conventions
from pii_assets.discovery.fields import DraftField, draft_fields
from pii_assets.discovery.first_line import personal_kind
from pii_assets.discovery.likely_key import likely_key
from pii_assets.discovery.link_files import LinkFiles
from pii_assets.discovery.link_guesses import Guess, LinkGuesser
from pii_assets.discovery.nesting import wrapped_records
from pii_assets.discovery.new_columns import new_columns
from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.discovery.survey import RECORDS, Survey, survey
from pii_assets.phrases import counted
from pii_assets.reading import NOT_A_RECORD, FileProfile, ReadOptions, UnreadableFile
from pii_assets.reading.conventions import proven
from pii_assets.reading.file_conventions import FileConventions
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import validated
from pii_assets.schema.paths import Steps, path_of
from pii_assets.subjects.links import Link, Links
from pii_assets.warehouse.local import connect, guarded


@dataclass
class Draft:
    base: EntityFile
    profile: FileProfile
    keys: dict[str, Any]
    fields: list[DraftField]
    notes: list[str]
    links: dict[str, Guess]
    """For this entity or others."""
    records: str = RECORDS
    """The local table that has what was read."""

    def entity(self) -> EntitySchema:
        content = self.base.content
        fields = [*(content.get("fields") or []), *(field.keys for field in self.fields)]
        return validated(EntitySchema, self.keys | content | {"fields": fields}, self.base.shown)

    def conventions(self) -> FileConventions:
        file = self.profile
        return FileConventions(self.entity(), file.columns, file.tabular, file.signs)


def draft_entity(base: EntityFile, file: Path) -> Draft:
    with guarded(), connect(memory_limit=base.project.settings.memory_limit) as db:
        found, records, notes = _survey_records(db, base, file)
        notes += _set_aside(db, base, found.profile) + _guessed_labels(base, found.profile)
        paths = new_columns(base, found, notes)
        draft = Draft(base, found.profile, {"entity_name": base.name}, [], notes, {})
        if paths:
            _add_fields(db, draft, with_marker_explained(found), paths)
        if not base.entity:
            key = likely_key(db, base.name, draft.fields)
            keys = {"entity_name": base.name, "records": records, "primary_key": key and [key]}
            keys |= feed_keys(base, found, draft.fields, notes)
            keys |= {"label_rows": found.profile.label_rows} | _proven(draft)
            draft.keys = {k: value for k, value in keys.items() if value and k not in base.content}
        settle(Rehearsal(base.project, db), [draft])
    if doubt := draft.conventions().doubt:
        notes.append(f"Before the run: {doubt}")
    return draft


def _add_fields(db: DuckDBPyConnection, draft: Draft, found: Survey, paths: list[Steps]) -> None:
    """Types and conventions decide each other. At first, each column may prove anything."""
    base, signs = draft.base, found.profile.signs
    in_use = [field.name for field in base.entity.fields] if base.entity else []
    dates, numbers = (proven(signs, dict.fromkeys(signs, kind)) for kind in ("DATE", "NUMERIC"))
    guess = Conventions.of(base.keys, (dates[0], numbers[1]))
    draft.fields = draft_fields(db, found, paths, in_use, guess)
    if (known := Conventions.of(base.keys, draft.conventions().proven)) != guess:
        draft.fields = draft_fields(db, found, paths, in_use, known)


def _survey_records(
    db: DuckDBPyConnection, base: EntityFile, file: Path
) -> tuple[Survey, str | None, list[str]]:
    options = ReadOptions.of(base.keys)
    found = survey(db, file, options, unwrap=not base.entity or bool(base.entity.deleted_when))
    is_open = not (base.entity or options.records or found.envelope.row)
    wrapped = is_open and wrapped_records(db, file, options.encoding, found)
    if not wrapped or any("." in key or personal_kind(key) for key in wrapped[0]):
        return found, None, []
    keys = wrapped[0]
    is_alone = all(cells.path[: len(keys)] == keys for cells in found.columns)
    records = path_of(keys)
    note = (
        "What the document holds beside its `records` stays in the lake. Another of its arrays "
        "needs an entity of its own, with its own `records`."
    )
    found = survey(db, file, replace(options, records=records), unwrap=True)
    return found, records, [] if is_alone else [note]


def _set_aside(db: DuckDBPyConnection, base: EntityFile, profile: FileProfile) -> list[str]:
    query = (
        f"select count(problem), first(problem order by rowid) from {RECORDS} "
        f"where not ends_with(problem, '{NOT_A_RECORD}')"
    )
    [(broken, first)] = db.execute(query).fetchall()
    found = f"{broken:,} of {counted(profile.records, 'record')} cannot be read (first: {first})"
    if broken > base.keys["max_invalid_share"] * profile.records:
        raise UnreadableFile(
            f"{found}, which would block the day. Mend the file, or raise `max_invalid_share` "
            "(0.05) in the entity file."
        )
    return [f"{found}, and will go to {base.name}_rejects."] if broken else []


def _guessed_labels(base: EntityFile, profile: FileProfile) -> list[str]:
    """A run takes no row for labels unless the entity file says so."""
    if not profile.label_rows or base.keys["label_rows"] is not None:
        return []
    found = f"{counted(profile.label_rows, 'row')} of labels below the header"
    key = f"`label_rows: {profile.label_rows}`"
    if base.entity:
        raise UnreadableFile(
            f"it seems to have {found}. In the entity file, set {key}, or `label_rows: 0` if "
            "there are only records."
        )
    return [f"Guessed {found}, to be set aside: {key}. Set it to 0 if there are only records."]


def _proven(draft: Draft) -> dict[str, Any]:
    """A later file may not prove how it writes dates, numbers and quotes."""
    day_first, decimal_comma = draft.conventions().proven
    types = {field.keys["field_type"] for field in draft.fields}
    return {
        "backslash_escapes": draft.profile.backslash_escapes,
        "date_order": {True: "DMY", False: "MDY", None: None}[day_first],
        "decimal_mark": types & {"NUMERIC", "FLOAT"} and decimal_comma and ",",
    }


def settle(gate: Rehearsal, drafts: Sequence[Draft], foreign_keys: Sequence[Link] = ()) -> None:
    """Guess the links of the drafts and the other entities, and mask what the gate would block."""
    gate.drafted |= {draft.base.name: (draft.profile, draft.records) for draft in drafts}
    written = drafts[0].base.others() | {draft.base.name: draft.entity() for draft in drafts}
    guesses = _guess_links(gate, written, foreign_keys) if len(written) > 1 else {}
    links = Links(_entities(written, guesses))
    for draft in drafts:
        draft.links = guesses
        _clear_linked(draft, links)
        written[draft.base.name] = draft.entity()
    for draft in drafts:
        _rehearse(gate, draft, written)


def _entities(
    written: Mapping[str, EntitySchema], guesses: Mapping[str, Guess]
) -> dict[str, EntitySchema]:
    """With the guessed links, and without those to entities that wait for their own `add`."""
    entities = {}
    for name, entity in written.items():
        links = guesses[name].belongs_to if name in guesses else entity.belongs_to
        links = links and [link for link in links if link.entity in written]
        entities[name] = entity.model_copy(update={"belongs_to": links})
    return entities


def _guess_links(
    gate: Rehearsal, written: Mapping[str, EntitySchema], foreign_keys: Sequence[Link]
) -> dict[str, Guess]:
    files = LinkFiles(gate.project)
    guesser = LinkGuesser(
        gate, _entities(written, {}), lambda name: gate.rows_of(written[name]), foreign_keys
    )
    guesses = guesser.guesses([name for name in written if files.is_undecided(written[name])])
    return {n: guess for n, guess in guesses.items() if guess.belongs_to != written[n].belongs_to}


def _clear_linked(draft: Draft, links: Links) -> None:
    """A link explains a column, which then takes the mask of the key that it points at."""
    owners = {name: link.owner for link in links.of(draft.base.name) for name in link.fields}
    for place, field in enumerate(draft.fields):
        if field.needs_review and field.name in owners:
            draft.fields[place] = field.unmasked(f"a key of {owners[field.name]}")


def _rehearse(gate: Rehearsal, draft: Draft, written: dict[str, EntitySchema]) -> None:
    """Mask what the gate would object to. That makes more values known, so it is asked again."""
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
