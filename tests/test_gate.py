"""What the gate blocks and what it lets through, for generated and hand-written models."""

import hashlib
import re

import pytest

from tests.projects import MON, TUE, field

FIRST = ["Ann", "Bruno", "Zoë", "Mei", "Omar", "Priya", "Lars"]
RAW = "from {{ ref('people_pii') }}"
POOL = "from {{ ref('people') }}"
SIZE = "count(*) as group_size, AUDIT"

LEAKS = {
    "glued_names": (f"select first_name || last_name as who, AUDIT {RAW}", "NAME"),
    "respelt_birth": (f"select strftime(date_of_birth, '%d/%m/%Y') as since, AUDIT {RAW}", "DOB"),
    "listed": (f"select region, list(salary) as figures, AUDIT {RAW} group by 1", "FINANCIAL"),
    "whole_row": (f"select to_json(p) as details, AUDIT {RAW} as p", "DOB"),
    "one_row": (
        f"select t, AUDIT from (select region as t {RAW} union all select max(last_name) {RAW})",
        "NAME",
    ),
    "unpivoted": (
        f"select v, AUDIT from (unpivot (select region, last_name {RAW}) on region, last_name "
        "into name k value v)",
        "NAME",
    ),
    "nickname": (f"select person_id, first_name as nickname, AUDIT {RAW}", "NAME"),
    "joined_names": (
        f"select person_id, first_name || ' ' || last_name as who, AUDIT {RAW}",
        "NAME",
    ),
    "keyless_names": (f"select upper(last_name) || ', ' || first_name as who, AUDIT {RAW}", "NAME"),
    "birth_date": (f"select person_id, date_of_birth as since, AUDIT {RAW}", "DOB"),
    "keyless_birth": (f"select date_of_birth::timestamp as since, AUDIT {RAW}", "DOB"),
    "salary": (f"select person_id as pid, salary * 1.0 as score, AUDIT {RAW}", "FINANCIAL"),
    "ssn_digits": (f"select person_id, replace(ssn, '-', '') as reference, AUDIT {RAW}", "SSN"),
    "ssn_number": (f"select replace(ssn, '-', '')::bigint as reference, AUDIT {RAW}", "SSN"),
    "in_a_struct": (f"select {{'to': [email]}} as mail, AUDIT {RAW}", "EMAIL"),
    "name_in_a_list": (f"select person_id, [first_name] as tags, AUDIT {RAW}", "NAME"),
    "some_rows": (
        f"select person_id, if(region = 'north', last_name, 'x') as tag, AUDIT {RAW}",
        "NAME",
    ),
    "beside_scrub": (
        "select case when region = 'east' then last_name else {{ mask_scrub('region') }} end "
        f"as who, AUDIT {RAW}",
        "NAME",
    ),
    "through_a_join": (
        "select p.person_id, r.first_name as friend, AUDIT "
        "from {{ ref('people') }} p join {{ ref('people_pii') }} r using (person_id)",
        "NAME",
    ),
}
REFUSED = {
    "datamarts/by_macro": (f"select region, {SIZE} from {{{{ raw() }}}} group by 1", "directly"),
    "datamarts/has_rows": (f"select list(p) as members, {SIZE} {POOL} as p", "members is made"),
    "datamarts/windowed": (
        f"select age, count(*) over (partition by region) as group_size, AUDIT {POOL}",
        "counts distinct people",
    ),
    "datamarts/misspelt": (
        "{{ config(meta={'exports': false}) }}" + f"select {SIZE} {POOL}",
        "Did you mean `export`?",
    ),
    "datamarts/of_linked": (
        "select ward, count(*) as n, AUDIT from {{ ref('stays') }} group by 1",
        "`group_size`",
    ),
    "datapool/open_pivot": (f"select *, AUDIT from (pivot (select email {RAW}) on email)", "PIVOT"),
    "datamarts/reads_raw": (f"select region, {SIZE} {RAW} group by 1", "reads people_pii"),
    "datamarts/by_name": (f"select region, {SIZE} from datapool_pii.people group by 1", "directly"),
    "datamarts/has_key": (f"select person_id as n, {SIZE} {POOL} group by 1", "n is made from"),
    "datamarts/has_token": (f"select max(email_hash) as m, {SIZE} {POOL}", "m is made from"),
    "datamarts/key_via_join": (
        "select pid, " + SIZE + " from {{ ref('harmless') }} group by 1",
        "pid is made from",
    ),
    "datamarts/no_size": (f"select region, count(*) as n, AUDIT {POOL} group by 1", "`group_size`"),
    "datamarts/no_reason": (
        "{{ config(meta={'min_group_size': 1}) }}" + f"select {SIZE} {POOL}",
        "needs a `reason`",
    ),
    "datapool/no_delivery": ("select *  from {{ as_of('people') }}", "delivery: snapshot"),
    "datapool/hooked": ("{{ config(post_hook='select 1') }}" + f"select * {POOL}", "Hooks"),
    "datapool/typo": (f"select regoin, AUDIT {POOL}", "regoin"),
}
ORDINARY = {
    "datamarts/per_person_first": (
        "with each as (select person_id, count(*) as n from {{ ref('visits') }} group by 1) "
        f"select n, {SIZE} from each group by 1"
    ),
    "datamarts/semi_join": (
        f"select region, {SIZE} {POOL} "
        "where person_id not in (select person_id from {{ ref('visits') }}) group by 1"
    ),
    "datamarts/ordered": f"select first(region order by person_id) as region, {SIZE} {POOL}",
    "datapool/pivoted": (
        "select *, AUDIT from (pivot (select region, loan_amount "
        f"{POOL}) on region in ('north', 'south') using sum(loan_amount))"
    ),
    "datapool/commented": (
        f"select people.region, AUDIT {POOL} -- all of them\n"
        "where region is distinct from 'v1.0'; -- the end"
    ),
    "datapool/derived": (
        "select person_id, split_part(email, '@', 2) as domain, year(date_of_birth) as born, "
        "salary > 50000 as earns_more, '10.2.1.1' as app_version, "
        "{{ mask_pii('first_name', 'NAME') }} as a, {{ mask_email('email') }} as b, "
        "{{ mask_partial_last4('ssn') }} as c, {{ mask_redacted('last_name') }} as d, "
        "{{ mask_scrub('email', ['first_name']) }} as e, {{ mask_phone('ssn') }} as f, "
        "{{ mask_pii('salary', 'FINANCIAL') }} as g, AUDIT " + RAW
    ),
}


