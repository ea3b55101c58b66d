"""Draft an entity for a file, or the fields that its entity lacks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.change_feeds import feed_keys, with_marker_explained
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.field_types import Conventions
from pii_assets.discovery.fields import DraftField, draft_fields
from pii_assets.discovery.first_line import personal_kind
from pii_assets.discovery.likely_key import likely_key
from pii_assets.discovery.link_guesses import Guess
from pii_assets.discovery.nesting import wrapped_records
from pii_assets.discovery.new_columns import new_columns
from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.discovery.settling import settle
from pii_assets.discovery.survey import RECORDS, Survey, survey
from pii_assets.discovery.workspace import in_workspace
from pii_assets.phrases import counted
from pii_assets.reading import NOT_A_RECORD, FileProfile, ReadOptions, UnreadableFile
from pii_assets.reading.conventions import proven
from pii_assets.reading.file_conventions import FileConventions
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import validated
from pii_assets.schema.paths import Steps, path_of


@dataclass
class Draft:
    base: EntityFile
    profile: FileProfile
    table: CellTable
    keys: dict[str, Any]
    fields: list[DraftField]
    notes: list[str]
    links: dict[str, Guess]
    """For this entity or others."""

    def entity(self) -> EntitySchema:
        content = self.base.content
        fields = [*(content.get("fields") or []), *(field.keys for field in self.fields)]
        return validated(EntitySchema, self.keys | content | {"fields": fields}, self.base.shown)

    def conventions(self) -> FileConventions:
        file = self.profile
        return FileConventions(self.entity(), file.columns, file.tabular, file.signs)


def draft_entity(base: EntityFile, file: Path) -> Draft:
    return in_workspace(base.project, lambda db: _draft(db, base, file))


def _draft(db: DuckDBPyConnection, base: EntityFile, file: Path) -> Draft:
    found, records, notes = _survey_records(db, base, file)
    notes += _set_aside(db, base, found.profile) + _guessed_labels(base, found.profile)
    paths = new_columns(base, found, notes)
    draft = Draft(base, found.profile, found.table, {"entity_name": base.name}, [], notes, {})
    if paths:
        _add_fields(draft, with_marker_explained(found), paths)
    if not base.entity:
        key = likely_key(found.table, base.name, draft.fields)
        keys = {"entity_name": base.name, "records": records, "primary_key": key and [key]}
        keys |= feed_keys(base, found, draft.fields, notes)
        keys |= {"label_rows": found.profile.label_rows} | _proven(draft)
        draft.keys = {k: value for k, value in keys.items() if value and k not in base.content}
    settle(Rehearsal(base.project, db), [draft])
    if doubt := draft.conventions().doubt:
        notes.append(f"Before the run: {doubt}")
    return draft


def _add_fields(draft: Draft, found: Survey, paths: list[Steps]) -> None:
    """Types and conventions decide each other. At first, each column may prove anything."""
    base, signs = draft.base, found.profile.signs
    in_use = [field.name for field in base.entity.fields] if base.entity else []
    dates, numbers = (proven(signs, dict.fromkeys(signs, kind)) for kind in ("DATE", "NUMERIC"))
    guess = Conventions.of(base.keys, (dates[0], numbers[1]))
    draft.fields = draft_fields(found, paths, in_use, guess)
    if (known := Conventions.of(base.keys, draft.conventions().proven)) != guess:
        draft.fields = draft_fields(found, paths, in_use, known)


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
