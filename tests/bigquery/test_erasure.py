"""Taking rows back on the emulator, with each statement put to ZetaSQL."""

import json
import re

import pytest

from tests.projects import MON, TUE, field

pytestmark = pytest.mark.bigquery
ZED = "zed@example.com"


def test_a_person_is_erased_and_a_day_expires(project, emulated, traffic):
    emulated()
    people = {"primary_key": ["person_id"], "export": True}
    project.entity("people", "person_id INTEGER", "email", **people)
    project.entity("homes", "home", field("email", path="members[].email"), primary_key=["home"])
    project.land("people", MON, f"person_id,email\n7,{ZED}\n7,{ZED}\n8,bea@example.com\n")
    home = {"home": "H1", "members": [{"email": ZED}, {"email": "yan@example.com"}]}
    project.land("homes", MON, json.dumps(home), "homes.json")
    project.run()
    start = len(traffic.requests)

    [token] = project.values("select email_hash from datapool.people where person_id = 7")
    answer = project.root.parent / "answer.json"
    project.cli("access", "email", token, "--out", answer)
    assert list(json.loads(answer.read_text())["entities"]) == ["homes", "people"]
    assert ZED in answer.read_text() and not re.search("yan@|bea@", answer.read_text())

    receipt = project.cli("erase", "email", ZED, "--yes").stdout
    assert "9 days: 2 of time travel" in receipt and "may still query" not in receipt
    layers = ("datalake", "datapool_pii", "datapool")
    assert {f"{layer}.people" for layer in layers} <= traffic.closed(start)
    project.land("people", TUE, "person_id,email\n007,other@example.com\n8,bea@example.com\n")
    project.run()
    assert project.values("select person_id from datapool.people") == [8, 8]
    assert project.values("select email from datapool_pii.homes") == ["yan@example.com"]
    for table in ("datalake.people", "datalake.homes", "datapool_pii.people_rejects"):
        assert "zed" not in str(project.rows(f"select content from {table}"))
    assert project.manifest("people", MON)["rows"] == 1

    project.entity("people", "person_id INTEGER", "email", retention={"restricted": 1}, **people)
    project.cli("expire")
    project.cli("report")
    assert project.values("select count(*) from datalake.people") == [0]
    assert project.values("select count(*) from datapool.people") == [2]

    file = project.land("homes", MON, json.dumps({"other": 1}), "homes.json")
    project.run(status=1)
    assert "last good version" in project.cli("withdraw", file, status=2).stderr
    (project.root / "dbt_project/entities/homes.yml").unlink()
    project.cli("prune", "--yes")
    assert "prune" not in project.cli("status").stdout

    queries = traffic.queries(start)
    secret = json.loads((project.root / ".pii_assets/erased.json").read_text())["secret"]
    assert not [q.sql for q in queries if "zed@" in q.sql or secret in q.sql]
    assert_valid(queries)


def test_links_a_quarantine_a_files_name_and_a_rename(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    project.entity("people", field("id", mask="TOKEN"), "full_name", primary_key=["id"])
    project.entity("parcels", "about", "depot")
    project.land("people", MON, "id,full_name\nP-1,Oyelaran Tsvetkova\n", "tsvetkova_o.csv")
    project.land("people", MON, "id,full_name\nP-2,Bo Lee\n")
    project.land("parcels", TUE, "about,depot\nP-1,Leeds\nP-2,Great Yarmouth\n")
    assert "about holds keys of people" in project.run(status=1).stdout
    project.entity(
        "parcels", "about", "depot", belongs_to=[{"entity": "people", "fields": ["about"]}]
    )
    project.run()

    wrong = project.land("people", TUE, "id,full_name\nP-2,Great Yarmouth\nP-1,Leeds\n")
    project.run(status=1)
    assert project.values("select depot from datapool.parcels") == [None, None]
    project.cli("erase", "people.id", "P-1", "--yes", "--shared-key", "all")
    project.cli("withdraw", wrong)
    project.cli("rename", "people", "members")
    assert project.values("select depot from datapool.parcels") == ["Great Yarmouth"]
    names = project.values("select _source_file from datalake.members order by 1")
    assert [name[:7] for name in names] == ["[erased", "data.cs"]
    assert_valid(traffic.queries(start))


def test_scrub_with_an_owner_and_names_at_the_gate(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    project.entity("users", "user_id", "full_name", "passport", primary_key=["user_id"])
    project.entity("tickets", "user_id", field("body", mask="SCRUB", keep=["Alexa"]), "state")
    select = "select {{ mask_scrub('body') }} as body, AUDIT from {{ ref('tickets_pii') }}"
    project.model("datapool/letters", select)
    project.land("users", MON, "user_id,full_name,passport\nU1,Hope Summer,X4081720\n")
    text = "we hope Dariusz has x4081720 for Alexa"
    project.land("tickets", MON, f"user_id,body,state\nU1,{text},open\n", "Kowalski.csv")
    names = "".join(f"U1,ok,{name}\n" for name in ("Maria Garcia", "James Okafor", "Hope Summer"))
    project.land("tickets", TUE, f"user_id,body,state\n{names}")
    assert "of column state in data.csv, records 1, 2" in project.run(status=1).stdout
    assert project.rows("select body, _source_file from datapool.tickets") == [
        ("we [NAME] [NAME] has [ID] for Alexa", "[file 1].csv")
    ]
    assert "Dariusz" not in str(project.values("select body from datapool.letters"))
    assert_valid(traffic.queries(start))


def assert_valid(queries):
    from tests.bigquery.analyser import Analyser

    own = (query for query in queries if query.tables and "pii_suspects" not in query.sql)
    distinct = {re.sub(r"staged_\w+", "", query.sql): query for query in own}
    analyser = Analyser()
    assert [fault for query in distinct.values() for fault in analyser.faults(query)] == []
