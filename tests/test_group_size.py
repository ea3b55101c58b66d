"""`group_size` must count people, and nothing may give a withheld row back."""

import re

import pytest

from tests.projects import MON

PEOPLE, ORDERS = "{{ ref('customers') }}", "{{ ref('orders') }}"
JOINED = f"{ORDERS} as o join {PEOPLE} as c on o.buyer = c.id"
SIZES = f"select region, count(*) as group_size, sum(spend) as spend from {PEOPLE} group by 1"
# Six people in the north, each with two orders. One in the south has six.
COUNT_PEOPLE = {
    "rows_of_people": SIZES,
    "distinct_keys": f"select shop, count(distinct buyer) as group_size from {ORDERS} group by 1",
    "distinct_tokens": "select shop, count(distinct email_hash) as "
    f"group_size from {JOINED} group by all",
    "through_ctes": f"with a as (select buyer as who, shop from {ORDERS}), "
    "b as (select shop, count(distinct who) as n from a group by shop) "
    "select shop, n as group_size from b",
    "a_row_each": f"with a as (select buyer, min(shop) as shop from {ORDERS} group by buyer) "
    "select shop, count(*) as group_size from a group by shop",
    "distinct_rows": "select shop, count(*) as group_size from (select distinct "
    f"shop, buyer from {ORDERS}) group by 1",
    "sum_of_separate_groups": "with a as (select region, spend, count(*) as n "
    f"from {PEOPLE} group by all) "
    "select region, sum(n) as group_size from a group by region",
    "joined_one_to_one": f"with a as (select buyer, count(*) as n from {ORDERS} group by 1) "
    f"select region, count(*) as group_size from {PEOPLE} as c left "
    "join a on a.buyer = c.id group by 1",
}
COUNT_OTHER_THINGS = {
    "orders_counted": f"select shop, count(*) as group_size from {ORDERS} group by 1",
    "order_keys": f"select shop, count(distinct order_id) as group_size from {ORDERS} group by 1",
    "renamed_in_a_cte": f"with g as (select shop, count(*) as n from {ORDERS} group by 1) "
    "select shop, n as group_size from g",
    "repeated_by_a_join": f"select region, count(*) as group_size from {JOINED} group by 1",
    "a_constant": f"select shop, 9 as group_size from {ORDERS} group by 1",
    "inflated": f"select shop, count(distinct buyer) + 5 as group_size from {ORDERS} group by 1",
    "a_window": f"select spend, count(*) over () as group_size from {PEOPLE}",
    "sum_of_overlapping_groups": "with a as (select shop, order_id, count(distinct buyer) as "
    f"n from {ORDERS} group by all) "
    "select shop, sum(n) as group_size from a group by shop",
    "crossed": f"select region, count(*) as group_size from {PEOPLE} cross join (values (1), "
    "(2), (3), (4), (5)) as t(n) group by 1",
}
GIVE_A_ROW_BACK = {
    "rollup": SIZES.replace("group by 1", "group by rollup (region)"),
    "cube": SIZES.replace("group by 1", "group by cube (region)"),
    "sets": SIZES.replace("group by 1", "group by grouping sets ((region), ())"),
    "with_total": f"{SIZES} union all select 'all', count(*), sum(spend) from {PEOPLE}",
    "having_and_total": f"{SIZES} having count(*) > 4 union all select 'all', "
    f"count(*), sum(spend) from {PEOPLE}",
    "rows_twice": "select region, count(distinct id) as group_size from (select region, id "
    f"from {PEOPLE} union all select 'all', id from {PEOPLE}) group by 1",
    "under_two_labels": f"select label, count(distinct id) as group_size from {PEOPLE}, "
    "unnest([region, 'all']) as labels(label) group by 1",
    "share_of_total": SIZES.replace(" from", ", sum(sum(spend)) over () as total from"),
}
READ_A_RAW_TABLE = {
    "in_brackets": "select a.email from (datapool_pii.main.customers as a "
    f"join {ORDERS} as b on true)",
    "in_a_subquery": "select (select min(email) from "
    f"datapool_pii.main.customers) as a from {ORDERS}",
    "by_a_function": "select a.email from "
    f"query_table('datapool_pii.main.customers') as a, {ORDERS} as b",
}


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.entity("customers", "id", "email", "region", "spend INTEGER", primary_key=["id"])
    link = {"entity": "customers", "fields": ["buyer"]}
    project.entity(
        "orders", "order_id", "buyer", "shop", primary_key=["order_id"], belongs_to=[link]
    )
    regions = dict(enumerate(["north"] * 6 + ["south"]))
    people = [[f"C{n}", f"c{n}@example.com", region, 10] for n, region in regions.items()]
    orders = [[f"O{n}", f"C{min(n // 2, 6)}", regions[min(n // 2, 6)]] for n in range(18)]
    project.land("customers", MON, [["id", "email", "region", "spend"], *people])
    project.land("orders", MON, [["order_id", "buyer", "shop"], *orders])
    for name, sql in (
        COUNT_PEOPLE | COUNT_OTHER_THINGS | GIVE_A_ROW_BACK | READ_A_RAW_TABLE
    ).items():
        project.model(f"datamarts/{name}", f"select *, AUDIT from ({sql}) as result")
    total = "select sum(group_size) as group_size, AUDIT from {{ ref('rows_of_people') }}"
    project.model("datamarts/total_of_a_mart", total)
    project.output = project.run(status=1).output
    return project


def problem(project, name):
    found = re.search(rf"^datamarts.{name} .*? blocked: (.*)", project.output, re.M)
    return found[1] if found else ""


@pytest.mark.parametrize("name", [*COUNT_PEOPLE, "total_of_a_mart"])
def test_a_count_of_people_is_published_less_the_small_group(built, name):
    assert problem(built, name) == ""
    assert built.values(f"select group_size from datamarts.{name}") == [6]


@pytest.mark.parametrize("name", COUNT_OTHER_THINGS)
def test_any_other_count_is_refused_with_the_fix(built, name):
    assert "count(distinct " in problem(built, name)
    assert not built.export(name, MON).exists()


@pytest.mark.parametrize("name", GIVE_A_ROW_BACK)
def test_a_total_beside_a_withheld_row_is_refused(built, name):
    assert "would give the withheld rows back" in problem(built, name)
    assert not built.export(name, MON).exists()


@pytest.mark.parametrize("name", READ_A_RAW_TABLE)
def test_a_table_is_found_wherever_the_sql_names_it(built, name):
    assert "ref(" in problem(built, name)
    assert built.files_holding("c1@example.com") == []


def test_the_manifest_and_status_say_what_was_withheld(built):
    assert built.manifest("rows_of_people", MON)["rows_withheld"] == 1
    assert built.manifest("total_of_a_mart", MON)["rows_withheld_from_inputs"] == 1
    assert re.search(
        r"datamarts.rows_of_people .* 1 row withheld", built.cli("status", status=1).stdout
    )
