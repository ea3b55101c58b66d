"""The figures of singling out, and k-anonymity, against plain Python on both engines."""

import random
from collections import defaultdict
from datetime import date
from types import SimpleNamespace

import pytest

from pii_assets.gate.small_groups import measured
from pii_assets.ledger.entries import Counting
from pii_assets.publish.k_anonymity import with_rare_rows_blanked

DAY = date(2026, 12, 7)
COLUMNS = {"ingest_date": "DATE", "who": "STRING", "age": "INTEGER", "lat": "FLOAT"}
BY_PERSON = Counting(columns=["age", "lat"], person=["who"])
BY_ROW = Counting(columns=["age", "lat"])


def warehouse_with(engine, rows):
    return SimpleNamespace(
        macros=engine.macros,
        sql=engine.macros.sql_dialect(),
        quoted=engine.macros.sql_name,
        rows=lambda sql: engine.rows(sql, {"t": (COLUMNS, [(DAY, *row) for row in rows])}),
    )


def groups_of(rows, counting):
    groups = defaultdict(set)
    for place, (who, *values) in enumerate(rows):
        groups[*values].add(who if counting.person else place)
    return groups


def drawn(seed):
    rng = random.Random(seed)
    ages, places = [30, 30, 30, 30, 41, 41, 52, None], [1.5, 1.5, 1.5, 2.5, None]
    return [(f"P{rng.randrange(25)}", rng.choice(ages), rng.choice(places)) for _ in range(60)]


def blanked(engine, rows, counting, k):
    warehouse = warehouse_with(engine, rows)
    return warehouse.rows(with_rare_rows_blanked(warehouse, "t", [*COLUMNS][1:], counting, k))


@pytest.mark.parametrize("counting", [BY_PERSON, BY_ROW])
@pytest.mark.parametrize("seed", range(3))
def test_figures_and_blanking(engine, counting, seed):
    rows = drawn(seed)
    groups = groups_of(rows, counting).values()
    found = measured(warehouse_with(engine, rows), "t", counting, [DAY])[DAY]
    within = [len(set().union(*(g for g in groups if len(g) < size))) for size in (99, 2, 5)]
    assert [found.people, found.alone, found.in_small_groups] == within
    assert found.smallest_group == min(map(len, groups))
    after = blanked(engine, rows, counting, 4)
    assert sorted(row[0] for row in after) == sorted(row[0] for row in rows)
    assert min(map(len, groups_of([row[:3] for row in after], counting).values())) >= 4
    lost = sum(row[1:3] == (None, None) for row in after) - sum(r[1:] == (None, None) for r in rows)
    assert 0 < sum(row[3] for row in after) == lost < len(rows)


def test_many_rows_of_one_person_and_rows_of_nobody_are_no_group(engine):
    rows = [("A", 30, 1.5)] * 9 + [(None, 30, 1.5)] * 9 + [(None, 41, 1.5)] * 9
    found = measured(warehouse_with(engine, rows), "t", BY_PERSON, [DAY])[DAY]
    assert (found.people, found.alone) == (2, 2)
    assert {row[1] for row in blanked(engine, rows, BY_PERSON, 2)} == {None}


@pytest.mark.parametrize(
    ("ages", "shown"),
    [
        ([30] * 4 + [41] * 3, {30, 41}),
        ([30] * 4 + [41] * 3 + [1, 2, 3], {30, 41, None}),
        ([30] * 4 + [41] * 3 + [1, 2], {30, None}),
    ],
)
def test_the_smallest_group_joins_the_blank_rows_only_if_they_are_too_few(engine, ages, shown):
    rows = [(f"P{place}", age, 1.5) for place, age in enumerate(ages)]
    assert {row[1] for row in blanked(engine, rows, BY_PERSON, 3)} == shown
