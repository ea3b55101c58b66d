"""`pii-assets change-key`."""

from pii_assets.cli.output import show_progress
from pii_assets.cli.run import launch_run
from pii_assets.errors import UsageError
from pii_assets.lifecycle.opening import opened
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project
from pii_assets.publish.keys import adopt_key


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
    launch_run(dbt, [], [])
