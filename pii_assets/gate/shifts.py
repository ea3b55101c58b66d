"""Warn of dates that could not be shifted, and of columns that give a person's offset away."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from pii_assets.ledger.entries import Check
from pii_assets.phrases import counted
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import Links, file_of
from pii_assets.subjects.shifts import Route, shift_route, shifted_fields
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.batches import batches
from pii_assets.warehouse.tables import PII, TableId

SHIFTS = "dates_shifted"
NEAR_DAYS = 7
_COUNTS_AT_ONCE = 300
_AHEAD = "well after the delivery"
Counts = Mapping[object, int]


def shift_checks(
    warehouse: Warehouse, links: Links, name: str, masked: str, days: Sequence[date]
) -> dict[date, list[Check]]:
    entity = links.entities[name]
    if not (route := shift_route(links, name)):
        return {day: [] for day in days}
    macros, quoted, count_if = warehouse.macros, warehouse.quoted, warehouse.sql["count_if"]
    fields, tests = shifted_fields(entity), dict[object, str]()
    for field in fields:
        tests[field] = macros.pii_is_real_date(quoted(field))
        first, last = (
            macros.pii_shifted(quoted(field), n, "DATE") for n in (-NEAR_DAYS, NEAR_DAYS)
        )
        tests[field, _AHEAD] = f"{first} > ingest_date"
        for clue in _readable_dates(entity):
            tests[field, clue] = f"{macros.sql_date(quoted(clue))} between {first} and {last}"
    is_filled: dict[object, str] = {
        column.field.name: f"{quoted(column.name)} is not null"
        for column in entity.published
        if column.treatment and column.treatment.mask == "SHIFT"
    }

    def counts(rows: str, of: Mapping[object, str]) -> dict[date, Counts]:
        found: dict[date, Counts] = {}
        for batch in batches(list(of), _COUNTS_AT_ONCE):
            items = ", ".join(count_if(of[key]) for key in batch)
            for day, *row in warehouse.rows(f"select ingest_date, {items} from {rows} group by 1"):
                found[day] = {**found.get(day, {}), **dict(zip(batch, row, strict=True))}
        return found

    raw = counts(warehouse.days_of(TableId(PII, name), days), tests)
    moved = counts(masked, is_filled)
    return {
        day: [Check.of(SHIFTS, [*_problems(entity, route, raw[day], moved[day])], "warn")]
        if day in moved
        else [Check.of(SHIFTS, [])]
        for day in days
    }


def _readable_dates(entity: EntitySchema) -> list[str]:
    dates = (field for field in entity.fields if field.field_type in ("DATE", "TIMESTAMP"))
    return ["ingest_date", *(field.name for field in dates if field.name not in entity.treatments)]


def _problems(entity: EntitySchema, route: Route, raw: Counts, moved: Counts) -> Iterator[str]:
    for field in shifted_fields(entity):
        if empty := raw[field] - moved[field]:
            tables = " or ".join(lookup.entity for lookup in route.lookups)
            yield (
                f"{field} is left empty in {counted(empty, 'row')} whose person is not known: "
                f"{', '.join(route.key)} is missing"
                + (
                    f", or has no record in {tables} by this day. A file of {tables} for this day "
                    "fills them."
                    if tables
                    else f". Correct the {'table' if entity.source_table else 'file'}."
                )
            )
        kind = entity.kind_of(field)
        clues = [clue for clue in _readable_dates(entity) if 2 * raw[field, clue] > raw[field]]
        if (sign := _sign_of_offsets(field, clues, raw)) and kind not in entity.field(field).allow:
            others = [clue for clue in clues if clue != "ingest_date"]
            fix = f"shift {', '.join(others)} too" if others else f"drop {field}"
            yield (
                f"{sign}, and undo all their shifted dates. In {file_of(entity.entity_name)}, "
                f"{fix}, or accept this with `allow: {{{kind}: <reason>}}` on {field}."
            )


def _sign_of_offsets(field: str, clues: Sequence[str], raw: Counts) -> str:
    """Say how a reader could find offsets, if there is a way."""
    if clues:
        return (
            f"Most values of {field} are within {NEAR_DAYS} days of {' and '.join(clues)}, so "
            "a reader can work out each person's offset"
        )
    # If no event lies ahead, a person's latest one is a good guess at the day of delivery.
    if (recent := raw[field, "ingest_date"]) and not raw[field, _AHEAD]:
        return (
            f"The values of {field} end at ingest_date, with {recent:,} in the last {NEAR_DAYS} "
            "days, so a reader can work out the offsets of those people"
        )
    return ""
