"""Draft one entity from its files, and land them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from pii_assets.discovery.arrival import land_safely
from pii_assets.discovery.draft import Draft, draft_entity
from pii_assets.discovery.entity_file import EntityFile
from pii_assets.discovery.entity_text import with_draft
from pii_assets.discovery.grouping import Arrival
from pii_assets.discovery.link_files import LinkFiles
from pii_assets.discovery.workspace import in_workspace
from pii_assets.ingest.members import read_members
from pii_assets.project.folder import Project
from pii_assets.reading import FileProfile, ReadOptions, UnreadableFile, create_records_table
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.file_edits import with_keys
from pii_assets.schema.paths import folded
from pii_assets.storage.archives import Member, unpacked


@dataclass
class Added:
    records: int
    place: str
    """Where its file is now."""
    notes: list[str]
    drafts: list[Draft] = field(default_factory=list)


class Adder:
    """After an entity's first file, only one with new columns is judged."""

    def __init__(self, project: Project, name: str) -> None:
        self._project = project
        self._name = name
        self._seen: set[str] = set()

    def add(self, arrival: Arrival, *, is_guessed: bool) -> Added:
        """`is_guessed` says that only its name has put the file with this entity."""
        project, base = self._project, EntityFile(self._project, self._name)
        keys = _missing_keys(base, arrival)
        patterns = base.keys["members"] or arrival.members
        with arrival.file.on_disk() as path, unpacked(project, path, patterns) as members:
            largest, *others = sorted(members, key=lambda m: m.path.stat().st_size, reverse=True)
            known = base.entity if self._seen else None
            profile = self._read(known, members) if known else None
            if profile and is_guessed and _is_another_table(_columns(profile), self._seen):
                raise UnreadableFile(
                    f"it has other columns than the other files of {self._name}. Add it alone, "
                    "with another `--name`."
                )
            if profile and _columns(profile) <= self._seen:
                return Added(profile.rows, *self._land(arrival, path))
            draft = draft_entity(base, largest.path)
            profile = self._read(draft.entity(), members) if others else draft.profile
            with base.replacing(with_keys(_text(draft), keys), _paths(draft)):
                added = Added(profile.rows, *self._land(arrival, path), [draft])
            self._remember(draft)
            added.drafts += self._further_drafts(others, _columns(profile))
        return added

    def _further_drafts(self, members: Sequence[Member], columns: set[str]) -> Iterator[Draft]:
        for member in members:
            if not columns <= self._seen:
                base = EntityFile(self._project, self._name)
                draft = draft_entity(base, member.path)
                with base.replacing(_text(draft), _paths(draft)):
                    yield draft
                self._remember(draft)

    def _remember(self, draft: Draft) -> None:
        self._seen |= _columns(draft.profile)
        LinkFiles(self._project).write(draft.links)

    def _land(self, arrival: Arrival, path: Path) -> tuple[str, list[str]]:
        if arrival.stays:
            return arrival.file.address, []
        name = arrival.file.name.rpartition("/")[2]
        return land_safely(self._project, path, name, self._name, arrival.day)

    def _read(self, entity: EntitySchema, members: Sequence[Member]) -> FileProfile:
        def read(db: DuckDBPyConnection) -> FileProfile:
            create_records_table(db, "records")
            return read_members(db, members, ReadOptions.of(dict(entity)), "records", 1)

        return in_workspace(self._project, read)


def _columns(profile: FileProfile) -> set[str]:
    return {folded(tuple(path)) for path in profile.columns}


def _is_another_table(columns: set[str], seen: set[str]) -> bool:
    return 2 * len(columns & seen) < min(len(columns), len(seen))


def _text(draft: Draft) -> str:
    return with_draft(draft.base.text, draft.keys, draft.fields)


def _paths(draft: Draft) -> Iterator[str]:
    return (folded(field.cells.path) for field in draft.fields)


def _missing_keys(base: EntityFile, arrival: Arrival) -> dict[str, Any]:
    if arrival.files and base.keys["files"] not in (None, arrival.files):
        raise UnreadableFile(
            f"it does not fit the `files` of {base.shown}. Widen that with a *, or choose another "
            "`--name`."
        )
    keys = {"files": arrival.files, "members": arrival.members}
    return {key: value for key, value in keys.items() if value and key not in base.content}
