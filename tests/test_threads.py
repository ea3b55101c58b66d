"""Small tables are built side by side on DuckDB, and large ones in turn."""

import threading
from datetime import date

import pytest

from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import POOL, Stamp, TableId

ENDLESS = "select max(hash(i)) from range(10_000_000_000_000) as numbers(i)"


@pytest.fixture
def warehouse(project):
    with warehouse_of(Project.at(project.root)).opened(write=True) as opened:
        opened.execute("set threads = 2")
        yield opened


def test_only_small_statements_run_together(warehouse):
    def thread_for(cells):
        with warehouse.sized_for(cells), warehouse.together() as pool:
            return pool.submit(threading.current_thread).result()

    assert thread_for(1000) is not threading.current_thread()
    assert thread_for(10**8) is threading.current_thread()
    assert warehouse.jobs_at_once == 1


def test_a_threads_rollback_leaves_the_others_rows(warehouse):
    both = threading.Barrier(2, timeout=60)

    def write(name, ending):
        warehouse.execute("begin")
        warehouse.create_as(TableId(POOL, name), "select 1 as n")
        both.wait()
        warehouse.execute(ending)

    with warehouse.sized_for(1), warehouse.together() as pool:
        list(pool.map(write, ["kept", "undone"], ["commit", "rollback"]))
    assert [warehouse.row_count(TableId(POOL, name)) for name in ("kept", "undone")] == [1, 0]


def test_what_a_thread_writes_reaches_the_next_working_copy(warehouse):
    table = TableId(POOL, "days")
    with warehouse.sized_for(1), warehouse.together() as pool:
        pool.submit(warehouse.create_as, table, "select date '2026-01-02' as ingest_date").result()
        pool.submit(warehouse.execute, f"checkpoint {POOL}").result()
    warehouse.stamp(POOL, Stamp(1, 2))
    assert warehouse.rows_by_day(table) == {date(2026, 1, 2): 1}


def test_ctrl_c_ends_a_statement_in_another_thread(warehouse):
    begun = threading.Event()

    def endless():
        begun.set()
        warehouse.rows(ENDLESS)

    with pytest.raises(KeyboardInterrupt), warehouse.sized_for(1), warehouse.together() as pool:
        running = pool.submit(endless)
        begun.wait()
        raise KeyboardInterrupt
    assert isinstance(running.exception(), WarehouseError)
