"""The text of the dbt models that an entity stands for."""

from collections import defaultdict
from dataclasses import asdict
from functools import cache
from typing import Any

import jinja2

from pii_assets.modelling import spelling
from pii_assets.modelling.masking import Masking
from pii_assets.schema.deletes import typed_values
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.field import SchemaField
from pii_assets.schema.paths import steps_of
from pii_assets.schema.scrubbing import (
    identifier_fields,
    name_fields,
    scrubbed_fields,
    words_to_keep,
)
from pii_assets.schema.treatment import NUMBER_PATTERNS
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
    converted = [field for field in entity.fields if field.field_type != "STRING"]
    typed = {field.name: f"_typed_{number}" for number, field in enumerate(converted, 1)}
    readings = defaultdict(list)
    for field in converted:
        readings[_reading(entity, field)].append(field)
    rule = entity.deleted_when
    of_a_delete = {*entity.primary_key, entity.order_by, rule.field} if rule else set()
    return _template("datapool_pii").render(
        entity=entity,
        checked_first=[field for field in entity.fields if field.name in of_a_delete],
        checked_later=[field for field in entity.fields if field.name not in of_a_delete],
        **_delete_tests(entity, typed),
        paths={f.name: [list(steps_of(path)) for path in f.paths] for f in entity.fields},
        typed=typed,
        readings=dict(readings),
        ways={f.name: way for way, fields in enumerate(readings.values(), 1) for f in fields},
    )


def _reading(entity: EntitySchema, field: SchemaField) -> str:
    """The arguments that tell `read_as` how to read a field's text."""
    day_first = {"DMY": "true", "MDY": "false", None: "_day_first"}[entity.date_order]
    comma = {",": "true", ".": "false", None: "_decimal_comma"}[entity.decimal_mark]
    scale = f", {field.scale}" if field.field_type == "NUMERIC" else ""
    return f"'{field.field_type}', '{day_first}', '{comma}'{scale}"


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
        masking=Masking(entity),
    )


def _rule(rule: dict[str, Any]) -> str:
    spelt = {key: spelling.quoted(value) for key, value in rule.items()}
    spelt["column"] = spelling.argument(rule["column"])
    return "{" + ", ".join(f"'{key}': {value}" for key, value in spelt.items()) + "}"


def _scrub_options(entity: EntitySchema, field: SchemaField) -> dict[str, object]:
    kind = entity.kind_of(field.name)
    return {"kind": kind if kind in NUMBER_PATTERNS else "", "keep": words_to_keep(field)}


def _by_column(values: dict[str, Any]) -> str:
    pairs = (f"{spelling.argument(name)}: {spelling.quoted(v)}" for name, v in values.items())
    return "{" + ", ".join(pairs) + "}"