def people(count=40):
    header = "person_id first_name last_name email ssn date_of_birth salary region loan_amount"
    return [header.split()] + [
        [
            *(f"P{n}", FIRST[n % 7], "North" if n == 0 else f"Kowal{chr(97 + n % 26)}"),
            *(f"p{n}@example.com", f"{123 + n}-45-6789", f"{1950 + n}-05-15", 30_000 + 1000 * n),
            "east" if n == 1 else ["north", "south"][n % 2],
            69_000 - 1000 * n if n else 30_000,
        ]
        for n in range(count)
    ]


def with_column(rows, name, value):
    return [[*rows[0], name], *([*row, value(row)] for row in rows[1:])]


@pytest.fixture(scope="module")
def gated(shared_project):
    project = shared_project
    fields = [
        *("person_id", "first_name", "last_name", "email", "ssn", "date_of_birth DATE"),
        *("salary INTEGER", "region", "loan_amount INTEGER"),
    ]
    project.entity("people", *fields, primary_key=["person_id"])
    project.land("people", MON, people())
    for name, (sql, _) in LEAKS.items():
        project.model(f"datapool/{name}", sql)
    for name, (sql, _) in REFUSED.items():
        project.model(name, sql)
    for name, sql in ORDINARY.items():
        project.model(name, sql)
    project.model("datapool/not_written_yet", "")
    project.write(
        "dbt_project/macros/raw.sql", "{% macro raw() %}datapool_pii.people{% endmacro %}"
    )
    project.entity("stays", "guest", "ward", belongs_to=[{"entity": "people", "fields": ["guest"]}])
    project.land("stays", MON, "guest,ward\nP1,oncology\n")
    project.model(
        "datapool/harmless",
        "select person_id as pid, region, loan_amount, {{ mask_dob('date_of_birth') }} as born, "
        "{{ mask_ssn('ssn') }} as ssn, {{ mask_token('email') }} as token, AUDIT " + RAW,
    )
    project.model(
        "datapool/support",
        "{{ config(meta={'export': true, 'allow': {'desk': {'EMAIL': 'our own desk'}}}) }}"
        f"select person_id, 'help@example.com' as desk, AUDIT {POOL}",
    )
    project.model(
        "datamarts/regions",
        "select region, count(distinct person_id) as group_size, "
        f"sum(case when email_hash is null then 1 else 0 end) as silent, AUDIT {POOL} group by 1",
    )
    project.model(
        "datamarts/all_regions",
        "{{ config(meta={'min_group_size': 1, 'reason': 'public figures', 'export': 'csv'}) }}"
        f"select '=' || region as region, {SIZE} {POOL} group by 1",
    )

    project.entity("copied", *fields, "reference")
    project.land("copied", MON, with_column(people(), "reference", lambda r: r[4].replace("-", "")))
    project.entity("orders", "person_id", "holder")
    project.land("orders", MON, [["person_id", "holder"], *([r[0], r[2]] for r in people()[1:])])
    project.entity("visits", "person_id", "shop")
    project.land("visits", MON, "person_id,shop\n" + "P1,corner\n" * 6)
    project.model(
        "datamarts/by_shop", "select shop, " + SIZE + " from {{ ref('visits') }} group by 1"
    )
    project.entity("shops", field("email", is_pii=False, reason="a shop"), export=True)
    project.land("shops", MON, "email\ninfo@example.com\n")

    project.entity("codes", "code")
    project.land("codes", MON, "code\nsecret-word\n")
    project.land("codes", TUE, "code\n7\n")
    project.model("datapool/numbers", "select code::int as n, AUDIT from {{ ref('codes_pii') }}")
    project.output = project.run(status=1).output
    project.tables = project.values(
        "select database_name || '.' || table_name from duckdb_tables()"
    )
    return project


