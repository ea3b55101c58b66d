"""dbt data tests gate each day."""

from datetime import date, timedelta
from unittest import mock

import dagster as dg
import pytest

from pii_assets.gate.checks import checks_of
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.rename.files import rename_in_project
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project as Folder
from pii_assets.warehouse.tables import TableId
from tests.projects import MON, TUE, WED, field

PROPERTIES = """
seeds:
  - name: rates
    columns: [{name: code, data_tests: [unique]}]
models:
  - name: stg_sales
    columns: [{name: amount, data_tests: [not_null]}]
  - name: sale_lines
    columns:
      - name: amount
        data_tests:
          - shop.at_most: {name: none_large, arguments: {most: 99}, config: {store_failures: true}}
          - shop.at_most:
              name: few_middling
              arguments: {most: 10}
              config: {error_if: '> 2', warn_if: '> 1'}
          - shop.at_most:
              name: limited
              arguments: {most: 0}
              config: {severity: warn, limit: 2}
          - shop.at_most:
              name: top
              arguments: {most: 0}
              config: {severity: warn, fail_calc: 'coalesce(max(amount), 0)', warn_if: '> 99'}
          - shop.has_column
      - name: shop_id
        data_tests:
          - relationships: {name: known_shop, arguments: {to: ref('stg_shops'), field: shop_id}}
  - name: rated
  - name: mistyped
    columns:
      - name: n
        data_tests:
          - not_null: {name: no_column, arguments: {column_name: m}, config: {where: nope}}
          - no_such_test: {name: no_macro, config: {severity: warn}}
          - relationships: {name: no_model, arguments: {to: ref('shps'), field: shop_id}}
          - unique: {config: {enabled: false}}
"""
SHOP = """
{% test at_most(model, column_name, most) %}
    select * from {{ model }} where {{ column_name }} > {{ most }}
{% endtest %}
{% test has_column(model, column_name) %}
    {% set columns = adapter.get_columns_in_relation(model) if execute else [] %}
    select 1 where {{ column_name not in columns | map(attribute='name') }}
{% endtest %}
"""


def related(entity, to):
    return {
        "relationships": {"name": "known", "arguments": {"to": f"ref('{entity}')", "field": to}}
    }


def describe_entities(project):
    accepted = {"accepted_values": {"name": "listed", "arguments": {"values": ["Ann", "Bo"]}}}
    project.entity(
        "members",
        field("email", data_tests=[{"unique": {"config": {"severity": "warn"}}}]),
        field("first_name", mask="DROP", data_tests=[accepted]),
        "member_id",
        "op",
        primary_key=["member_id"],
        delivery="changes",
        deleted_when={"field": "op", "values": ["d"]},
    )
    project.land("members", MON, "member_id,email,first_name,op\n1,ann@example.com,Ann,c\n")
    project.land(
        "members",
        TUE,
        "member_id,email,first_name,op\n2,bo@example.com,Bo,c\n3,BO@example.com,Bo,c\n",
    )
    project.land("members", WED, "member_id,email,first_name,op\n1,,Gone,d\n")
    project.entity("visits", field("email", data_tests=[related("members", "email")]))
    for day in (TUE, WED):
        project.land("visits", day, "email\nAnn@Example.com\n")
    part_of = field("_", name="part of", data_tests=[related("parts", "part")])
    project.entity("parts", "part", part_of)
    project.land("parts", MON, "part,part of\ncar,\nwheel,car\n")
    project.land("parts", TUE, "part,part of\ndoor,car\nsail,boat\n")
    project.land("parts", WED, "part,part of\nhandle,door\nspoke,wheel\n")


def describe_tokens(project):
    project.entity("cards", field("email", data_tests=["not_null"]), primary_key=["email"])
    project.land("cards", MON, "email\nann@example.com\n")
    project.entity("swipes", field("email", data_tests=[related("cards", "email_hash")]))
    project.land("swipes", TUE, "email\nANN@example.com\n")
    project.land("swipes", WED, "email\nzed@example.com\n")
    project.entity("staff", "email", primary_key=["email"], retention={"restricted": 9999})
    project.land("staff", MON, "email\ncy@example.com\n")
    project.entity("shifts", field("email", data_tests=[related("staff", "email")]))
    project.land("shifts", TUE, "email\nCy@example.com\n")


