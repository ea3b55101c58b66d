"""`add` drafts a change feed, which then goes through `run`, `erase` and `withdraw`."""

import json

import pytest
import yaml

from tests.projects import MON, TUE, WED, Project, field

ANN = {"id": 1, "name": "Ann Okafor", "email": "ann@example.com", "plan": "gold"}
BO = {"id": 2, "name": "Bo Lindqvist", "email": "bo@example.com", "plan": "gold"}
CY = {"id": 3, "name": "Cy Tsvetkov", "email": "cy@example.com", "plan": "free"}
DI = {"id": 4, "name": "Di Kowalska", "email": "di@example.com", "plan": "free"}
SCHEMA = {"type": "struct", "name": "shop.Envelope", "fields": [{"type": "int32", "field": "id"}]}


def event(op, lsn, before=None, after=None, table="customers"):
    source = {"connector": "postgresql", "name": "shop", "ts_ms": 1796601600000, "table": table}
    source["lsn"] = 412_345_000 + lsn
    return {"before": before, "after": after, "source": source, "op": op, "ts_ms": 1796601600123}


def lines(*events):
    return "".join(json.dumps(item) + "\n" for item in events)


def with_schema(payload):
    return {"schema": payload and SCHEMA, "payload": payload}


def of_mysql(op, logged, read, **rows):
    source = {"connector": "mysql", "ts_ms": 1796601600000 + logged, "table": "customers"}
    return event(op, 0, **rows) | {"source": source, "ts_ms": 1796601600000 + read}


def from_kafka(*values):
    return lines(*({"key": {"id": 2}, "offset": n, "value": v} for n, v in enumerate(values)))


FIRST = [
    event("r", 1, after=ANN),
    event("r", 1, after=BO),
    event("u", 9, CY | {"email": "old.cy@example.com"}, CY | {"plan": None}),
    event("c", 5, after=CY),
    event("d", 10, before={"id": 2, "name": None, "email": None, "plan": None}),
    None,
    event("d", 11, before=DI),
    None,
]
FLAT = [ANN | {"__deleted": "false"}, BO | {"__deleted": "false"}, {"id": 2, "__deleted": "true"}]
# In each, 1 stays and 2 is deleted.
FEEDS = {
    "wrapped.jsonl": lines(*map(with_schema, FIRST[:2] + FIRST[4:])),
    "single.json": lines(with_schema(FIRST[0])),
    "mysql.jsonl": lines(
        of_mysql("d", 0, 784, before=BO),
        of_mysql("r", 84, 86, after=ANN),
        of_mysql("r", 84, 86, after=BO),
    ),
    "kafka.jsonl": from_kafka(*FIRST[:2], *FIRST[4:]),
    "kafka_wrapped.jsonl": from_kafka(*map(with_schema, FIRST[:2] + FIRST[4:5]), None),
    "flat.jsonl": lines(*FLAT, None),
    "flat_wrapped.jsonl": lines(*map(with_schema, FLAT)),
    "flat_op.jsonl": lines(
        {"id": 1, "__op": "r", "__lsn": 1},
        {"id": 2, "__op": "d", "__lsn": 3},
        {"id": 2, "__op": "c", "__lsn": 2},
    ),
    "truncated.jsonl": lines(event("c", 1, after=BO), event("t", 2), event("c", 3, after=ANN)),
    "dms.csv": "Op,id,email\nI,1,a@example.com\nI,2,b@example.com\nD,2,\n",
    "fivetran.csv": "id,_fivetran_deleted,_fivetran_synced\n1,false,2026-12-07 10:00:00\n"
    "2,true,2026-12-07 11:00:00\n2,false,2026-12-07 10:00:00\n",
    "airbyte.csv": "id,_ab_cdc_deleted_at\n1,\n2,2026-12-07T10:00:00Z\n",
    "stitch.csv": "id,_sdc_deleted_at\n1,\n2,2026-12-07T10:00:00Z\n",
    "flags.csv": "id,email,IsDeleted\n1,a@example.com,0\n2,b@example.com,1\n",
    "times.csv": "id,email,deleted_at\n1,a@example.com,\n2,b@example.com,2026-12-07\n",
}  # fmt: skip


def add(project, name, text, *options, day=MON, status=0):
    file = project.write(f"../{name}", text)
    return project.cli("add", file, "--date", day, *options, status=status)


