import json
import shutil
from unittest import mock

import dagster as dg
import duckdb
import pytest

from pii_assets import build_definitions
from pii_assets.errors import PiiAssetsError
from pii_assets.project.folder import Project as Folder
from pii_assets.subjects.links import Links
from pii_assets.subjects.people import doubt_about
from tests.projects import KEY, MON, THU, TUE, WED, Project, _contents, field

ANN = "ann.kowalski@example.com"
TRACES = (ANN, "123-45-6789", "X63158037")
OTHERS = {
    "datapool_pii.customers": "*",
    "datapool.customers": "*",
    "datapool.accounts": "*",
    "datapool.decisions": "*",
    "datapool.customer_accounts": "* exclude (_run_id, _transformed_at)",
    "datapool.decision_outcomes": "* exclude (_run_id, _transformed_at)",
}


def others(project, columns=None):
    selects = (
        f"select t::varchar from (select {columns or own} from {table} "
        f"where customer_id <> 'C001' and ingest_date <= '{WED}') as t"
        for table, own in OTHERS.items()
    )
    return sorted(project.values(" union all ".join(selects)))


def traces(project, *values):
    """The files outside landing/ that hold each value, as bytes or in a table."""
    paths = (path for path in sorted(project.root.rglob("*")) if path.is_file())
    contents = [(p.name, _contents(p).lower()) for p in paths if "landing" not in p.parts]
    found = {v: [name for name, text in contents if v.lower().encode() in text] for v in values}
    return {value: names for value, names in found.items() if names}


def test_a_customer_of_the_examples_is_erased_and_stays_so(tmp_path):
    project = Project(tmp_path / "my project", examples=True)
    project.run()
    [token] = project.values(
        "select distinct email_hash from datapool.customers where customer_id = 'C001'"
    )
    unaudited = "* exclude (_run_id, _transformed_at)"
    before, values_before = others(project), others(project, unaudited)
    people = (
        "select sum(group_size) from datamarts.customer_segments group by ingest_date order by 1"
    )
    groups_before, manifest = project.values(people), project.manifest("customers", MON)
    assert traces(project, *TRACES, token).keys() == {*TRACES, token}

    assert "1 person matches" in project.cli("erase", "email", ANN, "--dry-run").stdout
    project.cli("erase", "email", ANN, stdin="n\n", status=1)
    assert "--yes" in project.cli("erase", "email", stdin=ANN, status=2).stderr
    assert project.values(people) == groups_before
    result = project.cli("erase", "email", f" {ANN.upper()} ", stdin="y\n")

    assert f"landing/accounts/{TUE}/accounts.jsonl" in result.stdout
    assert f"landing/accounts/{MON}/" not in result.stdout
    assert ANN not in result.output.lower()
    assert traces(project, *TRACES, token) == {}
    tables = ("datalake.customers", "datalake.accounts", "datalake.decisions", *OTHERS)
    rows = project.values(" union all ".join(f"select t::varchar from {t} as t" for t in tables))
    assert not [row for row in rows if "C001" in row]
    assert others(project) == before
    assert project.values(people) == [size - 1 for size in groups_before]
    assert project.manifest("customers", MON)["rows"] == manifest["rows"] - 1
    assert project.manifest("customers", MON)["files"] != manifest["files"]
    rejects = "select reason, content, count(*) from datapool_pii.customers_rejects group by all"
    assert project.rows(rejects) == [("erased", None, 3)]
    assert "Nothing is due" in project.run().stdout

    again = (project.root / f"landing/customers/{MON}/customers.csv").read_text()
    project.land("customers", THU, again.replace("email", "E-Mail", 1).replace("C001", "C901"))
    project.land("accounts", THU, '{"account_id": "A900", "customer_id": "C901"}', "late.jsonl")
    project.run("--from", MON, "--to", THU)
    assert traces(project, *TRACES, token) == {}
    assert not project.values("select 1 from datalake.accounts where content like '%C901%'")
    assert others(project, unaudited) == values_before
    assert project.rows(rejects) == [("erased", None, 4)]


