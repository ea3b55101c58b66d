"""Find copies of the raw PII values, which catches what has no pattern: names, dates, salaries.

A column is judged by the share of its cells that match, so one customer named North does not
block `region`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pii_assets.gate.day_spans import SPAN, DaySpans
from pii_assets.gate.findings import Finding
from pii_assets.gate.value_forms import Forms, forms_of
from pii_assets.planning.input_days import InputDays
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.key_columns import SAYS_NOTHING, is_beyond_chance
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_WORD = r"\pL{2,}"


@dataclass(frozen=True)
class KnownField:
    """A raw PII column whose values the gate looks for in other columns."""

    column: Column
    kind: str
    entity: str

    @property
    def in_text(self) -> bool:
        """Whether to look for it inside longer texts, where the patterns would not find it."""
        has_pattern = self.kind in ("EMAIL", "PHONE", "SSN", "PAYMENT", "IP")
        return self.column.family != "number" and not has_pattern

    def is_revealing(self, text: str) -> str:
        """SQL for whether a match with this text would reveal something of the person."""
        if self.kind == "DOB":
            # The mask itself gives 1 January.
            return f"not ends_with({text}, '-01-01')"
        return f"length({text}) > 1 and {text} not in ({SAYS_NOTHING})"

    def revealing(self, forms: Forms) -> Forms:
        """The forms, with NULL for the values whose match would reveal nothing."""
        text, number = forms
        small = f"abs({number}) < 100 and {number} = floor({number})"
        return Forms(f"if({self.is_revealing(text)}, {text}, null)", f"if({small}, null, {number})")

    @property
    def name(self) -> str:
        return f"{self.entity}.{self.column.name}"


def known_fields(entity: EntitySchema, columns: Sequence[Column], env: str) -> list[KnownField]:
    """The raw columns to look for. Free text is left to the patterns, since SCRUB keeps most."""
    return [
        KnownField(column, treatment.kind, entity.entity_name)
        for column in columns
        if (treatment := entity.treatments.get(column.name))
        and treatment.mask_in(env) not in ("NONE", "SCRUB")
        and column.family != "other"
    ]


def copies_of_anyone(
    warehouse: Warehouse,
    rows: str,
    days: Sequence[date],
    suspect: Column,
    source: InputDays,
    field: KnownField,
) -> Iterator[Finding]:
    """Find a column that repeats anyone's raw values up to its day. For rows with no key."""
    spans = DaySpans(warehouse, [source], days)
    own, raw = (
        f"(select ingest_date, {more}, {forms.text} as text, {forms.number} as number from {of})"
        for more, forms, of in (
            ("row_number() over () as cell", forms_of(warehouse, suspect), rows),
            (SPAN, field.revealing(forms_of(warehouse, field.column)), spans.rows(source)),
        )
    )
    queries = [
        [f"select *, {form} as item from {of}" for of in (own, raw)] for form in Forms._fields
    ]
    if field.kind in ("NAME", "ADDRESS"):
        # Word by word as well, which finds names that were joined or put in a sentence.
        each = warehouse.macros.lake_dialect()["with_elements"]
        words = f"regexp_extract_all(text, {warehouse.literal(_WORD)})"
        queries.insert(0, [each(of, "item", words) for of in (own, raw)])
    for items, values in queries:
        for day, matches, total, found in warehouse.rows(
            f"""
            select own.ingest_date, count(known.item), count(own.item),
                count(distinct if(known.item is null, null, cell))
            from ({items}) as own
            left join (
                select item, {SPAN}, min(ingest_date) as since from ({values}) group by 1, 2
            ) as known on own.item = known.item and since <= own.ingest_date
                and {SPAN} = {spans.span_of("own.ingest_date")}
            group by 1
            """
        ):
            if is_beyond_chance(matches, total):
                yield Finding(day, suspect.name, field.kind, found, field.name)
