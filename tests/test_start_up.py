"""What a run would repeat at every start is done once."""

import threading
from unittest import mock

import pytest
import sqlalchemy
from alembic.script import ScriptDirectory
from dbt_common.clients.jinja import template_cache

from pii_assets.gate.scan import FEW_ROWS, pattern_findings
from pii_assets.macros import Macros
from pii_assets.modelling import dbt_shortcuts
from pii_assets.project.folder import Project
from pii_assets.warehouse import warehouse_of
from pii_assets.warehouse.tables import Column
from tests.projects import MON, TUE


def called_by_dbt(project):
    """The names of the functions that dbt's threads call in a run, with nothing kept in memory."""
    template_cache.clear()
    dbt_shortcuts._take_shortcuts.cache_clear()
    called = set()
    threading.settrace(lambda frame, *_: called.add(frame.f_code.co_qualname))
    try:
        project.run()
    finally:
        threading.settrace(None)
    return called


def test_dbt_keeps_compiled_macros_and_schemas_until_they_change(project, monkeypatch):
    cache = project.write("cache/empty", "").parent
    monkeypatch.setattr(dbt_shortcuts, "_cache_folder", lambda: cache)
    project.entity("things", "size INTEGER")
    project.model("datamarts/sizes", "select size * {{ factor() }} as n from {{ ref('things') }}")
    macro = "dbt_project/macros/factor.sql"
    project.write(macro, "{% macro factor() %}2{% endmacro %}")
    project.land("things", MON, "size\n1\n")
    slow = {"FileSystemBytecodeCache.dump_bytecode", "build_json_schema"}
    assert slow <= called_by_dbt(project)

    project.land("things", TUE, "size\n10\n")
    called = called_by_dbt(project)
    assert "BehaviorFlagRendered.__init__" in called
    assert not called & {*slow, "getouterframes"}

    project.write(macro, "{% macro factor() %}3{% endmacro %}")
    with mock.patch.object(ScriptDirectory, "_load_revisions", side_effect=AssertionError):
        project.run()
    assert project.values("select n from datamarts.sizes order by n") == [3, 30]


def test_only_dagsters_files_are_opened_with_fewer_syncs(tmp_path):
    import pii_assets.orchestration.event_log  # noqa: F401

    def modes(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with sqlalchemy.create_engine(f"sqlite:///{path}").connect() as db:
            return [
                db.exec_driver_sql(f"pragma {p}").scalar() for p in ("journal_mode", "synchronous")
            ]

    assert modes(tmp_path / ".pii_assets/dagster/history/runs.db") == ["wal", 1]
    assert modes(tmp_path / "app.db") == ["delete", 2]


def test_no_macro_changes_the_constants_that_macros_share():
    used = Macros("duckdb")
    for _ in range(2):
        sql = used.mask_scrub("notes")
    fresh = Macros("duckdb")
    for name in ("pii_patterns", "pii_keys", "pii_spellings", "pii_catalogue"):
        assert getattr(used, name)() is getattr(used, name)()
        assert getattr(used, name)() == getattr(fresh, name)()
    assert sql == fresh.mask_scrub("notes")


@pytest.mark.parametrize("rows", [1, FEW_ROWS, FEW_ROWS + 1, FEW_ROWS + 2])
def test_the_quick_search_of_a_small_table_misses_nothing(shared_project, rows):
    columns = [Column("size", "BIGINT"), Column("_source_file", "VARCHAR")]
    with warehouse_of(Project.at(shared_project.root)).opened() as warehouse:

        def kinds_with_last(text):
            cell = f"if(i = {rows - 1}, {warehouse.literal(text)}, 'plain')"
            table = f"(select i as size, {cell} as _source_file from range({rows}) t(i))"
            return {found.kind for found in pattern_findings(warehouse, table, columns, "1")}

        assert kinds_with_last("ann@example.com") == {"EMAIL"}
        assert kinds_with_last("[EMAIL]") == set()