CUSTOMERS = [
    ["customer_id", "Email", "phone", "visits"],
    ["007", "old.zed@example.com", "(415) 555-0107", "1"],
    ["8", "bea@example.com", "(415) 555-0108", "1"],
    ["9", "family@example.com", "(415) 555-0109", "1"],
    ["10", "family@example.com", "(415) 555-0110", "1"],
]
ZED = "zed@example.com"


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    """Zed changes his email on Tuesday, and Wednesday is blocked after it was published."""
    project = Project(tmp_path_factory.mktemp("bank") / "my project")
    project.entity(
        "customers", "customer_id INTEGER", "email", "phone", "visits INTEGER",
        primary_key=["customer_id"], delivery="snapshot", export=True, max_invalid_share=0.5,
        max_shrink=0.5,
    )  # fmt: skip
    project.entity("accounts", "account_id", "customer_id", primary_key=["account_id"])
    project.entity("payments", "account_id", "amount INTEGER")
    owner = [{"entity": "customers", "fields": ["billed_to"]}]
    project.entity("invoices", "billed_to INTEGER", belongs_to=owner, legal_hold="Tax law")
    project.entity("mailings", field("email", mask="FULL"), "issue INTEGER")
    project.entity("leads", "contact_email")
    member = field("email", path="members[].email")
    project.entity("homes", "home", member, primary_key=["home"], records="homes")
    project.model("datapool/ranks", "select rank() over (order by customer_id) as place, AUDIT "
                  "from {{ ref('customers') }}")  # fmt: skip
    project.model(
        "datamarts/heads",
        "{{ config(meta={'min_group_size': 1, 'reason': 'a test'}) }} "
        "select count(*) as group_size, AUDIT from {{ ref('customers') }}",
    )
    newer = [CUSTOMERS[0], ["7", ZED.upper(), "(415) 555-0107", "2"], *CUSTOMERS[2:]]
    project.land("customers", MON, CUSTOMERS)
    superseded, invalid, ragged = newer[1], ["", ZED, "", "many"], ["7", ZED, "", "", "extra"]
    project.land("customers", TUE, [*newer, superseded, invalid, ragged])
    project.land("customers", WED, newer)
    project.land("accounts", MON, "account_id,customer_id\nZ1,007\nB1,8\nJ1,7\n")
    project.land("accounts", TUE, "account_id,customer_id\nJ1,8\n")
    project.land("payments", MON, "account_id,amount\nZ1,5\nB1,6\n")
    project.land("mailings", MON, f"email,issue\n{ZED},1\nyan@example.com,2\n")
    project.land("invoices", MON, "billed_to\n7\n8\n")
    homes = [
        {"home": "H1", "members": [{"email": "bea@example.com"}]},
        {"home": "H2", "members": [{"email": ZED}, {"email": "yan@example.com"}]},
    ]
    project.land("homes", MON, json.dumps({"asked_by": ZED, "homes": homes}), "homes.json")
    project.run()
    project.land("customers", WED, "customer_id,email\n8,bea@example.com\n")
    project.run(status=1)
    return project


@pytest.fixture(scope="module")
def erased(bank):
    """The first try dies once the rows are gone; an ordinary run finishes it."""
    with mock.patch(
        "pii_assets.lifecycle.retraction.recounted", side_effect=PiiAssetsError("killed")
    ):
        bank.cli("erase", "email", "--yes", stdin=f"{ZED}\n\nnew@example.com\n", status=1)
    assert not bank.export("customers", MON).exists()
    bank.receipt = bank.run(status=1).stderr
    return bank


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (("email", "family@example.com"), "2 people match"),
        (("customers.customer_id", "0008"), "1 person matches"),
        (("phone", "(415) 555-0108"), "kept: Tax law"),
        (("email", "nobody@example.com"), "0 people match"),
    ],
)
def test_a_dry_run_counts_people(bank, arguments, expected):
    assert expected in bank.cli("erase", *arguments, "--dry-run").stdout


