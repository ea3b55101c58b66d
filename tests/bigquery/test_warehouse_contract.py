"""The contract of the warehouse interface: each test runs on DuckDB and on BigQuery."""

import csv
import re
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import duckdb
import pytest

from pii_assets.project.folder import Project as Folder
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import Warehouse, WarehouseError
from pii_assets.warehouse.tables import (
    LAKE,
    LAYERS,
    OPEN_LAYERS,
    PII,
    POOL,
    SCRATCH,
    Column,
    Labels,
    TableId,
)
from tests.bigquery.conftest import on_bigquery
from tests.bigquery.test_erasure import assert_valid

pytestmark = pytest.mark.filterwarnings("ignore:Arrow output")
MON, TUE = date(2026, 12, 7), date(2026, 12, 8)
NOTES = TableId(POOL, "notes")
TYPES = {"ingest_date": "DATE", "note": "STRING"}
ROWS = [(MON, "12"), (MON, "ann@example.com"), (TUE, None)]
EACH_TYPE = {
    "STRING": 'it\'s \\ "ünï"\n{{ code }}`;',
    "INTEGER": 2**63 - 1,
    "NUMERIC": Decimal("-12345678901234567890.123456789"),
    "FLOAT": 0.1,
    "BOOLEAN": False,
    "DATE": MON,
    "TIMESTAMP": datetime.fromisoformat("2026-12-07 23:59:58.123456"),
}


@pytest.fixture(params=["duckdb", pytest.param("bigquery", marks=pytest.mark.bigquery)])
def closed(request, project):
    """A warehouse that was never opened. On BigQuery, ZetaSQL then judges what was sent."""
    if request.param == "duckdb":
        yield warehouse_of(Folder.at(project.root))
        return
    from tests.bigquery.traffic import Traffic

    with Traffic(is_emulated=True).recording() as traffic:
        yield on_bigquery(project, f"test-{uuid4().hex[:8]}", request.getfixturevalue("endpoint"))
    assert_valid(traffic.queries())


@pytest.fixture
def warehouse(closed):
    with closed.opened(write=True) as opened:
        fill(opened, NOTES)
        yield opened


def fill(warehouse, table):
    warehouse.create_if_missing(table, TYPES)
    warehouse.append(table, TYPES, ROWS)


def notes(warehouse, table=NOTES):
    name = warehouse.name_of(table)
    return warehouse.rows(f"select ingest_date, note from {name} order by ingest_date, note")


def test_each_abstract_method_is_called_here():
    called = set(re.findall(r"\b(?:warehouse|closed)\.(\w+)", Path(__file__).read_text()))
    assert Warehouse.__abstractmethods__ - called == set()


def test_looking_creates_nothing_and_finds_nothing_wrong(closed):
    assert [found for found in closed.diagnose() if found.state == "failed"] == []
    with closed.opened() as warehouse:
        assert (warehouse.columns(NOTES), warehouse.row_count(NOTES)) == ([], 0)
        assert warehouse.rows_by_day(NOTES) == {}
    said = [found.message for found in closed.diagnose() if found.subject in LAYERS]
    assert len(said) == len(LAYERS) and all("The first run" in message for message in said)


def test_rows_outlast_a_purge_and_scratch_tables_go(closed):
    draft = TableId(SCRATCH, "draft")
    with closed.opened(write=True) as warehouse:
        fill(warehouse, NOTES)
        warehouse.create_as(draft, "select 1 as n")
        warehouse.create_as(draft, f"select * from {warehouse.days_of(NOTES, [TUE])}")
        assert notes(warehouse, draft) == ROWS[2:]
        warehouse.purge_on_close()
        warehouse.close_history(NOTES)
        warehouse.execute(warehouse.deletion(NOTES, [TUE]))
    assert not closed.is_purge_due
    with closed.opened(write=True) as warehouse:
        assert (warehouse.row_count(NOTES), warehouse.rows_by_day(NOTES)) == (2, {MON: 2})
        assert warehouse.columns(draft) == []
        view = TableId(POOL, "seen")
        warehouse.create_view(
            view, f"select * from {warehouse.name_in_view(NOTES)}", Labels("", {})
        )
        assert (warehouse.tables(POOL), warehouse.tables(PII)) == ([NOTES], [])


