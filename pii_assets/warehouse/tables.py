"""The names of layers, tables and columns."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

LAKE = "datalake"
PII = "datapool_pii"
POOL = "datapool"
MARTS = "datamarts"
EXPORT = "export"
SEED = "seed"
"""No layer: the name under which lineage and Dagster know the seeds."""
SCRATCH = "scratch"
"""Restricted and short-lived: the key, and rows that have not passed the gate."""

RESTRICTED_LAYERS = (LAKE, PII)
OPEN_LAYERS = (POOL, MARTS)
LAYERS = (*RESTRICTED_LAYERS, *OPEN_LAYERS)


class TableId(NamedTuple):
    layer: str
    name: str

    def __str__(self) -> str:
        return f"{self.layer}.{self.name}"

    @classmethod
    def named(cls, text: str) -> "TableId":
        return cls(*text.split(".", 1))

    def asset_path(self, env: str) -> list[str]:
        """Its asset key. The prefix keeps environments apart that share one Dagster instance."""
        return [*self] if env == "prod" else [env, *self]


Days = dict[TableId, set[date]]
KEY_TABLE = TableId(SCRATCH, "pii_key")


def rejects_of(entity: str) -> TableId:
    return TableId(PII, f"{entity}_rejects")


def current_view_of(entity: str) -> TableId:
    return TableId(POOL, f"{entity}_current")


def quarantine_of(table: TableId) -> TableId:
    """The restricted copy of the days on which one of the table's columns has been emptied."""
    return TableId(PII, f"_quarantine_{table.layer}_{table.name}")


class Stamp(NamedTuple):
    """How far a layer's file has followed the ledger, in the ledger's own times."""

    needs: int = 0
    """The ledger had got this far before the file's last change."""
    covers: int = 0
    """The file has every change that was recorded up to here."""


class Column(NamedTuple):
    name: str
    type: str
    """In the warehouse's own words."""

    @property
    def is_nested(self) -> bool:
        return self.type.endswith("]") or self.type.startswith(("STRUCT", "ARRAY", "MAP", "JSON"))

    @property
    def family(self) -> str:
        """`text`, `number`, `date` or `other`, whichever warehouse named the type."""
        base = self.type.upper().split("(")[0]
        if self.type.endswith(("]", ">")):
            return "other"
        if base in ("VARCHAR", "STRING", "ENUM"):
            return "text"
        if base.startswith(("DATE", "TIMESTAMP")):
            return "date"
        numbers = ("INT", "INTEGER", "INT64", "DECIMAL", "NUMERIC", "DOUBLE", "FLOAT", "FLOAT64")
        return "number" if base.endswith(numbers) else "other"


class OutsideTable(NamedTuple):
    relation: str
    columns: list[Column]
    partitions: dict[date | None, str] | None = None
    """A mark of each day that changes with its rows, if that is known without reading them."""


@dataclass(frozen=True)
class Labels:
    """What a table says of itself in the warehouse, in dbt docs and in Dagster."""

    comment: str
    properties: dict[str, str]
    column_comments: dict[str, str] = field(default_factory=dict)
    raw_columns: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The kind and risk of each column that holds readable PII."""
