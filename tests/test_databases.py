"""Each database through `add`, `run`, `erase` and `withdraw`. Its tests share one project."""

import json
from decimal import Decimal

import pytest
import yaml

from tests import database_servers
from tests.database_servers import PASSWORD, USER
from tests.projects import MON, TUE, WED, Project
from tests.shop import ANN, BOB, TODAY, YESTERDAY, fill_shop, yesterday

UUID = "0e3c5a1e-7b52-4a0e-9d43-5d1f6f2b8c77"
TEXT = 'a "b", c\\d\r\nü €'
# Each column's type, a value in SQL, and what should be published.
COMMON = {
    "plain": ("text", "'" + TEXT + "'", TEXT),
    "whole": ("bigint", "9007199254740993", 9007199254740993),
    "ratio": ("double precision", "0.1", Decimal("0.1")),
    "in_stock": ("boolean", "true", True),
    "made_on": ("date", "'2026-02-03'", "2026-02-03"),
}
EXACT = {"weight": ("decimal(38, 12)", *[Decimal("12345678901234567890.123456789012")] * 2)}
VALUES = {
    "postgres": COMMON
    | EXACT
    | {
        "loose": ("numeric", "1.000000000000000001", Decimal("1.000000000000000001")),
        "third": ("numeric", "1 / 3.0", "0.33333333333333333333"),
        "fee": ("money", "1234.5", Decimal("1234.5")),
        "made_at": ("timestamptz", "'2026-02-03 01:00:00.000001+02'", "2026-02-02T23:00:00.000001"),
        "valid_to": ("timestamp", "'infinity'", "9999-12-31T00:00:00"),
        "batch": ("uuid", f"'{UUID}'", UUID),
        "sizes": ("integer[]", "'{{1,2},{3,null}}'", "[[1,2],[3,null]]"),
        "spec": ("json", '\'{"a":\n [1, {"b": "c"}]}\'', '{"a":[1,{"b":"c"}]}'),
        "colour": ("colour", "'red'", "red"),
        "lasts": ("interval", "'1 day 2 hours'", "P1DT2H"),
        "icon": ("bytea", "'\\x00ff10'", "AP8Q"),
    },
    "mariadb": COMMON
    | EXACT
    | {
        "plain": ("text", "'" + TEXT.replace("\\", "\\\\") + "'", TEXT),
        "huge": ("bigint unsigned", 2**64 - 1, 2**64 - 1),
        "made_at": ("timestamp(6)", "'2026-02-03 01:00:00.000001'", "2026-02-02T23:00:00.000001"),
        "sold_at": ("datetime", "'0000-00-00'", None),
        "batch": ("uuid", f"'{UUID}'", UUID),
        "spec": ("json", "'{\"a\": [1]}'", '{"a": [1]}'),
        "colour": ("enum('red', 'blue')", "'red'", "red"),
        "lasts": ("time", "'26:00:00'", "26:00:00"),
        "flags": ("bit(4)", "b'0101'", 5),
        "icon": ("mediumblob", "x'00ff10'", "AP8Q"),
    },
    "sqlite": COMMON
    | {
        "fee": ("numeric(10, 2)", "0.1 + 0.2", Decimal("0.3")),
        "made_at": ("datetime", "'2026-02-03T01:00:00+02:00'", "2026-02-02T23:00:00"),
        "mixed": ("integer", "'seven'", "seven"),
        "spec": ("json", "'{\"a\": [1]}'", '{"a":[1]}'),
        "icon": ("blob", "x'00ff10'", "AP8Q"),
    },
}
BEFORE = {
    "postgres": ["create type colour as enum ('red', 'blue')"],
    "mariadb": ["set time_zone = '+02:00'"],
}
ODD_TABLE, ODD_COLUMN = 'Odd "v1.2" 100% Parts', "It's 50% `{{ odd }}`"


@pytest.fixture(scope="module", params=list(VALUES))
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def server(kind):
    with getattr(database_servers, kind)() as server:
        yield server


@pytest.fixture(scope="module")
def project(kind, server, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp(kind) / "my project")
    fill_shop(server, project)
    mark = "`" if kind == "mariadb" else '"'
    table, column = (mark + n.replace(mark, mark * 2) + mark for n in (ODD_TABLE, ODD_COLUMN))
    columns = ", ".join(f"{name} {spec[0]}" for name, spec in VALUES[kind].items())
    values = ", ".join(str(spec[1]) for spec in VALUES[kind].values())
    server.execute(
        *BEFORE.get(kind, []),
        f"create table {table} ({column} integer, {columns})",
        f"insert into {table} values (7, {values})",
        f"insert into {table} ({column}) values (8)",
    )
    project.added = project.cli("add", "--connection", "app")
    server.execute(
        "create table visits (id integer, pages integer, seen timestamp null)",
        f"insert into visits values (1, 1, '{MON} 12:00:00'), (2, 1, '{TUE} 12:00:00'), "
        f"(3, 1, '{TUE} 13:00:00'), (4, 1, '{WED} 12:00:00'), (5, 1, null)",
    )
    dated = {"source_table": "visits", "source_date_column": "seen", "delivery": "changes"}
    project.entity(
        "visits", "id INTEGER", "pages INTEGER", connection="app", primary_key=["id"], **dated
    )
    with yesterday():
        project.first_run = project.run()
    return project


