"""The checks, and which of them a table has."""

from typing import NamedTuple

from pii_assets.gate.singling_out import is_measured
from pii_assets.ledger.entries import Check
from pii_assets.modelling.graph import Table
from pii_assets.subjects.shifts import shifted_fields
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII

DESCRIPTIONS = {
    "files_readable": "Every file of the day can be read.",
    "file_arrived": "The day has a file.",
    "declared_headers": "Every declared field still arrives.",
    "new_columns": "Every delivered column is declared. Others stay in the lake.",
    "required_fields": "No record lacks a required value or its key.",
    "invalid_share": "Few records are set aside as invalid.",
    "allowed_values": "Values are among their field's allowed values. It blocks if most are not.",
    "max_length": "No value is longer than its field's max_length.",
    "snapshot_size": "The day has one snapshot, not much smaller than the one before.",
    "row_count_check": "Every record of the layer before is accounted for.",
    "unique_keys": "No two records of the day share a key.",
    "people_linked": "No column holds people's keys without a link to them.",
    "dates_shifted": "Each shifted date has a person, and no readable date gives the offset away.",
    "validate_no_pii_in_export": "No value of any row looks like PII or repeats a raw value.",
    "singling_out": "How many people are alone, or in groups under five, on age, place and such.",
    "k_anonymity": "Those columns are blank wherever too few people share their values.",
    "model_rules": "The model runs, reads only what it may, and has the columns that it must.",
    "group_size": "It counts people, and rows about too few of them are withheld.",
    "unit_tests": "The model's dbt unit tests pass.",
}
NEVER_BLOCKING = (
    "file_arrived",
    "new_columns",
    "required_fields",
    "max_length",
    "dates_shifted",
    "singling_out",
)


class CheckSpec(NamedTuple):
    name: str
    description: str
    blocking: bool


def checks_of(table: Table) -> list[CheckSpec]:
    own = [*_built_in(table), *(["unit_tests"] if table.unit_tests else [])]
    return [
        *(CheckSpec(name, DESCRIPTIONS[name], name not in NEVER_BLOCKING) for name in own),
        *(
            CheckSpec(name, test.description or f"A dbt test in {test.file}.", test.blocks)
            for name, test, *_ in table.data_tests
        ),
    ]


def check_names(table: Table) -> list[str]:
    return [check.name for check in checks_of(table)]


def _built_in(table: Table) -> list[str]:
    layer, entity = table.id.layer, table.entity
    if layer == LAKE:
        return ["files_readable", "file_arrived"]
    if layer == EXPORT:
        blanking = ["k_anonymity"] if table.k_anonymity else []
        return ["validate_no_pii_in_export", "row_count_check", *blanking]
    rare = ["singling_out"] if is_measured(table) else []
    if entity is None:
        groups = ["group_size"] if layer == MARTS and table.about_people else []
        return ["model_rules", "validate_no_pii_in_export", *groups, *rare]
    if layer == PII:
        applies = {
            "declared_headers": True,
            "new_columns": True,
            "required_fields": entity.primary_key or any(f.required for f in entity.fields),
            "invalid_share": True,
            "allowed_values": any(field.allowed_values for field in entity.fields),
            "max_length": any(field.max_length for field in entity.fields),
            "snapshot_size": entity.delivery == "snapshot",
            "row_count_check": True,
        }
        return [name for name, wanted in applies.items() if wanted]
    keys = ["unique_keys"] if entity.published_key and not entity.array else []
    links = ["people_linked"] if table.possible_links else []
    shifts = ["dates_shifted"] if shifted_fields(entity) else []
    return ["validate_no_pii_in_export", "row_count_check", *keys, *links, *shifts, *rare]


def row_count_check(arrived: int, kept: int, set_aside: int = 0) -> Check:
    """Check that the records that arrived are those kept plus those set aside."""
    sums = f"{arrived:,} in, {kept:,} kept, {set_aside:,} set aside."
    problem = f"The counts do not add up: {sums} Run this day again from the lake."
    return Check.of("row_count_check", [] if arrived == kept + set_aside else [problem], note=sums)
