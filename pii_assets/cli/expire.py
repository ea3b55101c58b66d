"""`pii-assets expire`."""

from pii_assets.cli.output import show_progress
from pii_assets.cli.summary import print_days
from pii_assets.ledger import alerts
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.retention import overdue_days
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.warehouse.tables import Days


def expire(*, dry_run: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with alerts.on_failure(dbt.project, "Expiry could not start"), opened(dbt) as planner:
        expired, is_purge_due = overdue_days(planner), planner.ledger.warehouse.is_purge_due
    if (expired or is_purge_due) and not dry_run:
        expired = _expire(dbt)
    if not expired:
        print("Nothing is past its time. An entity's `retention` says how many days to keep.")
        return
    print_days(expired)
    print("A dry run: nothing has changed." if dry_run else "These days are deleted for good.")


def _expire(dbt: Dbt) -> Days:
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.privacy_jobs import expire_job

    expired: Days = {}
    launch(dbt.project, expire_job(lambda: dbt, expired.update), {})
    return expired
