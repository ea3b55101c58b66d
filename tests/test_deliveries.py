"""Promises 1, 4 and 5: nothing passes unnamed, all is accounted for, running again is safe."""

import hashlib
import json
from decimal import Decimal

import duckdb
import pytest

from tests.projects import MON, TUE, WED, field

HEADER = ["id", "email", "amount"]


def people(*ids, amount="1.50"):
    return [HEADER, *([n, f"p{n}@example.com", amount] for n in ids)]


@pytest.fixture(scope="module")
def delivered(shared_project):
    project = shared_project
    usual = ("id", "email", "amount NUMERIC")

    project.entity("extra", *usual, export=True)
    project.land("extra", MON, [[*HEADER, "nickname"], ["1", "a@example.com", "1", "Bunny"]])

    project.entity(
        "fates",
        *("id", field("n INTEGER", required=True), "seen TIMESTAMP"),
        field("status", allowed_values=["A"], max_length=1),
        primary_key=["id"],
        order_by="seen",
        max_invalid_share=0.6,
    )
    project.land(
        "fates",
        MON,
        "id,n,seen,status\n"
        "newest,1,2026-01-02 00:00:00,A\n"
        "newest,2,2026-01-01 00:00:00,A\n"
        "last_line,1,,A\n"
        "last_line,2,,A\n"
        "last_line,seven,,A\n"
        "no_n,,,A\n"
        ",1,,A\n"
        "too,many,cells,in,here\n"
        "odd_status,1,,ZZ\n",
    )

    project.entity("exact", "code", "amount NUMERIC", "big INTEGER", "ok BOOLEAN", "day DATE")
    record = {"code": "007", "amount": "12345678901234567890.123456789", "big": 2**63 - 1}
    record |= {"ok": True, "day": "2026-02-28"}
    as_json = json.dumps(record).replace(f'"{record["amount"]}"', record["amount"])
    project.land("exact", MON, [list(record), list(record.values())])
    project.land("exact", MON, f"[{as_json}]", "data.json")
    project.land("exact", MON, as_json + "\n", "data.jsonl")
    duckdb.sql(
        f"select '007' as code, '{record['amount']}'::decimal(38, 9) as amount, "
        f"{2**63 - 1}::bigint as big, true as ok, date '2026-02-28' as day"
    ).write_parquet(str(project.root / "landing/exact" / MON / "data.parquet"))

    project.entity(
        "nested",
        *("id", field("city", path="home.city"), field("sku", path="orders[].lines[].sku")),
        field("total INTEGER", path="orders[].total"),
        primary_key=["id"],
        records="data.people",
        max_invalid_share=0.6,
    )
    orders = [{"total": 5, "lines": [{"sku": "a"}, {"sku": "b"}]}, {"total": 6, "lines": []}]
    records = [
        {"id": "1", "orders": [{"total": 1}]},
        {"id": "1", "home": {"city": "Oslo"}, "orders": orders},
        {"id": "2", "orders": []},
        {"id": "3", "orders": [{"total": 1}, {"total": "many"}]},
        {"id": "4", "orders": {"total": 1}},
        {"id": "5", "orders": [{"total": 1, "lines": "a, b"}]},
        {"id": "6", "orders": None},
    ]
    project.land("nested", MON, json.dumps({"data": {"people": records}}), "data.json")

    project.entity("renamed", "id", field("plan", path=["plan", "tariff"]), "start_day")
    project.land("renamed", MON, "id,tariff,start_day\n1,gold,x\n")
    project.land("renamed", TUE, "Start Day,PLAN, Id\ny,silver,2\n")
    project.land("renamed", WED, "id,plan\n3,gold\n")

    project.entity("mixed", "order_total INTEGER")
    lines = '{"order_total": 1}\n{"orderTotal": 2, "scores": {"Zelda Fitzroy": 1}}\n'
    project.land("mixed", MON, lines, "data.jsonl")
    project.entity("blob", "profile")
    project.land("blob", MON, '{"profile": {"lastName": "Fitzroy"}}\n', "data.jsonl")

    project.entity("totalled", "item", "size", "n INTEGER")
    project.land("totalled", MON, "item,size,n\nhat,L,1\ncap,S,2\nTotal,,3\n")
    project.entity("headless", field("item", path="column_1"), header_row=0)
    project.land("headless", MON, "hat\ncap\n")

    project.entity("broken", *usual)
    project.land("broken", MON, '[{"id": "1", "email": "cut@example.com', "cut.json")
    project.land("broken", TUE, people(1))

    project.entity("named", *usual)
    project.land("named", MON, '[{"id": ', "Maria_Garcia.json")
    project.land("named", TUE, "a,b\n1,2\n", "GarciaMaria 2026.csv")
    project.land("named", WED, "a,b\n1,2\n", "customers_2026-01-04.csv")
    project.write("landing/named/maria.garcia.csv", "")

    project.entity("too_bad", *usual)
    project.land("too_bad", MON, [*people(*range(18)), *people(18, 19, amount="lots")[1:]])
    project.land("too_bad", TUE, [*people(*range(19)), *people(19, amount="lots")[1:]])

    project.entity("shrinking", *usual, delivery="snapshot")
    for day, size in ((MON, 10), (TUE, 7), (WED, 8)):
        project.land("shrinking", day, people(*range(size)))

    project.output = project.run(status=1).stdout
    return project


