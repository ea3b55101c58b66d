"""The calls of the masks in an entity's generated model."""

from collections import defaultdict

from pii_assets.modelling import spelling
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.masks import BY_ENVIRONMENT
from pii_assets.schema.published import PublishedColumn
from pii_assets.schema.treatment import TIERS, Treatment

MOST_WRITTEN_OUT = 4
"""Of columns that are masked alike. More go through `with_each`, which is less plain to read."""


class Masking:
    def __init__(self, entity: EntitySchema) -> None:
        alike = defaultdict(list)
        for column in entity.published:
            treatment = None if column.is_added else column.treatment
            if treatment and treatment.mask not in ("AGE", "SCRUB"):
                call = _call("'_pii_each'", column, treatment)
                alike[call, column.field.field_type, column.field.scale].append(column)
        self.groups = [
            (call, columns)
            for (call, *_), columns in alike.items()
            if len(columns) > MOST_WRITTEN_OUT
        ]
        grouped = (column for _, columns in self.groups for column in columns)
        self.results = {c.name: f"_pii_masked_{number}" for number, c in enumerate(grouped, 1)}
        """The name that `with_each` gives to each of those columns."""

    def select_item(self, column: PublishedColumn) -> str:
        value, name = self.results.get(column.name) or _value(column), spelling.column(column.name)
        return name if name == value else f"{value} as {name}"


def _value(column: PublishedColumn) -> str:
    source, treatment = spelling.argument(column.field.name), column.treatment
    if not treatment or treatment.mask == "SCRUB":
        return spelling.column(column.field.name)
    if treatment.mask == "AGE":
        return f"extract(year from ingest_date) - extract(year from {{{{ mask_dob({source}) }}}})"
    return f"{{{{ {_call(source, column, treatment)} }}}}"


def _call(source: str, column: PublishedColumn, treatment: Treatment) -> str:
    mask, kind = treatment.mask, treatment.kind
    if mask == BY_ENVIRONMENT:
        return f"mask_pii({source}, '{mask if kind == 'PII' else kind}')"
    if mask == "SHIFT":
        return f"pii_shifted({source}, '_shift_days', '{column.field.field_type}')"
    if mask in TIERS and column.rule:
        buckets, default = column.rule["buckets"], column.rule["default"]
        return f"bucket({source}, {spelling.quoted(buckets)}, {spelling.quoted(default)})"
    known = {"kind": kind, "type": column.field.field_type}
    arguments = [source, *(spelling.quoted(known[name]) for name in treatment.rules.arguments)]
    return f"{treatment.macro}({', '.join(arguments)})"
