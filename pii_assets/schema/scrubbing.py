"""Which fields SCRUB works on, and which of a person's values it looks for in them."""

import re

from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.treatment import UNNAMED_KIND, Treatment

_PASSWORD = re.compile("pass|pwd|kennwort|contrase", re.IGNORECASE)


def scrubbed_fields(entity: EntitySchema) -> list[SchemaField]:
    return [entity.field(name) for name, item in entity.treatments.items() if item.mask == "SCRUB"]


def is_free_text(entity: EntitySchema, name: str) -> bool:
    treatment = entity.treatments.get(name)
    return treatment is not None and treatment.mask in ("SCRUB", "REDACTED")


def words_to_keep(field: SchemaField) -> list[str]:
    return re.findall(r"[^\W_]+", " ".join(field.keep))


def name_fields(entity: EntitySchema) -> list[str]:
    return [name for name, item in entity.treatments.items() if item.kind == "NAME"]


def identifier_fields(entity: EntitySchema) -> dict[str, str]:
    """The fields, other than names, whose values SCRUB looks for, each with its kind."""
    treated = entity.treatments.items()
    return {name: _kind(item) for name, item in treated if _is_identifier(entity.field(name), item)}


def _kind(treatment: Treatment) -> str:
    """The kind under which SCRUB looks for a field. Redacted text of no kind counts as an ID."""
    return (
        "ID" if (treatment.kind, treatment.mask) == (UNNAMED_KIND, "REDACTED") else treatment.kind
    )


def _is_identifier(field: SchemaField, treatment: Treatment) -> bool:
    """Whether SCRUB looks for a field's values. Emails and IPs are left to their patterns."""
    if treatment.mask == "SCRUB" or treatment.kind in ("NAME", "EMAIL", "IP", "FINANCIAL"):
        return False
    # A password is one person's. A religion is shared, and its label would give it away.
    if treatment.kind == "SENSITIVE" and not _PASSWORD.search(field.name):
        return False
    return treatment.kind == "DOB" or field.field_type in ("STRING", "INTEGER")
