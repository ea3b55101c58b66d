"""The jobs of the data protection officer: erase, expire and report."""

from collections.abc import Callable, Iterator
from typing import Literal

import dagster as dg

from pii_assets.errors import UsageError
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasing import erase, preview
from pii_assets.lifecycle.erasure.receipt_text import log_text
from pii_assets.lifecycle.erasure.requests import Erasure
from pii_assets.lifecycle.pruning import Prunable, prune
from pii_assets.lifecycle.retention import expire
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph
from pii_assets.orchestration.events import Event
from pii_assets.orchestration.execution import execute
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.project.folder import Project
from pii_assets.warehouse.tables import Days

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
    shared_key: Literal["refuse", "all", "matching"] = "refuse"
    """Which records go where those under one key look like different people."""

    def erasure(self, graph: Graph) -> Erasure | None:
        if not (self.field or self.values_file or self.dry_run):
            return None
        if not (self.field and self.values_file):
            raise UsageError("Give both `field` and `values_file`, a file with a value a line.")
        try:
            text = (graph.project.root / self.values_file).read_text("utf-8", "surrogateescape")
        except OSError:
            raise UsageError("`values_file` cannot be read. Check its path.") from None
        choice = None if self.shared_key == "refuse" else self.shared_key
        return Erasure.checked(graph.links, self.field, text.splitlines(), self.lift, choice)


def erase_job(
    load: Callable[[], Dbt],
    given: Erasure | None = None,
    done: Callable[[Receipt], None] = lambda receipt: None,
) -> dg.JobDefinition:
    """`given` takes the config's place, and is never stored."""

    @dg.op(name="erase_people", out={})
    def erase_people(context: dg.OpExecutionContext, config: EraseConfig) -> Iterator[Event]:
        def work(dbt: Dbt, planner: Planner) -> None:
            erasure = given or config.erasure(dbt.graph)
            is_trial = erasure and config.dry_run
            receipt = (
                preview(planner, erasure) if erasure and is_trial else erase(dbt, planner, erasure)
            )
            if receipt:
                (context.log.warning if receipt.unmatched else context.log.info)(log_text(receipt))
                done(receipt)
            if config.values_file and not is_trial:
                context.log.info("The request is on the list. Delete `values_file` now.")

        yield from execute(context, load(), work)

    return _job(ERASE_JOB, EraseConfig.__doc__, erase_people)


def prune_job(dbt: Dbt, what: Prunable) -> dg.JobDefinition:
    @dg.op(name="prune_tables", out={})
    def prune_tables(context: dg.OpExecutionContext) -> Iterator[Event]:
        yield from execute(context, dbt, lambda _, planner: prune(planner, what))

    return _job("prune", "Deletes what nothing describes any more.", prune_tables)


def expire_job(
    load: Callable[[], Dbt], done: Callable[[Days], None] = lambda days: None
) -> dg.JobDefinition:
    @dg.op(name="expire", out={})
    def expire_days(context: dg.OpExecutionContext) -> Iterator[Event]:
        def work(dbt: Dbt, planner: Planner) -> None:
            expired = expire(planner)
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
