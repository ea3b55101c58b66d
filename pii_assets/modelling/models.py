"""The text of the dbt models that an entity stands for."""

from collections import defaultdict
from dataclasses import asdict
from functools import cache
from typing import Any

import jinja2

from pii_assets.modelling import spelling
from pii_assets.schema.deletes import typed_values
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.masks import BY_ENVIRONMENT
from pii_assets.schema.paths import steps_of
from pii_assets.schema.scrubbing import (
    identifier_fields,
    name_fields,
    scrubbed_fields,
    words_to_keep,
)
from pii_assets.schema.treatment import NUMBER_PATTERNS, TIERS, PublishedColumn, Treatment
from pii_assets.subjects.shifts import Route


@cache
def _template(name: str) -> jinja2.Template:
    # Other delimiters, since what these templates write is Jinja itself.
    jinja = jinja2.Environment(
        loader=jinja2.PackageLoader("pii_assets.modelling"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    jinja.filters.update(
        quoted=spelling.quoted,
        column=spelling.column,
        argument=spelling.argument,
        text=spelling.text,
        mark=lambda treatment: f"  -- {treatment.mark}" if treatment else "",
    )
    return jinja.get_template(f"{name}.sql.j2")


def typed_model(entity: EntitySchema) -> str:
    def reading(field: SchemaField) -> str:
        day_first = {"DMY": "true", "MDY": "false", None: "_day_first"}[entity.date_order]
        comma = {",": "true", ".": "false", None: "_decimal_comma"}[entity.decimal_mark]
        scale = f", {field.scale}" if field.field_type == "NUMERIC" else ""
        name = spelling.argument(field.name)
        return f"{name}, '{field.field_type}', '{day_first}', '{comma}'{scale}"

    converted = [field.name for field in entity.fields if field.field_type != "STRING"]
    typed = {name: f"_typed_{number}" for number, name in enumerate(converted, 1)}
    rule = entity.deleted_when
    of_a_delete = {*entity.primary_key, entity.order_by, rule.field} if rule else set()
    return _template("datapool_pii").render(
        entity=entity,
        checked_first=[field for field in entity.fields if field.name in of_a_delete],
        checked_later=[field for field in entity.fields if field.name not in of_a_delete],
        **_delete_tests(entity, typed),
        paths={f.name: [list(steps_of(path)) for path in f.paths] for f in entity.fields},
        typed=typed,
        reading=reading,
    )


def _delete_tests(entity: EntitySchema, typed: dict[str, str]) -> dict[str, str]:
    """SQL for whether a record is a delete, and whether it is a truncation."""
    if not (rule := entity.deleted_when):
        return {}
    if not rule.values:
        return {"is_delete": f"{{{{ is_set({spelling.argument(rule.field)}) }}}}"}

    def is_one_of(values: list[str | bool]) -> str:
        value = typed.get(rule.field) or f"{{{{ sql_lower({spelling.argument(rule.field)}) }}}}"
        literals = (
            spelling.text(item) if isinstance(item, str) else str(item).lower()
            for item in typed_values(entity.field(rule.field), values)
        )
        return f"coalesce({value} in ({', '.join(literals)}), false)"

    tests = {"is_delete": is_one_of([*rule.values, *rule.truncate_values])}
    if rule.truncate_values:
        key = spelling.column(entity.primary_key[0])
        tests["is_truncation"] = f"{key} is null and {is_one_of(rule.truncate_values)}"
    return tests


def masked_model(entity: EntitySchema, linked: list[str], route: Route | None) -> str:
    masked = defaultdict(list)
    rules = []
    for column in entity.published:
        if not (column.rule and column.is_added):
            masked[column.field.name].append(column)
        elif _rule(column.rule) not in rules:
            rules.append(_rule(column.rule))
    scrubbed = {field.name: _scrub_options(entity, field) for field in scrubbed_fields(entity)}
    return _template("datapool").render(
        entity=entity,
        linked=linked,
        route=route and asdict(route),
        masked=dict(masked),
        rules=rules,
        scrubbed=scrubbed and _by_column(scrubbed),
        names=name_fields(entity),
        identifiers=_by_column(identifier_fields(entity)),
        select_item=lambda column: _select_item(entity, column),
    )


def _rule(rule: dict[str, Any]) -> str:
    spelt = {key: spelling.quoted(value) for key, value in rule.items()}
    spelt["column"] = spelling.argument(rule["column"])
    return "{" + ", ".join(f"'{key}': {value}" for key, value in spelt.items()) + "}"


def _select_item(entity: EntitySchema, column: PublishedColumn) -> str:
    source, name = spelling.column(column.field.name), spelling.column(column.name)
    if column.treatment:
        return f"{_masked(entity, column, column.treatment)} as {name}"
    return name if name == source else f"{source} as {name}"


def _masked(entity: EntitySchema, column: PublishedColumn, treatment: Treatment) -> str:
    source, mask, kind = spelling.argument(column.field.name), treatment.mask, treatment.kind
    if mask == "AGE":
        return f"extract(year from ingest_date) - extract(year from {{{{ mask_dob({source}) }}}})"
    if mask == "SCRUB":
        return spelling.column(column.field.name)
    if mask == BY_ENVIRONMENT:
        call = f"mask_pii({source}, '{mask if kind == 'PII' else kind}')"
    elif mask == "SHIFT":
        call = f"pii_shifted({source}, '_shift_days', '{column.field.field_type}')"
    elif mask in TIERS and column.rule:
        buckets, default = column.rule["buckets"], column.rule["default"]
        call = f"bucket({source}, {spelling.quoted(buckets)}, {spelling.quoted(default)})"
    else:
        known = {"kind": kind, "type": column.field.field_type}
        arguments = [source, *(spelling.quoted(known[name]) for name in treatment.rules.arguments)]
        call = f"{treatment.macro}({', '.join(arguments)})"
    return f"{{{{ {call} }}}}"


def _scrub_options(entity: EntitySchema, field: SchemaField) -> dict[str, object]:
    kind = entity.kind_of(field.name)
    return {"kind": kind if kind in NUMBER_PATTERNS else "", "keep": words_to_keep(field)}


def _by_column(values: dict[str, Any]) -> str:
    pairs = (f"{spelling.argument(name)}: {spelling.quoted(v)}" for name, v in values.items())
    return "{" + ", ".join(pairs) + "}"
