import csv
import gzip
import json
import os
import subprocess
import sys

import pytest
import xlsxwriter

from tests.projects import cli

NAMES = ["Maria Schneider", "John Carter", "Lucía Fernández", "Pierre Dubois", "Emily Walker"]
STREETS = ["12 Oak Street", "Hauptstraße 5", "8 rue Victor Hugo", "Calle Mayor 3", "77 Elm Ave"]
BIRTHS = ["1961-03-04", "1975-11-30", "1988-07-19", "1994-01-22", "1957-09-09"]
EMAILS = [f"person{number}@example.com" for number in range(5)]
PRODUCTS = ["Green Tea", "Desk Lamp", "Cable Tie", "Oak Shelf", "Paper Clip"]


def table(folder, columns, name="table.csv", header=True):
    with (folder / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([*[columns] * header, *zip(*columns.values(), strict=True)])
    return folder / name


def scanned(file):
    return json.loads(cli("scan", "--json", file).stdout)


def kinds(file):
    return {column["name"]: column["pii_type"] for column in scanned(file)["columns"]}


def test_json_has_an_object_per_file_and_counts_cells(tmp_path):
    people = table(tmp_path, {"id": "12345", "contact": [*EMAILS[:3], "", EMAILS[0]]})
    things = table(tmp_path, {"name": PRODUCTS}, "things.csv")
    result = cli("scan", "--json", people, things)
    first, second = map(json.loads, result.stdout.splitlines())
    assert result.status == 1
    assert first == {
        "file": str(people),
        "rows": 5,
        "columns": [
            {"name": "id", "pii_type": None, "risk": None, "matches": {}},
            {"name": "contact", "pii_type": "EMAIL", "risk": "HIGH", "matches": {"EMAIL": 4}},
        ],
    }
    assert second["columns"] == [{"name": "name", "pii_type": None, "risk": None, "matches": {}}]
    assert cli("scan", things).status == 0


def test_text_shows_kind_risk_evidence_and_mask_but_no_value(tmp_path):
    output = cli("scan", table(tmp_path, {"email": EMAILS, "col7": NAMES})).output
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert "email EMAIL HIGH its name, 5 EMAIL matches TOKEN" in lines
    assert "col7 NAME MEDIUM values like people's names BY_ENVIRONMENT" in lines
    assert not any(value in output for value in EMAILS + NAMES)


AMONG_PEOPLE = {
    "col1": (NAMES, "NAME"),
    "col2": (STREETS, "ADDRESS"),
    "col3": (BIRTHS, "DOB"),
    "col4": (["4155550134", "2125550188", "3125550147", "6175550112", "2065550163"], "PHONE"),
    "col5": (["536904399", "219099998", "078051121", "457555463", "623118742"], "SSN"),
    "col6": (["02155", "94103", "10001", "60614", "73301"], "ADDRESS"),
    "col7": (["12345678Z", "87654321X", "11111111H", "22222222J", "33333333P"], "SSN"),
    "col8": (["SMITH, JOHN", "MEYER, ANNA", "GARCIA, LUIS", "ROSSI, MARCO", "LEE, ANN"], "NAME"),
    "col9": (["王伟", "李娜", "张敏", "刘洋", "陈静"], "NAME"),
    "contact": (["0612345678", "0698765432", "0755443322", "0611223344", "0142685300"], "PHONE"),
    "customer": (["Zorblat Carter", "Qwen Smith", "John Xylo", "Ann Plok", "Vrk Tsk"], "NAME"),
    "name": (["xq1", "zz2", "kk3", "pp4", "rr5"], "NAME"),
    "Rechnungsadresse": ("abcde", "ADDRESS"),
    "adresse_de_livraison": ("abcde", "ADDRESS"),
    "Teléfono fijo": ("abcde", "PHONE"),
    "notes": (["called twice", "", "", "prefers mornings", ""], "PII"),
    "link": ([f"people/{name.lower().replace(' ', '_')}.jpg" for name in NAMES], "NAME"),
    "avatar": ([f"https://example.com/{number}" for number in range(5)], "PII"),
    "death_date": (BIRTHS, "PII"),
    "hire_date": (BIRTHS, None),
    "order_id": (["536904399", "219099998", "378051121", "457555463", "623118742"], None),
    "x": ([str(100200300 + number) for number in range(5)], None),
    "city": (["Austin", "Charlotte", "Madison", "Lincoln", "Jackson"], None),
    "y": (["Georgia", "Jordan", "Chad", "France", "Israel"], None),
    "mobile": (["true", "false", "true", "true", "false"], None),
    "product_name": (PRODUCTS, None),
}


def test_unhelpful_headers_in_a_table_of_people(tmp_path):
    file = table(tmp_path, {name: values for name, (values, _) in AMONG_PEOPLE.items()})
    assert kinds(file) == {name: kind for name, (_, kind) in AMONG_PEOPLE.items()}


def test_the_same_forms_mean_nothing_in_a_table_of_things(tmp_path):
    things = {name: AMONG_PEOPLE[name][0] for name in ("col3", "col5", "col6", "notes")}
    file = table(tmp_path, {"name": PRODUCTS, "lat": "12345", "last": "12345"} | things)
    assert set(kinds(file).values()) == {None}


@pytest.mark.parametrize(("file", "other"), [("members_export.csv", "size"), ("a.csv", "age")])
def test_unknown_names_count_where_the_table_shows_that_it_is_of_people(tmp_path, file, other):
    assert kinds(table(tmp_path, {"name": ["Vrk", "Tsk"], other: "12"}, file))["name"] == "NAME"


def test_one_value_in_the_last_of_many_rows(tmp_path):
    texts = [f"item {number}" for number in range(20_000)] + ["ask ann@example.com"]
    [column] = scanned(table(tmp_path, {"label": texts}))["columns"]
    assert (column["pii_type"], column["matches"]) == ("EMAIL", {"EMAIL": 1})


@pytest.mark.parametrize(
    "columns",
    [
        {"a": "12345", "b": EMAILS},
        {"a": NAMES, "b": PRODUCTS},
        {"a": [name.split()[0] for name in NAMES], "b": BIRTHS},
        {"a": ["Zorblat Qwerk", *NAMES[1:]]},
        {"a": ["(415) 555-0134"], "b": ["open"]},
    ],
)
def test_a_first_line_of_values_is_scanned_and_not_shown(tmp_path, columns):
    found = scanned(table(tmp_path, columns, header=False))
    assert found["rows"] == len(columns["a"])
    assert [c["name"] for c in found["columns"]] == ["column_1", "column_2"][: len(columns)]
    assert any(column["pii_type"] for column in found["columns"])


def test_an_encoding_is_an_option(tmp_path):
    file = tmp_path / "a.csv"
    file.write_text("Straße;n\nHauptstraße 5;1\n", encoding="cp1252")
    assert "`--encoding cp1252`" in cli("scan", file).stderr
    found = json.loads(cli("scan", "--json", "--encoding", "cp1252", file).stdout)
    assert found["columns"][0].items() >= {"name": "Straße", "pii_type": "ADDRESS"}.items()


def test_a_terminal_of_only_ascii_gets_escapes(tmp_path):
    file = table(tmp_path, {"Größe": "123"})
    command = [sys.executable, "-c", "from pii_assets.cli import main; main()", "scan", file]
    shown = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert rb"Gr\xf6\xdfe" in shown


def test_years_are_headers(tmp_path):
    file = table(tmp_path, {"land": PRODUCTS, "2024": "12345", "2025": "67890"})
    assert list(kinds(file)) == ["land", "2024", "2025"]


def test_nested_json_goes_by_paths(tmp_path):
    users = [
        {"name": name, "tags": ["a", "b"], "orders": [{"to": email}, {"to": email}]}
        for name, email in zip(NAMES, EMAILS, strict=True)
    ]
    document = {"users": users, "products": [{"name": "Lamp"}], "seen": {"ann@example.com": 3}}
    file = tmp_path / "dump.json.gz"
    file.write_bytes(gzip.compress(json.dumps(document).encode()))
    found = scanned(file)
    assert found["rows"] == 5
    assert [(c["name"], c["pii_type"], c["matches"]) for c in found["columns"]] == [
        ("users[].name", "NAME", {}),
        ("users[].tags[]", None, {}),
        ("users[].orders[].to", "EMAIL", {"EMAIL": 10}),
        ("products[].name", None, {}),
        ("seen.[EMAIL]", "EMAIL", {}),
    ]


def test_every_sheet_is_read_even_a_hidden_one(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet("Stock").write_column(0, 0, ["item", *PRODUCTS])
        hidden = book.add_worksheet("John Carter")
        hidden.write_column(0, 0, ["email", *EMAILS])
        hidden.hide()
    assert kinds(tmp_path / "book.xlsx") == {"sheet 1: item": None, "sheet 2: email": "EMAIL"}


def test_rows_that_fit_no_column_are_scanned(tmp_path):
    (tmp_path / "a.csv").write_text("id,size\n1,2\n2,3\n3,4,ann@example.com\n4,5\n")
    assert kinds(tmp_path / "a.csv")["(rows that fit no column)"] == "EMAIL"


def test_an_unreadable_file_is_named_and_the_others_are_scanned(tmp_path):
    (tmp_path / "old.csv").write_bytes("name\nJürgen\n".encode("cp1252"))
    (tmp_path / ".DS_Store").write_bytes(b"\0\0\0\1")
    table(tmp_path, {"email": EMAILS}, "for ann@example.com .csv")
    files = ["old.csv", "gone.csv", ".DS_Store", "for ann@example.com .csv"]
    result = cli("scan", "--json", *files, folder=tmp_path)
    assert result.status == 2
    assert json.loads(result.stdout)["file"] == "for [EMAIL] .csv"
    old, gone, stray = result.stderr.splitlines()
    assert "old.csv" in old and "UTF-8" in old
    assert "gone.csv: there is no such file" in gone
    assert ".DS_Store: skipped" in stray
    assert cli("scan").status == 2


def test_it_loads_neither_dagster_nor_dbt(tmp_path):
    file = table(tmp_path, {"customer": NAMES})
    command = [sys.executable, "-X", "importtime", "-m", "pii_assets", "scan", file]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    loaded = {line.split("|")[-1].strip().split(".")[0] for line in result.stderr.splitlines()}
    assert result.returncode == 1
    assert "duckdb" in loaded
    assert loaded.isdisjoint({"dagster", "dbt", "pandas"})