def test_wrong_calls(bank):
    assert ZED not in bank.cli("erase", ZED, "email", "--yes", status=2).output
    assert "no value" in bank.cli("erase", "email", " ", "--yes", status=2).stderr
    assert "Nobody" in bank.cli("erase", "email", "a@b.example", "--lift", status=1).stderr


def test_older_invalid_superseded_and_unreadable_records_go(erased):
    assert traces(erased, ZED, "555-0107") == {}
    assert erased.rows(
        f"select reason, count(*) from datapool_pii.customers_rejects where ingest_date = '{TUE}' "
        "group by 1"
    ) == [("erased", 4)]
    [details] = erased.values(
        "select details from datalake._ledger where layer = 'datapool_pii' "
        f"and table_name = 'customers' and ingest_date = '{TUE}' order by recorded_at desc limit 1"
    )
    assert json.loads(details).items() >= {"kept": 3, "set_aside": {"erased": 4}}.items()


def test_the_receipt_has_what_the_killed_try_removed(erased):
    assert "datapool.customers: 3 row(s), removed from 3 days" in erased.receipt
    assert "datapool.invoices: 1 row(s), kept: Tax law" in erased.receipt
    assert f"landing/homes/{MON}/homes.json" in erased.receipt
    assert "Try `erase leads.contact_email`" in erased.receipt


def test_links_are_followed_and_nobody_else_goes(erased):
    assert erased.rows("select account_id, customer_id from datapool.accounts order by 1") == [
        ("B1", "8"),
        ("J1", "8"),
    ]
    assert erased.values("select account_id from datapool.payments") == ["B1"]
    assert erased.values("select billed_to from datapool.invoices order by 1") == [7, 8]
    assert erased.rows("select home, email from datapool_pii.homes order by 1") == [
        ("H1", "bea@example.com"),
        ("H2", "yan@example.com"),
    ]
    assert erased.values("select count(*) from datapool.homes") == [2]
    assert erased.values("select content from datalake.homes where _record = 2") == [
        '{"home":"H2","members":[{"email":"yan@example.com"}]}'
    ]


def test_rows_that_their_masks_hide_are_built_again(erased):
    assert erased.values("select issue from datapool.mailings") == [2]


def test_a_blocked_day_loses_the_person_and_stays_blocked(erased):
    on_wednesday = f"where ingest_date = '{WED}' order by 1"
    assert erased.values(f"select customer_id from datapool.customers {on_wednesday}") == [8, 9, 10]
    assert erased.values(f"select place from datapool.ranks {on_wednesday}") == [1, 2, 3]
    assert erased.values(f"select group_size from datamarts.heads {on_wednesday}") == [3]
    exported = duckdb.read_parquet(str(erased.export("customers", WED) / "data.parquet"))
    assert sorted(row[0] for row in exported.fetchall()) == [8, 9, 10]
    assert "blocked on 1 day" in erased.cli("status", status=1).stdout


def test_they_stay_out_of_a_new_warehouse_under_a_new_key_until_lifted(erased):
    shutil.rmtree(erased.root / "warehouse")
    shutil.rmtree(erased.root / f"landing/customers/{WED}")
    erased.env["PII_ASSETS_KEY"] = KEY + " changed"
    erased.land("customers", THU, [CUSTOMERS[0], ["11", "New@example.com", "", ""], *CUSTOMERS[2:]])
    erased.land("accounts", THU, "account_id,customer_id\nN1,11\n")
    erased.land("payments", THU, "account_id,amount\nN1,1\n")
    erased.run()
    ids = "select distinct customer_id from datapool.customers order by 1"
    paid = "select account_id from datapool.payments order by 1"
    assert traces(erased, ZED, "new@example.com") == {}
    assert (erased.values(ids), erased.values(paid)) == ([8, 9, 10], ["B1"])

    erased.cli("erase", "email", ZED, "--lift", "--yes")
    erased.run()
    assert (erased.values(ids), erased.values(paid)) == ([7, 8, 9, 10], ["B1", "Z1"])
    assert erased.values("select count(*) from datapool.homes") == [3]


