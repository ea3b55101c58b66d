"""dbt as its users write it: relations, steps, seeds, and what is refused. One project, one run."""

import re
import shlex

import duckdb
import pytest

from pii_assets.modelling.dbt import Dbt
from pii_assets.publish.shared_columns import SHARED_COLUMNS, with_shared_columns_hidden
from pii_assets.schema.field import AUDIT_COLUMNS
from tests.projects import MON, TUE, WED

MACROS = """
{% macro names_in(relation, except=[]) %}
    {%- for column in adapter.get_columns_in_relation(relation) -%}
        {{ column.name ~ ', ' if column.name not in except }}
    {%- endfor -%}
{% endmacro %}
{% macro values_in(relation, column) %}
    {%- set query = 'select distinct ' ~ column ~ ' from ' ~ relation ~ ' order by 1' -%}
    {{ return(run_query(query).columns[0].values() if execute else []) }}
{% endmacro %}
"""
SIZE = "count(distinct person_id) as group_size"
MODELS = {
    "staging/stg_people": "{{ config(materialized='view') }} "
    "select person_id, region as area from {{ ref('people') }};",
    "staging/stg_raw": "select person_id, region, first_name as label from {{ ref('people_pii') }}",
    "staging/stg_visits": "select person_id as who, cost from {{ history('visits') }}",
    "staging/stg_direct": "select region from datapool_pii.people",
    "staging/stg_unused": "select 1 as one",
    "datapool/inlined": "{{ config(materialized='ephemeral') }} "
    "select * from {{ ref('stg_people') }} where area is not null",
    "reporting/by_area": f"select inlined.area, {SIZE} from {{{{ ref('inlined') }}}} group by 1",
    "reporting/by_zone": f"select zone, {SIZE} from {{{{ ref('stg_people') }}}} "
    "join {{ ref('zones') }} using (area) group by 1",
    "datapool/spent": "select who, sum(cost::int) as cost from {{ ref('stg_visits') }} group by 1",
    "datapool/pairs": "with people as (select 0 as n) select people.person_id, other.region "
    "from {{ ref('people') }} join {{ ref('people') }} as other using (person_id)",
    "datapool/joined": "select *, AUDIT from {{ ref('people') }} join {{ ref('visits') }} v "
    "using (person_id)",
    "datapool/starred": "select {{ names_in(ref('stg_people'), ['person_id']) }} "
    "{{ names_in(ref('visits'), ['person_id']) }} '{{ ref('visits').identifier }}' as origin "
    "from {{ ref('stg_people') }} join {{ ref('visits') }} using (person_id)",
    "datapool/wide": "select {% for area in values_in(ref('stg_people'), 'area') %} "
    "count_if(area = '{{ area }}') as {{ area }}, {% endfor %} from {{ ref('stg_people') }}",
    "staging/stg_all": "select * from {{ history('visits') }}",
    "staging/stg_dated": "select cost, ingest_date as seen from {{ ref('stg_all') }}",
    "datapool/people_again": "select person_id, first_name_masked, region from {{ ref('people') }}",
    "datapool/differing": "with mine as (select * from {{ ref('people') }}), rest as "
    "(select * from mine except select * from {{ ref('people_again') }}) "
    "select person_id, (select count(*) from rest) as n, {{ add_audit_columns('mine') }} from mine",
    "datapool/listed": "select '{{ names_in(ref('visits')) }}{{ names_in(ref('stg_all')) }}"
    "{{ names_in(ref('stg_dated')) }}' as names",
    "datapool/labelled": "select '{{ ref('visits') }}' as a, '{{ ref('stg_all') }}!' as b",
    "datapool/dated": "select seen from {{ ref('stg_dated') }}",
    "datapool/numbers": "with renamed as (select code as text from {{ ref('visits_pii') }}) "
    "select upper(text) as loud, trim(text)::int as n from renamed",
}
BLOCKED = {
    "datapool/copies": ("select label from {{ ref('stg_raw') }}", "NAME (raw people.first_name)"),
    "datamarts/of_raw": (
        f"select region, {SIZE} from {{{{ ref('stg_raw') }}}} group by 1",
        "reads people_pii through dbt_project/models/staging/stg_raw.sql",
    ),
    "datamarts/of_keys": (
        "select who, count(distinct who) as group_size from {{ ref('stg_visits') }} group by 1",
        "who is made from",
    ),
    "datamarts/of_rows": (
        "select count(cost) as group_size from {{ ref('stg_visits') }}",
        "several rows have one person_id",
    ),
    "datapool/of_direct": ("select * from {{ ref('stg_direct') }}", "names a table or a file"),
    "datapool/of_staff": ("select desk from {{ ref('staff') }}", "seeds/staff.csv: EMAIL in 1"),
    "datapool/quotes_raw": (
        "select '{{ values_in(ref('people_pii'), 'first_name') | join }}' as x",
        "A macro cannot read",
    ),
    "datapool/quotes_keys": (
        "select '{{ values_in(ref('stg_people'), 'person_id') | join }}' as x",
        "A macro cannot read",
    ),
    "datapool/merged": (
        "{{ config(materialized='incremental') }} select 1 as n "
        "{% if is_incremental() %} where false {% endif %}",
        "history() and as_of()",
    ),
    "datapool/outside": ("select * from {{ source('crm', 'leads') }}", "source('crm', 'leads')"),
    "datapool/in_a_file": ("{{ config(materialized='external') }} select 1 as n", "external"),
    "datapool/two": ("select 1 as n; select 2", "not one select"),
}
SETTINGS = "    reporting:\n      +materialized: table\n      +meta: {layer: datamarts}\n"


