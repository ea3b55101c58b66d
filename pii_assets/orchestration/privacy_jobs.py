"""The jobs that delete what is no longer kept: expire and prune."""

from collections.abc import Callable, Iterator

import dagster as dg

from pii_assets.lifecycle.pruning import Prunable, prune
from pii_assets.lifecycle.retention import expire
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.execution import execute
from pii_assets.orchestration.resources import resource_keys
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.project.folder import Project
from pii_assets.warehouse.tables import Days

EXPIRE_JOB = "expire_old_days"


def prune_job(dbt: Dbt, what: Prunable) -> dg.JobDefinition:
    @dg.op(name="prune_tables", out={}, required_resource_keys=resource_keys(dbt.project))
    def prune_tables(context: dg.OpExecutionContext) -> Iterator[dg.DagsterEvent]:
        yield from execute(context, dbt, lambda _, planner: prune(planner, what))

    return job_of("prune", "Deletes what nothing describes any more.", prune_tables)


def expire_job(
    load: Callable[[], Dbt], done: Callable[[Days], None] = lambda days: None
) -> dg.JobDefinition:
    @dg.op(name="expire", out={}, required_resource_keys=resource_keys(load().project))
    def expire_days(context: dg.OpExecutionContext) -> Iterator[dg.DagsterEvent]:
        def work(dbt: Dbt, planner: Planner) -> None:
            expired = expire(planner)
            for table, days in expired.items():
                context.log.info(f"Expired {counted(len(days), 'day')} of {table}")
            done(expired)

        yield from execute(context, load(), work)

    return job_of(EXPIRE_JOB, "Deletes the days that are past their retention.", expire_days)


def job_of(name: str, description: str | None, op: dg.OpDefinition) -> dg.JobDefinition:
    @dg.job(name=name, executor_def=dg.in_process_executor, description=description)
    def job() -> None:
        op()

    return job


def retention_schedule(load: Callable[[], Project], job: dg.JobDefinition) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule="30 0 * * *",
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def retention() -> dg.RunRequest | dg.SkipReason:
        """Deletes each day as its time runs out."""
        if any(any(dict(entity.retention).values()) for entity in load().entities.values()):
            return dg.RunRequest()
        return dg.SkipReason("No entity sets a `retention`.")

    return retention
