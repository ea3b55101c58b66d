"""Entities and marts that look harmless, and must still give nobody away."""

import re

import pytest

from tests.projects import MON, TUE, WED, field

COUNT = "select {}, count(*) as group_size, AUDIT from {{{{ {} }}}} group by 1".format
OVERCOUNTS = {
    "by_product": (COUNT("product", "as_of('accounts')"), "holder"),
    "by_shop": (COUNT("shop", "ref('orders')"), "email_hash"),
    "by_shop_again": (COUNT("shop", "ref('order_copies')"), "buyer"),
}
# Five rows of each entity, whose key is its first field. `#` is the row's number.
PEOPLE = {
    "employees": {"emp_no": "E#", "email": "e#@example.com", "manager_email": "m@example.com"},
    "crew": {"crew_no": "W#", "email": "e#@example.com", "phone": "415-555-0134"},
    "users": {"username": "u#", "email": "family@example.com"},
    "staff": {"badge": "B#", "phone": "415-555-0134"},
    "pupils": {"roll_no": "R#", "teacher_email": "t@example.com"},
}
ONE_PERSON = {
    "sales": {"sale_id": "S#", "buyer_email": "a@example.com"},
    "gifts": {"gift_id": "G#", "email": "a@example.com", "recipient_email": "r#@example.com"},
    "wallets": {"bank_account": "3192681#", "email": "a@example.com"},
    "claims": {"claim_id": "K#", "ssn": "123-45-6789", "email": "e#@example.com"},
    "patients": {"visit_id": "V#", "email": "a@example.com", "phone": ""},
    "teacher_hours": {"hour_id": "H#", "teacher_email": "t@example.com"},
}


def expression(sql, target):
    return {"type": "EXPRESSION", "expression": sql, "target": target}


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.entity(
        "tickets",
        *(field(name, mask="SCRUB") for name in ("customer_name", "password", "account_number")),
        *("ssn", "passport", "street", field("notes", mask="SCRUB")),
        field("tax_ref", pii_type="SSN", mask="SCRUB"),
        field("who", path="name"),
        *("diagnosis", "pwd"),
    )
    project.land(
        "tickets",
        MON,
        "customer_name,password,account_number,ssn,passport,street,notes,tax_ref,name,"
        "diagnosis,pwd\n"
        "Ann Lee,hunter2,31926819,123-45-6789,C01X00T47,12 Oak Street,"
        "Ann of 12 OAK street gave 123456789 and c01x00t47 for 3192 6819 (type 2; s3cret),"
        "987654321,Zelda,Type 2,s3cret\n",
    )

    project.entity("customers", "customer_id", "email", "region", primary_key=["customer_id"])
    family = "".join(f"C{n},family@example.com,north\n" for n in range(5))
    project.land("customers", MON, "customer_id,email,region\n" + family)
    project.model("datamarts/by_region", COUNT("region", "ref('customers')"))
    project.entity(
        "accounts",
        *("account_id", field("customer_id", publish_as="holder"), "product"),
        primary_key=["account_id"],
        delivery="changes",
    )
    header = "account_id,customer_id,product\n"
    project.land("accounts", MON, header + "".join(f"A{n},C{n},cash\n" for n in range(5)))
    project.land("accounts", TUE, header + "".join(f"A{n},C{n},card\n" for n in range(5)))
    project.land("accounts", WED, header + "".join(f"A{n},C1,card\n" for n in range(5)))

    rules = [
        expression("amount / sum(amount) over ()", "share"),
        expression("(select max(amount) from masked)", "most"),
        expression("upper(email_hash)", "loud"),
        expression("lower(masked.order_id)", "quiet"),
        expression("(select max(m.email_hash) from masked as m)", "nested"),
        expression("to_json(masked)::varchar", "whole"),
        expression("case when email_hash is null then 'no' else 'yes' end", "reachable"),
    ]
    project.entity(
        "orders",
        *("order_id", "email", "shop", field("amount INTEGER", enrichment_rules=rules)),
        primary_key=["order_id"],
    )
    for day, amount in ((MON, 10), (TUE, 30)):
        rows = "".join(f"O{n},ann@example.com,corner,{amount}\n" for n in range(5))
        project.land("orders", day, "order_id,email,shop,amount\n" + rows)
    project.model(
        "datapool/order_copies", "select shop, email_hash as buyer, AUDIT from {{ ref('orders') }}"
    )
    for name, (sql, _) in OVERCOUNTS.items():
        project.model(f"datamarts/{name}", sql)
    for name in ("loud", "quiet", "nested", "whole", "reachable"):
        project.model(
            f"datamarts/least_{name}",
            f"select min({name}) as least, count(distinct email_hash) as group_size, AUDIT "
            "from {{ ref('orders') }}",
        )
    for name, row in (PEOPLE | ONE_PERSON).items():
        fields = [field(f, mask="TOKEN") if f in ("phone", "ssn") else f for f in row]
        project.entity(name, *fields, primary_key=[*row][:1])
        rows = "".join(",".join(row.values()).replace("#", str(n)) + "\n" for n in range(5))
        project.land(name, MON, ",".join(row) + "\n" + rows)
        project.model(f"datamarts/all_{name}", COUNT("'all' as everyone", f"ref('{name}')"))
    project.output = project.run(status=1).output
    return project