@pytest.fixture(scope="module")
def built(shared_project):
    project = shared_project
    project.entity("people", "person_id", "first_name", "region", primary_key=["person_id"])
    project.entity("visits", "person_id", "cost INTEGER", "code")
    people = "".join(f"P{n},Zdenka,{'north' if n else 'south'}\n" for n in range(7))
    for day, code in ((MON, "7"), (TUE, "secret-word")):
        project.land("people", day, f"person_id,first_name,region\n{people}")
        project.land("visits", day, f"person_id,cost,code\nP1,10,{code}\n")
    for name, sql in (MODELS | {name: sql for name, (sql, _) in BLOCKED.items()}).items():
        project.model(name, sql)
    files = {
        "dbt_project.yml": (project.root / "dbt_project/dbt_project.yml").read_text() + SETTINGS,
        "macros/own.sql": MACROS,
        "seeds/zones.csv": "area,zone\nnorth,cold\nsouth,warm\n",
        "seeds/staff.csv": "desk,contact\n1,zdenka@example.com\n",
        "models/sources.yml": "sources: [{name: crm, tables: [{name: leads}]}]",
        "models/datapool/snake.py": "def model(dbt, session):\n    return dbt.ref('people')\n",
        "snapshots/kept.sql": "{% snapshot kept %}{{ config(unique_key='n', strategy='check', "
        "check_cols='all') }} select 1 as n {% endsnapshot %}",
    }
    for name, text in files.items():
        project.write(f"dbt_project/{name}", text)
    project.output = project.run(status=1).output
    project.tables = project.values("select table_name from duckdb_tables()")
    return project


def problem(project, table):
    return re.search(rf"^{table} .*?-12-\d\d.*?: (.*)", project.output, re.M)[1]


def on_monday(project, table, columns):
    return project.rows(f"select {columns} from {table} where ingest_date = '{MON}' order by all")


def test_steps_and_seeds_are_read_but_never_published(built):
    assert on_monday(built, "datamarts.by_area", "area, group_size") == [("north", 6)]
    assert on_monday(built, "datamarts.by_zone", "zone, group_size") == [("cold", 6)]
    assert built.values("select cost from datapool.spent order by ingest_date") == [10, 20]
    assert not [name for name in built.tables if re.search("stg_|inlined|zones", name)]
    assert "stg_unused.sql is a step that no model reads" in built.output


def test_a_ref_is_named_after_its_table_whatever_else_has_that_name(built):
    assert len(on_monday(built, "datapool.pairs", "person_id, region")) == 7


