"""The two ways to build days in Dagster: materialize the assets, or launch `run_due_days`."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import partial

import dagster as dg

from pii_assets.ledger.ledger import Watcher
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Graph
from pii_assets.orchestration.execution import execute
from pii_assets.orchestration.keys import table_of
from pii_assets.orchestration.partitions import day_given
from pii_assets.orchestration.resources import resource_keys
from pii_assets.planning.planner import Planner, Request, days_between
from pii_assets.run import run

RUN_JOB = "run_due_days"
ASSETS_OP = "pii_assets"
DUE_TAG = "pii_assets/due"
"""On the runs of the sensor and the schedule: build all that is due and settled, and no more."""
EXPECTED_TAG = "pii_assets/expected_day"
"""On those of the schedule, which alone of the two reads databases."""


class RunConfig(dg.Config):
    """With nothing set, a run builds every day that is due."""

    first_day: str | None = None
    last_day: str | None = None
    entities: list[str] = []
    expected_day: str | None = None
    only_settled: bool = False
    """Leave the days whose files are still coming in for a later run."""
    files_only: bool = False
    """Read no database."""

    def request(self, graph: Graph) -> Request:
        given = {"first_day": self.first_day, "last_day": self.last_day}
        bounds = [day_given(key, text) for key, text in given.items() if text]
        return Request(
            days=days_between(bounds[0], bounds[-1]) if bounds else None,
            tables=graph.of_entities(self.entities) if self.entities else None,
            expected=day_given("expected_day", self.expected_day) if self.expected_day else None,
            only_settled=self.only_settled,
            files_only=self.files_only,
        )


def run_job(load: Callable[[], Dbt], watchers: Sequence[Watcher] = ()) -> dg.JobDefinition:
    """The CLI's job. It needs no asset definitions, which take longer to make than a small day."""

    @dg.op(name="pipeline", out={}, required_resource_keys=resource_keys(load().project))
    def pipeline(context: dg.OpExecutionContext, config: RunConfig) -> Iterator[dg.DagsterEvent]:
        yield from _build_due(context, load(), config, watchers)

    @dg.job(name=RUN_JOB, executor_def=dg.in_process_executor, description=RunConfig.__doc__)
    def job() -> None:
        pipeline()

    return job


def materialize(context: dg.AssetExecutionContext, dbt: Dbt) -> Iterator[object]:
    """The body of the tables' assets."""
    step = context.op_execution_context
    if DUE_TAG in context.run.tags:
        yield from _build_due(step, dbt, RunConfig(), ())
    else:
        checked = (check.asset_key for check in context.selected_asset_check_keys)
        request = Request(
            days=list(map(date.fromisoformat, context.partition_keys)),
            tables=set(map(table_of, (*context.selected_asset_keys, *checked))),
        )
        yield from execute(step, dbt, partial(run, request=request), planned=request)
    # The checks are reported day by day, but Dagster also expects an output of each.
    for name in sorted(step.selected_output_names & {*step.assets_def.check_specs_by_output_name}):
        yield dg.Output(None, name)


def _build_due(
    context: dg.OpExecutionContext, dbt: Dbt, config: RunConfig, watchers: Sequence[Watcher]
) -> Iterator[dg.DagsterEvent]:
    if DUE_TAG in (tags := context.run.tags):
        expected = tags.get(EXPECTED_TAG)
        config = RunConfig(only_settled=True, files_only=not expected, expected_day=expected)

    def work(dbt: Dbt, planner: Planner) -> None:
        planner.ledger.watchers += watchers
        run(dbt, planner, config.request(planner.graph))

    yield from execute(context, dbt, work, needs_all_models=not config.entities)
