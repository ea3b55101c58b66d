"""How each text column is stored. DuckDB's own choice takes twice as long to write."""

from collections.abc import Sequence

from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_SAMPLE_ROWS = 50_000
_LONG_TEXT = 32


def declared_for(warehouse: Warehouse, columns: Sequence[Column], rows: str) -> str:
    """The columns of a table that is to hold rows like these, as `create table` takes them."""
    texts = [column for column in columns if column.type == "VARCHAR"]
    choices = [_choice(warehouse.quoted(column.name)) for column in texts]
    sample = f"(from {rows} limit {_SAMPLE_ROWS})"
    chosen = warehouse.rows(f"select {', '.join(choices)} from {sample}")[0] if texts else ()
    using = {
        column: f" using compression {name}" for column, name in zip(texts, chosen, strict=True)
    }
    return ", ".join(warehouse.declared([column]) + using.get(column, "") for column in columns)


def _choice(name: str) -> str:
    """Short texts and digests hardly shrink, unless they repeat."""
    is_prose = (
        f"avg(strlen({name})) > {_LONG_TEXT} and bool_or(regexp_matches({name}, '[^0-9a-f]'))"
    )
    return (
        f"case when approx_count_distinct({name}) * 4 < count(*) then 'dict_fsst' "
        f"when {is_prose} then 'zstd' else 'uncompressed' end"
    )
