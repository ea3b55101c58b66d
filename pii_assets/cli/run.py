"""`pii-assets run`, and the commands that end in one."""

import sys
from contextlib import nullcontext
from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

from pii_assets.cli.output import show_progress
from pii_assets.cli.progress import following
from pii_assets.cli.summary import print_summary
from pii_assets.errors import UsageError
from pii_assets.ingest.landing import misplaced, today
from pii_assets.ledger import alerts
from pii_assets.ledger.entries import UNWELL
from pii_assets.ledger.ledger import last_attempts
from pii_assets.ledger.lists import LEADING_ENV
from pii_assets.lifecycle import renaming, withdrawal
from pii_assets.lifecycle.erasure.limits import still_elsewhere
from pii_assets.lifecycle.leftovers import leftovers, leftovers_note
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.quarantine import quarantined
from pii_assets.lifecycle.undelivered import undelivered_days
from pii_assets.lifecycle.upkeep import check_safe_to_build, is_upkeep_due
from pii_assets.modelling.dbt import Dbt
from pii_assets.orchestration.unreported_runs import unreported_runs
from pii_assets.planning.planner import Request, days_between
from pii_assets.project.folder import Project
from pii_assets.publish.keys import adopt_key, check_key


class _Work(NamedTuple):
    builds: bool = False
    upkeep: bool = False


def days_asked(day: datetime | None, first: datetime | None, last: datetime | None) -> list[date]:
    if (day and (first or last)) or (last and not first):
        raise UsageError("Give either --date, or --from with --to.")
    start, end = day or first, day or last
    return days_between(start.date(), end.date() if end else today()) if start else []


def run(days: list[date], entities: list[str]) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with alerts.on_failure(dbt.project, "A run could not start"):
        tables = dbt.graph.of_entities(entities) or None
        work = _Work(builds=True) if days else _work_due(dbt, Request(tables=tables))
    for note in misplaced(dbt.project):
        print(f"Note: {note}", file=sys.stderr)
    if not dbt.project.entities:
        print("There are no entities yet. Draft one with `pii-assets add FILE`.")
    elif work.builds or work.upkeep:
        _launch(dbt, days, entities, builds=work.builds)
    elif not (_reads_a_database(dbt, entities) and _launch(dbt, days, entities)):
        alerts.send_queued(dbt.project)
        print("Nothing is due. To build a day again, use --date.")


def _reads_a_database(dbt: Dbt, selected: list[str]) -> bool:
    """Only a run can see whether its tables have changed."""
    return any(dbt.graph.entities[name].connection for name in selected or dbt.graph.entities)


def _work_due(dbt: Dbt, request: Request) -> _Work:
    with opened(dbt) as planner:
        check_key(planner.ledger)
        if is_upkeep_due(planner):
            return _Work(upkeep=True)
        check_safe_to_build(planner)
        upkeep = (
            (dbt.graph.broken and not request.tables)
            or undelivered_days(planner)
            or quarantined(planner.ledger)
            or unreported_runs(dbt.project)
            or planner.ledger.kept_alerts.are_waiting
        )
        return _Work(builds=bool(planner.planned_days(request)), upkeep=bool(upkeep))


def _launch(dbt: Dbt, days: list[date], entities: list[str], *, builds: bool = False) -> bool:
    """Whether the run built anything. If it surely `builds`, dbt loads while Dagster starts."""
    from pii_assets.orchestration.building import run_job
    from pii_assets.orchestration.launch import launch

    bounds = {"first_day": str(days[0]), "last_day": str(days[-1])} if days else {}
    try:
        with following() as follower, dbt.parsing_meanwhile() if builds else nullcontext():
            launch(dbt.project, run_job(lambda: dbt, [follower]), {"entities": entities, **bounds})
    finally:
        outcomes = last_attempts(follower.outcomes)
        print_summary(outcomes)
    for problem in dict.fromkeys(dbt.graph.broken.values()):
        print(f"\nError: {problem}", file=sys.stderr)
    if any(entry.status in UNWELL for entry in outcomes) or (dbt.graph.broken and not entities):
        sys.exit(1)
    return bool(outcomes)


def withdraw(file: Path, *, force: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt, write=True) as planner:
        check_key(planner.ledger)
        target = withdrawal.withdraw(planner, file, force=force)
        left = leftovers(dbt.graph, planner.ledger)
    print("Withdrawn. It stays where it is until you delete it, and is never loaded again.")
    if target.hides_earlier:
        print("The earlier file of this name stays. To withdraw that too, delete this one first.")
    if left:
        print(leftovers_note(left))
    if dbt.project.env == LEADING_ENV:
        for note in still_elsewhere(dbt.project):
            print(note)
    else:
        print(f"This holds in {dbt.project.env} only. Withdrawn in {LEADING_ENV}, it holds in all.")
    _launch(dbt, [], [target.entity])


def rename(old: str, new: str) -> None:
    show_progress()
    project = Project.at(".")
    for file in renaming.rename(project, old, new):
        print(f"Wrote {project.shown(file)}")
    print(f"{old} is now {new}, with its erasures and withdrawals. Deliver to landing/{new}/.")
    for note in still_elsewhere(project):
        print(note)
    _launch(Dbt(Project.at(".")), [], [new])


def change_key() -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt, write=True) as planner:
        before = planner.ledger.key_fingerprint
        if adopt_key(planner.ledger).fingerprint == before:
            raise UsageError(
                "The warehouse has this key already. Set the new one in PII_ASSETS_KEY, or move "
                ".pii_assets/key away to have one made."
            )
    _launch(dbt, [], [])
