"""Read one table of a file, and judge each of its columns."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from duckdb import DuckDBPyConnection

from pii_assets import reading
from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.contents import load_contents
from pii_assets.discovery.envelopes import Envelope, find_envelope
from pii_assets.discovery.first_line import is_a_record
from pii_assets.discovery.judging import judge
from pii_assets.discovery.keyed_objects import folded_paths
from pii_assets.discovery.matches import pattern_matches
from pii_assets.discovery.verdicts import Verdict
from pii_assets.schema.headings import Heading
from pii_assets.schema.paths import Steps, array_of

RECORDS = "records"


@dataclass(frozen=True)
class Survey:
    profile: reading.FileProfile
    columns: list[Cells]
    verdicts: list[Verdict]
    envelope: Envelope
    table: CellTable


def read_records(
    db: DuckDBPyConnection, file: Path, options: reading.ReadOptions
) -> reading.FileProfile:
    if not file.is_file():
        cause = "it is a folder" if file.is_dir() else "there is no such file"
        raise reading.UnreadableFile(f"{cause}. Give the path of a file.")
    reading.create_records_table(db, RECORDS)
    return reading.read_file(db, file, options, RECORDS, 1)


def survey(
    db: DuckDBPyConnection, file: Path, options: reading.ReadOptions, *, unwrap: bool = False
) -> Survey:
    """Read a file into the table RECORDS, and judge its columns.

    `unwrap` skips a change event's envelope.
    """
    if options.label_rows is None:
        options = replace(options, label_rows="guess")
    profile = read_records(db, file, options)
    paths = [tuple(path) for path in profile.columns]
    envelope = find_envelope(db, RECORDS, paths) if unwrap else Envelope()
    table = CellTable(db, RECORDS)
    columns = measure(table, folded_paths(db, RECORDS, [*filter(envelope.keeps, paths)]))
    for cells in columns:
        cells.row = envelope.row
        cells.labels = profile.labels.get(cells.path[0], [])
    verdicts = judge(columns, file.name)
    header_is_open = options.header_row is None and reading.has_header_row(file)
    if header_is_open and is_a_record(columns, verdicts):
        raise reading.UnclearHeader(
            "its first line looks like a record, not like column names. In the entity file, set "
            "`header_row: 0` if there is no header, or `header_row: 1` if that line is one."
        )
    return Survey(profile, columns, verdicts, envelope, table)


def measure(table: CellTable, paths: Sequence[Steps]) -> list[Cells]:
    """Count and scan each column. Each array is read alone, so that a cell counts once."""
    by_array: dict[Steps, list[Steps]] = defaultdict(list)
    for path in paths:
        by_array[array_of(path)].append(path)
    measured = {}
    for group in by_array.values():
        columns, kinds = table.load(group), [Heading.of(path).kind for path in group]
        matches = pattern_matches(table.db, table.values, kinds)
        for place, cells in enumerate(columns):
            cells.matches = matches[place]
            cells.contents = load_contents(table, place, cells)
            measured[cells.path] = cells
    return [measured[path] for path in paths]