def test_the_dagster_job_reads_a_private_file(erased, tmp_path):
    (tmp_path / "values").write_text("B1\n")
    config = {"field": "account_id", "values_file": str(tmp_path / "values")}
    with mock.patch.dict("os.environ", erased.env), dg.DagsterInstance.ephemeral() as instance:
        job = build_definitions(erased.root).resolve_job_def("erase")
        run = job.execute_in_process({"ops": {"erase_people": {"config": config}}}, instance)
        log = "\n".join(event.user_message for event in instance.all_logs(run.run_id))
    assert "Erase 1 value of account_id" in log
    assert traces(erased, "bea@example.com") == {
        "bea@example.com": ["datalake.duckdb", "datapool_pii.duckdb"]
    }, "her home does not belong to a customer, so it stays"
    assert not erased.values("select 1 from datapool.customers where customer_id = 8")


def test_an_advisers_customers_are_not_taken_to_be_the_adviser(project):
    project.entity("staff", "employee_id", "email", primary_key=["employee_id"])
    fields = ("client_id", "first_name", "last_name", "employee_id")
    project.entity("clients", *fields, primary_key=["client_id"])
    erase = ("erase", "email", "a@example.com", "--dry-run")
    assert "belongs_to: []" in project.cli(*erase, status=2).stderr
    project.entity("clients", *fields, primary_key=["client_id"], belongs_to=[])
    project.cli(*erase)


def test_a_managers_store_does_not_lead_to_its_customers(project):
    def customers(**keys):
        fields = ("customer_id", "first_name", "last_name", "store_id")
        project.entity("customers", *fields, primary_key=["customer_id"], **keys)

    project.entity("staff", "employee_id", "email", primary_key=["employee_id"])
    project.entity("stores", "store_id", "employee_id", primary_key=["store_id"])
    project.entity("orders", "order_id", "customer_id", primary_key=["order_id"])
    project.entity("lines", "line_id", "order_id", primary_key=["line_id"])
    customers()
    project.land("staff", MON, "employee_id,email\nE1,manager@example.com\n")
    project.land("stores", MON, "store_id,employee_id\nS1,E1\n")
    people = "customer_id,first_name,last_name,store_id\nC1,Ann,Lee,S1\nC2,Bob,Ray,S1\n"
    project.land("customers", MON, people)
    project.land("orders", MON, "order_id,customer_id\nO1,C1\nO2,C2\n")
    project.land("lines", MON, "line_id,order_id\nL1,O1\nL2,O2\n")
    project.run()
    erase = ("erase", "email", "manager@example.com", "--yes")
    assert "customers.yml: its records have store_id" in project.cli(*erase, status=2).stderr
    assert not (project.root / ".pii_assets/erased.json").exists()

    project.cli("erase", "customer_id", "C1", "--yes")
    customers(belongs_to=[])
    project.cli(*erase)
    assert project.values("select customer_id from datapool.customers") == ["C2"]
    assert project.values("select line_id from datapool.lines") == ["L2"]

    # Nor does it lead to people who are described after the erasure.
    project.entity("members", "member_id", "first_name", "last_name", "employee_id",
                   primary_key=["member_id"])  # fmt: skip
    project.land("members", MON, "member_id,first_name,last_name,employee_id\nM1,Cy,Fox,E1\n")
    assert "members.yml: its records have employee_id" in project.run(status=1).stdout


@pytest.mark.parametrize(
    ("fields", "owner", "is_asked"),
    [
        (["email", "store_id"], "stores", True),
        (["amount", "store_id"], "stores", False),
        (["email", "employee_id"], "staff", False),
    ],
)
def test_behind_a_thing_one_sign_of_a_person_is_enough(project, fields, owner, is_asked):
    project.entity("staff", "employee_id", "email", primary_key=["employee_id"])
    project.entity("stores", "store_id", "phone", "employee_id", primary_key=["store_id"])
    project.entity("others", *fields)
    links = Links(Folder.at(project.root).entities)
    [link] = (link for link in links.of("others") if link.owner == owner)
    assert bool(doubt_about(links, link)) == is_asked
