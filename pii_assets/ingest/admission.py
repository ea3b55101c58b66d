"""Keep erased people out of the lake."""

from collections.abc import Mapping
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.deliveries import Delivery
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.trails import learn_from, new_trail
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.edits import NEW_ENVELOPE, SAME_RECORD, Edits, new_values
from pii_assets.subjects.file_names import FileNames, neutral_name
from pii_assets.subjects.links import Links
from pii_assets.subjects.places import Place, json_place
from pii_assets.subjects.shared_keys import follow_one_person
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, TableId


def without_erased(
    ledger: Ledger, links: Links, name: str, rows: str, deliveries: Mapping[date, Delivery]
) -> str:
    """SQL for new lake rows, with erased people's records emptied and their file names neutral.

    A record may show a key of the person that was not known. That joins the list, and the run then
    erases what is stored under it before it builds anything.
    """
    warehouse, erased = ledger.warehouse, ledger.erased.read()
    if not erased.marks:
        return rows
    files = [file for delivery in deliveries.values() for file in delivery.loaded.values()]

    def places_of(entity: EntitySchema, fields: list[str]) -> list[Place]:
        return [json_place(warehouse, TableId(LAKE, name), entity, rows, fields, files)]

    trail = new_trail(ledger, links, erased, erased.marks)
    for shared in follow_one_person(trail, [name], places_of):
        if not shared.is_asked_for:
            raise PiiAssetsError(
                f"{shared.problem} One of them was erased. If this key is used again for other "
                "people, take it out of `primary_key`. Otherwise repeat that erasure with "
                "`--shared-key matching` to let the new record in, or `all` to keep it out."
            )
    erased = learn_from(ledger, trail)
    if links.entities[name].legal_hold:
        return rows
    holding = set[tuple[date, int]]()
    for place, hits in trail.found.get(name, []):
        edits = Edits(warehouse, place, hits, trail.search.mentions(place))
        holding |= edits.files
        rows = _edited(rows, edits)
    names, renamed = FileNames(erased), []
    for day, delivery in deliveries.items():
        for file in delivery.loaded.values():
            if names.is_personal(file.name, holds_them=(day, file.arrival) in holding):
                file.name = neutral_name(file.name, file.arrival)
                renamed.append((day, file.arrival, file.name))
    return _renamed(warehouse, rows, renamed)


def _edited(rows: str, edits: Edits) -> str:
    if not edits.records:
        return rows
    changes = ", ".join(f"{sql} as {name}" for name, sql in (new_values() | NEW_ENVELOPE).items())
    return f"""(
        select old.* replace ({changes})
        from {rows} as old left join {edits.staged} as edit on {SAME_RECORD}
    )"""


def _renamed(warehouse: Warehouse, rows: str, names: list[tuple[date, int, str]]) -> str:
    if not names:
        return rows
    staged = warehouse.stage_rows({"day": "DATE", "arrival": "INTEGER", "name": "STRING"}, names)
    return f"""(
        select old.* replace (coalesce(neutral.name, old._source_file) as _source_file)
        from {rows} as old left join {staged} as neutral
            on old.ingest_date = neutral.day and old._arrival = neutral.arrival
    )"""
