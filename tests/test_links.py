"""Links are drafted by `add`, demanded by a run, and followed by masks, the gate and erasure."""

import uuid
from itertools import permutations

import pytest

from pii_assets.project.folder import Project as Folder
from pii_assets.subjects.links import Links
from tests.projects import MON, TUE, field

IDS = [str(uuid.UUID(int=7919**number % 2**128)) for number in range(9, 15)]
NAMES = ["Okonedo", "Szalai", "Vantongeren", "Brathwaite", "Lindqvist", "Achterberg"]


def table(header, row):
    rows = (row.format(n=n + 1, id=IDS[n], name=NAMES[n], m=n % 3 + 1) for n in range(6))
    return "\n".join([header, *rows, ""])


USERS = {"users": table("id,email", "{n},u{n}@example.com")}
CASES = {
    "by name": (
        USERS | {"tickets": table("id,user_id,quantity", "{n},{m},{n}")},
        {("tickets", "user_id", "users")},
    ),
    "by name and values, along a chain": (
        {
            "customers": table("customer_id,email", "{n},u{n}@example.com"),
            "orders": table("id,customer,quantity", "{n},{m},{n}"),
            "lines": table("order_id,quantity", "{m},{n}"),
        },
        {("orders", "customer", "customers"), ("lines", "order_id", "orders")},
    ),
    "by values alone": (
        {"patients": table("Id,last_name", "{id},{name}"), "notes": table("about,n", "{id},{n}")},
        {("notes", "about", "patients")},
    ),
    "to people with no key": (
        {"roster": table("tag,email", "K-{n},u{n}@example.com"), "swipes": table("who", "K-{m}")},
        {("swipes", "who", "roster")},
    ),
    "not to the staff beside the owner": (
        USERS
        | {
            "employees": table("id,email", "{n},e{n}@example.com"),
            "calls": table("user_id,employee_id", "{n},{m}"),
        },
        {("calls", "user_id", "users")},
    ),
    "not to the last editor beside the owner": (
        USERS
        | {"posts": table("owner_user_id,last_editor_user_id,updated_by_user_id", "{n},{m},{m}")},
        {("posts", "owner_user_id", "users")},
    ),
    "by another word for the same people": (
        {
            "customers": table("id,email", "{n},u{n}@example.com"),
            "orders": table("id,user_id,artist_id", "{n},{m},{m}"),
        },
        {("orders", "user_id", "customers")},
    ),
    "to the people whom the word names, if there are any": (
        USERS
        | {
            "customers": table("id,last_name", "{n},{name}"),
            "orders": table("id,user_id", "{n},{m}"),
        },
        {("orders", "user_id", "users")},
    ),
    "not from a table's own key, though it has another word for other people": (
        {
            "customers": table("customer_id,email", "{n},c{n}@example.com"),
            "users": table("user_id,email", "{n},u{n}@example.com"),
        },
        set(),
    ),
    "from an address to who lives there": (
        {
            "customers": table("customer_id,email,address_id", "{n},u{n}@example.com,{n}"),
            "address": table("address_id,street", "{n},{n} Oak Street"),
            "stores": table("store_id,address_id", "{n},{m}"),
        },
        {("address", "address_id", "customers")},
    ),
    "not from a store to its manager": (
        {
            "staff": table("staff_id,email", "{n},e{n}@example.com"),
            "stores": table("store_id,manager_staff_id", "{n},{m}"),
            "stock": table("store_id,quantity", "{m},{n}"),
        },
        set(),
    ),
}


def owners(project):
    links = Links(Folder.at(project.root).entities)
    return {(link.entity, *link.fields, link.owner) for link in links if link.owns}


def add(project, files, names):
    for name in names:
        project.cli("add", project.write(f"../{name}.csv", files[name]), "--date", MON)


@pytest.mark.parametrize(
    ("case", "order"),
    [(case, order) for case, (files, _) in CASES.items() for order in permutations(files)],
)
def test_add_drafts_the_links_in_any_order(project, case, order):
    files, expected = CASES[case]
    add(project, files, order)
    assert owners(project) == expected


def test_add_leaves_a_users_answer_alone(project):
    files, _ = CASES["not to the staff beside the owner"]
    add(project, files, ["employees", "calls"])
    file = project.root / "dbt_project/entities/calls.yml"
    [guess] = (line for line in file.read_text().splitlines() if line.startswith("belongs_to"))
    assert "# a guess: employee_id by its name" in guess
    file.write_text(file.read_text().replace(guess, "belongs_to: []"))
    add(project, files, ["users"])
    assert owners(project) == set()


