"""`pii-assets withdraw`."""

from pathlib import Path

from pii_assets.cli.output import show_progress
from pii_assets.cli.run import launch_run
from pii_assets.ledger.lists import LEADING_ENV
from pii_assets.lifecycle import withdrawal
from pii_assets.lifecycle.erasure.limits import still_elsewhere
from pii_assets.lifecycle.leftovers import leftovers, leftovers_note
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.publish.keys import check_key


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
    launch_run(dbt, [], [target.entity])
