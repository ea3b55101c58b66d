"""Running unattended: the daily schedule, the landing sensor and the alert sensors."""

import json
from collections.abc import Callable
from datetime import timedelta

import dagster as dg

from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import LandedFile, is_arriving, landed_days
from pii_assets.ledger import alerts
from pii_assets.orchestration.execution import ALERTED_TAG, ASSETS_OP, RUN_JOB, RunConfig
from pii_assets.project.folder import Project

RUNNING = dg.DefaultSensorStatus.RUNNING


def _request(config: RunConfig) -> dg.RunRequest:
    return dg.RunRequest(run_config=dg.RunConfig({"pipeline": config}))


def _landed_folders(project: Project) -> dict[str, list[LandedFile]]:
    return {
        f"{entity}/{day}": files
        # By the files' names alone: a wrong entity file should fail a run, which alerts.
        for entity in (path.stem for path in project.entity_files)
        for day, files in landed_days(project, entity).items()
    }


def daily_schedule(load: Callable[[], Project], job: dg.JobDefinition) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=load().settings.schedule,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def daily(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        """Runs whatever is due, and warns of each entity that had no file yesterday."""
        yesterday = context.scheduled_execution_time.date() - timedelta(days=1)
        return _request(RunConfig(expected_day=str(yesterday), only_settled=True))

    return daily


def landing_sensor(load: Callable[[], Project], job: dg.JobDefinition) -> dg.SensorDefinition:
    interval = min(30, load().settings.settle_seconds)

    @dg.sensor(job=job, minimum_interval_seconds=interval, default_status=RUNNING)
    def landed_files(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the days whose files are new or changed, once they have stopped changing."""
        project = load()
        folders = _landed_folders(project)
        arriving = {name for name, files in folders.items() if is_arriving(project, files)}
        taken = json.loads(context.cursor or "{}")
        settled = {
            name: fingerprint([(file.name, file.stamp) for file in files])
            for name, files in folders.items()
            if name not in arriving
        }
        now = settled | {name: taken[name] for name in arriving if name in taken}
        if now == taken:
            return dg.SkipReason("Files are still arriving." if arriving else "No new files.")
        context.update_cursor(json.dumps(now))
        return _request(RunConfig(only_settled=True))

    return landed_files


def alert_sensors(load: Callable[[], Project]) -> list[dg.SensorDefinition]:
    @dg.run_failure_sensor(default_status=RUNNING, minimum_interval_seconds=10)
    def crashed_runs(context: dg.RunFailureSensorContext) -> None:
        """Alerts on a run that died before it could say so itself."""
        run = context.dagster_run
        is_ours = run.job_name == RUN_JOB or ASSETS_OP in (run.step_keys_to_execute or [])
        if is_ours and ALERTED_TAG not in run.tags:
            # The error itself is not ours, and so might quote a value.
            text = f"Run {run.run_id} failed. See its log in Dagster, then `pii-assets status`."
            alerts.queue(load(), text, run.run_id)
            alerts.send_queued(load())

    @dg.sensor(default_status=RUNNING, minimum_interval_seconds=30)
    def unsent_alerts() -> dg.SkipReason:
        """Sends the alerts that an endpoint was not there for."""
        return dg.SkipReason(f"{alerts.send_queued(load())} alerts are waiting.")

    return [crashed_runs, unsent_alerts]
