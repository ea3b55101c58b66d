"""A warehouse of format 1, copied from its DuckDB files to the emulator, opens whole."""

import shutil

import pytest

from pii_assets.warehouse.bigquery.schema import columns_of, field_for
from pii_assets.warehouse.tables import LAYERS, TableId
from tests.bigquery.test_erasure import assert_valid
from tests.test_stored_formats import restored

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]
EXPIRED = "where ingest_date = '2026-11-02'"


def copy_tables(folder, warehouse):
    from google.cloud.bigquery import Table

    for layer in LAYERS:
        warehouse.local.execute(f"attach '{folder / layer}.duckdb' as {layer} (read_only)")
    listed = warehouse.local.sql("select database_name, table_name from duckdb_tables()")
    for table in map(TableId._make, listed.fetchall()):
        rows = warehouse.local.table(str(table))
        fields = list(map(field_for, rows.columns, (kind.id for kind in rows.types)))
        warehouse.create(table, columns_of(Table("a.b.c", fields)))
        staged = warehouse.stage(f"from {table}")
        warehouse.execute(warehouse.insertion(table, rows.columns, staged))
    shutil.rmtree(folder.parent)


def test_its_erasures_withdrawal_and_expired_day_hold(project, emulated, traffic):
    restored(project, "format-1-erasures.tar.xz")
    with emulated().opened(write=True) as warehouse:
        copy_tables(project.root / "warehouse/prod", warehouse)
    start = len(traffic.requests)

    assert "datamarts.wards" in project.run(status=1).stdout, "it counts visits, not people"
    assert project.values(f"select count(*) from datapool.patients {EXPIRED}") == [4]
    assert project.values("select 1 from datamarts.wards") == []
    assert project.values(f"select count(patient_hash) from datapool.visits {EXPIRED}") == [2]
    emails = project.values("select distinct email from datapool_pii.patients order by 1")
    assert [email.partition("@")[0] for email in emails] == ["ann", "lena"]

    project.cli("erase", "phone", "+1 415 555 0101", "--yes")
    assert project.values(f"select count(*) from datapool.patients {EXPIRED}") == [3]
    assert_valid(traffic.queries(start))
