"""All that is changed inside dbt, each to spare it work that it would repeat in every run.

None alters a result. Check these on upgrades.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import MISSING
from functools import cache, lru_cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import jinja2
from mashumaro.config import BaseConfig
from mashumaro.core.meta import helpers
from mashumaro.core.meta.code import builder

from pii_assets.fingerprint import fingerprint

_LIBRARIES = (
    *("dbt-core", "dbt-common", "dbt-adapters", "dbt-semantic-interfaces"),
    *("dbt-duckdb", "dbt-bigquery", "mashumaro", "jinja2"),
)


def quick_runner(manifest: Any, callbacks: list[Callable[[Any], None]]) -> Any:
    """dbt's `dbtRunner`, with the shortcuts in place."""
    _take_shortcuts()
    from dbt.cli.main import dbtRunner

    return dbtRunner(manifest, callbacks)


def _cache_folder() -> Path:
    """Where the user's projects share compiled macros and dbt's schemas, which hold no values.

    It lies in Jinja's own private folder for such things, among the temporary files.
    """
    folder = Path(jinja2.FileSystemBytecodeCache().directory, f"dbt_{_versions()}")
    folder.mkdir(exist_ok=True)
    return folder


@cache
def _versions() -> str:
    """Of the installed libraries, so that an upgrade of one begins a new cache."""
    return fingerprint([found.version for name in _LIBRARIES for found in distributions(name=name)])


@cache
def shorten_import() -> None:
    """Have each of dbt's classes make its serializer when it is used, not when it is imported."""
    BaseConfig.lazy_compilation = True
    # Each class still gets stubs, whose code and whose base classes are nearly always the same.
    compiled = cache(lambda code: compile(code, "<string>", "exec"))
    vars(builder)["exec"] = lambda code, *scopes: exec(compiled(code), *scopes)
    vars(helpers)["is_dataclass_dict_mixin"] = cache(helpers.is_dataclass_dict_mixin)


@cache
def _take_shortcuts() -> None:
    shorten_import()
    from dbt.clients import jinja_static
    from dbt.plugins.manager import PluginManager
    from dbt.task.run import RunTask
    from dbt_common.behavior_flags import BehaviorFlagRendered
    from dbt_common.clients.jinja import MacroFuzzEnvironment, TemplateCache, get_environment
    from dbt_common.dataclass_schema import dbtClassMixin
    from mashumaro.jsonschema import schema

    json_schema: Callable[[type], Any] = cache(_json_schema)
    replacements = [
        (TemplateCache, "get_node_template", _compiled_macro),
        (MacroFuzzEnvironment, "parse", lambda _, source: _syntax_tree(source)),
        # It only parses there, for which one environment serves all macros.
        (jinja_static, "get_environment", cache(get_environment)),
        # Opening the warehouse has made every schema that dbt writes to.
        (RunTask, "create_schemas", lambda *_: None),
        (dbtClassMixin, "json_schema", classmethod(json_schema)),
        # Validation ignores a field's default, for which a whole class would be compiled.
        (schema, "_default", lambda *_: MISSING),
        (PluginManager, "get_prefixed_modules", cache(PluginManager.get_prefixed_modules)),
        # For a line of the log, which is off, each flag would read the source of the whole stack.
        (BehaviorFlagRendered, "_default_source", lambda _: "dbt"),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


def _compiled_macro(templates: Any, macro: Any) -> Any:
    """Compile a macro as dbt does, but with Jinja's own cache, which notices a changed text."""
    from dbt_common.clients.jinja import catch_jinja, get_environment

    if macro.macro_sql not in templates.file_cache:
        environment = get_environment(macro)
        environment.loader = jinja2.DictLoader({macro.unique_id: macro.macro_sql})
        environment.bytecode_cache = jinja2.FileSystemBytecodeCache(str(_cache_folder()))
        with catch_jinja(macro):
            templates.file_cache[macro.macro_sql] = environment.get_template(macro.unique_id)
    return templates.file_cache[macro.macro_sql]


@lru_cache(maxsize=2000)
def _syntax_tree(source: str) -> Any:
    """dbt parses each macro once for its name, and again for what it calls."""
    from dbt_common.clients.jinja import get_environment

    return jinja2.Environment.parse(get_environment(), source)


def _json_schema(settings_class: type) -> Any:
    """The schema by which dbt validates settings. It takes longer to derive than to read."""
    from mashumaro.jsonschema import build_json_schema

    path = _cache_folder() / f"{settings_class.__module__}.{settings_class.__qualname__}.json"
    with suppress(FileNotFoundError, ValueError):
        return json.loads(path.read_bytes())
    schema = build_json_schema(settings_class).to_dict()
    path.write_text(json.dumps(schema), "utf-8")
    return schema
