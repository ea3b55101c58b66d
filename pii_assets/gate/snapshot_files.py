"""Decide whether a day's files are parts of one snapshot, or replace each other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
    """One day's."""

    replaced: set[int] = field(default_factory=set)
    """The arrivals of the files that a later snapshot replaces."""
    doubts: list[str] = field(default_factory=list)


def judge_snapshot_files(
    warehouse: Warehouse,
    entity: EntitySchema,
    candidate: str,
    files: Mapping[date, Sequence[LoadedFile]],
) -> dict[date, SnapshotFiles]:
    days: dict[date, SnapshotFiles] = defaultdict(SnapshotFiles)
    several = {day: {f.arrival: f for f in files[day]} for day in files if len(files[day]) > 1}
    if entity.delivery != "snapshot" or entity.snapshot_files == "parts" or not several:
        return days
    if entity.snapshot_files == "whole":
        for day, of_day in several.items():
            days[day].replaced = of_day.keys() - {max(of_day)}
        return days
    for day, arrival, keys, anew in warehouse.rows(
        _delivered_anew(warehouse, entity, candidate, list(several))
    ):
        # Without a key, equal records may well be different things.
        if anew / keys >= AT_LEAST_IF_REPLACED and entity.primary_key:
            days[day].replaced.add(arrival)
        elif anew / keys > AT_MOST_IN_A_PART:
            days[day].doubts.append(_doubt(several[day][arrival], anew / keys))
    return days


def _delivered_anew(
    warehouse: Warehouse, entity: EntitySchema, candidate: str, days: Sequence[date]
) -> str:
    """A query for each file's number of keys, and of those whose newest record is in another."""
    macros, recency = warehouse.macros, entity.recency(masked=False)
    names = entity.primary_key or [item.name for item in entity.fields]
    digest = macros.lake_dialect()["digest"](macros.key_values(names, recency["kinds"]))
    is_filled = " or ".join(f"{warehouse.quoted(name)} is not null" for name in names)
    return f"""
        select ingest_date, _arrival, count(*), {warehouse.sql["count_if"]("_key_2 <> _arrival")}
        from (
            select distinct ingest_date, _arrival, {digest} as _key_1, first_value(_arrival) over (
                partition by ingest_date, {digest}
                order by {macros.newest_first(entity.order_by)} _arrival desc
            ) as _key_2
            from {candidate}
            where {warehouse.on_days(days)} and ({is_filled})
        ) as keys_of_files
        group by 1, 2
        order by 1, 2
    """


def _doubt(file: LoadedFile, share: float) -> str:
    return (
        f"{share:.0%} of the records of {redact_path(file.name)} come again in another file, so "
        "it is not clear whether that replaces it. Add `snapshot_files: whole` to the entity if "
        "each file holds everyone, or `snapshot_files: parts` if a day's files do so together."
    )
