"""Which fields are PII, of what kind, and under which mask."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from pii_assets import catalogue
from pii_assets.macros import Macros, macros_for
from pii_assets.schema.field import SchemaField
from pii_assets.schema.headings import Heading
from pii_assets.schema.masks import BY_ENVIRONMENT, HASHES, MASKS, NAMEABLE, Mask
from pii_assets.schema.paths import steps_of

UNNAMED_KIND = "PII"
TIERS = ("INCOME_TIER", "CREDIT_TIER")
NUMBER_PATTERNS = ("PHONE", "SSN", "PAYMENT", "ACCOUNT", "IP")
"""The kinds that patterns find in some spellings, but not as bare digits."""
NUMBER_TYPES = ("INTEGER", "NUMERIC", "FLOAT")


@cache
def mask_by_environment(env: str, risk: str | None) -> str:
    return str(macros_for("duckdb").pii_mask_by_environment(env, risk))


@dataclass(frozen=True)
class Treatment:
    """How one PII field is treated."""

    kind: str
    risk: str
    mask: str
    """The main mask. Of several it is the hash, by which links and erasure find a value."""
    also: tuple[str, ...] = ()
    """The field's other masks, each of which makes a column of its own."""

    @classmethod
    def of(cls, kind: str, risk: str, masks: Sequence[str]) -> "Treatment":
        first, *others = sorted(masks, key=lambda mask: mask not in HASHES)
        return cls(kind, risk, first, tuple(others))

    @property
    def masks(self) -> tuple[str, ...]:
        return (self.mask, *self.also)

    @property
    def rules(self) -> Mask:
        return MASKS["FULL" if self.mask == BY_ENVIRONMENT else self.mask]

    def mask_in(self, env: str) -> str:
        """The mask that this environment really applies; NONE leaves the value readable."""
        return mask_by_environment(env, self.risk) if self.mask == BY_ENVIRONMENT else self.mask

    @property
    def macro(self) -> str:
        return self.rules.macro_by_kind.get(self.kind, self.rules.macro)

    def hashed(self, macros: Macros, value: str) -> str:
        """SQL for a value under this mask, which must be one of HASHES."""
        kind = [self.kind] if "kind" in self.rules.arguments else []
        return str(getattr(macros, self.macro)(value, *kind))

    @property
    def mark(self) -> str:
        return f"[PII: {self.kind} - {self.risk}]"


def treatments(fields: list[SchemaField], key: list[str]) -> dict[str, Treatment]:
    """The treatment of each PII field, by name."""
    kinds = {field.name: _kind(field) for field in fields}
    of_people = any(kinds.values())
    found = {}
    for field in fields:
        kind = kinds[field.name]
        if of_people and kind in (None, UNNAMED_KIND):
            kind = _kind_among_people(field) or kind
        if kind:
            risk = "HIGH" if kind == UNNAMED_KIND else catalogue.risk_of(kind)
            found[field.name] = Treatment.of(kind, risk, _masks(field, kind, field.name in key))
    return found


def _kind(field: SchemaField) -> str | None:
    if field.is_pii is False:
        return None
    if field.pii_type and field.pii_type not in NAMEABLE:
        return field.pii_type
    return field.named_kind or (UNNAMED_KIND if field.is_pii or field.named_masks else None)


def _kind_among_people(field: SchemaField) -> str | None:
    kinds = (Heading.of(steps_of(path)).kind_among_people for path in field.paths)
    kind = catalogue.kind_in_table_of_people(field.name) or next(filter(None, kinds), None)
    if field.is_pii is not False:
        return kind
    if kind and not field.reason:
        raise ValueError(
            f"field {field.name}: in a table of people its name or path says {kind}; "
            "add `reason:` to say why it is not personal"
        )
    return None


def _masks(field: SchemaField, kind: str, is_key: bool) -> list[str]:
    if field.named_masks == ["SCRUB"] and not _may_be_free_text(field, kind):
        return ["LABEL"]
    if field.named_masks:
        return field.named_masks
    if is_key:
        return ["TOKEN"]
    if kind == UNNAMED_KIND:
        return [BY_ENVIRONMENT]
    return [catalogue.default_mask(kind, " ".join(field.source_names))]


def _may_be_free_text(field: SchemaField, kind: str) -> bool:
    """Whether SCRUB suits the field.

    In `customer_name` or `tax_id` it would keep the PII itself.
    """
    return kind in (UNNAMED_KIND, "EMAIL") or (kind in NUMBER_PATTERNS and not field.named_kind)
