"""Find the columns that are made from a person's name, as `kowalan01` is from Ann Kowalski."""

from pii_assets.discovery.rehearsal import Rehearsal
from pii_assets.schema.entity import EntitySchema

_LETTERS = 4
"""Fewer would match by chance."""
_ROWS_READ = 1000
_FEWEST_MATCHES = 3


def made_from_names(gate: Rehearsal, entity: EntitySchema) -> set[str]:
    """The readable fields in which most values are one word with the start of the row's name."""
    rows = gate.rows_of(entity)
    texts = [f.name for f in entity.fields if f.field_type == "STRING" and rows.has([f.name])]
    names = [name for name in texts if entity.kind_of(name) == "NAME"]
    readable = [name for name in texts if name not in entity.treatments]
    if not (names and readable):
        return set()
    whole_name = f"lower(concat_ws(' ', {', '.join(map(gate.quoted, names))}))"
    starts = rf"regexp_extract_all({whole_name}, '(\pL{{{_LETTERS}}})\pL*', 1)"
    columns = ", ".join(map(gate.quoted, readable))
    found = gate.rows(
        f"""
        select _pii_field
        from (select {starts} as _pii_starts, {columns} from {rows.table} limit {_ROWS_READ})
        unpivot (_pii_cell for _pii_field in ({columns}))
        group by _pii_field
        having count(distinct _pii_cell) filter (
            not contains(_pii_cell, ' ')
            and list_bool_or([contains(lower(_pii_cell), part) for part in _pii_starts])
        ) >= greatest({_FEWEST_MATCHES}, count(distinct _pii_cell) / 2)
        """
    )
    return {field for (field,) in found}
