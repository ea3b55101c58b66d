"""A column is judged by the share of its cells that repeat the same row's raw values."""

from datetime import date

import pytest

from pii_assets.gate.known_values import KnownField
from pii_assets.gate.same_person import SamePerson
from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.tables import Column

DAY = date(2026, 12, 7)
RAW = {
    "surname": ("NAME", "VARCHAR", "'Öz-Kowal' || chr((97 + i % 26)::int)"),
    "email": ("EMAIL", "VARCHAR", "'p' || i || '@example.com'"),
    "ssn": ("SSN", "VARCHAR", "'123-45-' || (1000 + i)"),
    "born": ("DOB", "DATE", "date '1980-02-01' + i::int"),
    "salary": ("FINANCIAL", "BIGINT", "50000 + i"),
}
KNOWN = [KnownField(Column(name, type_), kind, "people") for name, (kind, type_, _) in RAW.items()]
COPIES = [
    ("NAME", "upper(surname)", "'other'"),
    ("NAME", "'Dear Ms ' || surname || ','", "'Dear all'"),
    ("EMAIL", "upper(email)", "'none'"),
    ("SSN", "replace(ssn, '-', ' ')", "'12 34'"),
    ("SSN", "replace(ssn, '-', '')::bigint", "i"),
    ("DOB", "born::timestamp + interval 9 hours", "timestamp '2026-01-05'"),
    ("DOB", "'born ' || born", "'not said'"),
    ("FINANCIAL", "salary::double", "0.5"),
    ("FINANCIAL", "salary || '.00'", "'x'"),
]


@pytest.fixture(scope="module")
def warehouse(shared_project):
    with warehouse_of(Project.at(shared_project.root)).opened() as opened:
        yield opened


@pytest.fixture
def findings(warehouse):
    def of(cell):
        raw = ", ".join(f"{sql} as {name}" for name, (_, _, sql) in RAW.items())
        rows = f"(select {raw}, 'north' as region, {cell} as cell from range(100) t(i))"
        [(type_,)] = warehouse.rows(f"select distinct typeof(cell) from {rows}")
        suspects = [Column("region", "VARCHAR"), Column("cell", type_)]
        found = SamePerson(warehouse, rows, f"date '{DAY}'", KNOWN).copies_in(suspects)
        return [(finding.column, finding.kind, finding.cells) for finding in found]

    return of


@pytest.mark.parametrize(("kind", "copy", "other"), COPIES)
def test_a_fifth_of_the_cells_is_a_leak_and_less_is_not(findings, kind, copy, other):
    assert findings(f"if(i >= 80, {copy}, {other})") == [("cell", kind, 20)]
    assert findings(f"if(i >= 81, {copy}, {other})") == []


@pytest.mark.parametrize(("kind", "copy", "_other"), COPIES)
def test_empty_cells_do_not_thin_a_leak_out(findings, kind, copy, _other):
    assert findings(f"if(i = 99, {copy}, null)") == [("cell", kind, 1)]


def test_part_of_a_word_is_no_copy(findings):
    assert findings("surname || 'ville'") == []
    assert findings("surname || 'ényi'") == []
    assert findings("'«' || surname || '»'") == [("cell", "NAME", 100)]


def test_a_row_counts_once_however_many_versions_its_person_has(warehouse):
    known = [KnownField(Column("surname", "VARCHAR"), "NAME", "people")]
    orders = "(select i as id, 'north' as region from range(8) t(i))"

    def matches(surname, versions):
        people = f"(select i as id, {surname} as surname from range(8) t(i), range({versions}))"
        person = SamePerson(warehouse, orders, f"date '{DAY}'", known, people, [("id", "id")])
        return [found.cells for found in person.copies_in([Column("region", "VARCHAR")])]

    assert matches("if(i = 0, 'North', 'Lee')", "if(i = 0, 9, 1)") == []
    assert matches("if(i < 3, 'North', 'Lee')", "if(i < 3, 2, 9)") == [3]
