"""Models that would give away what is masked or erased, with no raw value in them. One project."""

import re

import pytest

from tests.projects import MON, field

RAW = "from {{ ref('customers_pii') }}"
MODELS = {
    "staging/stg_keys": f"select md5(coalesce(cast(email as text), '')) as k, md5(plan) as p {RAW}",
    "datapool/hashed": "select upper(k) as k from {{ ref('stg_keys') }}",
    "datapool/of_plans": "select p from {{ ref('stg_keys') }}",
    "datapool/keyed": "{{ config(meta={'allow': {'agreed': {'EMAIL': 'a deal'}}}) }}"
    "select md5({{ mask_token('email') }} || plan) as k, md5(email) as agreed, "
    f"{{{{ mask_sha256('email') }}}} as short, {{{{ mask_sha512('email') }}}} as long {RAW}",
    "datapool/vip": "select tier from {{ ref('vips') }} join {{ ref('customers') }} "
    "using (customer_id)",
    "datamarts/vip_list": "select * from {{ ref('vips') }}",
    "staging/stg_regions": "select region as area, label from {{ ref('regions') }}",
    "datapool/wide": "select c.customer_id, c.plan, r.*, note from {{ ref('customers') }} c "
    "left join {{ ref('stg_regions') }} r on r.area = c.region "
    "join {{ ref('plans') }} using (plan)",
    "datapool/wider": "select upper(label) as loud, note from {{ ref('wide') }}",
    "datamarts/of_tokens": "select tier from {{ ref('tokens') }}",
    "datamarts/ordinary": "select * from {{ ref('countries') }}, {{ ref('products') }}, "
    "{{ ref('ranges') }}",
}
SEEDS = {
    "vips.csv": "customer_id,tier\n1,gold\n",
    "regions.csv": "region,label\nnorth,Upland\n",
    "plans.csv": "plan,note\npro,paid\n",
    "tokens.csv": "Email_Hash,tier\nabc,gold\n",
    "countries.csv": "code,country,phone\nSE,Sweden,46\n",
    "products.csv": "id,sku,store_id,price\n1,JAF-001,4,1100\n",
    "ranges.csv": "customer_id,era\n1000,second\n",
    "seeds.yml": "seeds: [{name: ranges, config: {meta: {allow: {customer_id: {ID: a bound}}}}}]",
}


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.write(
        "dbt_project/models/wide.yml",
        "models: [{name: wide, columns: [{name: label, data_tests: [not_null]}]}]",
    )
    project.entity(
        "customers", "customer_id", "email", "region", "plan", primary_key=["customer_id"]
    )
    rows = "".join(f"{n},user{n}@example.com,north,pro\n" for n in range(1, 7))
    project.land("customers", MON, f"customer_id,email,region,plan\n{rows}")
    project.entity("stores", "store_id", "phone", primary_key=["store_id"])
    for name, text in SEEDS.items():
        project.write(f"dbt_project/seeds/{name}", text)
    for name, sql in MODELS.items():
        project.model(name, sql)
    project.output = project.run(status=1).output
    project.tables = project.values("select table_name from duckdb_tables()")
    return project


def problem(project, table):
    assert table.split(".")[1] not in project.tables or not project.rows(f"from {table}")
    return re.search(rf"^{table} .*?-12-\d\d.*?: (.*)", project.output, re.M)[1]


def test_a_digest_with_no_key_blocks_and_points_to_the_token(built):
    message = problem(built, "datapool.hashed")
    assert "EMAIL (raw customers.email) in 6 cells of column k. A digest" in message
    assert "`mask_token`" in message


def test_masks_and_harmless_or_allowed_digests_pass(built):
    for table, column in (("keyed", "k"), ("of_plans", "p")):
        assert built.values(f"select count({column}) from datapool.{table}") == [6]


@pytest.mark.parametrize("table", ["datapool.vip", "datamarts.vip_list", "datamarts.of_tokens"])
def test_a_seed_with_peoples_keys_is_refused(built, table):
    message = problem(built, table)
    assert "has the name of a key of customers" in message
    assert "land the file as an entity" in message


def test_ordinary_and_allowed_seeds_pass_and_stay(built):
    assert "ordinary" not in built.run(status=1).stderr
    assert built.rows("select country, sku, customer_id from datamarts.ordinary") == [
        ("Sweden", "JAF-001", 1000)
    ]


def test_the_receipt_counts_the_rows_that_left_a_model_with_no_key(built):
    receipt = built.cli("erase", "email", "user1@example.com", "--yes", status=None).stdout
    assert built.values("select count(*) from datapool.of_plans") == [5]
    assert re.search(r"datapool.of_plans\W+1\W+1 day made again", receipt), receipt


def test_a_new_mask_empties_what_was_looked_up_by_the_column(built):
    assert built.rows("select distinct loud, note from datapool.wider") == [("UPLAND", "paid")]
    region = field("region", is_pii=True, mask="TOKEN", publish_as="region")
    built.entity("customers", "customer_id", "email", region, "plan", primary_key=["customer_id"])
    built.run(status=1)  # the join finds nothing now, so the test on `label` blocks the day
    assert built.rows("select distinct area, label, plan, note from datapool.wide") == [
        (None, None, "pro", "paid")
    ]
    assert built.rows("select distinct loud, note from datapool.wider") == [(None, "paid")]
