"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

import duckdb
from duckdb.sqltypes import VARCHAR, DuckDBPyType

from pii_assets.reading.contract import (
    MAX_NESTING,
    MAX_RECORD_BYTES,
    RECORD_TOO_LARGE,
    TOO_DEEP,
    UnreadableFile,
)
from pii_assets.reading.exact_numbers import NOT_FINITE, quote_numbers
from pii_assets.reading.header import unique_names
from pii_assets.reading.json_paths import find_paths
from pii_assets.reading.target import Target, literal
from pii_assets.reading.text import exact_path

_CONTROL = r"[\x00-\x08\x0e-\x1f]"


def read_parquet(target: Target, path: Path) -> tuple[int, list[list[str]]]:
    source = f"read_parquet({exact_path(path)}, hive_partitioning = false)"
    schema = target.db.sql(f"from {source}")
    names, types = unique_names(schema.columns), schema.types
    all_types = " ".join(map(str, types))
    pairs = ", ".join(
        f"{literal(name)}: ({_decoded(f'#{position}', kind)})::{_exact_type(kind)}"
        for position, (name, kind) in enumerate(zip(names, types, strict=True), 1)
    )
    query = f"select to_json({{{pairs}}})::varchar as content from {source}"
    if "DOUBLE" in all_types:
        _refuse_wide_decimals(target, path)
        query = f"select {quote_numbers('content', NOT_FINITE)} as content from ({query})"
    with _in_utc(target) if "TIME ZONE" in all_types else nullcontext():
        records = target.append(query)
    if records and any(mark in all_types for mark in ("[", "STRUCT", "MAP", "JSON", "VARIANT")):
        return records, find_paths(target)
    if (
        records
        and target.one(f"select max(strlen(content)) from {target.rows}")[0] > MAX_RECORD_BYTES
    ):
        raise UnreadableFile(RECORD_TOO_LARGE)
    return records, [[name] for name in names]


def _decoded(value: str, kind: DuckDBPyType, depth: int = 1) -> str:
    """SQL that reads bytes as the text they spell, since some writers do not mark their strings."""
    if depth > MAX_NESTING:
        raise UnreadableFile(TOO_DEEP)
    if "BLOB" not in str(kind):
        return value
    if kind.id == "blob":
        text = f"try(decode({value}))"
        return f"if(not regexp_matches({text}, '{_CONTROL}'), {text}, {value}::varchar)"
    if kind.id not in ("list", "struct", "map"):
        return value
    parts = {name: cast(DuckDBPyType, part) for name, part in kind.children}
    if kind.id == "map":
        entries = duckdb.list_type(duckdb.struct_type(parts))
        return f"map_from_entries({_decoded(f'map_entries({value})', entries, depth)})"
    if kind.id == "list":
        item = f"item_{depth}"
        return (
            f"list_transform({value}, lambda {item}: {_decoded(item, parts['child'], depth + 1)})"
        )
    pairs = ", ".join(
        f"{literal(name)}: {_decoded(f'struct_extract_at({value}, {place})', part, depth + 1)}"
        for place, (name, part) in enumerate(parts.items(), 1)
    )
    return f"case when {value} is not null then {{{pairs}}} end"


def _exact_type(kind: DuckDBPyType, depth: int = 1) -> DuckDBPyType:
    """The type with text in place of bytes, and of the numbers that a double would change."""
    if depth > MAX_NESTING:
        raise UnreadableFile(TOO_DEEP)
    if kind.id in ("blob", "float") or (
        kind.id == "decimal" and cast(int, kind.children[0][1]) > 15
    ):
        return VARCHAR
    if kind.id not in ("list", "struct", "map"):
        return kind
    parts = {name: _exact_type(cast(DuckDBPyType, part), depth + 1) for name, part in kind.children}
    if kind.id == "struct":
        return duckdb.struct_type(parts)
    if kind.id == "map":
        return duckdb.map_type(parts["key"], parts["value"])
    return duckdb.list_type(parts["child"])


def _refuse_wide_decimals(target: Target, path: Path) -> None:
    """Refuse decimals of over 38 digits, which DuckDB would silently read as doubles."""
    widest = target.one(f"select max(precision) from parquet_schema({exact_path(path)})")[0]
    if widest and widest > 38:
        raise UnreadableFile(
            "it has a decimal column of more than 38 digits, which cannot be read exactly. "
            "Deliver that column as text or as a narrower decimal."
        )


@contextmanager
def _in_utc(target: Target) -> Iterator[None]:
    zone = target.one("select current_setting('TimeZone')")[0]
    target.db.execute("set TimeZone = 'UTC'")
    try:
        yield
    finally:
        target.db.execute(f"set TimeZone = {literal(zone)}")
