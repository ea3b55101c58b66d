"""Running unattended: the daily schedule and the landing sensor."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import dagster as dg

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ingest.landing import misplaced, today
from pii_assets.ledger import alerts
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.building import ASSETS_OP, DUE_TAG, EXPECTED_TAG
from pii_assets.orchestration.crashes import ALERTED_TAG, FINISHED, RUNNING, alert_sensors
from pii_assets.orchestration.sightings import Cursor, Sighting
from pii_assets.orchestration.unreported_runs import running_here
from pii_assets.project.folder import Project

ASSET_JOB, SENSOR = "update_tables", "landed_files"
RETRY_TAG = "pii_assets/second_try"
UNDER_WAY = ("QUEUED", "STARTING", "STARTED")
MOST_NOTES = 5


def automation(
    load: Callable[[], Dbt],
    tables: dg.AssetsDefinition | None,
    report: dg.AssetsDefinition,
    jobs: Sequence[dg.JobDefinition],
) -> dg.Definitions:
    """The schedule and the sensors. They target the first of `jobs` while there is no table."""
    target = _Target(jobs[0], None)
    if tables and isinstance(tables.partitions_def, dg.TimeWindowPartitionsDefinition):
        job = dg.define_asset_job(
            ASSET_JOB,
            [tables],
            description="What the sensor and the schedule run.",
            executor_def=dg.in_process_executor,
        )
        target = _Target(job, tables.partitions_def.start.date())
    steps = [ASSETS_OP, report.op.name, *(name for job in jobs for name in job.graph.node_names())]
    loaded = load().project

    def alerting() -> Project:
        """The project as it was loaded, if its settings have become unreadable since."""
        try:
            return load().project
        except PiiAssetsError:
            return loaded

    return dg.Definitions(
        schedules=[_daily_schedule(load, target)],
        sensors=[_landing_sensor(load, alerting, target), *alert_sensors(alerting, steps)],
    )


@dataclass(frozen=True)
class _Target:
    job: Any
    """Dagster does not export the type of an asset job."""
    first_partition: date | None

    def request(self, days: Sequence[date], tags: dict[str, str]) -> dg.RunRequest:
        """A run of these days. It also builds whatever else is due, such as days that look back."""
        # Dagster must not plan the whole range: if one day failed, so would each that is not due.
        tags = {DUE_TAG: "true", "dagster/defer_asset_events": "true", **tags}
        if not self.first_partition:
            return dg.RunRequest(tags=tags)
        bounds = (min(days, default=date.min), max(days, default=today()))
        first, last = (str(max(day, self.first_partition)) for day in bounds)
        if first == last:
            return dg.RunRequest(partition_key=first, tags=tags)
        tags["dagster/asset_partition_range_start"] = first
        tags["dagster/asset_partition_range_end"] = last
        return dg.RunRequest(tags=tags)


def _daily_schedule(load: Callable[[], Dbt], target: _Target) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=target.job,
        cron_schedule=load().project.settings.schedule,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def daily(context: dg.ScheduleEvaluationContext) -> dg.RunRequest:
        """Runs whatever is due, and warns of each entity that had no file yesterday."""
        yesterday = context.scheduled_execution_time.date() - timedelta(days=1)
        return target.request([yesterday], {EXPECTED_TAG: str(yesterday)})

    return daily


def _landing_sensor(
    load: Callable[[], Dbt], alerting: Callable[[], Project], target: _Target
) -> dg.SensorDefinition:
    interval = min(30, load().project.settings.settle_seconds)

    @dg.sensor(
        name=SENSOR, job=target.job, minimum_interval_seconds=interval, default_status=RUNNING
    )
    def sensor(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs what is due once files have stopped changing, or the project has changed."""
        before = Cursor.model_validate_json(context.cursor or "{}")
        try:
            seen = Sighting(dbt := load())
        except PiiAssetsError as error:
            if (wrong := fingerprint(str(error))) != before.project:
                alerts.queue_failure(alerting(), "No run can start", error)
                alerts.send_queued(alerting())
                context.update_cursor(Cursor(project=wrong).model_dump_json())
            return dg.SkipReason(f"No run can start: {error}")
        ours = dg.RunsFilter(tags={"dagster/sensor_name": SENSOR})
        last = next(iter(context.instance.get_runs(ours, limit=1)), None)
        if running_here(dbt.project) or (last and last.status.value in UNDER_WAY):
            return dg.SkipReason("A run is under way.")
        if seen.has_changed_since(before):
            context.update_cursor(seen.cursor.model_dump_json())
            return target.request(seen.changed_days(before), {})
        if last and _deserves_second_try(last):
            return target.request(seen.changed_days(before), {RETRY_TAG: last.run_id})
        state = "Files are still arriving." if seen.is_arriving else "No new files."
        notes = seen.outages or misplaced(dbt.project)
        return dg.SkipReason(" ".join([state, *notes[:MOST_NOTES]]))

    return sensor


def _deserves_second_try(run: dg.DagsterRun) -> bool:
    """Whether a run crashed and is not itself a retry. A blocked day waits for a change."""
    return run.is_failure and run.tags.get(ALERTED_TAG) != FINISHED and RETRY_TAG not in run.tags
