"""The shipped examples, which have links, JOINs and marts and about 30 rows a day."""

import re
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks import contenders as run

DAYS = 90
FIRST_DAY = date(2026, 9, 1)


def project(work: Path) -> Path:
    """The examples as dbt has parsed them, with their files moved from `landing` to `shipped`."""
    folder = run.fresh(work / "examples")
    run.timed(folder, "pii-assets", "init", ".", "--examples")
    shutil.move(folder / "landing", folder / "shipped")
    (folder / "landing").mkdir()
    run.timed(folder, "pii-assets", "status")
    return folder


def land(folder: Path, number: int) -> None:
    """Deliver a day of each entity: its shipped days in turn, with their dates moved."""
    day = str(FIRST_DAY + timedelta(number))
    for entity in (folder / "shipped").glob("*/"):
        shipped = sorted(entity.iterdir())
        target = folder / "landing" / entity.name / day
        target.mkdir(parents=True)
        for file in shipped[number % len(shipped)].iterdir():
            text = file.read_text(encoding="utf-8")
            text = re.sub("|".join(each.name for each in shipped), day, text)
            (target / file.name).write_text(text, encoding="utf-8")


def run_days(folder: Path, *numbers: int) -> float:
    for number in numbers:
        land(folder, number)
    return run.timed(folder, "pii-assets", "run")


def new_day(work: Path) -> float:
    folder = project(work)
    run_days(folder, 0)
    return median(run_days(folder, number) for number in (1, 2, 3))


def examples(work: Path, seed: int) -> Iterator[run.Line]:
    yield from run.beside_release(work, "the examples: one new day", lambda: new_day(work))
    one = median(run_days(project(work), 0) for _ in range(3))
    yield "the examples: their first day", one, ""
    many = run_days(project(work), *range(DAYS))
    yield f"the examples: {DAYS} days in one run", many, f"{many / one:.1f} times the time"
