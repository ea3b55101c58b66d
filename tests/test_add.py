import csv
import io
import json
from datetime import date
from decimal import Decimal

import pytest
import xlsxwriter
import yaml

from tests.projects import MON, TUE

HOSTILE = ['a"; drop table x', "{{ env_var('HOME') }}", "select", "null", "x: [y] #z", "tags[]"]
ODD = ["Город", "ingest_date", "2026", "%", "Net Sum", "net_sum", "net_sum", "a.b", "two\nlines"]
PEOPLE = {
    "CustomerID": ["1", "2", "3", "4"],
    "Who": ["Maria Schneider", "John Carter", "Pierre Dubois", "Emily Walker"],
    "Last Name": ["Schneider", "Carter", "Dubois", "Walker"],
    "E-Mail": ["ms@example.com", "jc@example.com", "pd@example.com", "ew@example.com"],
    "email_hash": ["a", "b", "c", "d"],
    "dob": ["25/04/1980", "03/04/1975", "N/A", "01/12/1990"],
    "salary": ["$5", "$6", "$7", "$8"],
    "mobile": ["yes", "no", "no", "yes"],
    "file": ["img/schneider.png", "img/carter.png", "img/dubois.png", "img/walker.png"],
    "label": ["new", "old", "old", "ring (415) 555-0134"],
    "notes": ["lives with her sister", "", "", "hard of hearing"],
}
TYPES = {
    "whole": (["1", "-20", "NULL"], "INTEGER"),
    "padded": (["007", "120", "9"], "STRING"),
    "huge": (["12345678901234567890123", "1", "2"], "STRING"),
    "price": (["18.00", "19.00", "3"], "NUMERIC"),
    "fine": (["0.123456789012", "1", "2"], "NUMERIC"),
    "tiny": (["1e-30", "2.5", "3"], "FLOAT"),
    "flag": (["Y", "n", ""], "BOOLEAN"),
    "grade": (["F", "F", "F"], "STRING"),
    "day": (["2026-01-31", "2026-02-01", ""], "DATE"),
    "due_date": (["20260131", "20260201", ""], "DATE"),
    "seen": (["2026-01-31", "2026-02-01 10:30", ""], "TIMESTAMP"),
    "nearly": (["1", "2", "three"], "STRING"),
    "empty": (["", "", ""], "STRING"),
}
DUMP = {
    "page": 1,
    "data": {
        "users": [
            {
                "id": "u1",
                "profile": {"name": "Maria Schneider", "plan": "pro"},
                "tags": ["a", "b"],
                "friends": [{"name": "John Carter"}],
                "orders": [{"sku": "s1", "total": 1.5}, {"sku": "s2", "total": 2}],
                "scores": {"ann@example.com": 3},
                "extra": {"phone": "(415) 555-0134"},
            },
            {"id": "u2", "profile": {"name": "Emily Walker"}, "orders": [], "extra": "none"},
        ]
    },
}


def as_csv(columns):
    text = io.StringIO()
    csv.writer(text).writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def add(project, name, content, *arguments, status=0, day=MON):
    file = project.write(f"../incoming/{name}", content)
    return project.cli("add", file, "--date", day, *arguments, status=status)


def entity_file(project, name):
    return project.root / f"dbt_project/entities/{name}.yml"


def entity(project, name):
    return yaml.safe_load(entity_file(project, name).read_text(encoding="utf-8"))


def fields(project, name):
    return {field.pop("name"): field for field in entity(project, name)["fields"]}


