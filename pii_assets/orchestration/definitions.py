"""The one function that turns a project into Dagster definitions."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import dagster as dg

from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.automation import automation
from pii_assets.orchestration.building import ASSETS_OP, materialize, run_job
from pii_assets.orchestration.partitions import daily_partitions
from pii_assets.orchestration.privacy_jobs import (
    erase_job,
    expire_job,
    report_job,
    retention_schedule,
)
from pii_assets.orchestration.resources import resources_of
from pii_assets.orchestration.specs import asset_spec, check_specs
from pii_assets.project.folder import Project
from pii_assets.project.python_entities import write_python_entities
from pii_assets.schema.entity import EntitySchema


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

    tables, expiry = _assets(load), expire_job(load_dbt)
    jobs = [run_job(load_dbt), erase_job(load_dbt), expiry, report_job(load_dbt)]
    own = dg.Definitions(
        assets=[tables] if tables else [],
        jobs=jobs,
        schedules=[retention_schedule(load, expiry)],
        resources=resources_of(load()),
    )
    return dg.Definitions.merge(own, automation(load_dbt, tables, jobs))


def _assets(load: Callable[[], Project]) -> dg.AssetsDefinition | None:
    project = load()
    dbt = Dbt(project)
    dbt.generate()
    graph = dbt.graph
    if not graph.tables:
        return None
    days = daily_partitions(project)

    # One step for all tables: a process per step would spend its time importing.
    @dg.multi_asset(
        name=ASSETS_OP,
        specs=[asset_spec(graph, table, days) for table in graph],
        check_specs=[spec for table in graph for spec in check_specs(table, days)],
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[object]:
        yield from materialize(context, Dbt(load()))

    return tables
