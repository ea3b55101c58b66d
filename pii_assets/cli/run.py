"""`pii-assets run`."""

import sys
from datetime import date, datetime

from pii_assets.cli.output import show_progress
from pii_assets.cli.progress import following
from pii_assets.cli.summary import print_summary
from pii_assets.errors import UsageError
from pii_assets.ingest.landing import misplaced, today
from pii_assets.ledger import alerts
from pii_assets.ledger.entries import STOPPED, last_attempts
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.quarantine import quarantined
from pii_assets.lifecycle.undelivered import undelivered_days
from pii_assets.lifecycle.upkeep import check_safe_to_build, is_upkeep_due
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.unreported_runs import unreported_runs
from pii_assets.planning.planner import Request, days_between
from pii_assets.project.folder import Project
from pii_assets.publish.keys import check_key


def days_asked(day: datetime | None, first: datetime | None, last: datetime | None) -> list[date]:
    if (day and (first or last)) or (last and not first):
        raise UsageError("Give either --date, or --from with --to.")
    start, end = day or first, day or last
    return days_between(start.date(), end.date() if end else today()) if start else []


def run(days: list[date], entities: list[str]) -> None:
    """Start a Dagster run if anything is due. Finding that out does not load Dagster."""
    show_progress()
    dbt = Dbt(Project.at("."))
    with alerts.on_failure(dbt.project, "A run could not start"):
        tables = dbt.graph.of_entities(entities) or None
        has_work = bool(days) or _is_work_due(dbt, Request(tables=tables))
    for note in misplaced(dbt.project):
        print(f"Note: {note}", file=sys.stderr)
    if not dbt.project.entities:
        print("There are no entities yet. Draft one with `pii-assets add FILE`.")
    elif has_work:
        launch_run(dbt, days, entities)
    elif not (_reads_a_database(dbt, entities) and launch_run(dbt, days, entities)):
        alerts.send_queued(dbt.project)
        print("Nothing is due. To build a day again, use --date.")


def _reads_a_database(dbt: Dbt, selected: list[str]) -> bool:
    """Whether a selected entity has a connection. Only a run can see if its table has changed."""
    return any(dbt.graph.entities[name].connection for name in selected or dbt.graph.entities)


def _is_work_due(dbt: Dbt, request: Request) -> bool:
    with opened(dbt) as planner:
        check_key(planner.ledger)
        if is_upkeep_due(planner):
            return True
        check_safe_to_build(planner)
        return bool(
            (dbt.graph.broken and not request.tables)
            or undelivered_days(planner)
            or quarantined(planner.ledger)
            or unreported_runs(dbt.project)
            or planner.ledger.kept_alerts.are_waiting
            or planner.planned_days(request)
        )


def launch_run(dbt: Dbt, days: list[date], entities: list[str]) -> bool:
    """Start a run and print its summary. Returns whether it built anything; exits if stopped."""
    from pii_assets.orchestration.building import run_job
    from pii_assets.orchestration.launch import launch

    bounds = {"first_day": str(days[0]), "last_day": str(days[-1])} if days else {}
    try:
        with following() as follower:
            launch(dbt.project, run_job(lambda: dbt, [follower]), {"entities": entities, **bounds})
    finally:
        outcomes = last_attempts(follower.outcomes)
        print_summary(outcomes)
    for problem in dict.fromkeys(dbt.graph.broken.values()):
        print(f"\nError: {problem}", file=sys.stderr)
    if any(entry.status in STOPPED for entry in outcomes) or (dbt.graph.broken and not entities):
        sys.exit(1)
    return bool(outcomes)
