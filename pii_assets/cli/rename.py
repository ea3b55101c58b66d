"""`pii-assets rename`."""

from pii_assets.cli.output import show_progress
from pii_assets.cli.run import launch_run
from pii_assets.lifecycle.erasure.limits import still_elsewhere
from pii_assets.lifecycle.rename.command import rename_entity
from pii_assets.modelling.dbt import Dbt
from pii_assets.project.folder import Project


def rename(old: str, new: str) -> None:
    show_progress()
    project = Project.at(".")
    for file in rename_entity(project, old, new):
        print(f"Wrote {project.shown(file)}")
    print(f"{old} is now {new}, with its erasures and withdrawals. Deliver to landing/{new}/.")
    for note in still_elsewhere(project):
        print(note)
    launch_run(Dbt(Project.at(".")), [], [new])
