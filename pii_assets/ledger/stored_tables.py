"""What each stored table holds and was built from, which outlives its entity or model."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import BaseModel

from pii_assets.ledger.documents import Documents
from pii_assets.modelling.facts import ColumnFacts, Grain, Reach, wider
from pii_assets.modelling.terms import Terms
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import EXPORT, PII, TableId, quarantine_of, rejects_of


class StoredTable(BaseModel):
    columns: list[ColumnFacts] = []
    inputs: dict[str, Reach] = {}
    grain: Grain = Grain()
    """Stored only for a hand-written model."""
    terms: Terms | None = None
    """None for a table that was last built in format 1."""
    read_by_macros: str = ""
    """Of a model: the fingerprint of the rows that its macros read when it was last compiled."""
    searched_by: str = ""
    """For a lake table: a fingerprint of the keys and links by which erasure last searched it."""
    has_quarantine: bool = False


class StoredTables:
    def __init__(self, warehouse: Warehouse) -> None:
        self._documents = Documents(warehouse, "_tables", StoredTable)

    def __iter__(self) -> Iterator[TableId]:
        return map(TableId.named, list(self._documents.all))

    def __contains__(self, table: TableId) -> bool:
        return str(table) in self._documents.all

    def __getitem__(self, table: TableId) -> StoredTable:
        return self._documents.all.get(str(table)) or StoredTable()

    def with_copies(self) -> list[TableId]:
        """Each table in the warehouse, with the quarantines and the rejects."""
        tables = [table for table in self if table.layer != EXPORT]
        quarantines = [quarantine_of(table) for table in tables if self[table].has_quarantine]
        return [*tables, *quarantines, *(rejects_of(t.name) for t in tables if t.layer == PII)]

    def inputs_of(self, table: TableId) -> dict[TableId, Reach]:
        return {TableId.named(name): reach for name, reach in self[table].inputs.items()}

    def after_build(
        self,
        table: TableId,
        columns: Sequence[ColumnFacts],
        inputs: Mapping[TableId, Reach],
        grain: Grain,
        terms: Terms,
        *,
        whole: bool,
    ) -> StoredTable:
        """What to `save` of a table that is built with these columns and inputs.

        Unless the `whole` table was built, its earlier inputs are kept too, for the other days.
        """
        reaches = {} if whole else dict(self[table].inputs)
        for source, reach in inputs.items():
            reaches[str(source)] = wider(reach, reaches.get(str(source), reach))
        changes = {"columns": list(columns), "inputs": reaches, "grain": grain, "terms": terms}
        return self[table].model_copy(update=changes)

    def update(self, table: TableId, **changes: object) -> None:
        self.save({table: self[table].model_copy(update=changes)})

    def save(self, tables: Mapping[TableId, StoredTable | None]) -> None:
        self._documents.save({str(table): stored for table, stored in tables.items()})
