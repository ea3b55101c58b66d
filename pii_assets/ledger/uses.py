"""Who has looked at raw data, and when: each `access` and each `query --pii`. No value is kept."""

import getpass
import secrets
from collections.abc import Collection
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from pii_assets.atomic import write_atomically
from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.ledger.documents import Documents
from pii_assets.project.folder import Project
from pii_assets.redaction import redact
from pii_assets.warehouse.base import Warehouse, WarehouseError

LONGEST_REFERENCE = 100


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


class Use(BaseModel):
    command: Literal["access", "query --pii"]
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))
    login: str = Field(default_factory=_login)
    reference: str = ""
    field: str = ""
    by_token: bool = False
    """A token was traced back to its person."""
    rows: int | None = None


def checked_reference(reference: str, values: Collection[str] = ()) -> str:
    """Return the case number, or refuse one that would put a personal value into the ledger."""
    reference = reference.strip()
    if len(reference) > LONGEST_REFERENCE or not reference.isprintable():
        raise UsageError(f"Give the reference as one line of up to {LONGEST_REFERENCE} characters.")
    # A short id turns up in a case number by chance.
    repeats = any(len(v) > 5 and v.casefold() in reference.casefold() for v in values)
    if repeats or (reference and redact(reference) != reference):
        raise UsageError(
            "The reference is kept for good, and this one seems to hold a personal value. "
            "Give a case number, such as DSR-114."
        )
    return reference


class Uses(Documents[Use]):
    def __init__(self, warehouse: Warehouse) -> None:
        super().__init__(warehouse, "_uses", Use)

    def newest_first(self) -> list[Use]:
        """All uses, including those that are still queued."""
        uses = self._queued() | self.all
        return sorted(uses.values(), key=lambda use: use.at, reverse=True)

    def record(self, use: Use) -> None:
        self.save({secrets.token_hex(8): use})

    def record_as_reader(self, use: Use) -> None:
        """Record a use without the write lock.

        It is queued for the next writer, or inserted at once if the state folder may be lost.
        """
        project, name = self._warehouse.project, secrets.token_hex(8)
        if not project.state_may_be_lost:
            write_atomically(_queue(project) / f"{name}.json", use.model_dump_json().encode())
            return
        try:
            self.add_without_lock(name, use)
        except WarehouseError as error:
            raise PiiAssetsError(
                f"Nothing was read, since this use cannot be recorded in {self.table}. {error}"
            ) from None

    def record_queued(self) -> None:
        self.save(queued := self._queued())
        for name in queued:
            (_queue(self._warehouse.project) / f"{name}.json").unlink()

    def _queued(self) -> dict[str, Use]:
        files = _queue(self._warehouse.project).glob("*.json")
        return {file.stem: Use.model_validate_json(file.read_bytes()) for file in files}


def _queue(project: Project) -> Path:
    return project.state / "uses" / project.env
