"""`pii-assets report`."""

from pii_assets.cli.output import show_progress
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.report.page import write_report


def report() -> None:
    show_progress()
    with opened(Dbt(Project.at("."))) as planner:
        print(write_report(planner))