def test_a_key_without_a_link_blocks_until_it_is_settled(project):
    def visits(**keys):
        project.entity("visits", "about", "ward", "quantity INTEGER", **keys)

    visits()
    project.land("visits", MON, table("about,ward,quantity", "{id},east,{n}"))
    project.model("datamarts/each", "select about, AUDIT from {{ ref('visits') }}")
    project.run()
    assert project.export("each", MON).exists()

    project.entity("patients", field("id", mask="TOKEN"), "email", primary_key=["id"])
    project.land("patients", TUE, table("id,email", "{id},u{n}@example.com"))
    output = project.run(status=1).stdout
    assert "`belongs_to: [{entity: patients, fields: [about]}]`" in output
    assert "quantity" not in output
    assert project.values("select about from datamarts.each") == []
    assert not project.export("each", MON).exists()

    # The link is declared only after one of them was erased.
    project.cli("erase", "email", "u1@example.com", "--yes")
    visits(belongs_to=[{"entity": "patients", "fields": ["about"]}])
    (project.root / "dbt_project/models/datamarts/each.sql").unlink()
    project.run()
    joined = (
        "select count(*) from datapool.visits left join datapool.patients on about_hash = id_hash"
    )
    assert project.values(f"{joined} group by id_hash is null") == [5]
    assert project.files_holding(IDS[0], restricted=True) == []
    assert project.files_holding(IDS[1]) == []
    comment = (
        "select comment from duckdb_tables() where database_name = "
        "'datapool' and table_name = 'visits'"
    )
    assert project.values(comment)[0].startswith("PSEUDONYMISED")


def test_the_gate_compares_along_declared_links_and_chains(project):
    project.entity("customers", "id", "last_name", primary_key=["id"])
    to_customers, to_gifts = ({"entity": e, "fields": ["of"]} for e in ("customers", "gifts"))
    project.entity("gifts", "id", "of", primary_key=["id"], belongs_to=[to_customers])
    project.entity("tags", "of", "text", belongs_to=[to_gifts], export=True)
    project.land("customers", MON, table("id,last_name", "C{n},{name}"))
    project.land("gifts", MON, table("id,of", "G{n},C{n}"))
    project.land("tags", MON, table("of,text", "G{n},For {name}"))
    assert (
        "NAME (raw customers.last_name) in 6 cells of column text" in project.run(status=1).stdout
    )
    assert project.files_holding("Okonedo") == []


def test_a_record_that_names_another_owner_stays(project):
    project.entity("customers", "customer_id", "email", primary_key=["customer_id"])
    project.entity("rentals", "rental_id", "customer_id", primary_key=["rental_id"])
    project.entity("payments", "id", "rental_id", "customer_id", primary_key=["id"])
    project.land("customers", MON, table("customer_id,email", "{n},u{n}@example.com"))
    project.land("rentals", MON, table("rental_id,customer_id", "R{n},{n}"))
    payments = "id,rental_id,customer_id\nown,R1,1\nunnamed,R1,\nothers,R1,2\nstray,R3,1\n"
    project.land("payments", MON, payments)
    project.run()
    project.cli("erase", "email", "u1@example.com", "--yes")
    project.land("payments", TUE, payments)
    project.run()
    assert project.values("select id from datapool_pii.payments") == ["others", "others"]


def test_a_persons_record_goes_whoever_entered_it(project):
    def by(owner, name):
        return {"entity": owner, "fields": [name]}

    project.entity("users", "id", "email", primary_key=["id"])
    project.entity("patients", "id", "last_name", "by", primary_key=["id"],
                   belongs_to=[by("users", "by")])  # fmt: skip
    project.entity("visits", "of", "by", belongs_to=[by("patients", "of"), by("users", "by")])
    project.land("users", MON, table("id,email", "U{n},u{n}@example.com"))
    project.land("patients", MON, table("id,last_name,by", "P{n},{name},U1"))
    project.land("visits", MON, "of,by\nP1,U2\nP2,U2\n")
    project.run()
    project.cli("erase", "patients.id", "P1", "--yes")
    assert project.values("select of from datapool_pii.visits") == ["P2"]


def test_links_that_are_declared_one_by_one_after_an_erasure_take_all(project):
    project.entity("people", "id", "email", primary_key=["id"])
    project.entity("orders", "id", "of", primary_key=["id"])
    project.entity("payments", "order_id")
    project.land("people", MON, table("id,email", "{n},u{n}@example.com"))
    project.land("orders", MON, table("id,of", "{n}0,{n}"))
    project.land("payments", MON, table("order_id", "{n}0"))
    project.run()
    project.cli("erase", "email", "u1@example.com", "--yes")
    to_people = {"entity": "people", "fields": ["of"]}
    project.entity("orders", "id", "of", primary_key=["id"], belongs_to=[to_people])
    project.run(status=1)
    project.entity(
        "payments", "order_id", belongs_to=[{"entity": "orders", "fields": ["order_id"]}]
    )
    project.run()
    assert sorted(project.values("select order_id from datapool.payments"))[0] == "20"


def test_a_thing_that_others_belong_to_is_not_counted_as_people(project):
    project.entity("copies", "copy_id", primary_key=["copy_id"])
    project.entity(
        "loans", "copy_id", "email", belongs_to=[{"entity": "copies", "fields": ["copy_id"]}]
    )
    project.land("loans", MON, table("copy_id,email", "{n},one@example.com"))
    count = "select count(distinct copy_id) as group_size, AUDIT from {{ ref('loans') }}"
    project.model("datamarts/loaned", count)
    assert "does not show that `group_size` counts distinct people" in project.run(status=1).stdout
