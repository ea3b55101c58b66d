"""What an erasure did. A receipt is saved before any row goes, so it is also the work list."""

import secrets
from datetime import date, datetime

from pydantic import BaseModel, Field

from pii_assets.ledger.documents import Documents
from pii_assets.phrases import counted
from pii_assets.subjects.erased_list import ErasedList, Request
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import TableId


class Change(BaseModel):
    """What becomes of one table."""

    rows: int = 0
    days: set[date] = set()
    """Where those rows are."""
    stale: set[date] = set()
    """Days to build again, since they were built from the person."""
    remade: set[date] | None = None
    """The stale days that were built again. None until that has been tried."""
    rows_before: int = 0
    """What an export, or a model in which the person cannot be found, held on those days."""
    is_traced: bool = False
    """Whether the person's own rows can be deleted, even if a stale day fails to build."""
    kept_because: str = ""

    @property
    def treatment(self) -> str:
        if self.kept_because:
            return f"kept: {self.kept_because}"
        parts = [("removed from {}", self.days), ("{} to make again", self.stale)]
        if self.remade is not None:
            left = self.stale - self.remade
            parts[1:] = [("{} made again", self.remade), ("{} not made again", left)]
        return ", ".join(text.format(counted(len(days), "day")) for text, days in parts if days)


class Receipt(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    requests: dict[str, int] = {}
    """The revision of each request that it settles."""
    asked: list[str] = []
    people: int = 0
    unmatched: str = ""
    """Says which fields were searched in vain, if a value matched nobody."""
    changes: dict[str, Change] = {}
    landing_files: list[str] = []
    notes: list[str] = []
    """What was kept, or is out of reach."""
    finished_at: datetime | None = None

    def change(self, table: TableId) -> Change:
        return self.changes.get(str(table)) or Change()

    @property
    def matches(self) -> str:
        return "1 person matches" if self.people == 1 else f"{self.people:,} people match"

    def absorb(self, earlier: "Receipt") -> None:
        """Merge in the receipt of a killed attempt, whose removed rows cannot be counted again."""
        self.id, self.people = earlier.id, max(self.people, earlier.people)
        self.unmatched = earlier.unmatched if earlier.asked else self.unmatched
        self.landing_files = sorted({*self.landing_files, *earlier.landing_files})
        changes = earlier.changes | self.changes
        for table, before in earlier.changes.items():
            change = changes[table]
            change.rows = max(change.rows, before.rows)
            change.rows_before = max(change.rows_before, before.rows_before)
            change.days |= before.days
            change.stale |= before.stale
        self.changes = changes


class Receipts(Documents[Receipt]):
    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__(warehouse, "_receipts", Receipt)

    @property
    def unfinished(self) -> Receipt | None:
        return next((receipt for receipt in self.all.values() if not receipt.finished_at), None)

    def outstanding(self, erased: ErasedList) -> list[Request]:
        """The requests that this warehouse has yet to carry out."""
        done = {item for receipt in self.all.values() for item in receipt.requests.items()}
        again = self.unfinished.requests if self.unfinished else {}
        return [r for r in erased.requests if (r.id, r.revision) not in done or r.id in again]

    def reopen(self, erased: ErasedList) -> None:
        """Make every erasure outstanding again, since rows may be back or newly findable."""
        receipt = (self.unfinished or Receipt()).model_copy(deep=True)
        receipt.requests |= {r.id: r.revision for r in erased.requests if r.marks}
        if receipt.requests:
            self.save({receipt.id: receipt})