def problem(project, table):
    found = re.search(rf"^{table} .*? blocked: (.*)", project.output, re.M)
    return found[1] if found else ""


def test_scrub_hides_a_field_that_is_pii_throughout(built):
    columns = "customer_name, password, account_number, tax_ref"
    assert built.rows(f"select {columns} from datapool.tickets") == [
        ("[NAME]", "[SENSITIVE]", "[ACCOUNT]", "[SSN]")
    ]


def test_scrub_replaces_the_rows_own_identifiers(built):
    assert built.values("select notes from datapool.tickets") == [
        "[NAME] of [ADDRESS] gave [SSN] and [ID] for [ACCOUNT] (type 2; [SENSITIVE])"
    ]


def test_a_path_counts_in_a_table_of_people(built):
    assert built.files_holding("Zelda") == []


@pytest.mark.parametrize("name", OVERCOUNTS)
def test_one_persons_rows_are_no_group(built, name):
    assert f"count(distinct {OVERCOUNTS[name][1]})" in problem(built, f"datamarts.{name}")


def test_people_with_a_row_each_are_a_group(built):
    assert built.values("select group_size from datamarts.by_region") == [5]
    assert built.rows("select ingest_date, group_size from datamarts.by_product order by 1") == [
        (MON, 5),
        (TUE, 5),
    ]


@pytest.mark.parametrize("name", PEOPLE)
def test_people_who_share_a_token_are_a_group(built, name):
    assert built.values(f"select group_size from datamarts.all_{name}") == [5]


@pytest.mark.parametrize("name", ONE_PERSON)
def test_another_column_does_not_make_one_person_a_group(built, name):
    assert "`group_size` counts rows" in problem(built, f"datamarts.all_{name}")


def test_an_expression_sees_one_day(built):
    rows = "select distinct (share * 100)::int, most from datapool.orders order by most"
    assert built.rows(rows) == [(20, 10), (20, 30)]


def test_an_expression_is_as_personal_as_the_values_that_it_reads(built):
    for name in ("loud", "quiet", "nested", "whole"):
        assert "least is made from" in problem(built, f"datamarts.least_{name}")
    assert problem(built, "datamarts.least_reachable") == ""


def test_the_verdict_does_not_depend_on_which_file_came_first(project):
    project.entity("customers", "customer_id", "full_name", primary_key=["customer_id"])
    project.entity("baskets", "customer_id", "ship_to", export=True)
    project.entity("gifts", field("customer_id", mask="DROP"), "card")
    project.model("datapool/parcels", "select ship_to, 1 as n, AUDIT from {{ ref('baskets') }}")
    project.land("baskets", MON, "customer_id,ship_to\nC1,the depot\n")
    project.land("baskets", TUE, "customer_id,ship_to\nC1,Zelda Fitzroy\n")
    project.land("gifts", TUE, "customer_id,card\nC1,Zelda Fitzroy\n")
    project.run()

    project.land("customers", TUE, "customer_id,full_name\nC1,Zelda Fitzroy\n")
    project.land("gifts", TUE, "customer_id,card\nC1,For Zelda Fitzroy\n", "more.csv")
    result = project.run(status=1)
    assert "NAME (raw customers.full_name) in 1 cell of column ship_to" in result.stdout
    assert f"Building datapool.baskets, {TUE}\n" in result.stderr
    assert project.files_holding("Zelda") == []
    parcels = "select ship_to, n from datapool.parcels order by 1"
    assert project.rows(parcels) == [("the depot", 1), (None, 1)]

    # The people's file was the wrong one.
    project.cli("withdraw", f"customers/{TUE}/data.csv")
    assert project.rows(parcels) == [("Zelda Fitzroy", 1), ("the depot", 1)]
    project.entity("gifts", field("customer_id", mask="DROP"), field("card", mask="REDACTED"))
    project.land("customers", TUE, "customer_id,full_name\nC1,Zelda Fitzroy\nC2,The Shop\n")

    # Rows that were compared and passed are the last good version, and stay.
    project.land("baskets", TUE, "customer_id,ship_to\nC1,the shop\n")
    project.run()
    project.land("baskets", TUE, "customer_id,ship_to\nC1,Zelda Fitzroy\n")
    project.run(status=1)
    assert project.values("select ship_to from datapool.parcels order by 1") == [
        "the depot",
        "the shop",
    ]

    # A blocked day of the people makes nothing else due.
    project.land("baskets", TUE, "customer_id,ship_to\nC1,the shop\n")
    project.land("customers", MON, '[{"customer_id": ', "cut.json")
    project.land("customers", TUE, '[{"customer_id": ', "cut.json")
    project.run(status=1)
    assert "due" not in project.cli("status", status=1).stdout
