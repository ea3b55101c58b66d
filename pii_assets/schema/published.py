"""The columns that stand for each field in the datapool."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pii_assets import catalogue
from pii_assets.errors import UsageError
from pii_assets.macros import macros_for
from pii_assets.schema.field import EnrichmentRule, SchemaField
from pii_assets.schema.treatment import NUMBER_TYPES, TIERS, Treatment

_OTHER_TABLE = re.compile(
    r"(?i)\b(raw_rows|with_offsets)\b|(\b|pii_)data(lake|pool|pool_pii|marts)[\"`]?\."
)


@dataclass(frozen=True)
class PublishedColumn:
    name: str
    field: SchemaField
    treatment: Treatment | None = None
    rule: dict[str, Any] | None = None
    """The rule that computes it, with its output named."""

    @property
    def is_distinct(self) -> bool:
        """Whether different values of the field stay different here."""
        return self.treatment.rules.distinct if self.treatment else self.rule is None

    @property
    def is_added(self) -> bool:
        """Whether an enrichment rule makes it from the masked row. A tier's rule is its mask."""
        return "type" in (self.rule or {})

    @property
    def expression(self) -> str:
        return str((self.rule or {}).get("expression", ""))

    @property
    def is_per_person(self) -> bool:
        """Whether it stands for one person, as a token does. An age or a tier is about a group."""
        return self.treatment is not None and self.treatment.rules.per_person


def published_columns(
    fields: list[SchemaField], treated: dict[str, Treatment]
) -> list[PublishedColumn]:
    taken = {
        (field.publish_as or field.name).lower() for field in fields if field.name not in treated
    }
    columns: list[PublishedColumn] = []
    for field in fields:
        if treatment := treated.get(field.name):
            columns += _masked_columns(field, treatment, taken)
        else:
            columns.append(PublishedColumn(field.publish_as or field.name, field))
    hidden = {name.lower() for name in treated} - {column.name.lower() for column in columns}
    shifted = {c.field.name: c for c in columns if c.treatment and c.treatment.mask == "SHIFT"}
    for field in fields:
        for rule in field.enrichment_rules:
            if rule.type == "DATE_PARTS" and (date := shifted.get(field.name)):
                # The parts count as shifted too, or the true date would seem to be still readable.
                parts = _rule_outputs(field, rule, date.name)
                columns += [replace(part, treatment=date.treatment) for part in parts]
            else:
                columns += _rule_columns(field, rule, treated.get(field.name), hidden)
    return columns


def _masked_columns(
    field: SchemaField, treatment: Treatment, taken: set[str]
) -> Iterator[PublishedColumn]:
    def first_free(usual: str, own: str) -> str:
        name = own if usual in taken else usual
        taken.add(name)
        return name

    mask = treatment.mask
    if mask in TIERS:
        rule = _tier_rule(field, treatment)
        words = catalogue.words_of(field.name)
        topic = next((word for word in ("credit", "salary", "income") if word in words), field.name)
        usual = first_free(f"{topic}_tier", f"{field.name}_tier")
        name = field.publish_as or (rule and rule.target) or usual
        buckets = rule.buckets if rule else catalogue.default_buckets(mask)
        tiers = {"buckets": buckets, "default": rule and rule.default}
        _outputs(field, {"type": "BUCKET", "column": "value", "target": name, **tiers})
        yield PublishedColumn(name, field, treatment, tiers)
    elif mask != "DROP":
        for place, each in enumerate(field.named_masks if treatment.also else [mask]):
            single = replace(treatment, mask=each, also=())
            if refusal := single.rules.refusal(field.field_type, treatment.kind):
                raise ValueError(f"field {field.name}: {refusal}")
            chosen = field.publish_as if place == 0 else None
            yield PublishedColumn(chosen or field.name + single.rules.suffix, field, single)
    if mask == "YEAR":
        age = Treatment(treatment.kind, treatment.risk, "AGE")
        yield PublishedColumn(first_free("age", f"{field.name}_age"), field, age)


def _tier_rule(field: SchemaField, treatment: Treatment) -> EnrichmentRule | None:
    rules = field.enrichment_rules if treatment.mask in TIERS else []
    return next((rule for rule in rules if rule.type == "BUCKET"), None)


def _rule_columns(
    field: SchemaField, rule: EnrichmentRule, treatment: Treatment | None, hidden: set[str]
) -> list[PublishedColumn]:
    if treatment and rule is _tier_rule(field, treatment):
        return []
    if treatment and rule.type != "EXPRESSION":
        raise ValueError(
            f"field {field.name}: a {rule.type} rule would undo the mask of a {treatment.kind} "
            "field; remove the rule"
        )
    words = re.findall(r"'[^']*'|\w+", (rule.expression or "").lower())
    if undone := hidden.intersection(words):
        raise ValueError(
            f"field {field.name}: the expression reads {min(undone)}, which would undo its mask; "
            "use the datapool's columns"
        )
    if _OTHER_TABLE.search(" ".join(re.split(r"'[^']*'", rule.expression or ""))):
        raise ValueError(
            f"field {field.name}: the expression reads another table; select from `masked`, which "
            "has the day's rows, or write a model"
        )
    fitting = {"DATE_PARTS": ("DATE", "TIMESTAMP"), "BUCKET": NUMBER_TYPES}.get(rule.type)
    if fitting and field.field_type not in fitting:
        raise ValueError(f"field {field.name}: {rule.type} needs a {' or '.join(fitting)} field")
    return _rule_outputs(field, rule, field.publish_as or field.name)


def _rule_outputs(field: SchemaField, rule: EnrichmentRule, source: str) -> list[PublishedColumn]:
    """The columns that a rule makes from the datapool column `source`."""
    output = {
        "DATE_PARTS": {"prefix": source},
        "BUCKET": {"target": f"{source}_bucket"},
        "LOOKUP": {"target": f"{source}_desc"},
    }.get(rule.type, {})
    named = {"type": rule.type} | output | rule.model_dump(exclude_none=True) | {"column": source}
    return [PublishedColumn(name, field, None, named) for name in _outputs(field, named)]


def _outputs(field: SchemaField, rule: dict[str, Any]) -> list[str]:
    """The names of a rule's columns, from the macro that also validates the rule."""
    try:
        return [column["name"] for column in macros_for("duckdb").enrichment_columns(rule)]
    except UsageError as error:
        raise ValueError(f"field {field.name}: {error}") from None
