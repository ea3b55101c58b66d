"""The one function that turns a project into Dagster definitions."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import dagster as dg

from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.access_job import access_job
from pii_assets.orchestration.automation import automation
from pii_assets.orchestration.building import ASSETS_OP, materialize, run_job
from pii_assets.orchestration.erase_job import erase_job
from pii_assets.orchestration.outputs import with_outputs
from pii_assets.orchestration.partitions import daily_partitions
from pii_assets.orchestration.privacy_jobs import expire_job, retention_schedule
from pii_assets.orchestration.receipts import receipts_spec
from pii_assets.orchestration.report_asset import report_asset, report_job
from pii_assets.orchestration.resources import resource_keys, resources_of
from pii_assets.orchestration.specs import specs_of
from pii_assets.project.folder import Project
from pii_assets.project.python_entities import write_python_entities
from pii_assets.schema.entity import EntitySchema


def build_definitions(
    project_dir: Path | str = ".",
    entities: Iterable[EntitySchema] | None = None,
    bigquery: object = None,
) -> dg.Definitions:
    """The assets, checks, jobs, schedules and sensors of the project in `project_dir`.

    `entities` are used beside the project's entity files. `bigquery` replaces dagster-gcp's
    `BigQueryResource` that follows from the settings.
    """
    root = Project.at(project_dir).root
    if entities is not None:
        write_python_entities(Project.at(root), entities)

    # Each run and each tick reads the project anew, so that a saved file is never stale.
    def load() -> Project:
        return Project.at(root)

    def load_dbt() -> Dbt:
        return Dbt(load())

    tables, seeds = _tables_and_seeds(load_dbt)
    report, expiry = report_asset(load_dbt), expire_job(load_dbt)
    jobs = [run_job(load_dbt), erase_job(load_dbt), expiry, access_job(load_dbt)]
    own = dg.Definitions(
        assets=[*filter(None, [tables]), *seeds, report, receipts_spec(load().env)],
        jobs=[*jobs, report_job(report)],
        schedules=[retention_schedule(load, expiry)],
        resources=resources_of(load(), bigquery),
    )
    return dg.Definitions.merge(own, automation(load_dbt, tables, report, jobs))


def _tables_and_seeds(
    load: Callable[[], Dbt],
) -> tuple[dg.AssetsDefinition | None, list[dg.AssetSpec]]:
    dbt = load()
    dbt.generate()
    if not dbt.graph.tables:
        return None, []
    specs = specs_of(dbt, daily_partitions(dbt.project))

    # One step for all tables: a process per step would spend its time importing.
    @dg.multi_asset(
        name=ASSETS_OP,
        specs=specs.tables,
        check_specs=specs.checks,
        required_resource_keys=resource_keys(dbt.project),
        can_subset=True,
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def tables(context: dg.AssetExecutionContext) -> Iterator[object]:
        yield from with_outputs(context, materialize(context, load()))

    return tables, specs.seeds