def test_an_undeclared_column_stays_in_the_lake_with_a_warning(delivered):
    assert delivered.values("select content ->> 'nickname' from datalake.extra") == ["Bunny"]
    assert "nickname" not in delivered.query("from datapool_pii.extra")[0]
    assert delivered.files_holding("Bunny") == []
    assert "new_columns warns: 1 undeclared column stayed in the lake: nickname" in delivered.output


def test_every_record_is_kept_or_set_aside_with_a_reason(delivered):
    assert delivered.values("select count(*) from datalake.fates") == [9]
    assert delivered.rows("select id, n from datapool.fates order by id") == [
        ("last_line", 2),
        ("newest", 1),
        ("odd_status", 1),
    ]
    *reasons, unreadable = delivered.values(
        "select reason from datapool_pii.fates_rejects order by 1"
    )
    assert reasons == [
        "id: missing required value",
        "n: bad type: not a valid INTEGER",
        "n: missing required value",
        "superseded by a later record with its key",
        "superseded by a later record with its key",
    ]
    assert unreadable.startswith("unreadable: ")


@pytest.mark.parametrize(
    "message",
    [
        "required_fields warns: 1 record without id",
        "invalid_share warns: 4 of 7 records",
        "allowed_values warns: status breaks its `allowed_values` in 1 row",
        "max_length warns: status breaks its `max_length` in 1 row",
    ],
)
def test_checks_on_records_say_what_they_found(delivered, message):
    assert f"datapool_pii.fates {MON}: {message}" in delivered.output


def test_leading_zeros_and_exact_numbers_survive_every_format(delivered):
    exact = ("007", Decimal("12345678901234567890.123456789"), 2**63 - 1, True, "2026-02-28")
    assert delivered.rows("select code, amount, big, ok, day from datapool.exact") == [exact] * 4


def test_arrays_give_a_row_per_element_and_the_key_names_the_record(delivered):
    assert delivered.rows("select id, city, total, sku from datapool.nested order by all") == [
        ("1", "Oslo", 5, "a"),
        ("1", "Oslo", 5, "b"),
        ("1", "Oslo", 6, None),
        ("2", None, None, None),
        ("6", None, None, None),
    ]
    rejects = "select content ->> 'id', reason from datapool_pii.nested_rejects order by 1"
    assert delivered.rows(rejects) == [
        ("1", "superseded by a later record with its key"),
        ("3", "total: bad type: not a valid INTEGER"),
        ("4", "sku: bad type: its path expects a list"),
        ("5", "sku: bad type: its path expects a list"),
    ]


def test_a_header_may_be_renamed_or_respelt_but_not_vanish(delivered):
    assert delivered.rows("select id, plan, start_day from datapool.renamed order by 1") == [
        ("1", "gold", "x"),
        ("2", "silver", "y"),
    ]
    assert f"{WED}: declared_headers blocked: data.csv no longer has start_day" in delivered.output


def test_a_closing_total_or_a_missing_header_does_not_block(delivered):
    for table in ("totalled", "headless"):
        assert delivered.values(f"select item from datapool.{table} order by 1") == ["cap", "hat"]


def test_json_keys_may_be_spelt_both_ways_and_may_be_personal(delivered):
    assert delivered.values("select order_total from datapool.mixed order by 1") == [1, 2]
    assert "stayed in the lake: scores.*" in delivered.output
    assert "NAME in 1 cell of column profile" in delivered.output
    assert delivered.files_holding("Fitzroy") == []


def test_an_unreadable_file_fails_its_own_day_by_name(delivered):
    assert f"landing/broken/{MON}/cut.json: " in delivered.output
    assert delivered.values("select ingest_date from datapool.broken") == [TUE]
    assert "cut@example.com" not in delivered.output