def describe_models(project):
    project.write("dbt_project/dbt_packages/shop/dbt_project.yml", "name: shop")
    project.write("dbt_project/dbt_packages/shop/macros/tests.sql", SHOP)
    project.write("dbt_project/models/properties.yml", PROPERTIES)
    project.write("dbt_project/seeds/rates.csv", "code,rate\na,1\na,2\n")
    project.entity("shops", "shop_id", primary_key=["shop_id"], delivery="snapshot")
    project.entity("sales", "shop_id", "amount INTEGER")
    project.land("shops", MON, "shop_id\nnorth\nsouth\n")
    project.land("sales", MON, "shop_id,amount\nnorth,1\nnorth,20\nsouth,3\n")
    project.land("sales", TUE, "shop_id,amount\nnorth,20\nsouth,30\n")
    project.land("sales", WED, "shop_id,amount\nnorth,73519\nwest,20\nsouth,30\nsouth,\n")
    project.model("staging/stg_shops", "select shop_id from {{ ref('shops') }}")
    project.model("staging/stg_sales", "select shop_id, amount from {{ ref('sales') }}")
    project.model("datapool/sale_lines", "select * from {{ ref('stg_sales') }}")
    project.model("datamarts/takings", "select sum(amount) as paid from {{ ref('sale_lines') }}")
    project.model("datamarts/rated", "select rate from {{ ref('sales') }}, {{ ref('rates') }}")
    project.model("datamarts/mistyped", "select count(*) as n from {{ ref('sales') }}")
    project.write(
        "dbt_project/tests/takings_add_up.sql",
        """select 1 from {{ ref('takings') }}
        where paid != (select sum(amount) from {{ ref('sales') }}); -- the same day's""",
    )


def describe_failures(project):
    as_number = {"arguments": {"values": [1, 3]}, "config": {"where": "cast(code as integer) > 0"}}
    cast = {"accepted_values": {"name": "numeric", **as_number}}
    project.entity("codes", field("code", data_tests=[cast]))
    for day, code in ((MON, "1"), (TUE, "secret-31337"), (WED, "3")):
        project.land("codes", day, f"code\n{code}\n")
    project.entity("owners", field("code", data_tests=["unique"]))
    project.land("owners", MON, "code\na\na\n")
    project.entity("pets", field("code", data_tests=[related("owners", "code")]))
    project.land("pets", TUE, "code\na\n")
    project.model("datamarts/asked", "select count(*) as n from {{ ref('sales') }}")
    project.write(
        "dbt_project/tests/asks_early.sql",
        """{% set answer = run_query('select count(*) from ' ~ ref('asked')) %}
        select 1 where {{ execute and answer[0][0] > 0 }}""",
    )


@pytest.fixture(scope="module")
def tested(shared_project):
    describe_entities(shared_project)
    describe_tokens(shared_project)
    describe_models(shared_project)
    describe_failures(shared_project)
    shared_project.output = shared_project.run(status=1).output
    return shared_project


def checks(project, table, day):
    with opened(Dbt(Folder.at(project.root))) as planner:
        entry = planner.ledger.latest[TableId.named(table)][date.fromisoformat(day)]
        return {check.name: check for check in entry.evidence.checks}


def outcomes(project, table, name, days=(MON, TUE, WED)):
    return [checks(project, table, day)[name].outcome for day in days]


def days_in(project, table):
    return project.values(f"select distinct ingest_date from {table} order by 1")


def test_a_failing_test_blocks_its_day_alone_and_holds_what_follows(tested):
    assert outcomes(tested, "datapool.sale_lines", "none_large") == ["pass", "pass", "block"]
    assert days_in(tested, "datapool.sale_lines") == [MON, TUE]
    assert days_in(tested, "datamarts.takings") == [MON, TUE]
    assert not tested.export("takings", WED).exists()
    assert "none_large blocked: dbt_project/models/properties.yml: It found 1 fail" in tested.output


def test_thresholds_limits_and_severity_are_dbts(tested):
    assert outcomes(tested, "datapool.sale_lines", "few_middling") == ["pass", "warn", "block"]
    limited = checks(tested, "datapool.sale_lines", MON)["limited"]
    assert (limited.outcome, "2 failures" in limited.message) == ("warn", True)
    assert outcomes(tested, "datapool.sale_lines", "top") == ["pass", "pass", "warn"]


def test_neither_fail_calc_nor_store_failures_shows_a_value(tested):
    assert "73519" not in tested.output + repr(checks(tested, "datapool.sale_lines", WED))
    tables = tested.values("select table_name from duckdb_tables()")
    assert "sale_lines" in tables
    assert not [name for name in tables if "none_large" in name]


def test_the_tests_of_steps_and_seeds_gate_the_models_that_read_them(tested):
    step = "not_null_stg_sales_amount"
    assert outcomes(tested, "datapool.sale_lines", step) == ["pass", "pass", "block"]
    assert outcomes(tested, "datamarts.rated", "unique_rates_code") == ["block"] * 3