def problem(project, table):
    return re.search(rf"^{table} .*?{MON}.*?: (.*)", project.output, re.M)[1]


def is_empty(project, table):
    return table not in project.tables or project.values(f"select count(*) from {table}") == [0]


@pytest.mark.parametrize("name", LEAKS)
def test_a_raw_value_under_another_name_is_blocked(gated, name):
    assert f"validate_no_pii_in_export blocked: {LEAKS[name][1]} " in problem(
        gated, f"datapool.{name}"
    )
    assert is_empty(gated, f"datapool.{name}")


@pytest.mark.parametrize("name", REFUSED)
def test_a_model_that_breaks_a_rule_is_refused_with_the_fix(gated, name):
    table = name.replace("/", ".")
    assert f"model_rules blocked: dbt_project/models/{name}.sql" in problem(gated, table)
    assert REFUSED[name][1] in problem(gated, table)
    assert table not in gated.tables


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("copied", "SSN (raw copied.ssn) in 40 cells of column reference"),
        ("orders", "NAME (raw people.last_name) in 40 cells of column holder"),
    ],
)
def test_generated_tables_go_through_the_same_gate(gated, table, message):
    assert message in problem(gated, f"datapool.{table}")
    assert is_empty(gated, f"datapool.{table}")


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_sql_is_published(gated, name):
    assert re.search(rf"^{name.replace('/', '.')} .* ok", gated.output, re.M)


def test_chance_matches_and_masked_values_do_not_block(gated):
    assert gated.values("select count(*) from datapool.people") == [40]
    assert gated.values("select count(*) from datapool.harmless") == [40]


@pytest.mark.parametrize("value", ["Kowalb", "124-45-6789", "124456789", "p1@example.com"])
def test_no_blocked_value_is_left_anywhere(gated, value):
    assert gated.files_holding(value) == []
    assert value not in gated.output


def test_a_value_that_fails_to_convert_stops_only_its_day_and_is_not_shown(gated):
    assert "Conversion error" in problem(gated, "datapool.numbers")
    assert gated.rows("select ingest_date, n from datapool.numbers") == [(TUE, 7)]
    assert "secret-word" not in gated.output
    assert gated.files_holding("secret-word") == ["warehouse/prod/datapool.duckdb"]  # in `codes`


def test_an_allowance_lets_a_kind_through_and_the_manifest_records_why(gated):
    for table, name, reason in (("support", "desk", "our own desk"), ("shops", "email", "a shop")):
        columns = {column["name"]: column for column in gated.manifest(table, MON)["columns"]}
        assert columns[name]["allow"] == {"EMAIL": reason}


def test_small_groups_are_withheld_unless_a_reason_sets_another_minimum(gated):
    assert gated.rows("select region, group_size from datamarts.regions order by 1") == [
        ("north", 20),
        ("south", 19),
    ]
    assert gated.values("select min(group_size) from datamarts.all_regions") == [1]
    assert gated.manifest("all_regions", MON)["min_group_size_reason"] == "public figures"


def test_one_persons_many_rows_do_not_pass_as_a_group(gated):
    assert "count(distinct person_id)" in problem(gated, "datamarts.by_shop")
    assert is_empty(gated, "datamarts.by_shop")


def test_the_manifest_is_the_evidence(gated):
    manifest = gated.manifest("regions", MON)
    [file] = manifest["files"]
    content = (gated.export("regions", MON) / file["name"]).read_bytes()
    assert file["sha256"] == hashlib.sha256(content).hexdigest()
    assert (manifest["environment"], manifest["rows"], manifest["rows_withheld"]) == ("prod", 2, 1)
    assert [manifest["run_id"]] == gated.values("select distinct _run_id from datamarts.regions")
    scanned = [c["table"] for c in manifest["checks"] if c["name"] == "validate_no_pii_in_export"]
    assert scanned == ["datapool.people", "datamarts.regions", "export.regions"]


def test_a_csv_cell_cannot_become_a_formula(gated):
    assert ",'=north," in (gated.export("all_regions", MON) / "data.csv").read_text()
