"""Time the scan and SCRUB's patterns on made-up cells: python benchmarks/scan_speed.py."""

import time

import duckdb

from pii_assets.macros import macros_for

ROWS = 1_000_000
# Each is a SQL expression of the row's number, so that no two cells are equal.
CELLS = {
    "prose with dates and prices": "'Order ' || i || ' of 2026-12-01 came to 1,234.50, thanks'",
    "SHA-256 tokens": "sha256(i::varchar)",
    "random base64 tokens": "to_base64(unhex(sha256(i::varchar)))",
    "JSON with harmless keys": """'{"id":' || i || ',"items":[{"name":"Boot"}],"paid":true}'""",
    "a curly apostrophe": "'It\u2019s order ' || i || ' of 2026-12-01'",
    "a URL with an escape": "'https://shop.example/?q=red%20shoes&page=' || i",
    "an email": "'write to a' || i || '@example.com please'",
    "a phone in a sentence": "'call 415-555-0134 about ' || i",
}


def cpu_seconds(database: duckdb.DuckDBPyConnection, query: str) -> float:
    start = time.process_time()
    database.sql(query).fetchall()
    return time.process_time() - start


def main() -> None:
    macros, database = macros_for("duckdb"), duckdb.connect(config={"threads": 1})
    queries = [
        macros.pii_scan("cells", [{"name": "cell", "type": "VARCHAR"}]),
        f"select max({macros.pii_without_patterns('cell')}) from cells",
    ]
    print("CPU seconds for the scan, and for SCRUB's patterns")
    cases = [(f"{name}, {ROWS:,} rows", cell, ROWS) for name, cell in CELLS.items()]
    for title, cell, rows in [("one clean row", "'ok'", 1), *cases]:
        database.sql(f"create or replace table cells as select {cell} cell from range({rows}) t(i)")
        print(*(f"{cpu_seconds(database, query):6.2f}" for query in queries), title)


if __name__ == "__main__":
    main()
