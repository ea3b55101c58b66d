"""An entity: one table, described once."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, PrivateAttr, model_validator

from pii_assets.schema.deletes import DeletedWhen
from pii_assets.schema.entity_rules import check_entity
from pii_assets.schema.field import Reason, SchemaField, Strict
from pii_assets.schema.file_pattern import checked_pattern
from pii_assets.schema.lifecycle import BelongsTo, Retention
from pii_assets.schema.paths import Steps, array_of, steps_of
from pii_assets.schema.published import PublishedColumn, published_columns
from pii_assets.schema.quasi_identifiers import K, quasi_columns
from pii_assets.schema.treatment import UNNAMED_KIND, Treatment, treatments

MAX_FIELDS = 2000
TAKEN_ENDINGS = ("_pii", "_rejects", "_current")
LIFECYCLE_KEYS = {
    *("belongs_to", "legal_hold", "retention", "source_trimmed", "files", "shift_name"),
    *("owner", "purpose", "lawful_basis"),
}
"""These shape no row themselves, so they are no part of a table's definition."""


def _usable_table_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier() and name.islower() and name[0] != "_"):
        raise ValueError("use lower-case letters, digits and _, and start with a letter")
    if name.endswith(TAKEN_ENDINGS):
        raise ValueError("names ending in _pii, _rejects or _current are taken; choose another")
    return name


def _usable_connection_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("give a name such as app, and put its URL in PII_ASSETS_CONNECTION_APP")
    return name.lower()


TableName = Annotated[str, AfterValidator(_usable_table_name)]
ConnectionName = Annotated[str, AfterValidator(_usable_connection_name)]
ExportFormat = Literal["parquet", "csv"]


