"""bqemulator in a thread of this process, with its faults worked round."""

import asyncio
import re
import threading
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from unittest import mock

import duckdb
import sqlglot

from tests.bigquery.translation import MACROS, to_duckdb


@contextmanager
def emulator():
    """Yields its address."""
    from bqemulator.api.routes import jobs
    from bqemulator.config import Settings
    from bqemulator.jobs import executor
    from bqemulator.scripting import interpreter
    from bqemulator.server import EmulatorServer
    from bqemulator.storage.engine import DuckDBEngine
    from fastapi import routing

    settings = Settings(
        rest_port=0, grpc_port=0, enable_format_extensions=False, log_level="critical"
    )
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    parse, parse_once = sqlglot.parse_one, lru_cache(maxsize=4)(sqlglot.parse_one)

    def parse_one(*arguments, **options):
        """The emulator parses a statement anew for each thing that it wants to know of it."""
        return (parse_once if threading.current_thread() is thread else parse)(
            *arguments, **options
        )

    with ExitStack() as stack:
        for owner, name, replacement in [
            (DuckDBEngine, "_load_spatial", _prepare),  # it would download an extension
            (DuckDBEngine, "execute", _dropping_views_too(DuckDBEngine.execute)),
            (routing, "run_in_threadpool", _in_the_loop),
            (jobs, "execute_query_job", partial(_without_policies, jobs.execute_query_job)),
            (sqlglot, "parse_one", parse_one),
            (executor, "rewrite_and_translate_statement", _translate),
            (interpreter, "rewrite_and_translate_statement", _translate),
            (executor, "rewrite_table_refs", lambda sql, project: sql),
            (interpreter, "rewrite_table_refs", lambda sql, project: sql),
            (executor, "sync_dropped_object", partial(_sync, executor.sync_dropped_object)),
            (executor, "_capture_dml_snapshots", mock.AsyncMock()),  # for time travel; slow
        ]:
            stack.enter_context(mock.patch.object(owner, name, replacement))
        server = EmulatorServer(settings)
        asyncio.run_coroutine_threadsafe(server.start(), loop).result()
        try:
            yield server.rest_url
        finally:
            asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
            loop.call_soon_threadsafe(loop.stop)


def _prepare(engine):
    engine.execute("set autoinstall_known_extensions = false; set threads = 1")
    for macro in MACROS:
        engine.execute(f"create macro {macro}")


async def _in_the_loop(route, *arguments, **options):
    """All routes share one connection, which refuses a second thread while it is busy."""
    return route(*arguments, **options)


def _dropping_views_too(execute):
    """BigQuery's `tables.delete` also deletes a view."""

    def mended(engine, sql, *others, **options):
        if sql.startswith("DROP TABLE"):
            with suppress(duckdb.CatalogException):
                execute(engine, sql.replace("TABLE", "VIEW", 1))
        return execute(engine, sql, *others, **options)

    return mended


def _without_policies(execute, project_id, job_id, bq_sql, *others, **options):
    """It takes no script of row access policies, and ours leaves none behind."""
    sql = "select 1" if "drop all row access policies" in bq_sql else bq_sql
    return execute(project_id, job_id, sql, *others, **options)


async def _translate(sql, *, project_id, **context):
    return to_duckdb(sql, project_id)


def _sync(sync_dropped, sql, project, context):
    """The emulator's catalogue notices neither ALTER TABLE nor a change in the count of rows."""
    from bqemulator.catalog.ddl_sync import _introspect_schema

    catalog = context.catalog
    if not isinstance(catalog.get_table, partial):
        catalog.get_table = partial(_counted, catalog.get_table, context)
    sync_dropped(sql, project, context)
    if altered := re.match(r"alter table `(.+?)`\.`(.+?)`\.`(.+?)`(?: rename to `(.+)`)?", sql):
        *place, new_name = altered.groups()
        table = catalog.get_table(*place)
        if new_name:
            catalog.delete_table(*place)
            catalog.create_table(table.model_copy(update={"table_id": new_name}))
        else:
            schema = _introspect_schema(*place, context)
            catalog.update_table(table.model_copy(update={"schema_": schema}))


def _counted(get_table, context, *place):
    from bqemulator.catalog.ddl_sync import _introspect_num_rows

    table = get_table(*place)
    if table and table.table_type == "TABLE" and place[1].startswith("data"):
        with suppress(duckdb.CatalogException):  # it has just been dropped or renamed
            return table.model_copy(update={"num_rows": _introspect_num_rows(*place, context)})
    return table
