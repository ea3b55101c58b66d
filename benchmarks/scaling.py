"""Each piece of work at one size and at ten times that size."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import duckdb
import xlsxwriter
import yaml

from benchmarks import contenders as run
from benchmarks.contenders import Line

# The name, type and value of the columns that wide tables repeat.
COLUMNS = [
    ("email", "STRING", "'p' || i || '@example.com'"),
    ("amount", "NUMERIC", "(hash(i, {n}) % 100000) / 100"),
    ("label", "STRING", "'label ' || hash(i, {n}) % 50"),
    ("seen", "DATE", "date '2020-01-01' + (hash(i, {n}) % 2000)::int"),
    ("count", "INTEGER", "hash(i, {n}) % 1000"),
]


def tenfold(label: str, size: int, measure: Callable[[int], float]) -> Iterator[Line]:
    small, large = measure(size), measure(size * 10)
    yield label.format(size), small, ""
    yield label.format(size * 10), large, f"{large / small:.1f} times the time"


def wide_entities(work: Path, entities: int, width: int, seed: int) -> float:
    folder, file = run.project(work, with_customers=False), work / f"wide-{width}.csv"
    columns = [(f"c{n}_{COLUMNS[n % 5][0]}", *COLUMNS[n % 5][1:]) for n in range(width)]
    items = (f"{sql.format(n=seed + n)} as {name}" for n, (name, _, sql) in enumerate(columns))
    duckdb.sql(f"select {', '.join(items)} from range(1000) t(i)").write_csv(str(file))
    fields = [{"name": name, "field_type": kind} for name, kind, _ in columns]
    for name in (f"entity_{number}" for number in range(entities)):
        text = yaml.safe_dump({"entity_name": name, "export": True, "fields": fields})
        (folder / f"dbt_project/entities/{name}.yml").write_text(text)
        run.land(folder, file, entity=name)
    return run.timed(folder, "pii-assets", "run")


def text_columns(work: Path, width: int) -> run.Cost:
    """Ten rows, which cost next to nothing beside the statements for their columns."""
    folder, file = run.project(work, with_customers=False), work / f"texts-{width}.csv"
    names = ["text_id", "email", *(f"c{number}" for number in range(width - 2))]
    rows = ([str(row), f"p{row}@example.com", *"v" * (width - 2)] for row in range(10))
    file.write_text("".join(",".join(row) + "\n" for row in (names, *rows)))
    fields = [{"name": name, "field_type": "STRING"} for name in names]
    entity = {"entity_name": "texts", "primary_key": ["text_id"], "fields": fields}
    (folder / "dbt_project/entities/texts.yml").write_text(yaml.safe_dump(entity))
    run.land(folder, file, entity="texts")
    return run.measured(folder, "pii-assets", "run", PII_ASSETS_MEMORY_LIMIT="2GB")


def many_files(work: Path, count: int, seed: int) -> float:
    header, *lines = run.customers(work, 10 * count, seed).read_text().splitlines(keepends=True)
    parts = run.fresh(work / "parts")
    for number in range(count):
        (parts / f"{number}.csv").write_text(header + "".join(lines[number::count]))
    return run.product(work, *parts.iterdir())


def shapes(work: Path, seed: int) -> Iterator[Line]:
    yield "5 entities of 30 columns", wide_entities(work, 5, 30, seed), ""
    fifty = partial(wide_entities, work, 50, 30, seed)
    yield from run.beside_release(work, "50 entities of 30 columns", fifty)
    load = ("dagster", "definitions", "validate", "-f", "definitions.py")
    yield "loading their Dagster definitions", run.timed(work / "project", *load), ""
    yield from tenfold("one entity of {} columns", 50, lambda n: wide_entities(work, 1, n, seed))
    for width in (1000, 2000):
        cost = text_columns(work, width)
        yield f"ten rows of {width:,} text columns", cost.seconds, f"{cost.peak_gb:.2f} GB at most"
    yield from tenfold("{:,} files in a day", 200, lambda n: many_files(work, n, seed))


def scan(work: Path, rows: int, seed: int) -> run.Cost:
    return run.measured(work, "pii-assets", "scan", run.customers(work, rows, seed), fine=1)


def add(work: Path, rows: int, seed: int) -> run.Cost:
    folder = run.project(work, with_customers=False)
    return run.measured(folder, "pii-assets", "add", run.customers(work, rows, seed))


def commands(work: Path, seed: int) -> Iterator[Line]:
    million = 1_000_000
    yield from run.beside_release(
        work, f"add, {million:,} rows", lambda: add(work, million, seed).seconds
    )
    for command in (scan, add):
        for rows in (100_000, million, 10 * million):
            cost = command(work, rows, seed)
            yield (
                f"{command.__name__}, {rows:,} rows",
                cost.seconds,
                f"{cost.peak_gb:.2f} GB at most",
            )


def erasure(work: Path, seed: int) -> Iterator[Line]:
    def erase(rows: int, field: str = "customer_id") -> float:
        file = run.customers(work, rows, seed)
        with file.open(newline="", encoding="utf-8") as lines:
            value = next(csv.DictReader(lines))[field]
        run.product(work, file)
        return run.timed(work / "project", "pii-assets", "erase", field, value, "--yes")

    yield "erase by customer_id, 100,000 rows", erase(100_000), ""
    for field in ("customer_id", "email"):
        label = f"erase by {field}, 1,000,000 rows"
        yield from run.beside_release(work, label, partial(erase, 1_000_000, field))


def converted(file: Path, suffix: str) -> Path:
    target = file.with_suffix(suffix)
    if suffix == ".xlsx":
        with file.open(newline="") as rows, xlsxwriter.Workbook(target) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(csv.reader(rows)):
                sheet.write_row(number, 0, row)
    else:
        options = {".json": "json, array", ".jsonl": "json", ".parquet": "parquet"}[suffix]
        source = f"from read_csv('{file}', all_varchar = true)"
        duckdb.execute(f"copy ({source}) to '{target}' (format {options})")
    return target


def formats(work: Path, seed: int) -> Iterator[Line]:
    sizes = {".json": 100_000, ".jsonl": 100_000, ".parquet": 100_000, ".xlsx": 20_000}
    for suffix, size in sizes.items():

        def measure(rows: int, suffix: str = suffix) -> float:
            return run.product(work, converted(run.customers(work, rows, seed), suffix))

        yield from tenfold(f"run, {{:,}} rows of {suffix}", size, measure)


def untidy(work: Path, seed: int) -> Iterator[Line]:
    def measure(rows: int) -> float:
        file = work / "untidy.csv"
        file.unlink(missing_ok=True)
        duckdb.sql(
            f"""
            select * replace (
                customer_id[2:] as customer_id,
                'van der ' || last_name as last_name,
                strftime(date_of_birth::date, '%m/%d/%Y') as date_of_birth,
                case hash(email) % 10
                    when 0 then 'Spoke to ' || first_name || ' about the invoice'
                    when 1 then 'Call back on ' || phone || ' after five'
                    when 2 then 'Parcel left at ' || address || ', next door'
                    when 3 then 'Write to ' || email || ' please'
                    else notes
                end as notes
            )
            from read_csv('{run.customers(work, rows, seed)}', all_varchar = true)
            """
        ).write_csv(str(file))
        return run.product(work, file)

    for rows in (100_000, 1_000_000):
        tidy, taken = run.product(work, run.customers(work, rows, seed)), measure(rows)
        yield f"run, {rows:,} tidy rows", tidy, ""
        yield f"run, {rows:,} untidy rows", taken, f"{taken / tidy:.2f} times the tidy file's time"
