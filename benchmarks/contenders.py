"""The three ways to do the benchmark's job, each set up in a folder and timed as a process."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

BASELINE = Path(__file__).parent / "baseline"
BIN = Path(sys.executable).parent
DAY = "2026-12-01"
RELEASE, RELEASE_COMMIT = "0.2.0", "e84862d"
QUIET = {"DAGSTER_DISABLE_TELEMETRY": "1", "RUNTIME__DLTHUB_TELEMETRY": "false"}
Line = tuple[str, float, str]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measured(folder: Path, *command: object, fine: int = 0, **variables: str) -> Cost:
    """What a process costs from its start to its end."""
    env = os.environ | QUIET | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | variables
    os.sync()  # or this process would share the disk with what the last one wrote
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=folder, env=env, stdout=log, stderr=log
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if process.returncode != fine:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-3000:]}")
    unit = 2**30 if sys.platform == "darwin" else 2**20
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def timed(folder: Path, *command: object, fine: int = 0, **variables: str) -> float:
    return measured(folder, *command, fine=fine, **variables).seconds


def on_release(work: Path, measure: Callable[[], float]) -> float:
    """What `measure` gives when each process that it starts runs the last release."""
    folder = work / "release"
    if not folder.exists():
        archive = work / "release.tar"
        timed(BASELINE.parents[1], "git", "archive", "--output", archive, RELEASE_COMMIT)
        shutil.unpack_archive(archive, folder)
        timed(folder, "python", "-m", "compileall", "pii_assets")
    with patch.dict(os.environ, PYTHONPATH=str(folder)):
        return measure()


def beside_release(work: Path, label: str, measure: Callable[[], float]) -> Iterator[Line]:
    """Measure the last release, then the checkout. `measure` must make its own project."""
    before, now = on_release(work, measure), measure()
    yield f"{label}: {RELEASE}", before, ""
    yield label, now, f"{before / now:.1f} times as fast as {RELEASE}"


def customers(work: Path, rows: int, seed: int) -> Path:
    path = work / f"customers-{rows}-{seed}.csv"
    if not path.exists():
        timed(work, "python", BASELINE / "make_customers.py", rows, path, seed)
    return path


def land(folder: Path, file: Path, day: str = DAY, entity: str = "customers") -> None:
    target = folder / "landing" / entity / day / file.name
    target.parent.mkdir(parents=True, exist_ok=True)
    target.hardlink_to(file)


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return folder


def floor(work: Path, file: Path) -> float:
    return timed(work, "python", BASELINE / "floor.py", file, fresh(work / "floor"))


def materialize(folder: Path, *options: object, **variables: str) -> float:
    command = ("dagster", "asset", "materialize", "-f", "definitions.py", "--select", "*")
    return timed(folder, *command, "--partition", DAY, *options, **variables)


def stock(work: Path, file: Path, *, in_process: bool = False, parsed: bool = True) -> float:
    folder = fresh(work / "stock")
    shutil.copytree(BASELINE / "stock", folder, dirs_exist_ok=True)
    land(folder, file)
    parsing = timed(folder, "dbt", "parse", "-q", STOCK_WORK=str(folder))
    options = ["--config-json", '{"execution": {"config": {"in_process": {}}}}'] * in_process
    return materialize(folder, *options, STOCK_WORK=str(folder)) + (0 if parsed else parsing)


def project(work: Path, *, parsed: bool = True, with_customers: bool = True) -> Path:
    """As for the stock pipeline, dbt has parsed the project before the clock starts."""
    folder = fresh(work / "project")
    timed(folder, "pii-assets", "init", ".")
    if with_customers:
        shutil.copy(BASELINE / "customers.yml", folder / "dbt_project/entities")
        shutil.copy(BASELINE / "by_region.sql", folder / "dbt_project/models/datamarts")
        if parsed:
            timed(folder, "pii-assets", "status")
    return folder


def product(work: Path, *files: Path, parsed: bool = True, **variables: str) -> float:
    folder = project(work, parsed=parsed)
    for file in files:
        land(folder, file)
    return timed(folder, "pii-assets", "run", **variables)


def product_from_dagster(work: Path, file: Path) -> float:
    folder = project(work)
    land(folder, file)
    return materialize(folder)