def test_a_macro_sees_the_columns_of_a_table_that_is_not_stored_yet(tested):
    name = "shop_has_column_sale_lines_amount"
    assert outcomes(tested, "datapool.sale_lines", name) == ["pass"] * 3


def test_a_singular_test_gates_the_last_table_that_it_reads(tested):
    assert outcomes(tested, "datamarts.takings", "takings_add_up", (MON, TUE)) == ["pass"] * 2


def test_a_test_that_cannot_run_blocks_whatever_its_severity(tested):
    found = checks(tested, "datamarts.mistyped", MON)
    for name, cause in {
        "no_column": "nope",
        "no_macro": "no_such_test",
        "no_model": "shps",
    }.items():
        assert found[name].outcome == "block"
        assert "cannot run" in found[name].message
        assert cause in found[name].message
    assert not [name for name in found if name.startswith("unique")]


def test_a_value_that_a_test_trips_over_blocks_its_day_alone_and_is_not_shown(tested):
    assert outcomes(tested, "datapool_pii.codes", "numeric") == ["pass", "block", "pass"]
    assert "cannot run" in checks(tested, "datapool_pii.codes", TUE)["numeric"].message
    assert "31337" not in tested.output
    assert tested.files_holding("secret-31337") == []


def test_a_macro_cannot_pass_a_test_by_finding_no_rows_while_it_compiles(tested):
    assert "cannot run" in checks(tested, "datamarts.asked", MON)["asks_early"].message


def test_a_fields_tests_see_its_value_before_the_mask_but_no_deletions(tested):
    assert outcomes(tested, "datapool_pii.members", "listed") == ["pass"] * 3


def test_two_spellings_of_one_email_are_not_unique(tested):
    name = "unique_members_pii_email"
    assert outcomes(tested, "datapool_pii.members", name) == ["pass", "warn", "pass"]
    assert days_in(tested, "datapool.members") == [MON, TUE, WED]


def test_relationships_see_what_is_current(tested):
    assert outcomes(tested, "datapool_pii.visits", "known", (TUE, WED)) == ["pass", "block"]
    assert outcomes(tested, "datapool.swipes", "known", (TUE, WED)) == ["pass", "block"]
    assert outcomes(tested, "datapool.sale_lines", "known_shop") == ["pass", "pass", "block"]
    # The raw rows of staff expire before their tokens do.
    assert outcomes(tested, "datapool.shifts", "known", [TUE]) == ["pass"]
    assert tested.files_holding("zed@example.com") == []


def test_a_blocked_day_vouches_for_no_later_one(tested):
    assert outcomes(tested, "datapool_pii.parts", "known") == ["pass", "block", "block"]
    assert "1 failure " in checks(tested, "datapool_pii.parts", WED)["known"].message


def test_a_test_blames_a_blocked_parent_and_not_the_data(tested):
    check = checks(tested, "datapool_pii.pets", TUE)["known"]
    assert check.outcome == "block"
    assert f"datapool_pii.owners is not published for {MON}" in check.message
    assert "Mend the data" not in check.message


def test_each_test_is_a_check_of_its_table(tested):
    table = Dbt(Folder.at(tested.root)).graph[TableId("datapool", "sale_lines")]
    blocking = {check.name: check.blocking for check in checks_of(table)}
    assert blocking.keys() == checks(tested, "datapool.sale_lines", MON).keys()
    assert (blocking["none_large"], blocking["limited"]) == (True, False)
    tested.cli("report")
    assert "<code>few_middling</code>" in (tested.root / "report.html").read_text()


def test_dagster_has_each_days_result(tested):
    key = dg.AssetCheckKey(dg.AssetKey(["datapool", "sale_lines"]), "few_middling")
    with dg.DagsterInstance.from_config(str(tested.root / ".pii_assets/dagster")) as instance:
        history = instance.event_log_storage.get_asset_check_execution_history(key, limit=10)
    results = {each.partition: each.evaluation for each in history if each.evaluation}
    assert results[MON].passed
    failed = {day: result.severity.value for day, result in results.items() if not result.passed}
    assert failed == {TUE: "WARN", WED: "ERROR"}