def files_in(project):
    """Folders too, except the two that hold scratch folders."""
    scratch = project.root / ".pii_assets/transfers/prod"
    paths = set(project.root.rglob("*")) - {scratch, scratch.parent}
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def drafted(shared_project):
    """Many files, each added as it is, and one run."""
    project = shared_project
    add(project, "Customers 2026-12-07.csv", as_csv(PEOPLE))
    parcels = {"customer_id": "1234", "box": ["Schneider-1", "Carter-2", "Dubois-1", "Walker-3"]}
    add(project, "parcels for ann@example.com .csv", as_csv(parcels), "--name", "parcels")
    add(project, "types.csv", as_csv({name: values for name, (values, _) in TYPES.items()}))
    cells = [f"v{place}" for place in range(len(HOSTILE + ODD))]
    text = io.StringIO()
    csv.writer(text).writerows([HOSTILE + ODD, cells])
    add(project, "headers.csv", text.getvalue())
    add(project, "dump.json", json.dumps(DUMP))
    add(project, "stock.csv", "item;Preis\nlamp;1.234,50\n")
    add(project, "stock.csv", "item;Preis;Menge\ndesk;1,250;3\n")
    project.run()
    return project


def test_no_record_is_set_aside_and_no_value_gets_out(drafted):
    expected = {"customers": 4, "parcels": 4, "types": 3, "headers": 1, "dump": 3, "stock": 2}
    counts = ", ".join(f"(select count(*) from datapool.{name}) as {name}" for name in expected)
    assert drafted.query(f"select {counts}") == [expected]
    for value in ("Schneider", "Carter", "555-0134", "ann@example.com", "her sister"):
        assert drafted.files_holding(value) == []


def test_people_are_masked_and_the_file_says_why(drafted):
    found = fields(drafted, "customers")
    assert found["who"] == {"field_type": "STRING", "pii_type": "NAME"}
    assert found["e_mail"] == {"field_type": "STRING"}
    assert found["dob"] == {"field_type": "DATE"}
    assert found["mobile"].items() >= {"field_type": "BOOLEAN", "is_pii": False}.items()
    redacted = [name for name, field in found.items() if field.get("mask") == "REDACTED"]
    assert redacted == ["salary", "file", "label", "notes"]
    text = entity_file(drafted, "customers").read_text()
    assert all(part in text for part in ("mask: SCRUB", "# export: true", "# delivery: snapshot"))
    assert set(entity(drafted, "customers")) == {
        "entity_name",
        "primary_key",
        "date_order",
        "fields",
    }


def test_a_key_is_drafted_only_for_the_table_that_it_names(drafted):
    assert entity(drafted, "customers")["primary_key"] == ["customer_id"]
    assert "primary_key" not in entity(drafted, "parcels")


def test_a_copy_of_a_linked_persons_value_is_masked(drafted):
    assert fields(drafted, "parcels")["box"]["mask"] == "REDACTED"


def test_types(drafted):
    types = {name: field["field_type"] for name, field in fields(drafted, "types").items()}
    assert types == {name: kind for name, (_, kind) in TYPES.items()}
    row = drafted.rows("select padded, fine, due_date from datapool.types where whole = 1")
    assert row == [("007", Decimal("0.123456789012"), str(date(2026, 1, 31)))]


def test_any_header_finds_its_own_column(drafted):
    [row] = drafted.query("select * from datapool.headers")
    names = list(fields(drafted, "headers"))
    assert [row[name] for name in names] == [f"v{place}" for place in range(len(HOSTILE + ODD))]
    assert {"select", "город", "column_2026", "ingest_date_2"} <= set(names)


def test_nested_json(drafted):
    found = fields(drafted, "dump")
    assert entity(drafted, "dump")["records"] == "data.users"
    assert found["profile_plan"]["may_be_absent"]
    assert found["orders_total"]["path"] == "orders[].total"
    rows = drafted.rows(
        "select id, orders_sku, tags, friends_masked from datapool.dump order by all"
    )
    assert rows == [
        ("u1", "s1", '["a","b"]', "REDACTED"),
        ("u1", "s2", '["a","b"]', "REDACTED"),
        ("u2", None, None, None),
    ]


def test_a_second_file_of_one_name_loses_no_delivery(drafted):
    rows = drafted.rows("select item, preis, menge, _source_file from datapool.stock order by 1")
    assert rows == [
        ("desk", Decimal("1.25"), 3, "stock_2.csv"),
        ("lamp", Decimal("1234.5"), None, "stock.csv"),
    ]


