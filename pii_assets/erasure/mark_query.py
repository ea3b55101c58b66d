"""The SQL that finds marked rows: from texts to typed values, identifiers' values and tokens."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from pii_assets.erasure.identifiers import Identifier
from pii_assets.erasure.places import Place
from pii_assets.warehouse.base import Warehouse

SEPARATOR = "\x1f"
"""Between the values of a key that has several fields."""
Item = TypeVar("Item")


class MarkQuery:
    def __init__(
        self,
        warehouse: Warehouse,
        place: Place,
        matching: Sequence[Identifier],
        telling: Sequence[Identifier],
    ) -> None:
        self._warehouse = warehouse
        self._place = place
        self.has_records = bool(place.records)
        self._ids = ["ingest_date", "_arrival", "_record"] if self.has_records else ["ingest_date"]
        read = [*matching, *telling]
        self.texts = _numbered("_text", place.texts)
        self._typed = _numbered("_typed", (part for item in read for part in _parts(item)))
        self.values = _numbered("_value", read)
        self.tokens = _numbered("_token", matching)
        self.columns = [
            *self._ids,
            *self.texts.values(),
            *self.values.values(),
            *self.tokens.values(),
        ]

    def counting_marked(self, token_of: Callable[[str], object], marks: str) -> str:
        """Gives a count and then `columns`. `marks` is a relation of scopes and tokens."""
        literal, columns = self._warehouse.literal, ", ".join(self.columns)
        is_marked = " or ".join(
            f"{column} in (select token from {marks} where scope = {literal(item.scope)})"
            for item, column in self.tokens.items()
        )
        rows = self._rows(token_of)
        return f"select count(*), {columns} from {rows} where {is_marked} group by {columns}"

    def _rows(self, token_of: Callable[[str], object]) -> str:
        """Each step is a select of its own, since the macros repeat their argument many times."""
        read_as = self._warehouse.macros.read_as
        hints = ["_day_first", "_decimal_comma"] if self.has_records else []
        texts = [f"{self._place.texts[field]} as {name}" for field, name in self.texts.items()]
        typed = [
            f"{read_as(self.texts[field], field_type, *hints)} as {name}"
            for (field, field_type), name in self._typed.items()
        ]
        values = [f"{self._value(item)} as {name}" for item, name in self.values.items()]
        tokens = [f"{token_of(self.values[item])} as {name}" for item, name in self.tokens.items()]
        rows = f"(select {', '.join([*self._ids, *hints, *texts])} from {self._place.rows})"
        for step in (typed, values, tokens):
            rows = f"(select *, {', '.join(step)} from {rows})"
        return rows

    def _value(self, identifier: Identifier) -> str:
        """Each field as its type writes it, or as it came if it does not fit the type."""
        as_text = self._warehouse.macros.sql_text
        joined = f" || chr({ord(SEPARATOR)}) || ".join(
            f"coalesce({as_text(self._typed[field, field_type])}, {self.texts[field]})"
            for field, field_type in _parts(identifier)
        )
        empty = [f"{self.texts[f]} is null" for f in identifier.unless if f in self.texts]
        return f"if({' and '.join(empty)}, {joined}, null)" if empty else joined


def _parts(identifier: Identifier) -> Iterable[tuple[str, str]]:
    return zip(identifier.fields, identifier.types, strict=True)


def _numbered(prefix: str, items: Iterable[Item]) -> dict[Item, str]:
    """A column's name for each distinct item."""
    return {item: f"{prefix}_{number}" for number, item in enumerate(dict.fromkeys(items))}
