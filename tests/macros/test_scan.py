import random
import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pii_assets.macros import macros_for
from tests.macros.business_columns import BUSINESS_COLUMNS
from tests.macros.engines import DuckDB, Engine
from tests.macros.pii_cases import CLEAN, SCRUBBED, kinds_in

CARDS = ["4111111111111111", "5555555555554444", "2223003122003222", "378282246310005"]


def scan_groups(
    engine: Engine, groups: Sequence[Sequence[Any]], type_: str = "STRING", kind: str | None = None
) -> list[dict[str, int]]:
    """Per group of cells, the number of cells of each kind."""
    column = {"name": "x", "type": engine.macros.sql_dialect()["types"][type_], "kind": kind}
    rows = [(number, cell) for number, cells in enumerate(groups) for cell in cells]
    found: list[dict[str, int]] = [{} for _ in groups]
    sql = engine.macros.pii_scan("t", [column], by="g")
    for group, _, found_kind, cells in engine.rows(
        sql, {"t": ({"g": "INTEGER", "x": type_}, rows)}
    ):
        found[group][found_kind] = cells
    return found


def order_numbers(count: int, seed: int, start: int = 10**15, stop: int = 10**16) -> list[str]:
    generator = random.Random(seed)
    return [str(generator.randrange(start, stop)) for _ in range(count)]


def test_finds_each_kind_alone_and_in_text(engine: Engine) -> None:
    found = scan_groups(engine, [[text] for text in SCRUBBED])
    assert dict(zip(SCRUBBED, found, strict=True)) == {
        text: dict.fromkeys(kinds_in(scrubbed), 1) for text, scrubbed in SCRUBBED.items()
    }


def test_leaves_masks_and_look_alikes_alone(engine: Engine) -> None:
    found = scan_groups(engine, [[text] for text in CLEAN])
    assert {text: kinds for text, kinds in zip(CLEAN, found, strict=True) if kinds} == {}


def test_awkward_business_columns_are_clean(engine: Engine) -> None:
    found = scan_groups(engine, list(BUSINESS_COLUMNS.values()))
    assert dict(zip(BUSINESS_COLUMNS, found, strict=True)) == {n: {} for n in BUSINESS_COLUMNS}


def test_a_column_reports_the_cells_that_are_reported_alone(engine: Engine) -> None:
    cells = [f"{card} for 8123456789012345" for card in CARDS] + ["8123456789012346"]
    cells += ['{"phone":"415-555-0134","fax":"415-555-0135"}'] * 2
    cells += ['{"phone":"415\u2011555\u20110134"}']
    column, *alone = scan_groups(engine, [[*cells, CARDS[0]], *([cell] for cell in cells)])
    assert column == {"PAYMENT": 5, "PHONE": 3}
    assert alone == [{"PAYMENT": 1}] * 4 + [{}] + [{"PHONE": 1}] * 3


@pytest.mark.parametrize("shape", ["SSN", "PAYMENT", "IP", "PHONE", "digits", "national"])
@settings(max_examples=300, derandomize=True, deadline=None)
@given(data=st.data())
def test_the_first_search_lets_every_shape_through(shape: str, data: st.DataObject) -> None:
    pattern = re.compile(macros_for("duckdb").pii_shapes()[shape], re.ASCII)
    assert _first_search().search(data.draw(st.from_regex(pattern, fullmatch=True)))


@cache
def _first_search() -> re.Pattern[str]:
    return re.compile(macros_for("duckdb").pii_patterns()["suspect"], re.ASCII)


def test_counts_cells_not_values(engine: Engine) -> None:
    cells = ["a@example.com b@example.com", "c@example.com", "c@example.com", None, "none"]
    both = ["4111 1111 1111 1111 or 5555555555554444"]
    assert scan_groups(engine, [cells, both]) == [{"EMAIL": 3}, {"PAYMENT": 1}]


def test_judges_bare_digits_by_their_group(engine: Engine) -> None:
    orders = order_numbers(100, seed=1, start=4 * 10**15, stop=5 * 10**15)
    failing = ["4111111111111112", "8123456789012345"]
    cases = [
        (orders, {}),
        ([CARDS[0], *failing], {}),
        ([CARDS[0]] * 30 + failing, {}),
        ([CARDS[0], "n/a", "0000000000000000", "1748503543012", None], {"PAYMENT": 1}),
        (CARDS + failing, {"PAYMENT": 4}),
        (CARDS + order_numbers(20, seed=2, start=7 * 10**15, stop=9 * 10**15), {"PAYMENT": 4}),
        ([*failing, "paid by card " + CARDS[0]], {"PAYMENT": 1}),
    ]
    assert scan_groups(engine, [cells for cells, _ in cases]) == [found for _, found in cases]


