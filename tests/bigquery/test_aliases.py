"""A field may have the name of its table, or any name that the project's own SQL uses."""

import re
from pathlib import Path

import pytest

import pii_assets
from pii_assets.bundle import MACRO_FOLDERS
from pii_assets.warehouse.bigquery.aliases import with_safe_aliases
from tests.macros.test_variable_names import can_be_a_field

pytestmark = pytest.mark.bigquery
TABLES = {
    "email": ({"id": "INTEGER", "email": "STRING"}, [(1, "a"), (2, None)]),
    "notes": ({"id": "INTEGER", "own": "STRING"}, [(1, "b")]),
}


@pytest.fixture(scope="module")
def analyser():
    from tests.bigquery.analyser import Analyser

    return Analyser()


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("select count(`email`) from email", 1),
        ("select max(EMAIL.`Email`) || max(`Email`) from `email` where email.id = 1", "aa"),
        ("with `a b` as (select 'x' as `a b`) select `a b` from `a b`", "x"),
        ("select own from (select own.* from notes own) as own", "b"),
        ("select own from (email join notes as own using (id))", "b"),
        ("select `email` from notes join email on email.id = notes.id", "a"),
        ("select id from email own where exists(select 1 from notes n where n.id = own.id)", 1),
        ("select own.x from (select own.x from (select struct(3 as x) as own)) as own", 3),
        ("with t as (select own.x from (select struct(3 as x) own)) select own.x from t own", 3),
        ("select x from (select [4] as items) as own, own.items as x", 4),
        ("select x from (select [4] as items) as own join unnest(own.items) as x", 4),
        ("select to_json_string(t) from notes as t", '{"id":1,"own":"b"}'),
        ("select 'from own' from notes -- own.id", "from own"),
    ],
)
def test_a_name_that_a_column_has_means_the_column(analyser, sql, value):
    assert analyser.rows(with_safe_aliases(sql, {"own"}), TABLES) == [(value,)]


@pytest.mark.parametrize(
    ("sql", "safe"),
    [
        ("delete from `p`.`d`.`own` where own = 1", "delete from `p`.`d`.`own` as # where own = 1"),
        ("select own from `p.d.own`", "select own from `p.d.own` as #"),
        ("insert into d.own select * from d.own", "insert into d.own select * from d.own as #"),
        (
            "update t as own set a = 1 from u where own.a = u.a",
            "update t as # set a = 1 from u where #.a = u.a",
        ),
    ],
)
def test_each_kind_of_statement_gets_its_alias(sql, safe):
    assert with_safe_aliases(sql, {"own"}) == safe.replace("#", "_this_row_1")


def names_in_our_sql():
    """More than those: each word after `from`, `join`, `with` or `as` in a line of SQL."""
    package = Path(pii_assets.__file__).parent
    folders = [package / "modelling", *MACRO_FOLDERS.values()]
    texts = [path.read_text() for folder in folders for path in folder.rglob("*.sql*")]
    for path in package.rglob("*.py"):
        texts += re.findall(r'f""".*?"""|f"[^\n]*"', path.read_text(), re.DOTALL)
    pattern = r"\b(?:from|join|with|as) (_?[a-z]\w*[a-z])\b|\b([a-z]\w*) as \("
    names = {"".join(found) for text in texts for found in re.findall(pattern, text)}
    return set(filter(can_be_a_field, names))


def test_fields_with_every_name_in_our_sql(project, emulated, traffic, analyser):
    from tests.bigquery.test_erasure import assert_valid
    from tests.projects import MON, field

    emulated()
    names = sorted(names_in_our_sql() - {"email", "full_name", "id"})
    assert {"delivered", "judged", "masked", "raw_rows", "candidate"} <= set(names)
    plain = [field(name, is_pii=False, reason="a test") for name in names]
    people = {"primary_key": ["email"], "delivery": "changes", "export": "csv"}
    people |= {"k_anonymity": 2, "quasi_identifiers": ["judged"]}
    project.entity(
        "email", "email", "full_name", field("born DATE", mask="SHIFT"), *plain, **people
    )
    project.entity(
        "notes",
        "email",
        field("notes", mask="SCRUB"),
        field("raw_rows DATE", mask="SHIFT"),
        field("with_offsets", mask="TOKEN"),
    )
    project.model("datapool/copies", "select judged from {{ ref('email') }} as judged")
    rows = [f"{name}@example.com,Bo Lee,1980-01-01{',x' * len(names)}" for name in ("ann", "zed")]
    project.land("email", MON, "\n".join([",".join(["email,full_name,born", *names]), *rows]))
    notes = "email,notes,raw_rows,with_offsets\nann@example.com,ask Bo,2026-01-01,k\n"
    project.land("notes", MON, notes)
    project.run()
    project.cli("access", "email", "zed@example.com", "--out", project.root.parent / "answer.json")
    project.cli("erase", "email", "zed@example.com", "--yes")
    assert project.rows("select e.judged, e.masked from datapool.email as e") == [("x", "x")]
    assert_valid(traffic.queries())

    # The emulator would read each name as its column, so ZetaSQL must say that all are text.
    start, joined = "partition by ingest_date as", ", ".join(f"`{name}`" for name in names)
    models = [q for q in traffic.queries() if start in q.sql and "candidate_email" in q.sql]
    assert len(models) == 2
    for model in models:
        model.query["query"] = (
            f"select [cast(null as string), {joined}] from ({model.sql.partition(start)[2]}\n)"
        )
        assert list(analyser.faults(model)) == []
