"""Which datapool columns are harmless one by one, but together may single a person out."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from pii_assets.catalogue import words_of
from pii_assets.schema.headings import ROLES, vocabulary
from pii_assets.schema.published import PublishedColumn

K = Annotated[int, Field(ge=2)]
"""The fewest people who may share a combination of values in an export."""

_TRAITS = vocabulary("""
    age birthyear yearbirth yob gender sex marital nationality citizenship city town village
    municipality borough district county province region state country zip postcode postal fips
    alter geschlecht stadt ort wohnort bundesland land sexe ville pays edad sexo genero ciudad
    provincia pais
""")
_QUALIFIERS = vocabulary("""
    of in at name code iso group band range bracket bucket status years home residence
    address billing shipping mailing birth
""")


def is_quasi_name(name: str) -> bool:
    """Whether a name means a quasi-identifier: `billing_city` does, `order_state` does not."""
    words = words_of(name)
    whole = "".join(word for word in words if word != "of")
    core = "".join(word for word in words if word not in _QUALIFIERS and word not in ROLES)
    return whole in _TRAITS or core in _TRAITS


def quasi_columns(columns: Sequence[PublishedColumn], named: list[str] | None) -> list[str]:
    """The quasi-identifiers: found by name and mask, or else the `named` columns and fields.

    A named one brings the other columns of its field that show as much.
    """
    if named is None:
        return [column.name for column in columns if _is_quasi(column)]
    fields = set()
    for name in named:
        found = [c for c in columns if c.name == name] or [
            c for c in columns if c.field.name == name and _shows_a_part(c)
        ]
        if not found:
            raise ValueError(
                f"`quasi_identifiers` names {name}, which is no column of the datapool table; "
                f"choose from {', '.join(column.name for column in columns)}"
            )
        fields |= {column.field.name for column in found if not column.expression}
    return [
        c.name for c in columns if c.name in named or (c.field.name in fields and _shows_a_part(c))
    ]


def _is_quasi(column: PublishedColumn) -> bool:
    if column.treatment:
        return column.treatment.rules.quasi
    is_derived = _shows_a_part(column) and any(map(is_quasi_name, column.field.source_names))
    return is_derived or is_quasi_name(column.name)


def _shows_a_part(column: PublishedColumn) -> bool:
    """Whether a column shows part of its field. For an expression, the gate's lineage decides."""
    if column.treatment:
        return column.treatment.rules.quasi
    return not column.expression
