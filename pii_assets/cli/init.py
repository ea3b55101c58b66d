"""`pii-assets init`."""

import shlex
from pathlib import Path

from pii_assets.project.scaffold import make_project


def init(folder: Path, examples: bool) -> None:
    make_project(folder, examples=examples)
    steps = [
        f"cd {shlex.quote(str(folder))}",
        *([] if examples else ["pii-assets add YOUR_FILE.csv"]),
    ]
    print(f"Made a project in {folder}. Next:", *steps, "pii-assets run", sep="\n  ")
