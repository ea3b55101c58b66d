"""Set aside the typed candidate's records that newer ones of the same day replace."""

from collections.abc import Mapping
from datetime import date

from pii_assets.gate.snapshot_files import SnapshotFiles
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.records import ERASED, REPLACED, SUPERSEDED, UNREADABLE
from pii_assets.warehouse.base import Warehouse


def set_aside_superseded(
    warehouse: Warehouse,
    entity: EntitySchema,
    candidate: str,
    snapshots: Mapping[date, SnapshotFiles],
) -> None:
    """Mark the records of replaced files, then the records with a newer one of their key.

    In that order, a replaced file's record cannot supersede one that stays.
    """
    replaced = [
        f"{warehouse.on_days([day])} and _arrival in ({', '.join(map(str, files.replaced))})"
        for day, files in snapshots.items()
        if files.replaced
    ]
    replaced += [
        f"{warehouse.on_days([day])} and _arrival = {arrival} and _record between {start} and {end}"
        for day, files in snapshots.items()
        for arrival, start, end in files.replaced_members
    ]
    if replaced:
        # Erasure knows unreadable records by their reason, so they keep it.
        warehouse.execute(
            f"""
            update {candidate} set _reason = '{REPLACED}'
            where ({" or ".join(replaced)}) and (
                _reason is null
                or not (_reason = '{ERASED}' or starts_with(_reason, '{UNREADABLE}'))
            )
            """
        )
    if entity.primary_key:
        recency = entity.recency(masked=False)
        warehouse.execute(warehouse.macros.set_aside_superseded(candidate, recency, SUPERSEDED))
