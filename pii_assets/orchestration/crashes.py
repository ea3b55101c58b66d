"""Make sure that somebody is told of a run that could not say so itself."""

from collections.abc import Callable, Collection

import dagster as dg

from pii_assets.ledger import alerts
from pii_assets.orchestration.unreported_runs import unreported_runs
from pii_assets.project.folder import Project

ALERTED_TAG = "pii_assets/alerted"
FINISHED, CUT_SHORT = "finished", "cut_short"
"""That tag's values: the run did all that could be done, or it did not get that far."""
RUNNING = dg.DefaultSensorStatus.RUNNING


def fail_killed_runs(project: Project, instance: dg.DagsterInstance) -> int:
    """Mark as failed the runs whose process is gone, and return how many they are.

    Dagster would count them against its limit of runs for ever.
    """
    runs = (instance.get_run_by_id(run_id) for run_id in unreported_runs(project))
    killed = [run for run in runs if run and not run.is_finished]
    for run in killed:
        text = f"Run {run.run_id} was killed, perhaps for lack of memory. The next one finishes it."
        alerts.queue(project, text, run.run_id)
        instance.add_run_tags(run.run_id, {ALERTED_TAG: CUT_SHORT})
        instance.report_run_failed(run, text)
    return len(killed)


def alert_sensors(load: Callable[[], Project], steps: Collection[str]) -> list[dg.SensorDefinition]:
    """A run is ours if it has one of these steps, whatever job or backfill it belongs to."""

    @dg.run_failure_sensor(default_status=RUNNING, minimum_interval_seconds=10)
    def crashed_runs(context: dg.RunFailureSensorContext) -> None:
        """Alerts on a run that died before it could say so itself."""
        run = context.dagster_run
        if ALERTED_TAG in run.tags or not run.execution_plan_snapshot_id:
            return
        plan = context.instance.get_execution_plan_snapshot(run.execution_plan_snapshot_id)
        if set(steps).intersection(plan.step_keys_to_execute):
            # The error itself is not ours, and so might quote a value.
            text = f"Run {run.run_id} failed. See its log in Dagster, then `pii-assets status`."
            alerts.queue(load(), text, run.run_id)
            alerts.send_queued(load())

    @dg.sensor(default_status=RUNNING, minimum_interval_seconds=30)
    def killed_runs(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Marks a run as failed once its process is gone."""
        return dg.SkipReason(f"{fail_killed_runs(load(), context.instance)} runs were killed.")

    @dg.sensor(default_status=RUNNING, minimum_interval_seconds=30)
    def unsent_alerts() -> dg.SkipReason:
        """Sends the alerts that an endpoint was not there for."""
        return dg.SkipReason(f"{alerts.send_queued(load())} alerts are waiting.")

    return [crashed_runs, killed_runs, unsent_alerts]
