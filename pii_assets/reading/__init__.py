"""Turn a delivered file into lake rows. Knows nothing of entities, dbt or Dagster."""

from pii_assets.reading.contract import (
    NOT_A_RECORD,
    FileProfile,
    ReadOptions,
    UnclearHeader,
    UnclearLabels,
    UnreadableFile,
)
from pii_assets.reading.reader import (
    create_records_table,
    has_header_row,
    has_known_format,
    read_file,
    sheet_names,
)
from pii_assets.reading.strays import is_stray

__all__ = [
    "NOT_A_RECORD",
    "FileProfile",
    "ReadOptions",
    "UnclearHeader",
    "UnclearLabels",
    "UnreadableFile",
    "create_records_table",
    "has_header_row",
    "has_known_format",
    "is_stray",
    "read_file",
    "sheet_names",
]
