"""The gate knows names and street addresses under any header, and says where a block comes from."""

import re

import pytest

from pii_assets.words.name_columns import personal_kinds
from tests.projects import MON, TUE, field

PEOPLE = ["Maria Garcia", "James Okafor", "Olga Petrova", "Wei Chen", "Anna Müller", "Raj Patel"]


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (PEOPLE, "NAME"),
        (["A", "I", *PEOPLE[:2]], "NAME"),
        (["Ashleigh Barty", "Martina Trevisan", "Alexandra Cadantu Ignatik"], "NAME"),
        (["N. Gibbs", "J. Simic", "Kowalski, A."], "NAME"),
        (["GARCIA, MARIA", "smith, john a."], "NAME"),
        (["Linda", "Kevin", "Olga", "Pedro", "Hope"], "NAME"),
        (["Nguyen", "Kowalski", "Hernandez", "Smith", "Brown"], "NAME"),
        (["sold by Maria Garcia today", "ask Kevin Rossi about it", "sold out"], "NAME"),
        (["14 Alder Road", "Flat 2, 9 Elm Close, Leeds", "none"], "ADDRESS"),
        (["Lindenstraße 12a", "54, rue Royale", "Calle Mayor 3"], "ADDRESS"),
        (["Brown", "Amber", "Olive", "Rose Gold", "Sky Blue", "Ivory"], None),
        (["Baker", "Cook", "Nurse", "Miller", "Taxi Driver"], None),
        (["Georgia", "Chad", "Jordan", "Kenya", "India"], None),
        (["Austin", "Charlotte", "Madison", "Santa Clara", "Virginia Beach"], None),
        (["Austin, Georgia", "Victoria, Virginia"], None),
        (["Bosch", "Siemens", "Miele", "Dyson", "Ford", "Gucci"], None),
        (["Smith-Jones", "Taylor-Scott", "Martin Lewis Ltd"], None),
        (["Ralph Lauren", "Nike", "Adidas"], None),
        (["500 GB Hard Drive", "12 Piece Garden Set", "via email 2 times", "Spring 2026"], None),
    ],
)
def test_a_column_is_judged_by_its_values(values, kind):
    assert list(personal_kinds(values)) == ([kind] if kind else [])


def lines(header, rows):
    return "\n".join([header, *rows, ""])


def shown_by_the_query(project, output, column):
    [line] = (line for line in output.splitlines() if f"of column {column}" in line)
    return project.rows(re.search(r'query --pii "(.+?)"', line)[1])


def test_each_finding_has_a_line_with_its_records_and_a_query_for_just_those(project):
    project.entity("people", "last_name", "status", "place", "remark", "company", "first_name")
    rows = [f"Lindqvist{chr(97 + n % 20)},A,Leeds,ok,Acme,Sven" for n in range(40)]
    header = "last_name,status,place,remark,company,first_name"
    project.land("people", MON, lines(header, rows), "a.csv")
    rows[2] = "Rossi,A,Leeds,call 415-555-0134,Acme,Ugo"
    rows[6] = "Winter,A,Leeds,ok,Hope Winter Design,Hope"
    rows[10:12] = [f"Lee,{name},{n + 1} Alder Road,ok,Acme,Bo" for n, name in enumerate(PEOPLE[:2])]
    project.land("people", MON, lines(header, rows), "b.csv")
    output = project.run(status=1).stdout

    assert "NAME in 2 cells of column status in b.csv, records 11, 12. Correct the file" in output
    assert "ADDRESS in 2 cells of column place in b.csv, records 11, 12." in output
    assert shown_by_the_query(project, output, "status") == [(11, PEOPLE[0]), (12, PEOPLE[1])]
    assert shown_by_the_query(project, output, "remark") == [(3, "call 415-555-0134")]
    assert shown_by_the_query(project, output, "company") == [(7, "Hope Winter Design")]
    assert project.files_holding("Garcia") == []


def test_one_brown_who_bought_brown_boots_passes_and_so_does_what_is_allowed(project):
    author = field("author", allow={"NAME": "authors of books are public"})
    project.entity("sales", "first_name", "last_name", "item", author)
    rows = [f"Ann,Lee,hat,{name}" for name in PEOPLE]
    rows[0] = f"Tom,Brown,brown boots,{PEOPLE[0]}"
    rows[1] = f",Private Buyer,private buyer,{PEOPLE[1]}"
    project.land("sales", MON, lines("first_name,last_name,item,author", rows))
    project.run()
    assert sorted(project.values("select author from datapool.sales")) == sorted(PEOPLE)


def test_a_column_where_most_values_are_not_allowed_blocks(project):
    project.entity("orders", field("status", allowed_values=["A", "I"]))
    project.land("orders", MON, "status\nA\nX\n")
    project.land("orders", TUE, "status\nA\nX\nY\n")
    assert f"{TUE}: allowed_values blocked" in project.run(status=1).stdout
    assert project.values("select distinct ingest_date from datapool.orders") == [MON]


def test_the_words_of_a_cell_count_as_one_cell(project):
    project.entity("people", "full_name")
    project.land("people", MON, lines("full_name", PEOPLE))
    select = (
        "select full_name[2:] || ' ' || upper(full_name) as x, AUDIT from {{ ref('people_pii') }}"
    )
    project.model("datapool/twice", select)
    assert "in 6 cells of column x" in project.run(status=1).stdout


def test_a_files_name_is_published_only_if_it_is_harmless(project):
    project.entity("people", "n INTEGER", "full_name", "passport", export="csv")
    project.model(
        "datapool/raw_made", "select n, {{ add_audit_columns('p') }} from {{ ref('people_pii') }} p"
    )
    names = ["Kowalski.csv", "hope-winter.csv", "payslip_X4081720.csv", "to ann@example.com.csv"]
    for n, name in enumerate([*names, "winter_sales.csv"]):
        person = "Hope Winter,X4081720" if n in (1, 2) else "Bo Li,"
        project.land("people", MON, f"n,full_name,passport\n{n},{person}\n", name)
    project.run()
    expected = [*(f"[file {number}].csv" for number in range(1, 5)), "winter_sales.csv"]
    for table in ("people", "raw_made"):
        assert project.values(f"select _source_file from datapool.{table} order by n") == expected
    assert [project.files_holding(name) for name in names] == [[]] * 4
