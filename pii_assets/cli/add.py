"""`pii-assets add`."""

from datetime import date
from pathlib import Path

from pii_assets.cli.output import print_table
from pii_assets.discovery.arrival import land_safely, place_in_landing
from pii_assets.discovery.draft import Draft, draft_entity
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.entity_text import links_as_text, with_draft
from pii_assets.discovery.file_names import entity_name_for, shown_path
from pii_assets.discovery.link_files import LinkFiles
from pii_assets.errors import UsageError
from pii_assets.ingest.landing import today
from pii_assets.phrases import counted
from pii_assets.project.folder import Project
from pii_assets.reading import UnreadableFile, is_stray
from pii_assets.schema.paths import folded


def add(file: Path, name: str | None, day: date | None) -> None:
    project = Project.at(".")
    own_name, own_day = place_in_landing(project, file) or (entity_name_for(file.name), today())
    base = EntityFile(project, name or own_name)
    draft = _draft(base, file)
    text = with_draft(base.text, draft.keys, draft.fields)
    with base.replacing(text, (folded(field.cells.path) for field in draft.fields)):
        place, notes = land_safely(project, file, base.name, day or own_day)
    LinkFiles(project).write(draft.links)
    print_decisions(draft)
    for entity, guess in draft.links.items():
        print(
            f"Guessed for {entity}: `belongs_to: {links_as_text(guess.belongs_to)}` ({guess.why})."
        )
    print(f"Landed {counted(draft.profile.rows, 'record')} as {shown_path(Path(place))}.")
    for note in [*draft.notes, *notes]:
        print(f"Note: {note}")
    print("Check the entity file, then:" if draft.fields else "Next:")
    print(
        "  pii-assets run",
        f'  pii-assets query "select * from datapool.{base.name} limit 10"',
        sep="\n",
    )


def _draft(base: EntityFile, file: Path) -> Draft:
    try:
        if file.is_file() and is_stray(file.name):
            raise UnreadableFile("runs skip files with names like this. Rename it.")
        return draft_entity(base, file)
    except UnreadableFile as error:
        how = "Edit it" if base.path.exists() else "Create it with just that line"
        where = f"\nThe entity file is {base.shown}. {how}, and repeat this command."
        hint = where * ("entity file" in str(error))
        raise UsageError(f"{shown_path(file)}: {error}{hint}") from None


def print_decisions(draft: Draft) -> None:
    base, entity = draft.base, draft.entity()
    if not draft.fields:
        print(f"{base.shown} needs no new field.")
        return
    fields = counted(len(draft.fields), "field")
    print(f"Added {fields} to {base.shown}:\n" if base.entity else f"Wrote {base.shown}:\n")
    rows = []
    for field in draft.fields:
        pii = entity.treatments.get(field.name)
        role = pii.kind if pii else "-"
        why = "the key" if field.name in entity.primary_key and not pii else field.evidence
        rows.append([field.name, field.keys["field_type"], role, pii.mask if pii else "", why])
    print_table(["field", "type", "kind", "mask", "why"], rows)
    print()
    if names := [field.name for field in draft.fields if field.needs_review]:
        print(f"To review: {', '.join(names)}.")
        print("These are masked because nothing shows them to be harmless. Where one is, remove")
        print("its `mask` in the entity file.\n")
