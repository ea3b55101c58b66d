"""Decide each given file's entity and day, and whether it is copied or read where it is."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from pii_assets.discovery.file_names import (
    day_in_name,
    holds_pii,
    is_data,
    pattern_for,
    split_name,
    table_of,
)
from pii_assets.errors import UsageError
from pii_assets.ingest.dated_files import all_dated_files
from pii_assets.ingest.landing import day_named, today
from pii_assets.project.folder import Project
from pii_assets.reading import UnreadableFile
from pii_assets.schema.address import is_url
from pii_assets.schema.file_pattern import DATE, fitting
from pii_assets.schema.files import read_yaml
from pii_assets.storage import landing_of
from pii_assets.storage.archives import is_packed, is_selected, unpacked
from pii_assets.storage.base import StoredFile


@dataclass(frozen=True)
class Arrival:
    file: StoredFile
    day: date
    entity: str | None
    """Until `by_table`, only if the user or the file's place has named it."""
    stays: bool = False
    """Whether runs read it where it is, through `files`."""
    files: str | None = None
    members: list[str] = field(default_factory=list)
    """With `files`, the keys that its entity needs."""


def arrivals(
    project: Project, files: Sequence[StoredFile], name: str | None, day: date | None
) -> list[Arrival]:
    """Each file with its entity and day, newest first.

    Of files that stay where they are, the newest day stands for all.
    """
    landing, dated, found = f"{landing_of(project).shown}/", all_dated_files(project), []
    for file in {file.address: file for file in files}.values():
        place = file.address.removeprefix(landing)
        in_landing, parts = place != file.address, place.split("/")
        folder_day = day_named(parts[1]) if in_landing and len(parts) > 2 else None
        own_day = day_in_name(file.name, until=today())
        readers = {e: on for e, named in dated.items() if (on := named.day_of(file.address))}
        if not day and (known := [e for e in readers if name in (None, e)]):
            found += [Arrival(file, readers[entity], entity, stays=True) for entity in known]
        elif folder_day:
            found.append(Arrival(file, day or folder_day, name or parts[0]))
        elif own_day and not day and (in_landing or is_url(place)) and not holds_pii(file.name):
            pattern = place.removesuffix(file.name) + pattern_for(file.name)
            found.append(Arrival(file, own_day, name, stays=True, files=pattern))
        else:
            found.append(Arrival(file, day or own_day or today(), name))
    found = _with_shared_patterns(found)
    found.sort(key=lambda arrival: arrival.day, reverse=True)
    newest: dict[tuple[str | None, str | None], date] = {}
    return [
        a for a in found if not a.stays or newest.setdefault((a.entity, a.files), a.day) == a.day
    ]


def _with_shared_patterns(found: list[Arrival]) -> list[Arrival]:
    """`a_{date}.csv` and `a_{date}_*.csv` become `a_{date}*.csv`, unless that fits others too."""
    tables: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for arrival in found:
        if arrival.files:
            start, ending = arrival.files.partition(DATE)[0], split_name(arrival.files)[1]
            tables[arrival.entity or table_of(arrival.file.address), start, ending].add(
                arrival.files
            )
    every = set[str]().union(*tables.values())
    wider: dict[str, str] = {}
    for (*_, ending), own in tables.items():
        stems = [pattern.removesuffix(ending) for pattern in own]
        start = os.path.commonprefix(stems)  # noqa: RUF071
        shared = f"{start.rstrip('*')}*{ending}"
        # Any day will do, to try one pattern on the others.
        fitted = {p for p in every if fitting(p.replace(DATE, str(today())), shared)}
        if len(own) > 1 and fitted == own:
            wider |= dict.fromkeys(own, shared)
    return [replace(a, files=wider[a.files]) if a.files in wider else a for a in found]


def by_table(project: Project, arrival: Arrival) -> Iterator[Arrival]:
    """Yield an arrival for each table in a file. Only an archive has several."""
    file, names = arrival.file, [""]
    if is_packed(file.name):
        with file.on_disk() as path, unpacked(project, path) as members:
            names = [member.name for member in members]
    if names == [""]:
        yield replace(arrival, entity=arrival.entity or table_of(file.address))
        return
    tables: dict[str, list[str]] = defaultdict(list)
    chosen = _chosen_members(project)
    for name in filter(is_data, names):
        readers = [entity for entity, patterns in chosen.items() if is_selected(name, patterns)]
        for entity in readers or [table_of(f"{file.address}/{name}")]:
            tables[entity].append(name)
    if not tables:
        raise UnreadableFile("it holds no file of a known format. Check the members' endings.")
    if entity_given := arrival.entity:
        tables = {entity_given: tables.get(entity_given) or [*filter(is_data, names)]}
    for entity, own in tables.items():
        yield replace(arrival, entity=entity, members=_patterns(own, names))


def _chosen_members(project: Project) -> dict[str, list[str]]:
    chosen = {}
    for path in project.entity_files:
        with suppress(UsageError):
            if isinstance(patterns := read_yaml(path, path.name).get("members"), list):
                chosen[path.stem] = [str(pattern) for pattern in patterns]
    return chosen


def _patterns(own: list[str], names: list[str]) -> list[str]:
    """The loosest patterns that pick these members and no others."""
    if not (others := set(names) - set(own)):
        return []
    loose = sorted({pattern_for(name.rpartition("/")[2]) for name in own})
    patterns = own if any(is_selected(name, loose) for name in others) else loose
    if any(holds_pii(pattern.replace("{date}", "")) for pattern in patterns):
        raise UnreadableFile("its members' names look personal. Name them with `members` and a *.")
    return patterns
