"""`access`: all of one person, and nothing of anybody else. The tests share a project."""

import json
import stat

import pytest

from pii_assets.subjects.own_part import WITHHELD
from tests.projects import MON, TUE, field
from tests.test_dagster_jobs import launch

ANN = "ann@example.com"
OTHERS = ("bob@", "Bob", "Tsvetkova", "C-1002", "kid@", "boss@", "Wiktor", "Harrogate")
PEOPLE = f"""customer_id,full_name,email,phone,manager_email,town,shoe,referred_by,alt
C-1001,Ann Kowalski,old.ann@example.com,415-555-0134,boss@example.com,Leeds,38,,
C-1001,Ann Kowalski,{ANN},415-555-0134,boss@example.com,Leeds,38,Bob Tsvetkova,bob@example.com
C-1002,Bob Tsvetkova,bob@example.com,415-555-0134,boss@example.com,Harrogate,44,,
"""
ABOUT = {"owner": "crm-team", "purpose": "Billing and support", "lawful_basis": "contract"}


def customers(project, **keys):
    project.entity(
        "customers", field("customer_id", mask="TOKEN"), "full_name", "email", "phone",
        "manager_email", "town", primary_key=["customer_id"], export=True,
        retention={"published": 36500}, **keys,
    )  # fmt: skip


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    customers(project)
    project.land("customers", MON, PEOPLE)
    links = [{"entity": "customers", "fields": [name]} for name in ("payer", "payee")]
    project.entity(
        "transfers", "ref", "payer", "payee", "iban", "amount NUMERIC", primary_key=["ref"],
        belongs_to=links, legal_hold="Tax law.",
    )  # fmt: skip
    project.land("transfers", MON, "ref,payer,payee,iban,amount,memo\nT1,C-1001,C-1002,"
                 "GB82WEST12345698765432,5.50,for Bob\nT2,C-1002,C-1002,,7,\n")  # fmt: skip
    members = [field(n, path=f"members[].{n}") for n in ("email", "full_name")]
    project.entity("homes", "home", *members, primary_key=["home"])
    home = [{"email": ANN, "full_name": "Ann Kowalski", "pet": "cat"},
            {"email": "kid@example.com", "full_name": "Wiktor Nowak", "pet": "eel"}]  # fmt: skip
    project.land("homes", MON, json.dumps({"home": "H1", "members": home}), "homes.json")
    project.entity("mails", "sender_email", "recipient_email")
    project.land("mails", MON, f"sender_email,recipient_email\n{ANN},bob@example.com\n")
    cars = [field(name, path=f"after.{name}") for name in ("car", "email", "garage")]
    project.entity("cars", *cars, "op", primary_key=["car"])
    sale = {
        "before": {"car": "V1", "email": "bob@example.com", "garage": "Harrogate"},
        "after": {"car": "V2", "email": ANN, "garage": "Leeds"},
        "op": "u",
    }
    project.land("cars", MON, json.dumps(sale), "cars.json")
    project.entity(
        "rooms", "room_id", "customer_id", "email", "reviewer_id", primary_key=["room_id"],
        delivery="snapshot",
    )  # fmt: skip
    rooms = (f"{room},C-1001,{ANN},Wiktor-7\n" for room in ("R1", "R2"))
    project.land("rooms", MON, "room_id,customer_id,email,reviewer_id\n" + "".join(rooms))
    project.model(
        "datapool/pairs",
        "select a.customer_id_hash, a.town, b.customer_id_hash as other, b.town as other_town "
        "from {{ ref('customers') }} as a, {{ ref('customers') }} as b",
    )
    project.run()
    return project


def access(project, *arguments, **options):
    out = project.root.parent / "answer.json"
    out.unlink(missing_ok=True)
    result = project.cli("access", *arguments, "--out", out, **options)
    return result, json.loads(out.read_text()) if out.exists() else None


def rows(answer, table):
    entity = answer["entities"].get(table.split(".")[1].removesuffix("_rejects"))
    return (entity["tables"] if entity else answer["models"])[table]["rows"]


@pytest.fixture(scope="module")
def answer(built):
    customers(built, **ABOUT)
    result, answer = access(built, "email", "--reference", "DSR-7", stdin=" ANN@example.com\n")
    assert "ann@" not in result.output.lower() and "Withheld:" in result.stdout
    assert stat.S_IMODE((built.root.parent / "answer.json").stat().st_mode) == 0o600
    return answer


def test_it_has_every_layer_with_purpose_and_retention(answer):
    about = answer["entities"]["customers"]
    assert ABOUT.items() <= about.items() and answer["reference"] == "DSR-7"
    assert about["retention_days"] == {"landing": None, "restricted": 36500, "published": 36500}
    old, new = (row["record"] for row in rows(answer, "datalake.customers"))
    assert (old["email"], new["email"], new["shoe"]) == ("old.ann@example.com", ANN, "38")
    assert len(rows(answer, "datapool_pii.customers_rejects")) == 1
    assert rows(answer, "datapool_pii.customers")[0]["full_name"] == "Ann Kowalski"
    assert about["tables"]["datapool.customers"]["exported_days"] == [MON]
    assert answer["entities"]["transfers"]["legal_hold"] == "Tax law."