class EntitySchema(Strict):
    """Everything that the pipeline knows of a table."""

    entity_name: TableName
    system_id: str = ""
    """The system that delivers it."""
    description: str = ""
    owner: str = ""
    """Who answers for it, such as a team."""
    purpose: str = ""
    """What the data is held for. The report and the answer of `access` show it."""
    lawful_basis: str = ""
    """Why it may be held, such as `contract` or `consent`."""
    primary_key: list[str] = []
    order_by: str | None = None
    """The field that says which of two records with one key is newer."""
    delivery: Literal["snapshot", "changes"] | None = None
    """`snapshot`: each day holds everyone. `changes`: the newest row per key counts."""
    deleted_when: DeletedWhen | None = None
    """The records that take their key out of `_current` and `as_of`."""
    snapshot_files: Literal["whole", "parts"] | None = None
    """`whole`: a day's last file is its snapshot. `parts`: all are. Left out, their keys decide."""
    export: bool | ExportFormat = False
    quasi_identifiers: list[str] | None = None
    """The columns that together may single a person out. Left out, names and masks decide."""
    k_anonymity: K | None = None
    """The export blanks those columns wherever fewer people than this share their values."""
    records: str | None = None
    """The array that holds a JSON document's records."""
    files: Annotated[str, AfterValidator(checked_pattern)] | None = None
    """Files whose names hold their day, under `landing` or at a URL: `crm/users_{date}*.csv`."""
    members: list[str] = []
    """The files to read of a zip archive, such as `users_*.csv`; by default, all."""
    connection: ConnectionName | None = None
    """The database that has `source_table`. Its URL is in PII_ASSETS_CONNECTION_<NAME>."""
    source_table: str | None = None
    """A table to read in place of files: one of the `connection`, or else of the warehouse."""
    source_date_column: str | None = None
    """The column of `source_table` that gives each row's day."""
    source_trimmed: bool | None = None
    """Whether `source_table` drops its old days only to save room, so that the lake keeps them."""
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = Field(None, ge=0)
    """Counted from 1. With 0 there is none, and the columns are `column_1`, `column_2`..."""
    label_rows: int | None = Field(None, ge=0, le=20)
    """How many rows below the header hold labels, import ids or units, and are no records."""
    backslash_escapes: bool | None = None
    """Whether a quote in a cell is written with a backslash before it."""
    date_order: Literal["DMY", "MDY"] | None = None
    decimal_mark: Literal[".", ","] | None = None
    max_invalid_share: float = Field(0.05, ge=0, le=1)
    """A day with a larger share of invalid records is blocked."""
    max_shrink: float = Field(0.2, ge=0, le=1)
    """A snapshot that loses a larger share of its records is blocked."""
    may_shrink_on: list[date] = []
    """Days on which a snapshot is known to be smaller."""
    belongs_to: list[BelongsTo] | None = None
    """Whose records these are. Left out, it follows the entities of people whose key it has."""
    shift_name: TableName | None = None
    """The name from which its people's SHIFT offsets follow, if not its own. `rename` sets it."""
    legal_hold: Reason | None = None
    """Why the law makes us keep these records when their person is erased."""
    retention: Retention = Retention()
    fields: list[SchemaField] = Field(min_length=1, max_length=MAX_FIELDS)
    _linked_masks: dict[str, Treatment] = PrivateAttr()

    def model_post_init(self, linked_masks: dict[str, Treatment] | None) -> None:
        self._linked_masks = linked_masks or {}

    def with_masks(self, linked_masks: dict[str, Treatment]) -> Self:
        """This entity, with the masks that some of its fields take from other entities' keys."""
        return self.model_validate(self.model_dump(), context=linked_masks)

    @cached_property
    def own_treatments(self) -> dict[str, Treatment]:
        """The fields that are PII by this file alone."""
        return treatments(self.fields, self.primary_key)

    @cached_property
    def treatments(self) -> dict[str, Treatment]:
        """The PII fields, by name."""
        return self.own_treatments | self._linked_masks

    def kind_of(self, field: str) -> str:
        """The kind that gives the field's values their canonical form."""
        return self.treatments[field].kind if field in self.treatments else UNNAMED_KIND

    @cached_property
    def published(self) -> list[PublishedColumn]:
        """The datapool table's own columns."""
        return published_columns(self.fields, self.treatments)

    @cached_property
    def quasi_columns(self) -> list[str]:
        return quasi_columns(self.published, self.quasi_identifiers)

    @property
    def published_key(self) -> list[str]:
        return self.published_names(self.primary_key)

    @property
    def date_column(self) -> str:
        """The column that gives each row of `source_table` its day; none for daily snapshots."""
        return self.source_date_column or ("" if self.connection else "ingested_at")

    @property
    def compares_rows(self) -> bool:
        """Whether an expression has a window or a subquery, which must see one day alone."""
        return any(re.search(r"(?i)\b(over|select|masked)\b", c.expression) for c in self.published)

    @property
    def array(self) -> Steps:
        """The innermost array whose elements become rows."""
        return max((array_of(steps_of(field.paths[0])) for field in self.fields), key=len)

    def field(self, name: str) -> SchemaField:
        return next(field for field in self.fields if field.name == name)

    def allowances(self, field: SchemaField) -> dict[str, str]:
        """The kinds that a field may hold, with reasons. `is_pii: false` allows its name's kind."""
        opted_out = field.is_pii is False and field.named_kind
        return ({opted_out: field.reason or ""} if opted_out else {}) | {**field.allow}

    def recency(self, *, masked: bool) -> dict[str, Any]:
        """The rules by which the macros pick the current records, in raw or masked column names."""
        rules: dict[str, Any] = {"delivery": self.delivery}
        if self.deleted_when:
            rules |= {"deletes": True, "truncates": bool(self.deleted_when.truncate_values)}
        if masked:
            order_by = self.order_by and self.published_name(self.order_by)
            return {**rules, "key": self.published_key, "kinds": {}, "order_by": order_by}
        kinds = {
            name: treatment.kind
            for name, treatment in self.treatments.items()
            if treatment.mask == "TOKEN" and self.field(name).field_type == "STRING"
        }
        return {**rules, "key": self.primary_key, "kinds": kinds, "order_by": self.order_by}

    def published_name(self, field: str) -> str | None:
        """The datapool column in which this field's different values stay different, if any."""
        return next(
            (c.name for c in self.published if c.field.name == field and c.is_distinct), None
        )

    def published_names(self, fields: Iterable[str]) -> list[str]:
        """These fields' columns in the datapool, or none if a mask merges the values of any."""
        names = list(map(self.published_name, fields))
        return [name for name in names if name] if all(names) else []

    @model_validator(mode="after")
    def _follows_the_rules(self) -> Self:
        check_entity(self)
        return self
