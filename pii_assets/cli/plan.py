"""`pii-assets plan`."""

import sys

from pii_assets.plan.making import plan_against, plan_for_published
from pii_assets.plan.markdown import as_markdown
from pii_assets.project.folder import Project


def plan(against: str | None, as_json: bool) -> None:
    project = Project.at(".")
    made = plan_for_published(project) if against is None else plan_against(project, against)
    print(made.model_dump_json(indent=2) if as_json else as_markdown(made))
    sys.exit(int(made.needs_review))