def test_a_newer_file_adds_its_columns_and_keeps_the_edits(project):
    add(project, "staff_2026-12-07.csv", "id,team,desk\n1,red,7\n")
    edited = (
        "# ours\nentity_name: staff\nfields:\n- {name: id, field_type: STRING}  # text!\n"
        "- name: squad\n  field_type: STRING\n  path: team\n# last\nexport: true\n"
    )
    entity_file(project, "staff").write_text(edited)
    newer = "ID,team,desk,col7\n1,red,7,ann@example.com\n"
    assert "took it out" in add(project, "staff_2026-12-08.csv", newer, day=TUE).stdout
    new_line = (
        "- {name: col7, field_type: STRING, may_be_absent: true, pii_type: EMAIL}  # its values; "
        "`mask: [TOKEN, DOMAIN]` also keeps the domain\n"
    )
    assert entity_file(project, "staff").read_text() == edited.replace(
        "# last", new_line + "# last"
    )
    before = files_in(project)
    add(project, "staff_2026-12-08.csv", newer, day=TUE)
    assert files_in(project) == before


def test_fields_in_brackets_are_extended(project):
    entity_file(project, "a").write_text("entity_name: a\nfields: [{name: b, field_type: STRING}]")
    add(project, "a.csv", "b,c\nx,1\n")
    assert list(fields(project, "a")) == ["b", "c"]


def test_it_says_what_the_gate_will_hold_against_the_fields_that_were_there(project):
    project.entity("a", "n INTEGER", "label")
    output = add(project, "a.csv", "n,label\nx,ann@example.com\n").stdout
    assert "label holds EMAIL in 1 cell" in output
    assert "n is not a valid INTEGER in 1 cell" in output


def workbook():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        book.add_worksheet("One").write_column(0, 0, ["other", "x"])
        book.add_worksheet("Two").write_column(0, 0, ["cell", 1])
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "line", "kind"),
    [
        ("a.csv", "n,cell\n1,03/04/2026\n2,05/06/2026\n", "date_order: DMY", "DATE"),
        ("a.csv", "n;cell\n1;1,234\n2;12\n", 'decimal_mark: "."', "INTEGER"),
        ("a.csv", "n,cell\n1,Köln\n".encode("cp1252"), "encoding: cp1252", "STRING"),
        ("a.xlsx", workbook(), "sheet: Two", "INTEGER"),
        ("a.csv", "n,cell\n1,2\n3,4\n5,6,7\n", "max_invalid_share: 0.5", "INTEGER"),
    ],
    ids=lambda value: value if ": " in str(value)[:20] else "",
)
def test_a_doubt_names_the_key_that_settles_it(project, name, content, line, kind):
    before = files_in(project)
    message = add(project, name, content, status=2).stderr
    assert line.partition(":")[0] in message and "dbt_project/entities/a.yml" in message
    assert files_in(project) == before
    entity_file(project, "a").write_text(line + "\n")
    add(project, name, content)
    assert fields(project, "a")["cell"]["field_type"] == kind
    assert line in entity_file(project, "a").read_text()


@pytest.mark.parametrize(
    ("name", "content", "arguments", "cause"),
    [
        ("a.csv", "John Carter,1961\nEmily Walker,1975\n", [], "looks like a record"),
        ("a.csv", "1,carter@example.com\n2,ew@example.com\n", [], "Add a header"),
        ("a.csv", "", [], "no columns"),
        ("a.json", '{"carter@example.com": {"n": 1}}', [], "keys are data"),
        ("~$a.csv", "n\n1\n", [], "Rename it"),
        ("a.csv", "n\n1\n", ["--name", "../Up"], "lower-case letters"),
        ("a.csv", "n\n1\n", ["--name", "known"], "none of the fields"),
    ],
)
def test_a_refusal_leaves_nothing_and_shows_no_value(project, name, content, arguments, cause):
    project.entity("known", "other")
    before = files_in(project)
    message = add(project, name, content, *arguments, status=2).output
    assert cause in message and "carter" not in message.lower()
    assert files_in(project) == before


