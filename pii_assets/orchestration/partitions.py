"""The days that Dagster shows: from the first that has data to today."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import dagster as dg

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ingest.landing import day_named, landed_days, today
from pii_assets.ledger.ledger import Ledger
from pii_assets.project.folder import Project


def daily_partitions(project: Project) -> dg.DailyPartitionsDefinition:
    """The partitions of all tables. A Dagster step can have only one set of them."""
    days: list[date] = []
    for entity in project.entities:
        with suppress(PiiAssetsError):  # a server that is down is for the sensor to report
            days += landed_days(project, entity)
    with suppress(FileNotFoundError):
        days += filter(None, [day_named(_first_day_file(project).read_text("utf-8"))])
    # A project with no data yet most likely gets yesterday's file first.
    first = min(days, default=today() - timedelta(days=1))
    first = min(first, project.settings.first_day or first)
    return dg.DailyPartitionsDefinition(start_date=str(first), end_offset=1)


def note_first_day(ledger: Ledger) -> None:
    """Save the ledger's first day, so that loading the definitions need not open the warehouse."""
    entries = (entry for days in ledger.latest.values() for entry in days.values())
    first = min((entry.day for entry in entries if entry.status != "removed"), default="")
    _first_day_file(ledger.warehouse.project).write_text(str(first), "utf-8")


def _first_day_file(project: Project) -> Path:
    return project.state / f"first_day_{project.env}"


def day_given(key: str, text: str) -> date:
    """Read a day from a run's config."""
    if day := day_named(text):
        return day
    raise UsageError(f"`{key}` in the run's config is not a day. Write it like {today()}.")