def drafted(project, name):
    return yaml.safe_load((project.root / f"dbt_project/entities/{name}.yml").read_text())


def test_one_add_and_one_run_give_the_current_rows(tmp_path):
    project = Project(tmp_path / "p")
    for name, text in FEEDS.items():
        add(project, name, text, "--name", name.partition(".")[0])
    assert "undeclared" not in project.run().output
    current = " union all ".join(
        f"select '{name}', id from datapool.{name.partition('.')[0]}_current" for name in FEEDS
    )
    assert sorted(project.rows(current)) == [(name, 1) for name in sorted(FEEDS)]


def test_a_debezium_feed_is_added_run_erased_and_withdrawn(tmp_path):
    project = Project(tmp_path / "p")
    add(project, "customers.jsonl", lines(*FIRST))
    entity = drafted(project, "customers")
    assert [f["name"] for f in entity["fields"]] == [*ANN, "source_lsn", "op"]
    assert (entity["primary_key"], entity["order_by"]) == (["id"], "source_lsn")
    said = add(project, "customers.jsonl", lines(event("d", 12, before=ANN), None), day=TUE)
    assert "needs no new field" in said.stdout
    add(project, "customers.jsonl", lines(event("c", 13, after=BO)), day=WED)
    assert "undeclared" not in project.run().output
    current = "select id, plan from datapool.customers_current order by 1"
    assert project.rows(current) == [(2, "gold"), (3, None)]
    for value in ("old.cy@", "di@example", "Kowalska", "Okafor"):
        assert project.files_holding(value) == []

    project.cli("withdraw", f"landing/customers/{TUE}/customers.jsonl")
    assert project.values(current) == [1, 2, 3]

    for only_in_before in ("old.cy@example.com", DI["email"]):
        project.cli("erase", "email", only_in_before, "--yes")
    assert project.values("select distinct id from datapool.customers order by 1") == [1, 2]
    for value in ("cy@example", "Tsvetkov", "di@example"):
        assert project.files_holding(value, restricted=True) == []
    project.land("customers", WED, lines(event("d", 14, before=DI | {"id": 9})), "more.jsonl")
    project.run()
    assert project.files_holding("di@example", restricted=True) == []


def test_a_row_that_changed_hands_loses_only_its_before(project):
    project.entity("users", "user_id INTEGER", "email", primary_key=["user_id"])
    project.entity(
        "cars", field("plate", path=["after.plate", "before.plate"]), "op",
        field("user_id INTEGER", path="after.user_id"), field("colour", path="after.colour"),
        primary_key=["plate"], delivery="changes", deleted_when={"field": "op", "values": ["d"]},
    )  # fmt: skip
    project.land("users", MON, "user_id,email\n1,ann@example.com\n2,bo@example.com\n")
    car = {"plate": "K1", "user_id": 1, "colour": "mauve"}
    sold = event("u", 2, car, car | {"user_id": 2, "colour": "red"})
    project.land("cars", MON, lines(sold), "cars.jsonl")
    project.run()
    project.cli("erase", "email", "ann@example.com", "--yes")
    project.run()
    assert project.rows("select user_id, colour from datapool.cars_current") == [(2, "red")]
    assert project.files_holding("mauve", restricted=True) == []


@pytest.mark.parametrize(
    ("events", "problem"),
    [
        ([event("c", 1, after={"sku": "A1"})], "set `primary_key: [...]`"),
        ([event("d", 1, before=ANN)], "only deletes"),
        ([FIRST[0], event("c", 2, after={"id": 1}, table="orders")], "several tables"),
    ],
)
def test_a_feed_that_cannot_be_drafted_says_why(project, events, problem):
    assert problem in " ".join(add(project, "feed.jsonl", lines(*events), status=2).stderr.split())


def test_a_key_that_is_given_is_found_in_before_too(project):
    project.write("dbt_project/entities/feed.yml", "primary_key: [sku]\n")
    add(project, "feed.jsonl", lines(event("c", 1, after={"sku": "A1"})))
    assert drafted(project, "feed")["fields"][0]["path"] == ["after.sku", "before.sku"]


@pytest.mark.parametrize("text", ["id,deleted\n1,12\n2,40\n", "id,op\n1,add\n2,d\n"])
def test_other_columns_of_these_names_mark_nothing(project, text):
    add(project, "commits.csv", text)
    assert "deleted_when" not in drafted(project, "commits")
