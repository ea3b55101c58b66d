"""Time whole processes side by side: python -m benchmarks.pipeline [all | NAME...]."""

import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks import contenders as run
from benchmarks import examples, scaling
from benchmarks.contenders import Line
from benchmarks.linked import timing as linked


def middle(measure: Callable[[], float], times: int = 3) -> float:
    return median(measure() for _ in range(times))


def one_day(work: Path, seed: int, rows: int) -> Iterator[Line]:
    file = run.customers(work, rows, seed)
    stock = run.stock(work, file)
    yield f"{rows:,} rows: stock", stock, ""
    for name, seconds in (
        ("stock, in-process executor", lambda: run.stock(work, file, in_process=True)),
        ("floor", lambda: run.floor(work, file)),
        ("pii-assets run", lambda: middle(lambda: run.product(work, file))),
        ("launched from Dagster", lambda: run.product_from_dagster(work, file)),
    ):
        taken = seconds()
        yield f"{rows:,} rows: {name}", taken, f"{stock / taken:.1f} times as fast as stock"
    stock, taken = run.stock(work, file, parsed=False), run.product(work, file, parsed=False)
    yield f"{rows:,} rows: stock with its first dbt parse", stock, ""
    yield (
        f"{rows:,} rows: pii-assets run with its first",
        taken,
        f"{stock / taken:.1f} times as fast",
    )


def ten_million(work: Path, seed: int) -> Iterator[Line]:
    file = run.customers(work, 10_000_000, seed)
    # In turns, so that a slow spell of the machine falls on both.
    turns = [(run.floor(work, file), run.product(work, file)) for _ in range(3)]
    floor, usual = map(median, zip(*turns, strict=True))
    yield "10,000,000 rows: floor", floor, ", ".join(f"{b / a:.2f}" for a, b in turns) + " in turn"
    capped = run.product(work, file, parsed=True, PII_ASSETS_MEMORY_LIMIT="2GB")
    for name, taken in (("pii-assets run", usual), ("in 2 GB", capped)):
        yield f"10,000,000 rows: {name}", taken, f"{taken / floor:.2f} times the floor's time"


def days_before(count: int) -> list[str]:
    return [str(date.fromisoformat(run.DAY) - timedelta(back)) for back in range(count, 0, -1)]


def month(work: Path, seed: int) -> Iterator[Line]:
    files = [run.customers(work, 10_000, seed + number) for number in range(30)]
    stock = 30 * middle(lambda: run.stock(work, files[0]))
    yield "30 days of 10,000 rows: 30 times one stock run", stock, ""
    folder = run.project(work)
    for day, file in zip(days_before(30), files, strict=True):
        run.land(folder, file, day)
    taken = run.timed(folder, "pii-assets", "run")
    yield "30 days of 10,000 rows: pii-assets run", taken, f"{stock / taken:.0f} times as fast"


def year(work: Path, seed: int) -> Iterator[Line]:
    file = run.customers(work, 10_000, seed)
    empty = middle(lambda: run.product(work, file))
    yield "a day of 10,000 rows: in an empty warehouse", empty, ""
    folder, days = run.project(work), days_before(368)
    for day in days[:365]:
        run.land(folder, file, day)
    yield "365 such days in one run", run.timed(folder, "pii-assets", "run"), ""

    def next_day() -> float:
        run.land(folder, file, days.pop(365))
        return run.timed(folder, "pii-assets", "run")

    taken = middle(next_day)
    yield "a day on top of those 365", taken, f"{taken / empty:.2f} times the time"
    yield "a run with nothing new, after them", run.timed(folder, "pii-assets", "run"), ""
    yield "report, after them", run.timed(folder, "pii-assets", "report"), ""


def quick(work: Path, seed: int) -> Iterator[Line]:
    file = run.customers(work, 1000, seed)
    run.product(work, file)
    for name, arguments, status in (
        ("--help", ["--help"], 0),
        ("query", ["query", "select * from datapool.customers limit 10"], 0),
        ("status", ["status"], 0),
        ("run with nothing new", ["run"], 0),
        ("scan of 1,000 rows", ["scan", file], 1),
    ):
        times = [run.timed(work / "project", "pii-assets", *arguments, fine=status) for _ in "123"]
        yield name, median(times), ""


BENCHMARKS: dict[str, Callable[[Path, int], Iterator[Line]]] = {
    "small": lambda work, seed: one_day(work, seed, 1000),
    "million": lambda work, seed: one_day(work, seed, 1_000_000),
    "ten-million": ten_million,
    "linked": linked.beside_stock,
    "features": linked.features,
    "month": month,
    "year": year,
    "examples": examples.examples,
    "quick": quick,
    "shapes": scaling.shapes,
    "commands": scaling.commands,
    "erase": scaling.erasure,
    "formats": scaling.formats,
    "untidy": scaling.untidy,
}


def main(names: list[str]) -> None:
    names = list(BENCHMARKS) if names == ["all"] else names or ["small", "million"]
    if unknown := set(names) - set(BENCHMARKS):
        sys.exit(
            f"There is no benchmark {min(unknown)}. Choose from: all, {', '.join(BENCHMARKS)}."
        )
    # New data each time, so that nothing can be tuned to it.
    seed = random.randrange(10**6)
    print(f"seed {seed}")
    for name in names:
        with tempfile.TemporaryDirectory() as work:
            for label, seconds, note in BENCHMARKS[name](Path(work), seed):
                print(f"{label:<52}{seconds:8.2f} s  {note}".rstrip(), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
