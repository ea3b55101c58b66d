"""Decide whether a day's files, or an archive's members, are parts of one snapshot."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from pii_assets.ledger.deliveries import LoadedFile
from pii_assets.redaction import redact_path
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.base import Warehouse

# Of a file's keys, the share that other files deliver anew.
AT_MOST_IN_A_PART = 0.2
AT_LEAST_IF_REPLACED = 0.8


@dataclass
class SnapshotFiles:
    """The verdict on one day's files."""

    replaced: set[int] = field(default_factory=set)
    """The arrivals of the files that a later snapshot replaces."""
    replaced_members: list[tuple[int, int, int]] = field(default_factory=list)
    """The same within an archive: its arrival, and the member's first and last record."""
    doubts: list[str] = field(default_factory=list)


def judge_snapshot_files(
    warehouse: Warehouse,
    entity: EntitySchema,
    candidate: str,
    files: Mapping[date, Sequence[LoadedFile]],
) -> dict[date, SnapshotFiles]:
    days: dict[date, SnapshotFiles] = defaultdict(SnapshotFiles)
    if entity.delivery != "snapshot" or entity.snapshot_files == "parts":
        return days
    named = {(day, file.arrival): file for day in files for file in files[day]}
    several = [day for day in files if len(files[day]) > 1]
    if entity.snapshot_files == "whole":
        for day in several:
            days[day].replaced = set(sorted(file.arrival for file in files[day])[:-1])
    elif several:
        rows = f"select *, _arrival as _key_3 from {candidate} where {warehouse.on_days(several)}"
        for day, arrival, _, share in _overlaps(warehouse, entity, rows, "ingest_date"):
            if _is_replaced(entity, share):
                days[day].replaced.add(arrival)
            else:
                days[day].doubts.append(_doubt(named[day, arrival], share))
    archives = {
        (day, arrival): file.member_ends
        for (day, arrival), file in named.items()
        if file.member_ends and arrival not in days[day].replaced
    }
    if archives:
        rows = _with_members(warehouse, candidate, archives)
        for day, arrival, end, share in _overlaps(warehouse, entity, rows, "ingest_date, _arrival"):
            if _is_replaced(entity, share):
                start = max((e for e in archives[day, arrival] if e < end), default=0) + 1
                days[day].replaced_members.append((arrival, start, end))
            else:
                days[day].doubts.append(_doubt_of_member(named[day, arrival], share))
    return days


def _is_replaced(entity: EntitySchema, share: float) -> bool:
    """Whether later files replace one. That needs a key: equal records may be different things."""
    return share >= AT_LEAST_IF_REPLACED and bool(entity.primary_key)


def _with_members(
    warehouse: Warehouse, candidate: str, archives: Mapping[tuple[date, int], Sequence[int]]
) -> str:
    """The archives' rows, each with its member's last record as `_key_3`."""
    cases = " ".join(
        f"when {warehouse.on_days([day])} and _arrival = {arrival} then {_end_of_member(ends)}"
        for (day, arrival), ends in archives.items()
    )
    on_days = warehouse.on_days({day for day, _ in archives})
    return f"select *, case {cases} end as _key_3 from {candidate} where {on_days}"


def _end_of_member(ends: Sequence[int]) -> str:
    """SQL for the end of a record's member, as a binary search: an archive may have thousands."""
    if not (half := len(ends) // 2):
        return str(ends[0])
    earlier, later = _end_of_member(ends[:half]), _end_of_member(ends[half:])
    return f"if(_record <= {ends[half - 1]}, {earlier}, {later})"


def _overlaps(
    warehouse: Warehouse, entity: EntitySchema, rows: str, within: str
) -> Iterator[tuple[date, int, int, float]]:
    """Yield each file or member whose keys come again in others, with the share that does.

    In `rows`, `_key_3` identifies the file or member, and is higher in a later one.
    """
    macros, recency = warehouse.macros, entity.recency(masked=False)
    names = entity.primary_key or [item.name for item in entity.fields]
    digest = macros.lake_dialect()["digest"](macros.key_values(names, recency["kinds"]))
    is_filled = " or ".join(f"{warehouse.quoted(name)} is not null" for name in names)
    count_anew = warehouse.sql["count_if"]("_key_2 <> _key_3")
    query = f"""
        select ingest_date, _arrival, _key_3, count(*), {count_anew}
        from (
            select distinct ingest_date, _arrival, _key_3, {digest} as _key_1,
                first_value(_key_3) over (
                    partition by {within}, {digest}
                    order by {macros.newest_first(entity.order_by)} _key_3 desc
                ) as _key_2
            from ({rows}) as told_apart
            where _key_3 is not null and ({is_filled})
        ) as keys_of_files
        group by 1, 2, 3
        order by 1, 2, 3
    """
    for day, arrival, number, keys, anew in warehouse.rows(query):
        if anew / keys > AT_MOST_IN_A_PART:
            yield day, arrival, number, anew / keys


def _doubt(file: LoadedFile, share: float) -> str:
    return (
        f"{share:.0%} of the records of {redact_path(file.name)} come again in another file, so "
        "it is not clear whether that replaces it. Add `snapshot_files: whole` to the entity if "
        "each file holds everyone, or `snapshot_files: parts` if a day's files do so together."
    )


def _doubt_of_member(file: LoadedFile, share: float) -> str:
    return (
        f"{share:.0%} of the records of a member of {redact_path(file.name)} come again in "
        "another, so it is not clear whether that replaces it. In the entity, name the one to read "
        "with `members`, or set `snapshot_files: parts` if they hold everyone together."
    )
