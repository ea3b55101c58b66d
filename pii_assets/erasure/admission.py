"""Keep erased people out of the lake."""

from collections.abc import Sequence

from pii_assets.erasure.edits import NEW_ENVELOPE, SAME_RECORD, Edits, new_values
from pii_assets.erasure.places import json_place
from pii_assets.erasure.register import learn, read_register
from pii_assets.erasure.trail import Trail
from pii_assets.gate.headers import DeliveredFile
from pii_assets.pipeline.state import State
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import LAKE, TableId


def without_erased(
    state: State, entity: EntitySchema, rows: str, files: Sequence[DeliveredFile]
) -> str:
    """A relation of new lake rows, as it may be stored. `files` say how they spell their headers.

    A record may show a key of the person that was not known. That joins the list, and the run
    then sweeps what is stored already before it builds anything.
    """
    register = read_register(state.project)
    if not (marks := register.marks):
        return rows
    trail = Trail(state, register, marks)
    if not trail.matching(entity):
        return rows
    lake = TableId(LAKE, entity.entity_name)
    place = json_place(state, lake, entity, rows, trail.fields(entity), files)
    hits = trail.examine(place)
    if trail.marks != marks:
        learn(state.project, trail.marks)
        hits = trail.examine(place)
    if entity.legal_hold:
        return rows
    edits = Edits(state.warehouse, place, hits, trail.search.mentions(place))
    if not edits.records:
        return rows
    changes = ", ".join(f"{sql} as {name}" for name, sql in (new_values() | NEW_ENVELOPE).items())
    return f"""(
        select old.* replace ({changes})
        from {rows} as old left join {edits.staged()} as edit on {SAME_RECORD}
    )"""
