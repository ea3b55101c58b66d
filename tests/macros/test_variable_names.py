"""A variable inside a macro's SQL never hides a field."""

import re

import pytest

from pii_assets.errors import UsageError
from pii_assets.macros import macros_for
from pii_assets.schema.field import SchemaField
from tests.macros.keys import key_table


def expressions(macros, column):
    """Between them, these bind every variable that a mask or a type has."""
    return [
        macros.mask_scrub(column, ["'Ann'", column], {column: "ACCOUNT"}, "PHONE"),
        macros.mask_fake(column, "NAME"),
        macros.mask_domain(column),
        *(macros.read_as(column, kind) for kind in ("INTEGER", "NUMERIC", "TIMESTAMP")),
    ]


def can_be_a_field(name):
    try:
        SchemaField(name=name, field_type="STRING")
    except (UsageError, ValueError):
        return False
    return True


def test_no_field_has_the_name_of_a_masks_variable():
    masks = " ".join(expressions(macros_for("duckdb"), "x")[:3])
    variables = set(re.findall(r"lambda (\w+):", masks))
    assert len(variables) > 20
    assert list(filter(can_be_a_field, variables)) == []


@pytest.mark.parametrize(
    ("kind", "text"), [("INTEGER", "1 200"), ("NUMERIC", "(1.50)"), ("TIMESTAMP", "7 Dec 2026")]
)
def test_a_type_reads_a_field_that_has_the_name_of_its_variable(engine, kind, text):
    variables = re.findall(r"lambda (\w+):", macros_for("duckdb").read_as("x", kind))
    names = ["x", *set(variables)]
    items = ", ".join(engine.macros.read_as(engine.macros.sql_name(name), kind) for name in names)
    table = {"t": (dict.fromkeys(names, "STRING"), [[text] * len(names)])}
    [values] = engine.rows(f"select {items} from t", table)
    assert len(names) > 2 and len(set(values)) == 1 and values[0] is not None


def test_a_fake_of_a_field_whose_name_contains_a_variables(engine):
    names = ["x", "my_pii_value", "my_pii_pick"]
    items = ", ".join(engine.macros.mask_fake(name, "NAME") for name in names)
    tables = {"t": (dict.fromkeys(names, "STRING"), [["Ann"] * 3]), **key_table("a key")}
    [fakes] = engine.rows(f"select {items} from t", tables)
    assert len(set(fakes)) == 1 and fakes[0]
