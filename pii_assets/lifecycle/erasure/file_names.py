"""Take erased people out of the names of files, wherever the warehouse has those."""

from collections.abc import Iterator
from datetime import date

from pii_assets.ledger.deliveries import id_of_name
from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.erasure.survey import Survey
from pii_assets.lifecycle.retraction import Cut
from pii_assets.planning.planner import Planner
from pii_assets.redaction import redact_path
from pii_assets.subjects.erased_list import ErasedList
from pii_assets.subjects.file_names import FileNames, file_renaming, is_neutral, neutral_name
from pii_assets.warehouse.tables import LAKE, TableId


def _files_holding(survey: Survey, entity: str) -> set[tuple[date, int]]:
    edits = survey.edits.get(TableId(LAKE, entity))
    return edits.files if edits else set()


def rename_deliveries(ledger: Ledger, survey: Survey, erased: ErasedList) -> None:
    """Give a neutral name to each delivered file that is named after an erased person."""
    names = FileNames(erased)
    for entity in (n for n, e in survey.trail.links.entities.items() if not e.legal_hold):
        holding, changed = _files_holding(survey, entity), {}
        for day, delivery in ledger.deliveries.of(entity).items():
            for file in (file for file in delivery.loaded.values() if file.read_with):
                if names.is_personal(file.name, holds_them=(day, file.arrival) in holding):
                    ledger.warehouse.purge_on_close()
                    ledger.replace_in_messages(file.name, neutral_name(file.name, file.arrival))
                    file.name, changed[day] = neutral_name(file.name, file.arrival), delivery
        if changed:
            ledger.deliveries.save(entity, changed, [])


def cuts_for_names(ledger: Ledger) -> Iterator[Cut]:
    """The cuts that give each row's `_source_file` the neutral name of its file."""
    warehouse = ledger.warehouse
    neutral = {
        (day, file.name_id): file.name
        for lake in ledger.tables
        if lake.layer == LAKE
        for day, delivery in ledger.deliveries.of(lake.name).items()
        for file in delivery.loaded.values()
        if is_neutral(file.name)
    }
    for table in _tables_with_names(ledger) if neutral else ():
        rows = warehouse.days_of(table, {day for day, _ in neutral})
        stored = warehouse.rows(f"select distinct ingest_date, _source_file from {rows}")
        found = ((day, old, neutral.get((day, id_of_name(old)))) for day, old in stored)
        if names := [(day, old, new) for day, old, new in found if new]:
            update = file_renaming(warehouse, warehouse.name_of(table), names)
            yield Cut(table, {day for day, *_ in names}, [update])


def _tables_with_names(ledger: Ledger) -> list[TableId]:
    tables = ledger.tables.with_copies()
    return [t for t in tables if "_source_file" in dict(ledger.warehouse.columns(t))]


def landing_files(planner: Planner, survey: Survey, erased: ErasedList) -> Iterator[str]:
    """The landed files that hold the people. A personal name is replaced by the checksum."""
    names = FileNames(erased)
    for entity in survey.trail.found:
        for day, arrival in _files_holding(survey, entity):
            delivery = planner.ledger.deliveries.on(entity, day)
            for file in planner.sources.landed(entity).get(day, []):
                checksum = delivery.checksum_of(file)
                if (loaded := delivery.loaded.get(checksum)) and loaded.arrival == arrival:
                    shown = redact_path(file.name)
                    if names.is_personal(file.name, holds_them=True):
                        shown = f"{neutral_name(file.name, arrival)} (SHA-256 {checksum[:8]}...)"
                    yield f"{file.folder}/{shown}"