def entity(project, name):
    return yaml.safe_load((project.root / f"dbt_project/entities/{name}.yml").read_text())


def test_keys_and_types_come_from_the_catalogue(project):
    lines, orders = entity(project, "order_lines"), entity(project, "orders")
    assert lines["primary_key"] == ["sale", "line"]
    assert lines["belongs_to"] == [{"entity": "orders", "fields": ["sale"]}]
    assert orders["belongs_to"] == [{"entity": "customers", "fields": ["buyer"]}]
    assert orders["fields"][2] == {"name": "total", "field_type": "NUMERIC", "scale": 2}


def test_the_copy_is_masked_and_joins(project):
    assert project.rows(
        "select c.id, length(email_hash), sum(quantity * total) from datapool.customers_current c "
        "join datapool.orders_current o on buyer = c.id "
        "join datapool.order_lines_current on sale = o.id group by all order by 1"
    ) == [(1, 64, Decimal("39.80")), (2, 64, Decimal("26.35"))]
    assert project.files_holding(ANN) == project.files_holding("Kowalski") == []


def test_values_arrive_exactly(kind, project):
    names = ", ".join(VALUES[kind])
    full, empty = project.query(
        f"select {names} from datapool_pii.odd_v1_2_100_parts order by its_50_odd"
    )
    assert full == {name: spec[2] for name, spec in VALUES[kind].items()}
    assert set(empty.values()) == {None}
    assert project.values("select icon_masked from datapool.odd_v1_2_100_parts") == [
        "REDACTED",
        None,
    ]


def test_deleted_rows_leave_and_only_changed_days_are_loaded(server, project):
    assert "Rows of visits with no seen" in project.first_run.output
    assert "due on 1 day" in project.cli("status").stdout
    server.execute(
        "delete from customers where id = 3",
        "delete from visits where id = 1",
        "update visits set pages = 2 where id = 4",
    )
    project.run()
    assert project.values("select id from datapool.customers_current order by 1") == [1, 2]
    assert project.rows(
        "select ingest_date, count(*) from datapool.customers group by 1 order by 1"
    ) == [(str(YESTERDAY), 3), (str(TODAY), 2)]
    visits = project.rows("select id, pages, _processed_at from datapool.visits_current order by 1")
    assert [visit[:2] for visit in visits] == [(2, 1), (3, 1), (4, 2)]
    assert visits[0][2] < visits[2][2]
    assert "Nothing is due" in project.run().stdout


def test_a_past_day_is_not_filled_from_todays_table(project):
    assert "no snapshot" in project.run("--date", MON, "--select", "customers").output
    assert project.values(f"select 1 from datalake.customers where ingest_date = '{MON}'") == []


def test_erasure_reaches_orders_and_their_lines_for_good(server, project):
    project.cli("erase", "email", BOB, "--yes")
    server.execute("insert into order_lines values (12, 2, 9), (10, 2, 3)")
    project.run()
    assert project.values("select distinct id from datapool.orders") == [10]
    assert project.rows("select sale, line from datapool.order_lines_current order by 2") == [
        (10, 1),
        (10, 2),
    ]
    assert project.files_holding(BOB, restricted=True) == []


def test_a_snapshot_can_be_withdrawn(project):
    project.cli("withdraw", f"order_lines/{TODAY}/{entity(project, 'order_lines')['source_table']}")
    assert "Nothing is due" in project.run().stdout
    assert project.rows("select line, ingest_date from datapool.order_lines_current") == [
        (1, str(YESTERDAY))
    ]


def test_adding_again_gives_only_what_is_new(server, project):
    server.execute("alter table customers add phone varchar(20)")
    before = entity(project, "customers")
    assert project.cli("add", "--connection", "app", "CUSTOMERS").stdout.startswith("Added 1 field")
    new = {"name": "phone", "field_type": "STRING", "may_be_absent": True}
    assert entity(project, "customers") == before | {"fields": [*before["fields"], new]}


def test_no_part_of_the_url_is_kept(server, project):
    shown = json.dumps([project.added.output, project.first_run.output])
    for secret in (PASSWORD, USER, server.url.rpartition("@")[2]):
        assert secret not in shown
        assert project.files_holding(secret, restricted=True) == []
