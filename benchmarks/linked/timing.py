"""Twelve linked tables with free text, JOINs, data tests and marts, over 30 days."""

import json
import shutil
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks import contenders as run
from benchmarks.contenders import Line
from benchmarks.linked.by_hand import HERE, write_pipeline
from benchmarks.linked.days import Shop

ORDERS = 200
*MONTH, NEXT_DAY = [date.fromisoformat(run.DAY) - timedelta(back) for back in range(30, -1, -1)]


def project(work: Path) -> Path:
    folder = run.project(work, with_customers=False)
    shutil.copytree(HERE / "project", folder / "dbt_project", dirs_exist_ok=True)
    run.timed(folder, "pii-assets", "status")
    return folder


def land(folder: Path, shop: Shop, *days: date) -> None:
    for day in days:
        shop.land(folder / "landing", day)


def stock(work: Path, orders: int, seed: int) -> tuple[float, float]:
    """Seconds for the month in one run, and for the day after it."""
    folder, shop = run.fresh(work / "stock"), Shop(orders, seed)
    write_pipeline(folder)
    land(folder, shop, *MONTH, NEXT_DAY)
    run.timed(folder, "dbt", "parse", "-q", STOCK_WORK=str(folder))
    command = ("dagster", "asset", "materialize", "-f", "definitions.py", "--select", "*")
    days = ("--partition-range", f"{MONTH[0]}...{MONTH[-1]}")
    month = run.timed(folder, *command, *days, STOCK_WORK=str(folder))
    return month, run.materialize(folder, STOCK_WORK=str(folder))


def product(work: Path, orders: int, seed: int) -> tuple[float, float]:
    folder, shop = project(work), Shop(orders, seed)
    land(folder, shop, *MONTH)
    month = run.timed(folder, "pii-assets", "run")
    land(folder, shop, NEXT_DAY)
    return month, run.timed(folder, "pii-assets", "run")


def beside_stock(work: Path, seed: int) -> Iterator[Line]:
    both = zip(stock(work, ORDERS, seed), product(work, ORDERS, seed), strict=True)
    for label, (by_hand, taken) in zip(("30 days", "a new day"), both, strict=True):
        yield f"linked tables, {label}: stock", by_hand, ""
        yield f"linked tables, {label}", taken, f"{by_hand / taken:.1f} times as fast as stock"


def features(work: Path, seed: int) -> Iterator[Line]:
    """Each feature on the month, at the usual size and at ten times that."""
    usual, large = (dict(_features(work, orders, seed)) for orders in (ORDERS, 10 * ORDERS))
    for label, seconds in usual.items():
        yield label, seconds, f"{large[label]:.2f} s at ten times the rows"


def _features(work: Path, orders: int, seed: int) -> Iterator[tuple[str, float]]:
    month, day = product(work, orders, seed)
    folder = work / "project"

    def command(*arguments: object, fine: int = 0) -> float:
        return run.timed(folder, "pii-assets", *arguments, fine=fine)

    def job(name: str, op: str = "", **config: str) -> float:
        (work / "config.json").write_text(
            json.dumps({"ops": {op: {"config": config}}} if op else {})
        )
        launch = ("dagster", "job", "execute", "-f", "definitions.py", "-j", name)
        return run.timed(folder, *launch, "-c", work / "config.json")

    (person := work / "person.txt").write_text("9")
    request = {"field": "customers.id", "values_file": str(person)}
    answer = str(work / "answer.json")
    yield "run, 30 days", month
    yield "run, a new day", day
    yield "that day, from Dagster", run.materialize(folder)
    yield "run with nothing new", command("run")
    yield "status", command("status")
    yield "plan", command("plan")
    yield "report", command("report")
    yield "report, from Dagster", job("write_report")
    yield "access", command("access", "customers.id", 7, "--out", answer)
    yield "access, from Dagster", job("access", "write_answer", **request, out=answer)
    yield "erase", command("erase", "customers.id", 7, "--yes")
    yield "erase, from Dagster", job("erase", "erase_people", **request)
    yield "withdraw", command("withdraw", f"landing/invoices/{NEXT_DAY}/invoices.csv")
    yield "rename", command("rename", "invoices", "bills")
    files = sorted(folder.glob(f"landing/*/{MONTH[0]}/*.csv"))
    run.timed(work, "pii-assets", "init", run.fresh(work / "added"))
    yield "add of a day's 12 files", run.timed(work / "added", "pii-assets", "add", *files)
