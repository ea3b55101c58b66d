"""Make a new project, from the same files that make the checkout one."""

import shutil
from pathlib import Path

from pii_assets.bundle import BUNDLE
from pii_assets.errors import UsageError
from pii_assets.project.dagster_home import dagster_home
from pii_assets.project.folder import Project
from pii_assets.project.json_schema import write_json_schema

FILES = (
    "workspace.yaml",
    "definitions.py",
    "dg.toml",
    "pii-assets.yml",
    "dbt_project/dbt_project.yml",
)
FOLDERS = (
    "landing",
    "dbt_project/entities",
    "dbt_project/models/datapool",
    "dbt_project/models/datamarts",
)
GITIGNORE = """\
# Personal data and secrets
/landing/
/warehouse/
/exports/
/.pii_assets/
.env

# Written by each run
generated/
/report.html
/dbt_project/profiles.yml
/dbt_project/.user.yml
/dbt_project/dbt_packages/
/dbt_project/logs/
/dbt_project/target/
__pycache__/
"""


def make_project(root: Path, *, examples: bool) -> Project:
    if root.is_file():
        raise UsageError(f"{root} is a file. Name a folder.")
    if taken := [name for name in FILES if (root / name).exists()]:
        raise UsageError(f"{root / taken[0]} exists already. Name another folder.")
    for folder in FOLDERS:
        (root / folder).mkdir(parents=True, exist_ok=True)
        if examples:
            skip = shutil.ignore_patterns("generated", ".*")
            shutil.copytree(BUNDLE / folder, root / folder, ignore=skip, dirs_exist_ok=True)
    for name in FILES:
        shutil.copyfile(BUNDLE / name, root / name)
    with (root / ".gitignore").open("a", encoding="utf-8") as file:
        file.write(("\n" if file.tell() else "") + GITIGNORE)
    project = Project.at(root)
    dagster_home(project)
    write_json_schema(project)
    return project
