"""Read a delivered file, which may be encrypted or an archive of several, as one table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pii_assets.ingest.name_times import in_order_of_times
from pii_assets.reading import FileProfile, ReadOptions, UnreadableFile, read_file
from pii_assets.redaction import redact_path
from pii_assets.storage.archives import Member
from pii_assets.storage.base import checksum_of

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_CHOOSE = "Name the ones to read with `members` in the entity file."


def read_members(
    db: "DuckDBPyConnection",
    members: Sequence[Member],
    options: ReadOptions,
    table: str,
    file_id: int,
) -> FileProfile:
    """Append their records to `table`. As among a day's files, a content is read only once."""
    whole, ends = None, []
    for member in in_order_of_times(_distinct(members), lambda member: member.name):
        try:
            part = read_file(db, member.path, options, table, file_id)
            whole = _joined(whole, part) if whole else part
            ends.append(whole.records)
        except UnreadableFile as error:
            if not member.name:
                raise
            db.execute(f"delete from {table} where file_id = {file_id}")
            hint = f" {_CHOOSE}" * (len(members) > 1)
            raise type(error)(f"its member {redact_path(member.name)}: {error}{hint}") from None
    assert whole
    return replace(whole, member_ends=tuple(ends)) if len(ends) > 1 else whole


def _distinct(members: Sequence[Member]) -> list[Member]:
    if len(members) == 1:
        return list(members)
    return list({checksum_of(member.path): member for member in members}.values())


def _joined(first: FileProfile, second: FileProfile) -> FileProfile:
    if not (first.columns and second.columns):
        either = first if first.columns else second
        return replace(either, records=first.records + second.records)
    added = [column for column in second.columns if column not in first.columns]
    # The checks on headers see one list of columns, so a table's parts must not differ in theirs.
    if first.tabular != second.tabular or (
        first.tabular and sorted(first.columns) != sorted(second.columns)
    ):
        raise UnreadableFile("it has other columns than the members before it.")
    columns, signs = first.columns + added, dict(first.signs)
    for place, found in second.signs.items():
        own = columns.index(second.columns[place])
        signs[own] = sorted({*signs.get(own, []), *found})
    return replace(
        first,
        records=first.records + second.records,
        columns=columns,
        signs=signs,
        label_rows=first.label_rows + second.label_rows,
    )
