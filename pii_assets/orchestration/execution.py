"""The body of every Dagster run, whether the UI, a schedule, a sensor or the CLI started it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date
from functools import partial
from typing import NoReturn

import dagster as dg

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger import alerts
from pii_assets.ledger.entries import UNWELL, Entry
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph
from pii_assets.orchestration.events import Event, events_of
from pii_assets.orchestration.unreported_runs import (
    mark_reported,
    unreported_runs,
    unreported_until_done,
)
from pii_assets.planning.planner import Planner, Request, days_between
from pii_assets.run import run

RUN_JOB = "run_due_days"
ASSETS_OP = "pii_assets"
ALERTED_TAG = "pii_assets/alerted"
MOST_PROBLEMS_SHOWN = 20


class RunConfig(dg.Config):
    """With nothing set, a run builds every day that is due."""

    first_day: str | None = None
    last_day: str | None = None
    entities: list[str] = []
    expected_day: str | None = None
    only_settled: bool = False
    """Leave the days whose files are still coming in for a later run."""

    def request(self, graph: Graph) -> Request:
        bounds = [date.fromisoformat(day) for day in (self.first_day, self.last_day) if day]
        return Request(
            days=days_between(bounds[0], bounds[-1]) if bounds else None,
            tables=graph.of_entities(self.entities) if self.entities else None,
            expected=date.fromisoformat(self.expected_day) if self.expected_day else None,
            only_settled=self.only_settled,
        )


def run_job(
    load: Callable[[], Dbt], report: Callable[[list[Entry]], None] = lambda outcomes: None
) -> dg.JobDefinition:
    """Due days differ from table to table, which a partitioned asset job cannot express."""

    @dg.op(name="pipeline", out={})
    def pipeline(context: dg.OpExecutionContext, config: RunConfig) -> Iterator[Event]:
        dbt = load()
        work = partial(run, request=config.request(dbt.graph))
        yield from execute(context, dbt, work, report=report)
        if dbt.graph.broken and not config.entities:
            problems = list(dict.fromkeys(dbt.graph.broken.values()))
            for problem in problems:
                alerts.queue(dbt.project, problem, None)
            alerts.send_queued(dbt.project)
            _fail(context, None, problems)

    @dg.job(name=RUN_JOB, executor_def=dg.in_process_executor, description=RunConfig.__doc__)
    def job() -> None:
        pipeline()

    return job


def execute(
    context: dg.OpExecutionContext,
    dbt: Dbt,
    work: Callable[[Dbt, Planner], None],
    *,
    must_build_all: bool = False,
    report: Callable[[list[Entry]], None] = lambda outcomes: None,
) -> Iterator[Event]:
    project, planner, failure, dead_runs = dbt.project, None, None, set[str]()
    with unreported_until_done(project, context.run_id):
        try:
            with _logging_to(context), opened(dbt, write=True, run_id=context.run_id) as planner:
                # List the crashed runs while holding the lock, so the ledger has their last writes.
                dead_runs = unreported_runs(project)
                work(dbt, planner)
        except PiiAssetsError as error:
            failure = error
            alerts.queue(project, f"A run failed: {error}", context.run_id)
        if planner:
            yield from events_of(planner.ledger, context.instance, dead_runs)
            mark_reported(project, dead_runs)
    outcomes = planner.ledger.attempts if planner else []
    report(outcomes)
    with _logging_to(context):
        alerts.send_queued(project)
    unwell = (*UNWELL, "waiting") if must_build_all else UNWELL
    problems = [
        f"{entry.table} {entry.day}: {problem}"
        for entry in outcomes
        if entry.status in unwell
        for problem in entry.problems
    ]
    if failure or problems:
        _fail(context, failure, problems)


def _fail(
    context: dg.OpExecutionContext, failure: PiiAssetsError | None, problems: list[str]
) -> NoReturn:
    context.instance.add_run_tags(context.run_id, {ALERTED_TAG: "true"})
    raise failure or dg.Failure("\n".join(problems[:MOST_PROBLEMS_SHOWN]), allow_retries=False)


@contextmanager
def _logging_to(context: dg.OpExecutionContext) -> Iterator[None]:
    class ToDagster(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            context.log.log(record.levelno, record.getMessage())

    log, handler = logging.getLogger("pii_assets"), ToDagster()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
