"""What an erasure did. It is in the ledger before any row goes, and so is the work list too."""

import secrets
from collections.abc import Iterator
from datetime import date, datetime

from pydantic import BaseModel, Field

from pii_assets.erasure.register import Register, Request, read_register, register_file
from pii_assets.errors import PiiAssetsError
from pii_assets.phrases import counted
from pii_assets.pipeline.ledger import Ledger
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import TableId

ERASURE = "erasure"


class Change(BaseModel):
    """What becomes of one table."""

    rows: int = 0
    days: set[date] = set()
    """Where those rows are."""
    stale: set[date] = set()
    """Days to build again, since they were built from the person."""
    is_traced: bool = False
    """Whether the person's own rows can be told, should a stale day fail to build."""
    kept_because: str = ""

    @property
    def treatment(self) -> str:
        if self.kept_because:
            return f"kept: {self.kept_because}"
        stale = f"{counted(len(self.stale), 'day')} made again"
        removed = f"removed from {counted(len(self.days), 'day')}"
        return ", ".join(filter(None, [removed if self.days else "", stale if self.stale else ""]))


class Receipt(BaseModel):
    id: str = Field(default_factory=lambda: secrets.token_hex(4))
    requests: dict[str, int] = {}
    """The revision of each request that it settles."""
    asked: list[str] = []
    people: int = 0
    changes: dict[str, Change] = {}
    landing_files: list[str] = []
    notes: list[str] = []
    """What else was kept, or is out of reach."""
    finished_at: datetime | None = None

    def change(self, table: TableId) -> Change:
        return self.changes.get(str(table)) or Change()

    @property
    def matches(self) -> str:
        return "1 person matches" if self.people == 1 else f"{self.people:,} people match"

    def absorb(self, earlier: "Receipt") -> None:
        """Take over from a try that was killed. What it removed cannot be found again."""
        self.id, self.people = earlier.id, max(self.people, earlier.people)
        self.landing_files = sorted({*self.landing_files, *earlier.landing_files})
        changes = earlier.changes | self.changes
        for table, before in earlier.changes.items():
            change = changes[table]
            change.rows = max(change.rows, before.rows)
            change.days |= before.days
            change.stale |= before.stale
        self.changes = changes

    def save(self, ledger: Ledger) -> None:
        ledger.note(TableId(ERASURE, self.id), **self.model_dump(mode="json"))


def receipts(ledger: Ledger) -> Iterator[Receipt]:
    return (Receipt(**note) for table, note in ledger.notes.items() if table.layer == ERASURE)


def outstanding(state: State, register: Register) -> list[Request]:
    """The requests that this environment's warehouse has yet to carry out."""
    done = {item for r in receipts(state.ledger) if r.finished_at for item in r.requests.items()}
    return [item for item in register.requests if (item.id, item.revision) not in done]


def is_erasure_due(state: State) -> bool:
    path = register_file(state.project)
    if not path.exists() and any(receipts(state.ledger)):
        raise PiiAssetsError(
            f"{state.project.shown(path)} is gone, so erased people would come back. Restore it "
            "from your backup, or erase each of them again."
        )
    return bool(outstanding(state, read_register(state.project)))
