"""Alert on the runs that crash or are killed."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager

import dagster as dg

from pii_assets.ledger import alerts
from pii_assets.orchestration.keys import ENV_TAG
from pii_assets.orchestration.signs_of_life import signs_of_life, silent_runs
from pii_assets.orchestration.unreported_runs import running_here, unreported_runs
from pii_assets.project.folder import Project

ALERTED_TAG = "pii_assets/alerted"
FINISHED, CUT_SHORT = "finished", "cut_short"
"""That tag's values: the run did all that could be done, or it did not get that far."""
RUNNING = dg.DefaultSensorStatus.RUNNING


@contextmanager
def supervised(
    project: Project, instance: dg.DagsterInstance, run: dg.DagsterRun
) -> Iterator[None]:
    """Show that the run is ours and alive, alert if the block raises, and send what is waiting."""
    instance.add_run_tags(run.run_id, {ENV_TAG: project.env})
    has_crashed = False
    with signs_of_life(instance, run):
        try:
            yield
        except Exception as error:
            alerts.queue_failure(project, f"{_named(run)} failed", error)
            has_crashed = True
            raise
        finally:
            # If the alert may go with this folder, the sensor `crashed_runs` has to send one.
            may_be_lost = alerts.send_queued(project) and project.state_may_be_lost
            if has_crashed and not may_be_lost:
                instance.add_run_tags(run.run_id, {ALERTED_TAG: CUT_SHORT})


def fail_killed_runs(
    project: Project, instance: dg.DagsterInstance, silent: Iterable[str] = ()
) -> int:
    """Mark as failed the runs whose process is gone, and return how many they are.

    Dagster would count them against its limit of runs for ever.
    """
    runs = map(instance.get_run_by_id, {*unreported_runs(project), *silent})
    killed = [run for run in runs if run and not run.is_finished]
    for run in killed:
        text = f"{_named(run)} was killed, perhaps for lack of memory. The next one finishes it."
        alerts.queue(project, text, run.run_id)
        instance.add_run_tags(run.run_id, {ALERTED_TAG: CUT_SHORT})
        instance.report_run_failed(run, text)
    return len(killed)


def alert_sensors(load: Callable[[], Project], steps: Collection[str]) -> list[dg.SensorDefinition]:
    """The sensors for crashed runs, killed runs and unsent alerts.

    A run is ours if it has one of these `steps`, whatever job or backfill it belongs to.
    """

    @dg.run_failure_sensor(default_status=RUNNING, minimum_interval_seconds=10)
    def crashed_runs(context: dg.RunFailureSensorContext) -> None:
        """Alerts on a run that died before it could say so itself."""
        run = context.dagster_run
        if ALERTED_TAG not in run.tags and _steps_of(context.instance, run).intersection(steps):
            # The error itself is not ours, and so might quote a value.
            text = f"{_named(run)} failed. See its log in Dagster, then `pii-assets status`."
            alerts.queue(load(), text, run.run_id)
            alerts.send_queued(load())

    @dg.sensor(default_status=RUNNING, minimum_interval_seconds=30)
    def killed_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks a run as failed once its process is gone."""
        project = load()
        silent = _own_silent_runs(context, project, steps)
        killed = fail_killed_runs(project, context.instance, silent)
        return dg.SkipReason(f"{killed} runs were killed.")

    @dg.sensor(default_status=RUNNING, minimum_interval_seconds=30)
    def unsent_alerts() -> dg.SkipReason:
        """Sends the alerts that an endpoint was not there for."""
        return dg.SkipReason(f"{alerts.send_queued(load())} alerts are waiting.")

    return [crashed_runs, killed_runs, unsent_alerts]


def _own_silent_runs(
    context: dg.SensorEvaluationContext, project: Project, steps: Collection[str]
) -> Iterator[str]:
    """Our silent runs, except those with a user's step, which may be slow, or a live process."""
    here = context.code_location_origin
    for run in silent_runs(context.instance):
        origin = run.remote_job_origin
        is_from_here = bool(here and origin and origin.location_name == here.location_name)
        is_ours = is_from_here or (not origin and run.tags.get(ENV_TAG) == project.env)
        its_steps = _steps_of(context.instance, run)
        has_only_our_steps = its_steps and its_steps.issubset(steps)
        if is_ours and has_only_our_steps and run.run_id not in running_here(project):
            yield run.run_id


def _named(run: dg.DagsterRun) -> str:
    return f"{run.job_name}: Run {run.run_id}"


def _steps_of(instance: dg.DagsterInstance, run: dg.DagsterRun) -> set[str]:
    plan = run.execution_plan_snapshot_id
    return set(instance.get_execution_plan_snapshot(plan).step_keys_to_execute if plan else ())
