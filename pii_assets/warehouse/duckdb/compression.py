"""How each text column is stored. DuckDB's own choice takes twice as long to write."""

from collections.abc import Sequence

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_SAMPLE_ROWS = 50_000
# Short texts and digests hardly shrink, unless they repeat.
_CHOICE = """
    case
        when approx_count_distinct(columns(*)) * 4 < count(*) then 'dict_fsst'
        when avg(strlen(columns(*))) > 32 and bool_or(regexp_matches(columns(*), '[^0-9a-f]'))
            then 'zstd'
        else 'uncompressed'
    end
"""


def declared_for(warehouse: Warehouse, columns: Sequence[Column], rows: str) -> str:
    """The columns of a table that is to hold rows like these, as `create table` takes them."""
    declared = {column: warehouse.declared([column]) for column in columns}
    if texts := [column for column in columns if column.type == "VARCHAR"]:
        names = ", ".join(warehouse.quoted(column.name) for column in texts)
        sample = f"select {names} from {rows} limit {_SAMPLE_ROWS}"
        [chosen] = warehouse.rows(f"select {_CHOICE} from ({sample})")
        for column, compression in zip(texts, chosen, strict=True):
            declared[column] += f" using compression {compression}"
    return ", ".join(declared.values())
