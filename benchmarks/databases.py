"""The benchmark's job from PostgreSQL and from CSV, and its load beside dlt's.

python -m benchmarks.databases [ROWS] [--turns N] [--memory-limit 2GB] [--dlt PYTHON]
"""

import argparse
import random
import sys
import tempfile
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from statistics import median

import duckdb

from benchmarks import contenders as run
from tests.database_servers import Server, postgres

TABLE = """
    create table customers (
        customer_id text, first_name text, last_name text, email text, phone text, ssn text,
        date_of_birth date, address text, postal_code text, annual_income integer, region text,
        status text, notes text
    )
"""


def fill(server: Server, file: Path) -> None:
    server.execute(TABLE)
    with server.engine.connect() as connection, file.open("rb") as rows:
        cursor = connection.connection.driver_connection.cursor()
        with cursor.copy("copy customers from stdin (format csv, header)") as copy:
            while chunk := rows.read(2**20):
                copy.write(chunk)
    server.execute("vacuum analyze customers", "checkpoint")


def product(
    work: Path, source: Path | Server, rows: int, *, load_only: bool = False, **variables: str
) -> run.Cost:
    folder = run.project(work, parsed=False)
    if isinstance(source, Path):
        run.land(folder, source)
    else:
        with (folder / "dbt_project/entities/customers.yml").open("a") as entity:
            entity.write("connection: app\nsource_table: customers\n")
        variables["PII_ASSETS_CONNECTION_APP"] = source.url
    run.timed(folder, "pii-assets", "status")  # dbt's first parse
    load = ["dagster", "asset", "materialize", "-f", "definitions.py"]
    load += ["--select", "datalake/customers", "--partition", datetime.now(UTC).date()]
    cost = run.measured(folder, *(load if load_only else ["pii-assets", "run"]), **variables)
    layer = "datalake" if load_only else "datapool"
    check_count(folder / f"warehouse/prod/{layer}.duckdb", "customers", rows)
    return cost


def dlt(work: Path, server: Server, rows: int, python: Path, backend: str) -> run.Cost:
    folder, script = run.fresh(work / "dlt"), Path(__file__).with_name("dlt_load.py")
    url = server.url.replace("postgresql:", "postgresql+psycopg2:")
    cost = run.measured(folder, python.absolute(), script, backend, SOURCE_URL=url)
    check_count(folder / "copy.duckdb", "copy_dataset.customers", rows)
    return cost


def check_count(file: Path, table: str, rows: int) -> None:
    with duckdb.connect(file, read_only=True) as db:
        if db.execute(f"select count(*) from {table}").fetchall() != [(rows,)]:
            sys.exit(f"{file} lacks rows.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--memory-limit", default="")
    parser.add_argument("--dlt", type=Path, help="a Python that has dlt: see docs/speed.md")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, postgres() as server:
        work, rows = Path(folder), options.rows
        file = run.customers(work, rows, random.randrange(10**6))
        fill(server, file)
        ours = partial(product, work, rows=rows, PII_ASSETS_MEMORY_LIMIT=options.memory_limit)
        jobs = {
            "whole job, from CSV": partial(ours, file),
            "whole job, from PostgreSQL": partial(ours, server),
            "load only, launched from Dagster": partial(ours, server, load_only=True),
        }
        for backend in ("connectorx", "pyarrow") if options.dlt else ():
            job = partial(dlt, work, server, rows, options.dlt, backend)
            jobs[f"load only, dlt with {backend}"] = job
        # In turns, so that a slow spell of the machine falls on all.
        turns = [[job() for job in jobs.values()] for _ in range(options.turns)]
    costs = [list(map(median, zip(*each, strict=True))) for each in zip(*turns, strict=True)]
    for name, (seconds, cpu, peak) in zip(jobs, costs, strict=True):
        print(f"{rows:,} rows: {name:<36}{seconds:8.2f} s {cpu:8.2f} s of CPU {peak:6.2f} GB")
    print(f"PostgreSQL takes {costs[1][0] / costs[0][0]:.2f} times as long as CSV.")


if __name__ == "__main__":
    main()
