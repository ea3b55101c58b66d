"""`add` and `scan` count matches by a shorter way than the gate, with the same result."""

import string

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pii_assets.discovery.matches import USUAL_SPELLINGS, pattern_matches
from pii_assets.macros import macros_for
from pii_assets.warehouse.local import connect

KINDS = [None, "PHONE", "SSN", "PAYMENT", "IP"]
USUAL = st.one_of(
    st.from_regex(spelling, fullmatch=True, alphabet=string.printable)
    for spelling in USUAL_SPELLINGS.values()
)


def counted_both_ways(cells):
    """The same cells in a column of each kind."""
    with connect() as db:
        db.execute("create table cells as select unnest($cells) as cell", {"cells": cells})
        values = f"""(
            select place, cell, count(*) as copies
            from cells, range({len(KINDS)}) as places(place) group by all
        )"""
        columns = [{"name": f"c{n}", "type": "VARCHAR", "kind": k} for n, k in enumerate(KINDS)]
        rows = f"(select {', '.join('cell as ' + column['name'] for column in columns)} from cells)"
        by_gate = [{} for _ in KINDS]
        for _, name, kind, count in db.execute(
            macros_for("duckdb").pii_scan(rows, columns)
        ).fetchall():
            by_gate[int(name[1:])][kind] = count
        return pattern_matches(db, values, KINDS), by_gate


@settings(max_examples=3, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.lists(USUAL, min_size=100, max_size=100, unique=True))
def test_the_gate_finds_its_kind_in_each_usual_spelling(cells):
    ours, by_gate = counted_both_ways(cells)
    assert ours == by_gate


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["getty@tty1.service", "logo@big.PNG", "etl@shop.iam.gserviceaccount.com"], {}),
        (["000-00-0000", "415-555-0134@example.com"], {"EMAIL": 1}),
        (["Y2FsbCA0MTUtNTU1LTAxMzQgbm93@example.com"], {"EMAIL": 1, "PHONE": 1}),
        (["ann@example.com", "ann@example.com", *["to bo@example.com"] * 3], {"EMAIL": 5}),
        (["4111111111111111", "4111111111111111", "+44 20 7946 0958"], {"PAYMENT": 2, "PHONE": 1}),
    ],
)
def test_look_alikes_and_copies_count_as_in_the_gate(cells, expected):
    ours, by_gate = counted_both_ways(cells)
    assert ours == by_gate
    assert ours[0] == expected