@pytest.mark.parametrize("table", ["joined", "spent"])
def test_each_audit_column_is_there_once(built, table):
    [row, *_] = built.query(f"select * from datapool.{table}")
    assert sorted(name for name in row if name.startswith(("_", "ingest"))) == sorted(
        ["ingest_date", *AUDIT_COLUMNS]
    )
    assert [row["_run_id"]] == built.values("select distinct _run_id from datapool.people")


def test_a_relation_written_as_text_names_the_table_or_step(built):
    assert on_monday(built, "datapool.labelled", "a, b") == [("datapool.visits", "stg_all!")]


def test_the_shared_columns_are_only_where_they_are_named(built):
    found = on_monday(built, "datapool.differing", "distinct n, _source_file is not null")
    assert found == [(0, True)]
    assert built.values("select seen from datapool.dated order by all") == [MON, MON, TUE]
    [(names,)] = on_monday(built, "datapool.listed", "names")
    assert names.replace(",", " ").split() == [*["person_id", "cost", "code"] * 2, "cost", "seen"]


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("select * from A except select * from B", [(2, "y")]),
        ("select * from A union select * from B", [(1, "x"), (2, "y")]),
        ("select distinct * from (select * from A union all from B)", [(1, "x"), (2, "y")]),
        ("select * from A natural join B", [(1, "x")]),
        ("select * from A pivot (count(*) for v in ('x'))", [(1, 1), (2, 0)]),
        ("select * from (pivot B on v in ('x') using max(ingest_date))", [(1, "b")]),
        ("select to_json(b)::text from B", [('{"k":1,"v":"x"}',)]),
        ("select * from B where _source_file = 'b'", [(1, "x")]),
        ("select * exclude (_run_id, v) from B", [(1,)]),
        ("select * rename (Ingest_Date as d) from B", [(1, "x", "b")]),
        ("select b.* replace ('c' as _run_id) from B", [(1, "x", "c")]),
        ("select _run_id from (select * from A join B using (k))", [("a",)]),
        ("select _run_id from (select * from A join B on a._run_id < b._run_id)", [("a",)] * 2),
        ("select a.k from (A left join B using (ingest_date)) where b.k is null", [(1,), (2,)]),
        ("select * from A semi join B on a.k = b.k and b._run_id = 'b'", [(1, "x")]),
        ("select k from B where exists (select * from A where _run_id < b._run_id)", [(1,)]),
        ("with C as (select k, _run_id from B) select * from c", [(1, "b")]),
        ("select max(_run_id) from (select * from A union all select * from B)", [("b",)]),
        (
            "select count(*) from (select * from A union select 1, 'x', "
            f"{', '.join(SHARED_COLUMNS)} from B)",
            [(3,)],
        ),
        (
            "with recursive r as (select * from B union all select * replace (k + 1 as k) "
            "from r where k < 2) select k, _run_id from r",
            [(1, "b"), (2, "b")],
        ),
    ],
)
def test_a_star_gives_what_it_would_in_plain_dbt(sql, rows):
    with duckdb.connect() as database:
        for name, values in {"a": "(1, 'x'), (2, 'y')", "b": "(1, 'x')"}.items():
            shared = ", ".join(f"'{name}' as {column}" for column in SHARED_COLUMNS)
            database.sql(
                f"create table {name} as select *, {shared} from (values {values}) t(k, v)"
            )
            sql = re.sub(rf"\b{name.upper()}\b", f"(select * from main.{name}) as {name}", sql)
        sql = with_shared_columns_hidden(sql, "duckdb", ())
        assert sorted(database.sql(sql).fetchall()) == rows


def test_macros_can_ask_a_ref_for_its_columns_and_harmless_values(built):
    assert on_monday(built, "datapool.starred", "area, cost, code") == [("north", 10, "7")]
    assert on_monday(built, "datapool.wide", "north, south") == [(6, 1)]


@pytest.mark.parametrize("name", BLOCKED)
def test_the_gate_sees_through_steps_and_refuses_what_cannot_work(built, name):
    table = name.replace("/", ".")
    assert BLOCKED[name][1] in problem(built, table)
    assert table.split(".")[1] not in built.tables or not built.rows(f"from {table}")