def test_a_persons_name_in_a_files_name_is_not_told(delivered):
    status = delivered.cli("status", status=1).stdout
    checksum = hashlib.sha256(b'[{"id": ').hexdigest()[:8]
    assert f"landing/named/{MON}/[NAME].json (SHA-256 {checksum}...): " in status
    assert "[NAME] 2026.csv has none of the declared fields" in status
    assert "customers_2026-01-04.csv has none of the declared fields" in status
    assert "landing/named/[NAME].csv is not loaded" in status
    assert "garcia" not in (status + delivered.output).lower()
    assert delivered.files_holding("Garcia") == []


def test_over_five_percent_invalid_blocks_and_less_warns(delivered):
    assert delivered.rows("select ingest_date, count(*) from datapool.too_bad group by 1") == [
        (TUE, 19)
    ]
    assert f"{MON}: invalid_share blocked: 2 of 20 records (10.0%)" in delivered.output
    assert f"{TUE}: invalid_share warns: 1 of 20 records (5.0%)" in delivered.output
    assert delivered.values("select count(*) from datapool_pii.too_bad_rejects") == [3]


def test_a_snapshot_is_compared_with_the_last_good_one(delivered):
    assert delivered.values("select distinct ingest_date from datapool.shrinking order by 1") == [
        MON,
        WED,
    ]
    assert (
        f"{TUE}: snapshot_size blocked: The snapshot has 7 records, 30% fewer" in delivered.output
    )


def test_status_says_what_is_blocked_and_what_to_type(delivered):
    status = delivered.cli("status", status=1).stdout
    assert f"datapool_pii.shrinking {TUE}: snapshot_size blocked" in status
    assert "`pii-assets run`" in status


def test_files_come_change_and_go(project):
    def ids(table="datapool.people"):
        return project.values(f"select id from {table} where ingest_date = '{MON}' order by 1")

    project.entity("people", "id", "email", "amount NUMERIC", primary_key=["id"], export=True)
    first = project.land("people", MON, people(1, 2), "z.csv")
    project.land("people", MON, people(1, 2), "copy.csv")
    project.land("people", MON, b"\0", ".DS_Store")
    project.run()
    assert project.values("select count(*) from datalake.people") == [2]

    # A second file adds its rows, and as the later arrival wins a key.
    second = project.land("people", MON, people(2, 3, amount="9"), "a.csv")
    (first.parent / "copy.csv").unlink()
    project.run()
    assert project.values("select amount from datapool.people order by id") == [
        Decimal("1.5"),
        9,
        9,
    ]

    # A changed file replaces its own rows; a removed one stays.
    project.land("people", MON, people(4), "a.csv")
    first.unlink()
    project.run()
    assert ids() == ["1", "2", "4"]

    # The same input gives the same tables, and a day with no file publishes nothing.
    stable = "select * exclude (_run_id, _transformed_at) from datapool.people order by id"
    before, content = project.rows(stable), second.read_bytes()
    output = project.run("--from", MON, "--to", TUE).stdout
    assert project.rows(stable) == before
    assert second.read_bytes() == content
    assert f"datalake.people {TUE}: file_arrived warns" in output
    assert not project.export("people", TUE).exists()

    # A withdrawn file leaves every layer, and does not come back while it lies in landing/.
    project.cli("withdraw", second)
    assert ids() == ids("datapool_pii.people") == ["1", "2"]
    assert project.files_holding("p4@example.com", restricted=True) == []
    assert project.manifest("people", MON)["rows"] == 2
    assert "Nothing is due" in project.run().stdout

    # So does one that has left landing/, and a day that ends up empty holds no old rows.
    project.cli("withdraw", f"landing/people/{MON}/z.csv")
    assert ids() == []
    assert "never delivered" in project.cli("withdraw", "nothing.csv", status=2).stderr


def test_twins_are_found_among_many_rows(project):
    project.entity("many", "id", "n INTEGER", primary_key=["id"])
    file = project.land("many", MON, "")
    duckdb.sql("select i % 299000 as id, i as n from range(300000) t(i)").write_csv(str(file))
    # These two differ as they are delivered, and have one token.
    project.entity("alike", field("login INTEGER", pii_type="PHONE"), primary_key=["login"])
    project.land("alike", MON, "login\n4155550101\n-4155550101\n")
    output = project.run(status=1).stdout
    assert project.rows("select count(*), min(n) from datapool.many") == [(299_000, 1000)]
    assert "unique_keys blocked: Once masked, login is repeated in 1 row" in output