def test_three_order_numbers_rarely_block() -> None:
    found = scan_groups(DuckDB(), [order_numbers(3, seed) for seed in range(2000)])
    assert sum(map(bool, found)) < 20


@pytest.mark.parametrize("type_", ["INTEGER", "NUMERIC"])
def test_finds_a_card_in_a_number_column(engine: Engine, type_: str) -> None:
    groups = [[4111111111111111, 7], [1748503543012, 123456789, -(2**63) + 1]]
    assert scan_groups(engine, groups, type_) == [{"PAYMENT": 1}, {}]


def test_reads_a_whole_float_as_an_integer(engine: Engine) -> None:
    groups = [[4111111111111111.0, 0.5], [4222222222222.5, 1748503543012.0, 1e300, -1e300]]
    assert scan_groups(engine, groups, "FLOAT") == [{"PAYMENT": 1}, {}]


def test_a_column_known_as_ssn_may_hold_bare_digits(engine: Engine) -> None:
    groups = [["123456789"], ["XXX-XX-6789", "123456789" + "a" * 55, None]]
    assert scan_groups(engine, groups, kind="SSN") == [{"SSN": 1}, {}]
    assert scan_groups(engine, [[123456789]], "INTEGER", kind="SSN") == [{"SSN": 1}]


def test_reads_lists_structs_json_and_blobs(engine: Engine) -> None:
    duckdb = engine.dialect == "duckdb"
    columns = {
        "a list": ("['x', '415-555-0134']", "VARCHAR[]" if duckdb else "ARRAY<STRING>"),
        "it's": (
            "{'n': 4111111111111111}" if duckdb else "struct(4111111111111111 as n)",
            "STRUCT",
        ),
        "select": ("""json '{"to": "a@example.com"}'""", "JSON"),
        "bytes": ("blob '123-45-6789'", "BLOB") if duckdb else ("b'123-45-6789'", "BYTES"),
        "flag": ("true", "BOOLEAN"),
    }
    items = [f"{sql} as {engine.macros.sql_name(name)}" for name, (sql, _) in columns.items()]
    described = [{"name": name, "type": type_} for name, (_, type_) in columns.items()]
    assert sorted(
        engine.rows(engine.macros.pii_scan(f"(select {', '.join(items)})", described))
    ) == [
        (None, "a list", "PHONE", 1),
        (None, "bytes", "SSN", 1),
        (None, "it's", "PAYMENT", 1),
        (None, "select", "EMAIL", 1),
    ]


def test_a_table_with_nothing_to_scan_is_clean(engine: Engine) -> None:
    sql = engine.macros.pii_scan("(select true as flag)", [{"name": "flag", "type": "BOOLEAN"}])
    assert engine.rows(sql) == []


def test_finds_the_last_row_and_a_constant_column() -> None:
    engine = DuckDB()
    last = "(select if(i = 99999, 'a@example.com', 'row ' || i) as x from range(100000) t(i))"
    constant = "(select 'in/123-45-6789.csv' as x from range(3))"
    columns = [{"name": "x", "type": "VARCHAR"}]
    assert engine.rows(engine.macros.pii_scan(last, columns)) == [(None, "x", "EMAIL", 1)]
    assert engine.rows(engine.macros.pii_scan(constant, columns)) == [(None, "x", "SSN", 3)]


def test_each_row_of_a_file_counts_when_its_name_holds_pii(engine: Engine) -> None:
    names = ["ann@example.com.csv"] * 3 + ["20261207120000.csv", None]
    table = {"t": ({"_source_file": "STRING", "x": "STRING"}, [(name, "a") for name in names])}
    columns = [{"name": name, "type": "STRING"} for name in table["t"][0]]
    found = engine.rows(engine.macros.pii_scan("t", columns), table)
    assert found == [(None, "_source_file", "EMAIL", 3)]


def test_scans_500_columns() -> None:
    engine = DuckDB()
    items = ", ".join(f"'text {number}' as c{number}" for number in range(499))
    columns = [{"name": f"c{number}", "type": "VARCHAR"} for number in range(500)]
    sql = engine.macros.pii_scan(f"(select {items}, '203.0.113.7' as c499)", columns)
    assert engine.rows(sql) == [(None, "c499", "IP", 1)]
