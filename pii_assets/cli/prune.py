"""`pii-assets prune`."""

from pii_assets.cli.output import show_progress
from pii_assets.cli.prompts import confirm
from pii_assets.cli.summary import print_days
from pii_assets.lifecycle.opening import opened
from pii_assets.lifecycle.pruning import Prunable
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project


def prune(*, yes: bool) -> None:
    show_progress()
    dbt = Dbt(Project.at("."))
    with opened(dbt) as planner:
        what = Prunable.of(planner)
    if not (what.left_over or what.lost or what.names):
        print("Nothing is left over: an entity or a model describes each table and export.")
        return
    for title, days in (
        ("Nothing describes these:", what.left_over),
        ("These are lost:", what.lost),
    ):
        if days:
            print(title)
            print_days(days)
    for name in sorted(what.names):
        print(
            f"Erasures or withdrawals name {name}. If it has a new name, use `pii-assets rename`."
        )
    if not yes:
        confirm("Give these up for good?", False)
    from pii_assets.orchestration.launch import launch
    from pii_assets.orchestration.privacy_jobs import prune_job

    launch(dbt.project, prune_job(dbt, what), {})
    print(f"These are deleted from {dbt.project.env}.")