def test_snapshots_and_python_models_are_refused_by_name(built):
    assert "snapshots/kept.sql: A snapshot would" in built.output
    assert "snake.py: Python models" in problem(built, "datapool.snake")


def test_no_personal_value_is_in_dbts_files_or_the_output(built):
    assert built.files_holding("zdenka") == ["dbt_project/seeds/staff.csv"]
    assert "zdenka" not in built.output.lower()


def test_a_failure_on_a_value_names_the_column_and_a_command_that_shows_it(built):
    message = problem(built, "datapool.numbers")
    assert "fails on datapool_pii.visits.code" in message
    assert "secret-word" not in built.output
    command = shlex.split(re.search("`pii-assets (query .*)`", message)[1])
    assert "secret-word" in built.cli(*command).stdout


def test_an_edit_to_a_step_or_a_seed_makes_its_readers_due(built):
    built.write("dbt_project/seeds/zones.csv", "area,zone\nnorth,icy\n")
    built.model("staging/stg_visits", "select person_id as who, cost from {{ ref('visits') }}")
    progress = built.run(status=1).stderr
    assert built.values("select zone from datamarts.by_zone") == ["icy", "icy"]
    assert built.values("select cost from datapool.spent") == [10, 10]
    assert "by_area" not in progress


def test_what_a_model_reads_while_it_compiles_makes_its_days_due(project, monkeypatch):
    project.entity("sales", "plan")
    project.write("dbt_project/macros/own.sql", MACROS)
    project.model(
        "staging/stg_wide",
        "select {% for plan in values_in(ref('sales'), 'plan') %} "
        "count_if(plan = '{{ plan }}') as {{ plan }}, {% endfor %} AUDIT from {{ ref('sales') }}",
    )
    project.model("datamarts/wide", "select * from {{ ref('stg_wide') }}")
    project.model("datamarts/copied", "select * from {{ ref('wide') }}")
    rate = "length('{{ env_var('RATE', 'x') if execute }}')"
    project.model("datamarts/rated", f"select {rate} as n from {{{{ ref('sales') }}}}")
    project.land("sales", MON, "plan\npro\n")
    project.run()
    project.land("sales", TUE, "plan\nteam\n")
    monkeypatch.setenv("RATE", "hush-hush")
    project.run()
    both = project.rows("select pro, team from datamarts.copied order by ingest_date")
    assert both == [(1, 0), (0, 1)]
    exported = duckdb.read_parquet(f"{project.export('wide', MON)}/*.parquet")
    assert exported.select("team").fetchall() == [(0,)]
    assert set(project.values("select n from datamarts.rated")) == {9}
    assert project.files_holding("hush-hush") == []
    assert "Nothing is due" in project.cli("status").stdout
    project.land("sales", WED, "plan\nteam\n")
    assert MON not in project.run().stderr


def test_hooks_around_a_run_are_refused_and_not_run(project):
    project.entity("things", "id")
    project.land("things", MON, "id\n1\n")
    with (project.root / "dbt_project/dbt_project.yml").open("a") as settings:
        settings.write("on-run-start: create table datapool.main.hooked as select 1\n")
    assert "`on-run-start`" in project.run(status=1).output
    assert "hooked" not in project.values("select table_name from duckdb_tables()")


def test_a_backfill_takes_few_dbt_invocations(project, monkeypatch):
    project.entity("things", "id")
    for day in range(1, 31):
        project.land("things", f"2026-11-{day:02}", "id\n1\n")
    project.model("staging/stg_things", "select id from {{ ref('things') }}")
    for name in ("one", "two"):
        project.model(f"datapool/{name}", "select id from {{ ref('stg_things') }}")
    commands, invoke = [], Dbt.invoke

    def counted(self, command, *others):
        commands.append(command[0])
        return invoke(self, command, *others)

    monkeypatch.setattr(Dbt, "invoke", counted)
    project.run()
    assert commands == ["run", "run", "compile"]
    assert project.values("select count(distinct ingest_date) from datapool.two") == [30]
