"""Have DuckDB read a delimited file's rows, and keep those that do not fit, with a reason."""

import duckdb

from pii_assets.reading import backslashes
from pii_assets.reading.contract import (
    MAX_RECORD_BYTES,
    NOT_DECODABLE,
    RECORD_TOO_LARGE,
    UnreadableFile,
)
from pii_assets.reading.layout import Layout
from pii_assets.reading.target import Target, literal
from pii_assets.reading.text import TextFile

SIZE_LIMITS = f"max_line_size = {MAX_RECORD_BYTES}, buffer_size = {2 * MAX_RECORD_BYTES}"
_SCRATCH_TABLES = ("csv_rows", "csv_rejects", "csv_scans")


def read_rows(target: Target, file: TextFile, layout: Layout) -> tuple[int, int]:
    """Append a file's rows. Returns how many there are, and how many of them are broken."""
    try:
        with file.source(layout.lines_above) as source:
            return _append(target, source, layout, layout.line_end)
    except duckdb.InvalidInputException:  # DuckDB stops at mixed line ends
        with file.source(layout.lines_above, unify_lines=True) as source:
            return _append(target, source, layout, "\n")


def _append(target: Target, source: str, layout: Layout, line_end: str) -> tuple[int, int]:
    cells = [f"c{index}" for index in range(len(layout.header.names))]
    pairs = ", ".join(
        f"{literal(name)}: {cell}" for name, cell in zip(layout.header.names, cells, strict=True)
    )
    content = f"to_json({{{pairs}}})::varchar"
    if layout.escaped:
        content = backslashes.restored_sql(content)
    # The first cell nearly always shows that a row is not blank.
    used = f"case when c0 >= '!' then true else trim(concat({', '.join(cells)}), e' \\t') <> '' end"
    arguments = f"""
        {source}, auto_detect = false, hive_partitioning = false, {SIZE_LIMITS},
        header = {layout.header_row > 0},
        delim = {literal(layout.delimiter)}, quote = '"', escape = '"', comment = '',
        new_line = {line_end!r}, columns = {{{", ".join(f"{cell}: 'varchar'" for cell in cells)}}}
    """
    try:
        query = f"select {content} as content from read_csv({arguments}) where {used}"
        return target.append(query), 0
    except duckdb.InvalidInputException:
        content = f"case when {used} then {content} end"
        records = _append_with_rejects(target, content, arguments, layout)
        return records, target.one(f"select count(problem) from {target.rows}")[0]


def _append_with_rejects(target: Target, content: str, arguments: str, layout: Layout) -> int:
    """Append the rows of a file in which some do not fit the header. This is the slower way."""
    try:
        target.db.execute(
            f"""
            create temp table csv_rows as
            select {content} as content
            from read_csv({arguments}, rejects_table = 'csv_rejects', rejects_scan = 'csv_scans',
                rejects_line_size_limit = {MAX_RECORD_BYTES})
            """
        )
        raw = backslashes.restored_sql("csv_line") if layout.escaped else "csv_line"
        rejects = f"""
            select
                line + {max(layout.header_row - 1, 0)} as line,
                trim(any_value({raw}), e'\\r\\n') as raw,
                list(error_type::varchar) as errors,
                line - {min(layout.header_row, 1)} - row_number() over (order by line) as rows_above
            from csv_rejects
            group by csv_rejects.line
        """
        _refuse_lost_rows(target, rejects)
        return target.append(
            f"""
            select content, problem
            from (
                select content, null as problem, rowid as place, null as line
                from csv_rows
                where content is not null
                union all
                select to_json(raw)::varchar, 'line ' || line || case
                    when 'UNQUOTED VALUE' in errors then ' has a misplaced quote'
                    when 'MISSING COLUMNS' in errors then ' has fewer cells than the header'
                    else ' has more cells than the header' end, rows_above, line
                from ({rejects})
                where trim(raw, {literal(layout.delimiter)} || e' \\t') <> ''
            )
            order by place, line nulls last
            """
        )
    finally:
        for table in _SCRATCH_TABLES:
            target.db.execute(f"drop table if exists temp.{table}")


def _refuse_lost_rows(target: Target, rejects: str) -> None:
    """Fail where one reject may stand for many records, or cannot be kept as it came."""
    undecodable, too_large, open_quote = target.one(
        f"""
        select
            bool_or('INVALID ENCODING' in errors),
            bool_or('LINE SIZE OVER MAXIMUM' in errors),
            min(line) filter ('UNQUOTED VALUE' in errors and regexp_matches(raw, '[\\r\\n]'))
        from ({rejects})
        """
    )
    if undecodable:
        raise UnreadableFile(NOT_DECODABLE)
    if too_large:
        raise UnreadableFile(RECORD_TOO_LARGE)
    if open_quote:
        raise UnreadableFile(
            f"a quote on line {open_quote} is not closed properly, so the rows after it cannot be "
            'told apart. Close it, and write a quote inside a quoted cell as "".'
        )