def test_a_users_query_reads_only_the_opened_layers(closed):
    raw = TableId(PII, "notes")
    with closed.opened(write=True) as warehouse:
        fill(warehouse, NOTES)
        fill(warehouse, raw)
    with closed.opened(layers=OPEN_LAYERS) as warehouse:
        names, rows = warehouse.user_query(f"select count(note) as filled from {NOTES}")
        assert (names, list(rows)) == (["filled"], [(2,)])
    for sql in (f"select * from {raw}", f"delete from {NOTES} where true"):
        with closed.opened(layers=OPEN_LAYERS) as warehouse, pytest.raises(WarehouseError):
            warehouse.user_query(sql)


def test_dbt_accepts_the_target_and_builds_in_scratch(closed):
    from dbt.adapters.factory import load_plugin

    target = closed.dbt_target()
    credentials = load_plugin(target.pop("type"))
    read = credentials.from_dict(credentials.translate_aliases(target))
    assert (read.database, read.schema) == closed.location(SCRATCH)
    assert len({closed.location(layer) for layer in (*LAYERS, SCRATCH)}) == len(LAYERS) + 1


def test_each_type_comes_back_as_it_went_in_and_is_exported(warehouse, tmp_path):
    table, types = TableId(POOL, "kinds"), {f"a {kind.lower()}": kind for kind in EACH_TYPE}
    rows = [tuple(EACH_TYPE.values()), (None,) * len(types)]
    warehouse.create_if_missing(table, types)
    warehouse.append(table, types, rows)
    select = f"select * from {warehouse.name_of(table)}"
    assert set(warehouse.rows(select)) == set(rows)
    families = [column.family for column in warehouse.columns(table)]
    assert families == ["text", *["number"] * 3, "other", "date", "date"]

    warehouse.export(select, tmp_path, "parquet")
    assert set(duckdb.sql(f"from '{tmp_path}/data.parquet'").fetchall()) == set(rows)
    warehouse.export(f"{select} where false", tmp_path, "csv")
    assert list(csv.reader((tmp_path / "data.csv").read_text().splitlines())) == [list(types)]


def test_local_rows_can_be_joined_with_stored_ones(warehouse):
    warehouse.local.execute("create temp table wanted as select '12' as wanted_note")
    join = f"{warehouse.name_of(NOTES)} join {warehouse.stage('from wanted')} on note = wanted_note"
    assert warehouse.rows(f"select ingest_date from {join}") == [(MON,)]
    assert warehouse.rows(f"select count(*) from {warehouse.stage_rows(TYPES, [])}") == [(0,)]


def test_a_transaction_does_all_or_nothing_and_its_error_quotes_no_value(warehouse):
    name, deletion = warehouse.name_of(NOTES), warehouse.deletion(NOTES, [TUE])
    failing = f"update {name} set note = error(note) where note like 'ann%'"
    with pytest.raises(WarehouseError) as caught:
        warehouse.transaction([deletion, failing])
    assert caught.value.caused_by_data and "ann@" not in str(caught.value)
    assert notes(warehouse) == ROWS
    warehouse.transaction([])
    warehouse.transaction([deletion, f"update {name} set note = 'x' where true"])
    assert notes(warehouse) == [(MON, "x")] * 2


def test_days_are_replaced_in_one_step(warehouse):
    new = warehouse.stage_rows(TYPES, [(MON, "new")])
    failing = f"(select ingest_date, if(note = 'new', error('no'), note) as note from {new})"
    with pytest.raises(WarehouseError):
        warehouse.replace_days(NOTES, [MON], list(TYPES), failing)
    assert notes(warehouse) == ROWS
    warehouse.replace_days(NOTES, [MON], list(TYPES), new)
    assert notes(warehouse) == [(MON, "new"), (TUE, None)]
    warehouse.replace_days(NOTES, [TUE], list(TYPES), f"{new} where false")
    assert notes(warehouse) == [(MON, "new")]


def test_small_tables_are_written_and_read_whole(warehouse):
    table, types = TableId(LAKE, "_small"), {"n": "INTEGER", "text": "STRING", "day": "DATE"}
    rows = [(1, EACH_TYPE["STRING"], MON), (2, None, None), (3, "long" * 30_000, TUE)]
    assert warehouse.all_rows(table, types) == []
    warehouse.create_if_missing(table, types)
    warehouse.append_harmless(table, types, rows[:2])
    warehouse.append_harmless(table, types, rows[2:])
    assert sorted(warehouse.all_rows(table, types)) == rows
    warehouse.create_from_rows(copy := TableId(SCRATCH, "small"), types, rows[:1])
    assert warehouse.all_rows(copy, ["day", "n"]) == [(MON, 1)]


