"""Hand-written models: each describes one day."""

import pytest

from tests.projects import MON, THU, TUE, WED, Project

TABLES = (
    "datapool.balances",
    "datapool.owners",
    "datamarts.totals",
    "datamarts.ranked",
    "datapool.rates",
)


def described(project):
    project.entity("members", "member_id", "plan", primary_key=["member_id"], delivery="snapshot")
    project.entity(
        "cards",
        *("card_id", "member_id", "state", "changed DATE"),
        primary_key=["card_id"],
        delivery="changes",
        order_by="changed",
    )
    project.entity("payments", "member_id", "amount INTEGER")
    # None of these filters, joins or groups by day.
    project.model(
        "datapool/balances",
        """select m.member_id, coalesce(sum(p.amount), 0) as paid, AUDIT
        from {{ as_of('members') }} as m left join {{ history('payments') }} as p using (member_id)
        group by 1; """,
    )
    project.model(
        "datapool/owners",
        """{{ config(materialized='table') }}
        select c.ingest_date, c.card_id, c.state, m.plan, {{ add_audit_columns('c') }}
        from {{ as_of('cards') }} as c join {{ as_of('members') }} as m using (member_id)
        -- a last comment""",
    )
    project.model("datamarts/totals", "select sum(paid) as paid, AUDIT from {{ ref('balances') }}")
    project.model(
        "datamarts/ranked",
        """select ingest_date, amount, rank() over (order by amount desc) as place, AUDIT
        from {{ ref('payments') }}""",
    )
    project.model(
        "datamarts/left_us",
        """select count(distinct members.member_id) as gone, AUDIT from {{ history('members') }}
        where member_id not in (select member_id from {{ as_of('members') }})""",
    )
    project.model("datapool/rates", "select 2 as rate, AUDIT")
    project.land("members", MON, "member_id,plan\n1,gold\n2,free\n3,free\n4,free\n5,free\n")
    project.land("members", WED, "member_id,plan\n1,free\n2,free\n3,free\n4,free\n")
    project.land("cards", TUE, "card_id,member_id,state,changed\nx,1,open,2026-12-02\n")
    project.land("cards", WED, "card_id,member_id,state,changed\nx,1,ordered,2026-12-01\n")
    project.land("payments", TUE, "member_id,amount\n1,10\n5,7\n")
    project.land("payments", WED, "member_id,amount\n1,1\n")
    return project


def contents(project):
    audit = "_run_id, _processed_at, _transformed_at"
    return {t: project.rows(f"select * exclude ({audit}) from {t} order by all") for t in TABLES}


@pytest.fixture(scope="module")
def ranged(shared_project):
    described(shared_project).run("--from", MON, "--to", WED)
    shared_project.contents = contents(shared_project)
    return shared_project


def test_as_of_and_history_look_back(ranged):
    assert ranged.contents["datamarts.totals"] == [(MON, 0, None), (TUE, 17, None), (WED, 11, None)]
    assert ranged.contents["datapool.owners"] == [
        (TUE, "x", "open", "gold", "data.csv"),
        (WED, "x", "open", "free", "data.csv"),
    ]
    assert ranged.values("select gone from datamarts.left_us order by ingest_date") == [0, 1]
    assert ranged.values("select state from datapool.cards_current") == ["open"]


def test_a_range_equals_its_single_days(ranged, tmp_path):
    single = described(Project(tmp_path / "single"))
    # Monday's JOIN must work before cards and payments have ever had a file.
    single.run("--date", MON, "--select", "members")
    assert single.values("select count(*) from datapool.balances") == [5]
    for day in (MON, TUE, WED):
        single.run("--date", day)
    assert contents(single) == ranged.contents


def test_a_late_file_makes_the_days_that_looked_back_at_it_due(ranged):
    ranged.land("payments", MON, "member_id,amount\n2,100\n")
    progress = ranged.run().stderr
    assert ranged.values("select paid from datamarts.totals order by ingest_date") == [
        100,
        117,
        111,
    ]
    assert f"Building datamarts.ranked, {MON}\n" in progress
    assert "owners" not in progress


def test_a_blocked_input_holds_its_dependants_until_it_is_fixed(ranged):
    ranged.land("payments", TUE, "member_id,amount\n1,ten\n")
    ranged.land("payments", THU, "member_id,amount\n1,1000\n")
    output = ranged.run(status=1).stdout
    assert f"datapool.balances 2 days from {WED} to {THU}: held: datapool.payments" in output
    assert ranged.values("select paid from datamarts.totals order by ingest_date") == [
        100,
        117,
        111,
    ]
    assert ranged.values(f"select amount from datamarts.ranked where ingest_date = '{THU}'") == [
        1000
    ]

    ranged.land("payments", TUE, "member_id,amount\n1,20\n")
    ranged.run()
    assert ranged.values("select count(*) from datapool.rates") == [4]
    assert ranged.values("select paid from datamarts.totals order by ingest_date") == [
        100,
        120,
        121,
        1121,
    ]


def test_a_model_that_cannot_be_parsed_is_named(project):
    project.entity("things", "id")
    project.model("datapool/lost", "select * from {{ ref('nowhere') }}")
    error = project.run(status=1).stderr
    assert "models/datapool/lost.sql" in error
    assert "nowhere" in error

    for broken in ("select {{ 1 +", "{{ config(tags=1) }}", b"select 'gr\xfcn'"):
        project.write("dbt_project/models/datapool/lost.sql", broken)
        assert "models/datapool/lost.sql" in project.run(status=1).stderr, broken

    project.model("datapool/lost", "select * from {{ ref('nowhere') }}")
    project.model("datapool/nowhere", "select * from {{ ref('lost') }}")
    assert "read each other" in project.run(status=1).stderr


def test_a_model_that_looks_back_is_there_for_those_that_read_it(project):
    project.entity("products", "sku", "price INTEGER", primary_key=["sku"], delivery="snapshot")
    project.entity("orders", "sku")
    project.model("datapool/stg", "select sku, price, AUDIT from {{ as_of('products') }}")
    project.model("datapool/priced", "select sku, price, AUDIT from {{ ref('stg') }}")
    join = (
        "select p.price, AUDIT from {{ ref('orders') }} o left join {{ ref('%s') }} p using (sku)"
    )
    project.model("datapool/revenue", join % "priced")
    project.model("datapool/same_day", join % "products")
    project.land("products", MON, "sku,price\nA,10\n")
    project.land("orders", WED, "sku\nA\n")
    output = project.run().stdout
    assert project.rows("select ingest_date, price from datapool.revenue") == [(WED, 10)]
    assert f"datapool.same_day {WED}: model_rules warns" in output
    assert f"datapool.revenue {WED}" not in output
    assert "Nothing is due" in project.run().stdout
