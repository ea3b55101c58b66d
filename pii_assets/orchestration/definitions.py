"""The one function that turns a project into Dagster definitions."""

from collections.abc import Callable, Iterable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

import dagster as dg

from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.automation import alert_sensors, daily_schedule, landing_sensor
from pii_assets.orchestration.events import Event
from pii_assets.orchestration.execution import ASSETS_OP, execute, run_job
from pii_assets.orchestration.partitions import daily_partitions
from pii_assets.orchestration.privacy_jobs import (
    erase_job,
    expire_job,
    report_job,
    retention_schedule,
)
from pii_assets.orchestration.specs import asset_spec, check_specs
from pii_assets.planning.planner import Request
from pii_assets.project.folder import Project
from pii_assets.project.python_entities import write_python_entities
from pii_assets.run import run
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import TableId


def build_definitions(
    project_dir: Path | str = ".", entities: Iterable[EntitySchema] | None = None
) -> dg.Definitions:
    """The assets, checks, jobs, schedules and sensors of the project in `project_dir`.

    `entities` are used beside the project's entity files.
    """
    root = Project.at(project_dir).root
    if entities is not None:
        write_python_entities(Project.at(root), entities)

    # Each run and each tick reads the project anew, so that a saved file is never stale.
    def load() -> Project:
        return Project.at(root)

    def load_dbt() -> Dbt:
        return Dbt(load())

    job, expiry = run_job(load_dbt), expire_job(load_dbt)
    return dg.Definitions(
        assets=_assets(load),
        jobs=[job, erase_job(load_dbt), expiry, report_job(load_dbt)],
        schedules=[daily_schedule(load, job), retention_schedule(load, expiry)],
        sensors=[landing_sensor(load, job), *alert_sensors(load)],
    )


def _assets(load: Callable[[], Project]) -> list[dg.AssetsDefinition]:
    project = load()
    dbt = Dbt(project)
    dbt.generate()
    graph = dbt.graph
    if not graph.tables:
        return []
    days = daily_partitions(project)

    # One step for all tables: a process per step would spend its time importing.
    @dg.multi_asset(
        name=ASSETS_OP,
        specs=[asset_spec(graph, table, days) for table in graph],
        check_specs=[spec for table in graph for spec in check_specs(table, days)],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[Event]:
        checked = (check.asset_key for check in context.selected_asset_check_keys)
        request = Request(
            days=list(map(date.fromisoformat, context.partition_keys)),
            tables={TableId(*key.path) for key in (*context.selected_asset_keys, *checked)},
        )
        work = partial(run, request=request)
        yield from execute(context.op_execution_context, Dbt(load()), work, must_build_all=True)

    return [tables]
