"""A database's table, as its catalogue describes it."""

import csv
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from sqlalchemy.types import TypeEngine


class TableName(NamedTuple):
    schema: str | None
    name: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """`customers`, `sales.customers`, or `"v1.2".customers` for a part with a dot in it."""
        *schema, name = next(csv.reader([text], delimiter="."), None) or [""]
        return cls(".".join(schema) or None, name)

    def __str__(self) -> str:
        return ".".join(in_quotes(p) if {".", '"'} & set(p) else p for p in self if p)


def in_quotes(text: str, quote: str = '"') -> str:
    return quote + text.replace(quote, quote * 2) + quote


@dataclass(frozen=True)
class SourceColumn:
    name: str
    type: "TypeEngine[object]"
    comment: str
    is_json: bool
    """It is read as JSON, as arrays are too."""
    respelled: str = ""
    """SQL for a foreign key of the row `t`, in the spelling of the key that it points at."""


@dataclass(frozen=True)
class DatabaseTable:
    name: TableName
    columns: list[SourceColumn]

    def column(self, name: str) -> SourceColumn | None:
        alike = [column for column in self.columns if column.name.lower() == name.lower()]
        return min(alike, key=lambda column: column.name != name, default=None)