def test_a_change_of_a_test_or_of_what_it_reads_makes_days_due(tested):
    tested.write("dbt_project/tests/takings_add_up.sql", "select 1 from {{ ref('takings') }}")
    tested.land("cards", MON, "email\nzed@example.com\n", "late.csv")
    tested.land("shops", MON, "shop_id\nnorth\neast\n")
    tested.land("owners", MON, "code\na\n")
    tested.run(status=1)
    assert days_in(tested, "datapool.pets") == [TUE]
    assert outcomes(tested, "datapool.swipes", "known", (WED,)) == ["pass"]
    assert outcomes(tested, "datapool.sale_lines", "known_shop", (MON,)) == ["block"]
    tested.land("shops", TUE, "shop_id\nnorth\nsouth\n")
    tested.run(status=1)
    assert outcomes(tested, "datamarts.takings", "takings_add_up", (TUE,)) == ["block"]


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        ({"unique": {"config": {"severity": "fatal"}}}, "`severity` is error or warn, not fatal"),
        ({"unique": {"config": {"error_if": 5}}}, "`error_if` is a condition"),
        ({"unique": None, "not_null": None}, "write one dbt test"),
    ],
)
def test_a_wrong_test_names_its_file_and_field(project, test, cause):
    project.entity("sales", field("amount", data_tests=[test]))
    error = project.run(status=2).stderr
    assert "sales.yml: field amount: data_tests item 1" in error
    assert cause in error


def test_arguments_are_typed_as_in_dbt_but_codes_stay_text(project):
    written = "[{range: {least: 1.5, open: false, codes: [NO, 007, 7, '8']}}]"
    path = project.entity("sales", field("amount", data_tests="HERE"))
    path.write_text(path.read_text().replace("HERE", written))
    [test] = Folder.at(project.root).entities["sales"].fields[0].data_tests
    assert test == {"range": {"least": 1.5, "open": False, "codes": ["NO", "007", 7, "8"]}}


def test_a_rename_reaches_the_tests_that_name_the_entity(project):
    project.entity("shops", "shop_id")
    sales = project.entity("sales", field("shop_id", data_tests=[related("shops", "shop_id")]))
    written = """# ref('shops')
    - {to: ref('NAME'), name: shops, other: ref('shops_2')}
    - to: 'ref(''NAME_pii'')'
    - where: "shops in (select id from {{ ref(\\"NAME\\") }})"
    """
    properties = project.write("dbt_project/models/tests.yml", written.replace("NAME", "shops"))
    rename_in_project(Folder.at(project.root), "shops", "stores")
    assert properties.read_text() == written.replace("NAME", "stores")
    assert "ref('stores')" in sales.read_text()


def test_a_backfill_compiles_its_tests_once(project):
    project.entity("sales", field("amount INTEGER", data_tests=["not_null", "unique"]))
    for number in range(90):
        project.land("sales", date(2026, 9, 1) + timedelta(number), "amount\n1\n")
    with mock.patch.object(Dbt, "invoke", autospec=True, side_effect=Dbt.invoke) as invoke:
        project.run()
    assert [call.args[1][0] for call in invoke.call_args_list].count("compile") == 1
    assert len(days_in(project, "datapool.sales")) == 90


def test_tests_that_dbt_cannot_parse_block_only_what_they_test(project):
    project.entity("sales", field("amount INTEGER", data_tests=[{"unique": {"model": "x"}}]))
    project.entity("costs", "amount INTEGER")
    project.entity("gifts", field("amount INTEGER", data_tests=["unique"]))
    project.write("dbt_project/tests/cheap.sql", "select 1 from {{ ref('costs') }} {% if %}")
    for entity in ("sales", "costs", "gifts"):
        project.land(entity, MON, "amount\n1\n")
    output = project.run(status=1).output
    assert "entities/sales.yml: its `data_tests` cannot be parsed" in output
    assert outcomes(project, "datapool_pii.sales", "data_tests", [MON]) == ["block"]
    assert outcomes(project, "datapool.costs", "cheap", [MON]) == ["block"]
    assert days_in(project, "datapool.gifts") == [MON]


def test_a_test_does_not_make_an_erasure_empty_a_day(project):
    project.entity("members", "email", primary_key=["email"])
    project.land("members", MON, "email\n" + "".join(f"m{n}@example.com\n" for n in range(6)))
    project.land("members", TUE, "email\n" + "".join(f"t{n}@example.com\n" for n in range(6)))
    project.model("datamarts/size", "select count(*) as group_size from {{ ref('members') }}")
    project.write("dbt_project/tests/six.sql", "from {{ ref('size') }} where group_size < 6")
    project.run()
    erased = project.cli("erase", "email", "m0@example.com", "--yes").stdout
    assert "1 day of datamarts.size, where the test six now fails" in erased
    assert project.values("select group_size from datamarts.size order by ingest_date") == [5, 6]
    assert f"datamarts.size {MON}: six warns" in project.cli("status").stdout
    project.model("datamarts/size", "select count(1) as group_size from {{ ref('members') }}")
    project.run()
    assert outcomes(project, "datamarts.size", "six", [MON]) == ["warn"]