def test_a_local_file_is_uploaded_once(warehouse, tmp_path):
    duckdb.sql("select 'the' as word").to_parquet(str(file := tmp_path / "words.parquet"))
    with warehouse.together() as pool:
        [relation] = set(pool.map(warehouse.local_file, [file] * 3))
    assert warehouse.rows(f"select word from {relation}") == [("the",)]


def test_work_done_together_fails_alone(warehouse):
    def copied(note):
        staged = warehouse.stage_rows(TYPES, [(MON, note)])
        return warehouse.rows(f"select if(note = 'bad', error('no'), note) from {staged}")

    with warehouse.sized_for(1), warehouse.together() as pool:
        first, bad, last = (pool.submit(copied, note) for note in ("first", "bad", "last"))
    assert (first.result(), last.result()) == ([("first",)], [("last",)])
    assert isinstance(bad.exception(), WarehouseError)


def test_only_an_error_about_the_sql_is_shown(closed):
    about_the_sql, about_a_value = {
        "duckdb": ("Binder Error: no column nope", "Conversion Error: Could not convert 'ann@'"),
        "bigquery": ("Unrecognized name: nope at [1:8]", "Bad int64 value: ann@"),
    }[closed.dialect]
    shown, hidden = closed.explain(about_the_sql), closed.explain(about_a_value)
    assert "nope" in str(shown) and not shown.caused_by_data
    assert "ann@" not in str(hidden) and hidden.caused_by_data


def test_new_columns_keep_the_rows_and_the_values_that_fit(warehouse):
    typed = TableId(SCRATCH, "typed")
    whole = f"cast(1 as {warehouse.sql['types']['INTEGER']})"
    warehouse.create_as(typed, f"select date '{MON}' as ingest_date, {whole} as note, true as more")
    columns, new_rows = warehouse.columns(typed), warehouse.name_of(typed)
    warehouse.reshape(NOTES, columns, new_rows)
    assert set(warehouse.columns(NOTES)) == set(columns)
    assert set(notes(warehouse)) == {(MON, 12), (MON, None), (TUE, None)}
    for table in (NOTES, TableId(POOL, "new")):
        warehouse.reshape(table, columns[:1], new_rows)
        assert warehouse.columns(table) == [Column("ingest_date", "DATE")]
    assert warehouse.row_count(NOTES) == len(ROWS)


def test_a_missing_table_may_have_the_name_of_a_variable(warehouse):
    for name in ("name", "self", "batches"):
        assert warehouse.columns(TableId(POOL, name)) == []


def test_a_table_is_renamed_and_dropped(warehouse):
    memos = TableId(POOL, "memos")
    warehouse.rename(NOTES, memos.name)
    assert (warehouse.columns(NOTES), notes(warehouse, memos)) == ([], ROWS)
    for _ in range(2):
        warehouse.drop(memos)
        assert warehouse.columns(memos) == []


def descriptions(warehouse, table):
    """Of a table and of its `note`, as each warehouse shows them to a reader."""
    if warehouse.dialect == "bigquery":
        stored = warehouse.stored(table)
        return stored.description, stored.schema[1].description
    both = (
        "(from duckdb_tables() select table_name, comment "
        "union from duckdb_views() select view_name, comment) as t"
    )
    return warehouse.rows(
        f"select t.comment, c.comment from {both} join duckdb_columns() as c using (table_name) "
        f"where table_name = '{table.name}' and column_name = 'note'"
    )[0]


def test_a_view_follows_its_table_and_both_are_described(warehouse):
    view, labels = TableId(POOL, "latest"), Labels("Ann's `notes`", {"a": "b"}, {"note": "It's \\"})
    warehouse.label(NOTES, labels)
    for day in (MON, TUE):
        rows = f"{warehouse.name_in_view(NOTES)} where {warehouse.on_days([day])}"
        warehouse.create_view(view, f"select * from {rows}", labels)
    warehouse.append(NOTES, TYPES, ROWS[2:])
    assert notes(warehouse, view) == ROWS[2:] * 2
    for table in (NOTES, view):
        of_table, of_column = descriptions(warehouse, table)
        assert of_table.startswith(labels.comment) and of_column == "It's \\"
    warehouse.drop(view, "view")
    assert warehouse.columns(view) == []


def test_another_tools_table_is_found_by_name(warehouse):
    fill(warehouse, feed := TableId(LAKE, "feed"))
    found = warehouse.outside_table(str(feed), "loaded_on")
    assert found.columns == warehouse.columns(feed)
    assert warehouse.rows(f"select count(*) from {found.relation}") == [(len(ROWS),)]
    assert warehouse.outside_table(f"{LAKE}.missing", "loaded_on").columns == []
