"""Erasure takes the person however they are written, and nobody else."""

from unittest import mock

import pytest

from pii_assets.subjects.mark_query import MarkQuery
from tests.projects import MON, TUE, WED, field

# What is stored, and what is asked for.
SPELLINGS = [
    ("phone", "+1 (415) 555-2671", "+14155552671"),
    ("phone", "415.555.2672", "+1 415 555 2672"),
    ("phone", "+44 (0)20 7946 0958", "0044 20 7946 0958"),
    ("phone", "020 7946 0959", "+442079460959"),
    ("ssn", "123-45-6789", "123456789"),
    ("ssn", "123456780", "123 45 6780"),
    ("email", "jose\u0301@example.com", "JOS\u00c9@example.com"),
    ("email", "eve@example.com\u200b", "eve@example.com"),
    ("email", "Ray Day <ray@example.com>", "ray@example.com"),
    ("email", "sue@example.com", "Sue <SUE@example.com>"),
]
FIELDS = ["phone", "ssn", "email"]


def ids(project, table):
    return project.values(f"select distinct id from datapool.{table} order by 1")


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.entity("people", "id", field("phone", mask="TOKEN"), "ssn", "email", primary_key=["id"])
    rows = [
        [f"gone{number}", *(stored if name == own else "" for name in FIELDS)]
        for number, (own, stored, _) in enumerate(SPELLINGS)
    ]
    twins = [["kept1", "(415) 555-0101", "", ""], ["kept2", "415-555-0101", "", ""]]
    project.land("people", MON, [["id", *FIELDS], *rows, *twins])
    project.entity("contacts", field("id", mask="TOKEN"), "email", "plan", primary_key=["id"])
    project.land(
        "contacts", MON, "id,email,plan\nAbCda,a@example.com,one\nAbCdA,b@example.com,two\n"
    )
    project.entity("leads", "id", "first_name", "email", "plan", primary_key=["id"])
    header = "id,first_name,email,plan\n"
    project.land("leads", MON, f"{header}1,Ann,ann@example.com,p1\n2,Cy,cy@example.com,p2\n")
    project.land("leads", TUE, f"{header}1,Yan,yan@example.com,p3\n2,Di,di@example.com,p4\n")
    project.entity("guests", "id", "full_name", "email", primary_key=["id"])
    guest = "id,full_name,email\n{},{},{}@example.com\n".format
    project.land("guests", MON, guest("G1", "Oyelaran Tsvetkova", "ot"), "Tsvetkova-O.csv")
    project.land("guests", MON, guest("G2", "Bo Lee", "bl"), "walk-ins.csv")
    project.run(status=None)
    return project


def test_two_formats_of_a_phone_get_one_token(built):
    assert built.values(
        "select count(distinct phone_hash) from datapool.people where id like 'k%'"
    ) == [1]


def test_any_spelling_finds_the_person(built):
    spy = {"autospec": True, "side_effect": MarkQuery.counting_marked}
    for name in FIELDS:
        asked = [value for own, _, value in SPELLINGS if own == name]
        with mock.patch.object(MarkQuery, "counting_marked", **spy) as search:
            result = built.cli("erase", f"people.{name}", "--yes", stdin="\n".join(asked))
        assert f"{len(asked)} people match" in result.stdout
        # Four tables, and one of them again for the keys that it showed.
        assert search.call_count == 5
    assert ids(built, "people") == ["kept1", "kept2"]


def test_keys_that_differ_in_case_are_two_people(built):
    built.cli("erase", "contacts.email", "a@example.com", "--yes")
    assert built.values("select plan from datapool.contacts") == ["two"]


def test_a_key_that_two_people_have_is_the_users_choice(built):
    plans, erase = "select plan from datapool.leads order by 1", ("erase", "leads.email")
    refusal = built.cli(*erase, "ann@example.com", "--yes", status=2).stderr
    assert "look like those of different people" in refusal
    assert "--shared-key matching" in refusal
    assert built.values(plans) == ["p1", "p2", "p3", "p4"]
    built.cli(*erase, "ann@example.com", "--yes", "--shared-key", "matching")
    built.cli(*erase, "cy@example.com", "--yes", "--shared-key", "all")
    assert built.values(plans) == ["p3"]
    built.land(
        "leads",
        WED,
        "id,first_name,email,plan\n1,Zoe,zoe@example.com,p5\n3,Ann,ann@example.com,p6\n",
    )
    built.run("--select", "leads")
    assert built.values(plans) == ["p3", "p5"]


def test_a_name_leaves_the_names_of_files(built):
    result = built.cli("erase", "guests.email", "ot@example.com", "--yes")
    assert "Tsvetkova" not in result.output
    assert "SHA-256" in result.stdout
    assert built.files_holding("Tsvetkova", restricted=True) == []
    built.land("guests", TUE, "id,full_name,email\nG1,,ot@example.com\n", "oyelaran_tsvetkova.csv")
    built.run("--from", MON, "--to", TUE, "--select", "guests")
    assert built.files_holding("Tsvetkova", restricted=True) == []
    assert built.rows("select id, _source_file from datapool.guests") == [("G2", "walk-ins.csv")]


def test_nobody_found_is_said_with_the_fields(built):
    result = built.cli("erase", "email", "nobody@example.com", "--yes")
    assert "0 people match. NOBODY WAS FOUND" in result.stdout
    assert "contacts.email, guests.email, leads.email, people.email" in result.stdout
