"""JSON documents and JSON Lines."""

import json
from pathlib import Path

import duckdb

from pii_assets.reading.contract import (
    MAX_DOCUMENT_BYTES,
    MAX_RECORD_BYTES,
    MEGABYTE,
    RECORD_TOO_LARGE,
    ReadOptions,
    UnreadableFile,
)
from pii_assets.reading.csv_rows import SIZE_LIMITS
from pii_assets.reading.json_paths import find_paths
from pii_assets.reading.json_records import append_documents, append_elements
from pii_assets.reading.target import Target
from pii_assets.reading.text import TextFile

_NOT_JSON = (
    "it is cut short, or is not valid JSON, which allows no comment, no comma before a closing "
    "bracket and no text around it. If it is still being written, run again later; otherwise "
    "mend it or have it delivered again."
)


def read_json(
    target: Target, path: Path, options: ReadOptions, named_lines: bool
) -> tuple[int, list[list[str]]]:
    file = TextFile(path, options.encoding)
    head = file.head(MEGABYTE).lstrip()
    lines = _is_lines(head, named_lines)
    # DuckDB takes an array that breaks off after a comma for a whole one.
    if file.last_character() not in "]}" and not lines:
        raise UnreadableFile(_NOT_JSON)
    if lines:
        file.count_lines()  # DuckDB drops a line that outgrows its buffer without a word
    unit = "line" if lines else "record"
    try:
        with file.source() as source:
            if lines:
                documents = _lines(source)
            else:
                documents = _documents(source, head.startswith("["), options.records is not None)
            if options.records is None:
                records = append_documents(target, documents, unit)
            else:
                records = append_elements(target, documents, unit, options.records)
    except duckdb.InvalidInputException as error:
        if "maximum_object_size" in str(error) or "Maximum line size" in str(error):
            raise UnreadableFile(_too_large(lines, options)) from None
        if "Malformed JSON" in str(error):
            raise UnreadableFile(_NOT_JSON) from None
        raise
    return records, find_paths(target) if records else []


def _is_lines(head: str, named_lines: bool) -> bool:
    """Whether a file is JSON Lines, judged by its start, since its ending is often wrong."""
    first, _, rest = head.partition("\n")
    try:
        value = json.loads(first)
    except (ValueError, RecursionError):
        return named_lines and first.strip() != "{" and not head.startswith("[")
    if not rest.strip():
        return named_lines and not isinstance(value, list)
    return named_lines or isinstance(value, dict)


def _lines(source: str) -> str:
    # DuckDB's JSON reader drops the text of a broken line, so lines are read as one-cell rows.
    return f"""
        select ordinality as place, raw
        from read_csv({source}, auto_detect = false, header = false, hive_partitioning = false,
            columns = {{raw: 'varchar'}}, delim = e'\\x1f\\x1e\\x1d', quote = '', escape = '',
            comment = '', strict_mode = false, {SIZE_LIMITS}) with ordinality
        where regexp_matches(raw, '\\S')
    """


def _documents(source: str, array: bool, wrapped: bool) -> str:
    return f"""
        select ordinality as place, json::varchar as raw
        from read_json_objects({source}, format = '{"array" if array else "unstructured"}',
            maximum_object_size = {MAX_DOCUMENT_BYTES if wrapped else MAX_RECORD_BYTES},
            hive_partitioning = false) with ordinality
    """


def _too_large(lines: bool, options: ReadOptions) -> str:
    if lines or options.records is None:
        return RECORD_TOO_LARGE
    return (
        f"the document is larger than the limit of {MAX_DOCUMENT_BYTES // MEGABYTE} MB. "
        "Deliver it in parts, or as JSON Lines or a plain array, which may be of any size."
    )
