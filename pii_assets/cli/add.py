"""`pii-assets add`."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date

from pii_assets.cli.output import print_table
from pii_assets.discovery.adding import Added, Adder
from pii_assets.discovery.draft import Draft
from pii_assets.discovery.entity_text import links_as_text
from pii_assets.discovery.file_names import shown_path
from pii_assets.discovery.given_files import given_files, with_logins
from pii_assets.discovery.grouping import Arrival, arrivals, by_table
from pii_assets.errors import UsageError
from pii_assets.phrases import counted
from pii_assets.project.folder import Project
from pii_assets.reading import UnreadableFile


def add(sources: list[str], name: str | None, day: date | None) -> None:
    """Draft and land the files. One that fails does not keep the others from being added."""
    plain = Project.at(".")
    project, failures = with_logins(plain, sources), list[str]()
    given = [given_files(project, source) for source in sources]
    tables: dict[str, list[tuple[Arrival, bool]]] = defaultdict(list)
    for whole in arrivals(project, [file for data, _ in given for file in data], name, day):
        with _noting_failure(project, whole, failures):
            for arrival in by_table(project, whole):
                tables[arrival.entity or ""].append((arrival, not whole.entity))
    done: dict[str, bool] = {}
    for entity, files in sorted(tables.items()):
        adder = Adder(project, entity)
        for arrival, is_guessed in files:
            with _noting_failure(project, arrival, failures):
                added = adder.add(arrival, is_guessed=is_guessed)
                _print_added(arrival, added)
                done[entity] = done.get(entity) or any(draft.fields for draft in added.drafts)
    if skipped := [file for _, others in given for file in others]:
        first = shown_path(skipped[0].address)
        print(f"Note: Left out {counted(len(skipped), 'file')} with no table, such as {first}.")
    if project.settings.sftp_logins != plain.settings.sftp_logins:
        print("Note: The password was not saved. Runs take it from PII_ASSETS_SFTP_LOGINS.")
    if done:
        _print_next_steps(done)
    if failures:
        raise UsageError("\n".join(dict.fromkeys(failures)))


@contextmanager
def _noting_failure(project: Project, arrival: Arrival, failures: list[str]) -> Iterator[None]:
    try:
        yield
    except UnreadableFile as error:
        hint = ""
        if arrival.entity and "entity file" in str(error):
            path = project.file_of(arrival.entity)
            how = "Edit it" if path else "Create it with just that line"
            shown = project.shown(path or project.entity_folder / f"{arrival.entity}.yml")
            hint = f"\nThe entity file is {shown}. {how}, and repeat this command."
        failures.append(f"{shown_path(arrival.file.address.removeprefix('./'))}: {error}{hint}")
    except UsageError as error:
        failures.append(str(error))


def _print_added(arrival: Arrival, added: Added) -> None:
    for draft in added.drafts:
        print_decisions(draft)
        for entity, guess in draft.links.items():
            links = links_as_text(guess.belongs_to)
            print(f"Guessed for {entity}: `belongs_to: {links}` ({guess.why}).")
    records, place = counted(added.records, "record"), shown_path(added.place)
    if arrival.stays:
        print(f"Read {records} in {place}. Runs read it there, with the other days' files.")
    else:
        print(f"Landed {records} as {place}.")
    for note in [*(note for draft in added.drafts for note in draft.notes), *added.notes]:
        print(f"Note: {note}")


def _print_next_steps(has_new_fields: dict[str, bool]) -> None:
    files = "entity files" if sum(has_new_fields.values()) > 1 else "entity file"
    print(f"Check the {files}, then:" if any(has_new_fields.values()) else "Next:")
    print(
        "  pii-assets run",
        f'  pii-assets query "select * from datapool.{min(has_new_fields)} limit 10"',
        sep="\n",
    )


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
