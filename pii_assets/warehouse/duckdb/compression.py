"""How each text column is stored. DuckDB's own choice takes twice as long to write."""

from collections.abc import Sequence

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_SAMPLE_ROWS = 50_000
# Short texts and digests hardly shrink, unless they repeat.
_CHOICE = """
    case
        when approx_count_distinct(cell) * 4 < count(*) then 'dict_fsst'
        when avg(strlen(cell)) > 32 and bool_or(regexp_matches(cell, '[^0-9a-f]')) then 'zstd'
        else 'uncompressed'
    end
"""


def declared_for(warehouse: Warehouse, columns: Sequence[Column], rows: str) -> str:
    """The columns of a table that is to hold rows like these, as `create table` takes them."""
    texts = {f"c{n}": column for n, column in enumerate(columns) if column.type == "VARCHAR"}
    declared = {column: warehouse.declared([column]) for column in columns}
    if texts:
        items = ", ".join(f"{warehouse.quoted(c.name)} as {place}" for place, c in texts.items())
        chosen = warehouse.rows(
            f"select place, {_CHOICE} from (select {items} from {rows} limit {_SAMPLE_ROWS}) "
            "unpivot include nulls (cell for place in (columns(*))) group by place"
        )
        for place, compression in chosen:
            declared[texts[place]] += f" using compression {compression}"
    return ", ".join(declared.values())
