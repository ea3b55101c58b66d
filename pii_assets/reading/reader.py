"""Pick the reader for a file, and keep whatever goes wrong free of its content."""

import csv
import gzip
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pii_assets.reading.contract import (
    DAMAGED,
    NOT_DECODABLE,
    FileProfile,
    ReadOptions,
    ReadOutOfMemory,
    UnreadableFile,
)
from pii_assets.reading.conventions import find_signs
from pii_assets.reading.target import Target

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt")
_JSON_LINES = (".jsonl", ".ndjson")
_PARQUET = (".parquet", ".pq")
_EXCEL = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def create_records_table(db: "DuckDBPyConnection", table: str) -> None:
    db.execute(
        f"create or replace table {table} "
        "(file_id integer, content varchar, problem varchar, envelope varchar)"
    )


def read_file(
    db: "DuckDBPyConnection", path: Path, options: ReadOptions, table: str, file_id: int
) -> FileProfile:
    """Append the file's records to `table` in file order. A file that fails leaves no rows."""
    import duckdb

    target = Target(db, table, file_id)
    failure = UnreadableFile
    try:
        return _read(target, path, options)
    except UnreadableFile as error:
        failure, cause = type(error), str(error)
    except UnicodeError:
        cause = NOT_DECODABLE
    except duckdb.OutOfMemoryException:
        failure = ReadOutOfMemory
        cause = "reading it needs more memory than is allowed. Split it, or allow more memory."
    except (duckdb.InterruptException, duckdb.FatalException):
        raise
    except (duckdb.Error, csv.Error, EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error):
        cause = DAMAGED
    except OSError as error:
        cause = f"the system reports: {error.strerror}. Fix that and run again."
    with suppress(duckdb.TransactionException):
        target.clear()
    # Raised out here, so that the original error, which may quote a line, is not attached.
    raise failure(cause)


def has_known_format(name: str) -> bool:
    text = (*_DELIMITED, ".json", *_JSON_LINES)
    name = name.lower()
    return name.removesuffix(".gz").endswith(text) or name.endswith(_PARQUET + _EXCEL)


def has_header_row(path: Path) -> bool:
    """Whether the format takes its column names from a row, which could be a record."""
    return path.name.lower().removesuffix(".gz").endswith(_DELIMITED + _EXCEL)


def sheet_names(path: Path) -> list[str]:
    """A workbook's sheets, the hidden ones too. Other formats have none."""
    if not path.name.lower().endswith(_EXCEL):
        return []
    from pii_assets.reading.excel import worksheet_names

    return worksheet_names(path)


def _read(target: Target, path: Path, options: ReadOptions) -> FileProfile:
    # These load DuckDB, which a run with nothing new to read does without.
    from pii_assets.reading.delimited import read_delimited
    from pii_assets.reading.excel import read_excel
    from pii_assets.reading.json_files import read_json
    from pii_assets.reading.parquet import read_parquet

    name = path.name.lower()
    text_name = name.removesuffix(".gz")
    tabular = not text_name.endswith((".json", *_JSON_LINES))
    if path.stat().st_size == 0:
        return FileProfile(0, [], tabular, {})
    if not tabular:
        is_lines = text_name.endswith(_JSON_LINES)
        profile = FileProfile(*read_json(target, path, options, is_lines), tabular, {})
    elif text_name.endswith(_DELIMITED):
        profile = read_delimited(target, path, options)
    elif name.endswith(_PARQUET):
        profile = FileProfile(*read_parquet(target, path), tabular, {})
    elif name.endswith(_EXCEL):
        profile = read_excel(target, path, options)
    else:
        raise UnreadableFile(
            "its name does not end in a known format. Deliver .csv, .tsv, .json or .jsonl "
            "(each also as .gz), .parquet or .xlsx, plain or in a .zip or .gpg."
        )
    return replace(profile, signs=find_signs(target, profile.records, profile.columns))
