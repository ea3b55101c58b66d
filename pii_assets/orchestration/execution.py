"""The body of every Dagster run, whether the UI, a schedule, a sensor or the CLI started it."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dagster as dg

from pii_assets.ledger import alerts
from pii_assets.ledger.entries import STOPPED
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.crashes import ALERTED_TAG, FINISHED, fail_killed_runs, supervised
from pii_assets.orchestration.events import Reporter
from pii_assets.orchestration.partitions import note_first_day
from pii_assets.orchestration.resources import connect
from pii_assets.orchestration.unreported_elsewhere import dead_runs_elsewhere, tagged_until_done
from pii_assets.orchestration.unreported_runs import (
    mark_reported,
    unreported_runs,
    unreported_until_done,
)
from pii_assets.planning.planner import Planner, Request

MOST_PROBLEMS_SHOWN = 20
Work = Callable[[Dbt, Planner], None]


def execute(
    context: dg.OpExecutionContext,
    dbt: Dbt,
    work: Work,
    *,
    planned: Request | None = None,
    needs_all_models: bool = False,
) -> Iterator[dg.DagsterEvent]:
    """Do the work, report each day as it is settled, alert, and fail if any day has.

    `planned` has the partitions that Dagster expects.
    """
    with _logging_to(context), supervised(dbt.project, context.instance, context.run):
        problems = _watched(context, dbt, work, planned)
        for problem in dict.fromkeys(dbt.graph.broken.values()) if needs_all_models else ():
            alerts.queue(dbt.project, problem, None)
            problems.append(problem)
    yield from context.consume_events()
    if problems:
        context.instance.add_run_tags(context.run_id, {ALERTED_TAG: FINISHED})
        raise dg.Failure("\n".join(problems[:MOST_PROBLEMS_SHOWN]), allow_retries=False)


def _watched(
    context: dg.OpExecutionContext, dbt: Dbt, work: Work, planned: Request | None
) -> list[str]:
    """Do the work with a Reporter on the ledger. Returns the problems of the unpublished days."""
    project, reporter, failure = dbt.project, None, None
    instance = context.instance
    with (
        unreported_until_done(project, context.run_id) as note,
        tagged_until_done(project, instance, context.run_id),
    ):
        try:
            connect(dbt, context)
            with opened(dbt, write=True, run_id=context.run_id) as planner:
                reporter = Reporter(context, planner, note)
                # List the crashed runs while holding the lock, so the ledger has their last writes.
                dead_runs = unreported_runs(project)
                fail_killed_runs(project, instance)
                with dead_runs_elsewhere(project, instance) as elsewhere:
                    reporter.report_dead_runs(elsewhere | dead_runs)
                mark_reported(project, dead_runs)
                planner.ledger.watchers.append(reporter)
                work(dbt, planner)
                note_first_day(planner.ledger)
        except BaseException as error:  # also a run that is stopped reports all that it has done
            failure = error
        if reporter:
            reporter.settled()
    if failure:
        raise failure
    problems = [
        f"{entry.table} {entry.day}: {problem}"
        for entry in planner.ledger.attempts
        if entry.status in STOPPED or (planned and entry.status == "waiting")
        for problem in entry.problems
    ]
    if problems and planned and reporter:
        reporter.release(planned.tables or (), planned.days or ())
    return problems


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
