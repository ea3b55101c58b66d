"""An adapter that the macros do not know gets an error, and not DuckDB's SQL."""

import re

import pytest

from pii_assets.bundle import MACRO_FOLDERS
from pii_assets.errors import UsageError
from pii_assets.macros import Macros


@pytest.mark.parametrize("macro", ["mask_ssn", "mask_token", "sql_name", "sql_literal"])
def test_an_unknown_adapter_is_named(macro):
    with pytest.raises(UsageError, match="DuckDB and BigQuery, but none for snowflake"):
        getattr(Macros("snowflake"), macro)("x")


def test_each_dispatched_macro_has_both_dialects_and_no_default_sql():
    files = [path for folder in MACRO_FOLDERS.values() for path in folder.rglob("*.sql")]
    text = "".join(path.read_text() for path in files)
    dispatched = set(re.findall(r"adapter\.dispatch\('(\w+)'", text))
    for dialect in ("duckdb", "bigquery"):
        assert set(re.findall(rf"macro {dialect}__(\w+)", text)) == dispatched
    assert [p.name for p in files if "macro default__" in p.read_text()] == ["unknown_adapter.sql"]
