"""One field of an entity."""

import re
from decimal import Decimal
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    WithJsonSchema,
    field_validator,
    model_validator,
)

from pii_assets import catalogue
from pii_assets.errors import UsageError
from pii_assets.macros import macros_for
from pii_assets.schema.data_tests import FieldTest
from pii_assets.schema.masks import NAMEABLE, checked_masks
from pii_assets.schema.paths import ELEMENT, array_of, steps_of

AUDIT_COLUMNS = ("_run_id", "_source_file", "_processed_at", "_transformed_at")
RESERVED_NAMES = {
    *AUDIT_COLUMNS,
    *("ingest_date", "_arrival", "_record", "_reason", "_day", "_day_first", "_decimal_comma"),
    *("_person", "_shift_days"),
}
_WORKING_NAME = r"_(pii_.*|fault|this_row|(this_row|typed|json|texts|key|cell|scrubbed|owner)_\d+)"
"""What our SQL calls its variables, and the columns that it adds. A new one starts with `_pii_`."""


def _upper(value: object) -> object:
    return value.upper() if isinstance(value, str) else value


def _usable_name(name: str) -> str:
    if not name or name != name.strip() or not name.isprintable():
        raise ValueError("a name is one line of text with no space around it")
    if name.lower() in RESERVED_NAMES or re.fullmatch(_WORKING_NAME, name.lower()):
        raise ValueError(f"every table has its own {name}; use another name, and `path: {name}`")
    return name


_ONE_MASK = {"type": "string", "enum": list(NAMEABLE)}
Masks = Annotated[
    str | list[str],
    AfterValidator(checked_masks),
    WithJsonSchema({"anyOf": [_ONE_MASK, {"type": "array", "items": _ONE_MASK}]}),
]
FieldType = Literal["STRING", "INTEGER", "NUMERIC", "FLOAT", "BOOLEAN", "DATE", "TIMESTAMP"]
FoundKind = Literal[
    "EMAIL", "PHONE", "NAME", "DOB", "ADDRESS", "SSN", "ACCOUNT",
    "FINANCIAL", "PAYMENT", "IP", "ID", "SENSITIVE", "PII",
]  # fmt: skip
AnyCase = BeforeValidator(_upper)
ColumnName = Annotated[str, AfterValidator(_usable_name)]
Reason = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Allowances = dict[Annotated[FoundKind, AnyCase], Reason]


class Strict(BaseModel):
    """An unknown key is an error, so that a typo cannot switch a protection off."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, use_attribute_docstrings=True
    )


class EnrichmentRule(Strict):
    """Columns computed from a field."""

    type: Annotated[Literal["DATE_PARTS", "BUCKET", "LOOKUP", "EXPRESSION"], AnyCase]
    column: str | None = None
    prefix: ColumnName | None = None
    buckets: dict[str, str] | None = None
    map: dict[str, str] | None = None
    expression: str | None = None
    default: str | None = None
    target: ColumnName | None = None

    @model_validator(mode="after")
    def _keys_fit_the_type(self) -> Self:
        rule = self.model_dump(exclude_none=True) | {"column": "implied"}
        try:
            macros_for("duckdb").check_enrichment_rule(rule)
        except UsageError as error:
            raise ValueError(str(error)) from None
        return self


class SchemaField(Strict):
    """A column: where it is in the source, its type, and whether it is personal."""

    name: ColumnName
    field_type: Annotated[FieldType, AnyCase]
    description: str = ""
    path: str | list[str] | None = None
    """Its header or place in the source, or a list of them when it was renamed."""
    required: bool = False
    """Set aside the records that lack it."""
    may_be_absent: bool = False
    """Do not block a file that lacks its header."""
    is_pii: bool | None = None
    """Left out, the name decides. `false` on a PII name needs a `reason`."""
    reason: Reason | None = None
    pii_type: Annotated[str, AnyCase] | None = None
    """A kind, such as EMAIL, or a mask, such as PARTIAL."""
    mask: Masks | None = None
    """One mask, or several that each make a column: `[TOKEN, DOMAIN]`."""
    allow: Allowances = {}
    """Kinds that the scan may find in this column, each with the reason."""
    keep: list[str] = []
    """Words that SCRUB must not take for names, such as those of products."""
    publish_as: ColumnName | None = None
    allowed_values: list[str] | None = Field(None, min_length=1)
    max_length: int | None = Field(None, gt=0)
    scale: int = Field(9, ge=0, le=37)
    """The decimal places of a NUMERIC."""
    enrichment_rules: list[EnrichmentRule] = []
    data_tests: list[FieldTest] = []
    """dbt tests, such as `not_null`. They read the typed value, before its mask."""

    @property
    def paths(self) -> list[str]:
        return [self.path] if isinstance(self.path, str) else self.path or [self.name]

    @property
    def depth(self) -> int:
        """How many arrays lie between the record and this value."""
        return steps_of(self.paths[0]).count(ELEMENT)

    @property
    def source_names(self) -> list[str]:
        """Every name that may tell its kind: its own, and those that the source gives it."""
        last_steps = [[step for step in steps_of(path) if step != ELEMENT] for path in self.paths]
        return [self.name, *(steps[-1] for steps in last_steps if steps), *self.paths]

    @property
    def named_kind(self) -> str | None:
        return next(filter(None, map(catalogue.kind_of_name, self.source_names)), None)

    @property
    def named_masks(self) -> list[str]:
        named = self.mask or (self.pii_type if self.pii_type in NAMEABLE else None) or []
        return [named] if isinstance(named, str) else named

    @field_validator("pii_type")
    @classmethod
    def _kind_or_mask(cls, value: str | None) -> str | None:
        if value is not None and value not in (*catalogue.kinds(), *NAMEABLE):
            raise ValueError(
                f"{value} is unknown; use a kind ({', '.join(catalogue.kinds())}) "
                f"or a mask ({', '.join(NAMEABLE)})"
            )
        return value

    @field_validator("allowed_values", mode="before")
    @classmethod
    def _as_text(cls, values: Any) -> Any:
        if not isinstance(values, list):
            return values
        return [
            str(value) if isinstance(value, int | float | Decimal) else value for value in values
        ]

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.is_pii is False and (self.pii_type or self.mask):
            raise ValueError("`is_pii: false` contradicts its `pii_type` or `mask`; remove one")
        if self.is_pii is False and self.named_kind and not self.reason:
            raise ValueError(
                f"its name says {self.named_kind}; add `reason:` to say why it is not personal"
            )
        if self.mask and self.pii_type in NAMEABLE and self.mask != self.pii_type:
            raise ValueError("`pii_type` and `mask` name different masks; remove one")
        if self.keep and self.named_masks != ["SCRUB"]:
            raise ValueError("`keep` is for `mask: SCRUB`; add that, or remove `keep`")
        if len({array_of(steps_of(path)) for path in self.paths}) > 1:
            raise ValueError("its paths lead through different arrays; make them two fields")
        if any(rule.column not in (None, self.name) for rule in self.enrichment_rules):
            raise ValueError("a rule's `column` is the field that it stands in; remove the key")
        return self