def test_stating_a_purpose_makes_no_day_due(built, answer):
    assert "Nothing is due" in built.cli("status").stdout


def test_it_has_nothing_of_anybody_else(built, answer):
    [bob] = built.values("select customer_id_hash from datapool.customers where town <> 'Leeds'")
    text = json.dumps(answer)
    assert [value for value in (*OTHERS, bob, "GB82", "eel") if value in text] == []
    [transfer] = rows(answer, "datapool_pii.transfers")
    assert (transfer["payer"], transfer["payee"], transfer["amount"]) == ("C-1001", WITHHELD, "5.5")
    [home] = rows(answer, "datalake.homes")
    assert home["record"]["members"] == [{"email": ANN, "full_name": "Ann Kowalski", "pet": "cat"}]
    assert sorted(row["other_town"] for row in rows(answer, "datapool.pairs")) == [
        "Leeds",
        WITHHELD,
    ]


def test_a_record_of_two_people_shows_only_the_side_that_was_asked_for(built, answer):
    [sale] = rows(answer, "datalake.cars")
    assert (sale["record"]["before"], sale["record"]["after"]["garage"]) == (WITHHELD, "Leeds")
    _, mails = access(built, "sender_email", ANN)
    assert rows(mails, "datapool.mails")[0]["recipient_email_hash"] == WITHHELD
    assert ANN in str(mails) and "bob@" not in str(mails)


@pytest.mark.parametrize("request_", [("customer_id", "C-1001"), ("email", ANN)])
def test_a_persons_things_are_not_several_people(built, request_):
    _, answer = access(built, *request_)
    rooms = [(row["room_id"], row["reviewer_id"]) for row in rows(answer, "datapool.rooms")]
    assert sorted(rooms) == [("R1", WITHHELD), ("R2", WITHHELD)]
    assert "1 person matches" in built.cli("erase", *request_, "--dry-run").stdout


@pytest.mark.parametrize("column", ["email_hash", "customer_id_hash"])
def test_a_token_leads_to_the_person(built, column):
    [token] = built.values(f"select {column} from datapool.customers where town = 'Leeds'")
    _, answer = access(built, column, token)
    assert [row["email"] for row in rows(answer, "datapool_pii.customers")] == [ANN]
    assert len(rows(answer, "datapool_pii.transfers")) == 1


@pytest.mark.parametrize(
    ("arguments", "stdin", "said"),
    [
        (["phone", "415-555-0134"], "", "Several people have that phone"),
        (["manager_email", "boss@example.com"], "", "names somebody else"),
        (["email"], f"{ANN}\nbob@example.com\n", "for one person"),
        (["email", ANN, "--reference", f"case {ANN}"], "", "seems to hold a personal value"),
    ],
)
def test_what_would_give_somebody_away_is_refused(built, arguments, stdin, said):
    result, answer = access(built, *arguments, stdin=stdin, status=2)
    assert said in result.stderr and "@" not in result.output and answer is None


def test_the_answer_is_not_put_where_it_would_travel_on(built):
    result = built.cli("access", "email", ANN, "--out", "exports/prod/a.json", status=2)
    assert "outside exports/" in result.stderr


def test_nobody_is_a_warning_and_an_empty_answer(built):
    result, answer = access(built, "email", "nobody@example.com")
    assert "NOBODY WAS FOUND" in result.stderr and answer["entities"] == {}


def test_each_use_is_in_the_ledger_with_no_value(built, answer):
    built.cli("query", f"select '{ANN}'", "--pii", "--reference", "INC-3")
    access(built, "email", ANN)
    uses = list(map(json.loads, built.values("select content from datalake._uses")))
    found = {(use["command"], use.get("reference")) for use in uses}
    assert found >= {("access", "DSR-7"), ("query --pii", "INC-3")}
    assert "ann" not in json.dumps([use | {"login": ""} for use in uses])


def test_the_dagster_job_stores_no_value(built):
    private = built.root.parent
    (private / "who.txt").write_text(ANN)
    files = {"values_file": str(private / "who.txt"), "out": str(private / "job.json")}
    run, log, _ = launch(built, "access", "write_answer", field="email", **files)
    assert run.is_success and "datapool_pii.customers: 1 row" in log
    assert "Ann Kowalski" in (private / "job.json").read_text()
    assert built.files_holding(ANN) == [] and built.files_holding("Kowalski") == []


def test_a_key_that_was_given_out_again_is_not_followed(built):
    built.land(
        "customers",
        TUE,
        PEOPLE.splitlines()[0] + "\nC-1001,Wiktor Nowak,kid@example.com,,,York,,,\n",
    )
    built.run()
    assert "--shared-key matching" in access(built, "email", ANN, status=2)[0].stderr
    _, answer = access(built, "email", ANN, "--shared-key", "matching")
    assert (
        "Ann Kowalski" in str(answer) and "Wiktor" not in str(answer) and "York" not in str(answer)
    )
