"""The jobs of the data protection officer: erase, expire and report."""

from collections.abc import Callable, Iterator

import dagster as dg

from pii_assets.erasure import commands
from pii_assets.erasure.receipt import Receipt
from pii_assets.erasure.register import read_register
from pii_assets.erasure.requests import checked_values, file_erasure, file_lift, listed_subjects
from pii_assets.erasure.sweep import finish_erasures
from pii_assets.errors import UsageError
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.events import Event
from pii_assets.orchestration.execution import execute
from pii_assets.phrases import counted
from pii_assets.pipeline.keys import install_key
from pii_assets.pipeline.plan import Days
from pii_assets.pipeline.retention import expire
from pii_assets.pipeline.state import State
from pii_assets.project.folder import Project

ERASE_JOB, EXPIRE_JOB, REPORT_JOB = "erase", "expire_old_days", "write_report"


class EraseConfig(dg.Config):
    """Erases the people named in a private file. With nothing set, finishes what is outstanding.

    Dagster stores this config, so the values themselves never go here.
    """

    field: str | None = None
    values_file: str | None = None
    """A value a line. Its path is absolute, or below the project's folder."""
    dry_run: bool = False
    lift: bool = False

    def values(self, project: Project) -> list[str]:
        if not (self.field and self.values_file):
            raise UsageError("Give both `field` and `values_file`, a file with a value a line.")
        try:
            text = (project.root / self.values_file).read_text("utf-8", "surrogateescape")
        except OSError:
            raise UsageError("`values_file` cannot be read. Check its path.") from None
        return checked_values(project, self.field, text.splitlines())


def erase_job(
    load: Callable[[], Dbt], done: Callable[[Receipt], None] = lambda receipt: None
) -> dg.JobDefinition:
    @dg.op(name="erase_people", out={})
    def erase_people(context: dg.OpExecutionContext, config: EraseConfig) -> Iterator[Event]:
        def work(state: State) -> None:
            if receipt := _erase(state, config, context.log.info):
                done(receipt)

        yield from execute(context, load(), work)

    return _job(ERASE_JOB, EraseConfig.__doc__, erase_people)


def _erase(state: State, config: EraseConfig, say: Callable[[str], None]) -> Receipt | None:
    project, field = state.project, config.field or ""
    values = config.values(project) if field or config.values_file or config.dry_run else []
    if config.dry_run and config.lift:
        subjects = listed_subjects(project, read_register(project), field, values)
        say(f"On the list: {counted(len(subjects), 'value')}.")
    elif config.dry_run:
        plan = commands.preview(state, field, values)
        say("\n".join([f"Dry run: {plan.matches}.", *commands.table_lines(plan), *plan.notes]))
    if config.dry_run:
        return None
    install_key(state)
    if values:
        if not config.lift:
            commands.preview(state, field, values)  # it refuses while nothing is on the list yet
        (file_lift if config.lift else file_erasure)(state, field, values)
        say("The request is on the list. Delete `values_file` now.")
    if receipt := finish_erasures(state):
        say(commands.log_text(receipt))
    return receipt


def expire_job(
    load: Callable[[], Dbt], done: Callable[[Days], None] = lambda days: None
) -> dg.JobDefinition:
    @dg.op(name="expire", out={})
    def expire_days(context: dg.OpExecutionContext) -> Iterator[Event]:
        def work(state: State) -> None:
            expired = expire(state)
            for table, days in expired.items():
                context.log.info(f"Expired {counted(len(days), 'day')} of {table}")
            done(expired)

        yield from execute(context, load(), work)

    return _job(EXPIRE_JOB, "Deletes the days that are past their retention.", expire_days)


def report_job(load: Callable[[], Dbt]) -> dg.JobDefinition:
    @dg.op(name="report")
    def report(context: dg.OpExecutionContext) -> None:
        from pii_assets.report.page import write_report

        context.log.info(f"Wrote {write_report(load())}")

    return _job(REPORT_JOB, "Writes the page for auditors, as `pii-assets report` does.", report)


def _job(name: str, description: str | None, op: dg.OpDefinition) -> dg.JobDefinition:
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