def test_a_landing_that_fails_leaves_no_entity(project):
    project.write("landing/a", "a file where the folder would be")
    before = files_in(project)
    assert add(project, "a.csv", "n\n1\n", status=None).status
    assert files_in(project) == before


def test_a_persons_name_in_the_file_name_goes_nowhere(project):
    add(project, "Payments John Carter.csv", "n\n1\n")
    assert [path.name for path in project.root.glob("landing/payments/*/*")] == ["payments.csv"]


def test_a_file_in_landing_stays_on_its_day(project):
    file = project.land("visits", MON, "n\n1\n")
    project.cli("add", file)
    assert list(project.root.glob("landing/*/*/*")) == [file]
    assert list(fields(project, "visits")) == ["n"]


def test_files_named_in_other_scripts_get_an_entity_each(project):
    for name in ("заказы.csv", "товары.csv", "товары 2026-12-08.csv"):
        add(project, name, "n\n1\n")
    assert len(list(project.root.glob("dbt_project/entities/*.yml"))) == 2


def test_a_document_about_one_person_is_no_wrapper(project):
    add(project, "a.json", '{"email": "ann@example.com", "orders": [{"n": 1}, {"n": 2}]}')
    assert list(fields(project, "a")) == ["email", "orders_n"]


def test_what_is_not_shown_to_be_harmless_is_masked_and_listed(project):
    columns = {"email": PEOPLE["E-Mail"], "handle": ["zq", "vrk", "plk", "xyl"], "visits": "3172"}
    output = add(project, "a.csv", as_csv(columns)).stdout
    assert "To review: handle." in output
    assert fields(project, "a")["visits"] == {"field_type": "INTEGER"}
    assert "mask: TOKEN}  # not shown to be harmless" in entity_file(project, "a").read_text()


def test_a_link_explains_a_column(project):
    codes = ["K4081720", "K9381755", "K1181203", "K7721904"]
    add(project, "members.csv", as_csv({"id": codes, "email": PEOPLE["E-Mail"]}))
    add(project, "logins.csv", as_csv({"whose": codes, "ip": ["81.2.69.140"] * 4}))
    assert entity(project, "logins")["belongs_to"] == [{"entity": "members", "fields": ["whose"]}]
    assert fields(project, "logins")["whose"] == {"field_type": "STRING"}


def test_a_persons_record_stays_one_row(project):
    record = {
        "_id": {"$oid": "65aa01bc9f1e4d0007c3ab1e"},
        "email": "ann@example.com",
        "addresses": [{"street": "12 Oak Street", "city": "Cork", "country": "IE"}] * 2,
        "roles": [{"role": "admin", "since": 2020}] * 2,
    }
    add(project, "a.jsonl", json.dumps(record))
    masks = {name: field.get("mask") for name, field in fields(project, "a").items()}
    assert masks == {"id": None, "email": None, "addresses": "REDACTED", "roles": None}
    assert entity(project, "a")["primary_key"] == ["id"]


def test_a_key_that_is_made_from_the_name_gets_a_token(project):
    keys = ["schnem01", "cartej01", "duboip01", "walkee01"]
    add(project, "players.csv", as_csv({"player_id": keys, "last_name": PEOPLE["Last Name"]}))
    assert fields(project, "players")["player_id"]["mask"] == "TOKEN"


def test_an_empty_column_of_a_persons_thing_is_not_shown_to_be_harmless(project):
    add(project, "orders.csv", "customer_id,wording\n1,\n2,\n")
    add(project, "shelves.csv", "updated_by,wording\n1,\n2,\n")
    assert fields(project, "orders")["wording"]["mask"] == "REDACTED"
    assert "mask" not in fields(project, "shelves")["wording"]
