"""Measure `scan` on labelled tables: python benchmarks/columns.py LABELS_CSV TABLES_FOLDER.

The labels have the columns `table` (a file name less its ending), `column` and `pii_type`: a kind,
NONE, or UNSURE, which is not scored. A column is found if `scan` gives it a mask, even one for
review.
"""

import argparse
import csv
import tempfile
from collections import Counter
from pathlib import Path

from pii_assets.discovery.cell_table import flattened
from pii_assets.discovery.findings import scan_file
from pii_assets.discovery.survey import RECORDS, read_records
from pii_assets.reading import ReadOptions
from pii_assets.schema.paths import ELEMENT, path_of
from pii_assets.warehouse.local import connect, write_file

REVIEW = "a column to review"


def kinds_of(file: Path) -> dict[str, str | None]:
    return {c.name: c.verdict.kind or (c.mask and REVIEW) for c in scan_file(file).columns}


def kinds_without_headers(file: Path) -> dict[str, str | None]:
    """The same values under the headers c0, c1..., less those in arrays."""
    with connect() as db, tempfile.TemporaryDirectory() as scratch:
        columns = read_records(db, file, ReadOptions()).columns
        paths = [tuple(path) for path in columns if ELEMENT not in path]
        copy = Path(scratch, "copy.parquet")
        write_file(db, flattened(RECORDS, paths), copy)
        return dict(zip(map(path_of, paths), kinds_of(copy).values(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--blind", action="store_true", help="judge by the values alone")
    arguments = parser.parse_args()
    with arguments.labels.open(encoding="utf-8", newline="") as file:
        labels = [row for row in csv.DictReader(file) if row["pii_type"] != "UNSURE"]
    tables = {row["table"] for row in labels}
    judge = kinds_without_headers if arguments.blind else kinds_of
    found = {file.stem: judge(file) for file in arguments.tables.iterdir() if file.stem in tables}

    counts: Counter[str] = Counter()
    for row in labels:
        kind, label = found[row["table"]].get(row["column"]), row["pii_type"]
        if label == "NONE":
            outcome = "false alarm" if kind else "left alone"
        else:
            outcome = (
                "missed" if not kind else "found" if kind == label else "found as another kind"
            )
        counts[outcome] += 1
        if outcome not in ("found", "left alone"):
            print(f"{outcome}: {row['table']}.{row['column']} is {label}, reported as {kind}")
    hits = counts["found"] + counts["found as another kind"]
    personal, reported = hits + counts["missed"], hits + counts["false alarm"]
    print(f"\n{len(tables)} tables, {len(labels)} scored columns")
    print(f"recall {hits / personal:.1%} ({hits}/{personal})")
    print(f"precision {hits / reported:.1%} ({hits}/{reported})")
    reviewed = sum(found[row["table"]].get(row["column"]) == REVIEW for row in labels)
    print(f"masked only for review, and counted as found or as false alarms: {reviewed}")


if __name__ == "__main__":
    main()
