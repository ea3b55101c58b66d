"""Entities that read a table of the warehouse in place of files. The tests share one project."""

import json
from decimal import Decimal

import duckdb
import pytest

from tests.projects import MON, TUE, WED, field


def in_file(project, name, *statements):
    folder = project.root / "warehouse/prod"
    folder.mkdir(parents=True, exist_ok=True)
    with duckdb.connect(folder / f"{name}.duckdb") as db:
        db.execute(";".join(statements))


def add_documents(project, *documents):
    values = ", ".join(f"('{text}', '{moment}')" for text, moment in documents)
    in_file(project, "datalake", f"insert into raw_users values {values}")


def users(*records):
    return json.dumps({"page": 1, "users": records})


@pytest.fixture(scope="module")
def project(shared_project):
    project = shared_project
    in_file(project, "datalake", "create table raw_users (content varchar, ingested_at timestamp)")
    ann, bob = ({"id": n, "mail": {"home": f"{n}@example.com"}, "plan": "free"} for n in (1, 2))
    add_documents(
        project,
        (users(ann | {"plan": "paid"}), f"{MON} 10:00:00.000002"),
        (users(ann, bob), f"{MON} 10:00:00.000001"),
        (users(), f"{MON} 11:00:00"),
        ('{"users": [{"id": 3, "credit": 12345678901234567.891, "nick": "c"}]}', f"{TUE} 00:00:00"),
        ('{"users": [{"id": 4', f"{TUE} 23:59:59"),
        ('{"error": "timeout"}', f"{TUE} 23:59:59"),
    )
    project.entity(
        "users",
        "id INTEGER",
        field("email", path="mail.home", may_be_absent=True),
        field("plan", may_be_absent=True),
        field("credit NUMERIC", may_be_absent=True),
        source_table="datalake.raw_users",
        records="users",
        primary_key=["id"],
        max_invalid_share=1,
    )
    in_file(
        project,
        "shop",
        "create table orders (order_id bigint, content varchar, total decimal(38, 9), "
        "buyer struct(email varchar), placed timestamptz)",
        "insert into orders values "
        f"(1, 'tea', 12345678901234567.891, {{email: '1@example.com'}}, '{TUE} 01:00:00+02'), "
        f"(2, 'jam', 1.234, {{email: '2@example.com'}}, '{TUE} 09:00:00+00'), "
        "(3, 'undated', 1, null, null)",
    )
    project.entity(
        "orders",
        "order_id INTEGER",
        "content",
        "total NUMERIC",
        field("email", path="buyer.email"),
        source_table="shop.orders",
        source_date_column="placed",
    )
    project.first_run = project.run()
    return project


def test_a_raw_table_gives_its_records_and_the_later_one_of_a_key(project):
    assert project.rows(
        "select id, plan, length(email_hash), credit, ingest_date from datapool.users order by id"
    ) == [
        (1, "paid", 64, None, MON),
        (2, "free", 64, None, MON),
        (3, None, None, Decimal("12345678901234567.891"), TUE),
    ]


def test_rows_that_hold_no_record_are_set_aside(project):
    assert project.rows(
        "select reason, count(*) from datapool_pii.users_rejects group by 1 order by 1"
    ) == [
        ("superseded by a later record with its key", 1),
        ("unreadable: a row holds no JSON record", 2),
    ]


def test_a_typed_table_keeps_its_digits_and_counts_days_in_utc(project):
    assert project.rows(
        "select order_id, content, total, length(email_hash), ingest_date "
        "from datapool.orders order by 1"
    ) == [
        (1, "tea", Decimal("12345678901234567.891"), 64, MON),
        (2, "jam", Decimal("1.234"), 64, TUE),
    ]
    assert "Rows of shop.orders with no placed" in project.first_run.output


def test_undeclared_keys_are_named_but_the_date_column_is_not(project):
    assert project.first_run.output.count("undeclared column") == 1
    assert "stayed in the lake: nick." in project.first_run.output


def test_only_a_day_that_changed_is_due_and_one_that_left_stays(project):
    assert "Nothing is due" in project.run().stdout
    in_file(
        project,
        "shop",
        "update orders set content = 'honey' where order_id = 2",
        "delete from orders where order_id = 1",
    )
    assert f"Loading datalake.orders, {TUE}\n" in project.run().stderr
    assert project.values("select content from datapool.orders order by order_id") == [
        "tea",
        "honey",
    ]


def test_a_day_can_be_withdrawn(project):
    project.cli("withdraw", f"orders/{TUE}/shop.orders")
    assert project.values("select count(*) from datalake.orders") == [1]
    assert "Nothing is due" in project.run().stdout


def test_an_erased_person_does_not_come_back(project):
    project.cli("erase", "email", "2@example.com", "--yes")
    again = ({"id": n, "mail": {"home": f"{n}@example.com"}} for n in (1, 2))
    add_documents(project, (users(*again), f"{WED} 08:00:00"))
    project.run()
    assert project.values(f"select id from datapool.users where ingest_date = '{WED}'") == [1]
    assert project.values("select count(*) from datalake.users where content like '%2@%'") == [0]


def test_a_renamed_column_blocks_its_day(project):
    new_row = f"insert into orders values (4, 'oil', 1, null, '{WED}')"
    in_file(project, "shop", "alter table orders rename total to amount", new_row)
    assert "shop.orders no longer has total" in project.run(status=1).output


def test_deleted_rows_leave_current_whether_or_not_they_were_alone_on_their_day(project):
    days = ["2026-12-01", "2026-12-02", "2026-12-03", MON, MON, TUE, WED]
    rows = ", ".join(f"({n}, '{day}'::date)" for n, day in enumerate(days, 1))
    in_file(project, "shop", f"create table seats as from (values {rows}) t(id, booked)")
    keys = {"source_table": "shop.seats", "source_date_column": "booked", "delivery": "changes"}

    def current_after(deleted, status=0, **more):
        project.entity("seats", "id INTEGER", primary_key=["id"], **keys, **more)
        in_file(project, "shop", f"delete from seats where id in ({deleted})")
        project.last_run = project.run("--select", "seats", status=status)
        return project.values("select id from datapool.seats_current order by 1")

    assert current_after("0") == [1, 2, 3, 4, 5, 6, 7]
    assert current_after("1, 4, 6") == [2, 3, 5, 7]
    # When the oldest day goes again it may have been trimmed, and the lake may be its only copy.
    assert current_after("2", status=1) == [2, 3, 5, 7]
    assert "source_trimmed" in project.last_run.output
    assert current_after("3", source_trimmed=True) == [2, 3, 5, 7]
    assert current_after("0", source_trimmed=False) == [5, 7]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"source_table": "shop.nothing"}, "There is no such table"),
        ({"source_table": "shop.orders"}, "no date or timestamp named ingested_at"),
        ({"source_table": "datalake.broken"}, "Move or rename it"),
        ({"source_table": "datapool.users"}, "Move or rename it"),
    ],
)
def test_a_source_that_cannot_be_used_says_why(project, keys, message):
    project.entity("broken", "id", **keys)
    assert message in project.run("--select", "broken", status=1).output
    assert message in project.cli("doctor", status=1).stdout
