"""What a run would repeat at every start is done once."""

import threading

from dbt_common.clients.jinja import template_cache

from pii_assets.modelling import dbt_shortcuts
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


def test_dbt_keeps_compiled_macros_and_schemas_until_they_change(project):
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
    project.run()
    assert project.values("select n from datamarts.sizes order by n") == [3, 30]
