"""One line of the ledger: what became of one day of one table."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel, Field

from pii_assets.warehouse.tables import TableId

Outcome = Literal["pass", "warn", "block"]
Status = Literal[
    "started",  # its rows are being changed; if nothing follows, the run died
    "published",
    "amended",  # the published rows were changed where they stand; a blocked day stays blocked
    "blocked",
    "failed",
    "held",  # a day of an input is stopped
    "waiting",  # an input never ran; this is reported, but not recorded
    "stale",  # it is due, whatever its version
    "closed",  # it cannot be built any more, and stays as it was last published
    "removed",
    "expired",
]
STOPPED = ("blocked", "failed", "held")
PUBLISHED = ("published", "amended")


class Leak(BaseModel, frozen=True):
    """A column in which the gate found PII that is not allowed there."""

    column: str
    kind: str
    copy_of: str | None = None
    """The raw field whose values it repeats; None when a pattern found them."""
    cells: int = 0


class Check(BaseModel):
    """The result of one audit of one day."""

    name: str
    outcome: Outcome
    message: str = ""
    """What was found and what to do. It never holds a value."""
    leaks: list[Leak] = []
    since_erasure: bool = False
    """Set on a data test that only warns, because an erasure made it fail."""
    finding: str = Field("", exclude=True)
    """For a data test that has just failed: the message without its advice."""

    @classmethod
    def of(
        cls, name: str, problems: Sequence[str], outcome: Outcome = "block", note: str = ""
    ) -> Self:
        """A check with `outcome` if there are problems, or else a passed one with `note`."""
        if problems:
            return cls(name=name, outcome=outcome, message=" ".join(problems))
        return cls(name=name, outcome="pass", message=note)


class Counting(BaseModel):
    """How a table's people are put into groups and counted."""

    columns: list[str] = []
    """The quasi-identifiers."""
    person: list[str] = []
    """The columns that identify a person. With none, rows are counted."""
    head_count: str = ""
    """Where each row is about a group: the column that counts its people."""
    is_exact: bool = True
    """False if one person may be counted as several."""
    exported_by: str = ""
    """The file that exports these columns with no `k_anonymity`, if any does."""

    def within(self, present: Collection[str]) -> Self:
        """A copy that uses only the `present` columns, for a table that has lost some."""
        names = {name.lower() for name in ("", *present)}
        changes: dict[str, object] = {"columns": [c for c in self.columns if c.lower() in names]}
        if not names.issuperset(map(str.lower, [*self.person, self.head_count])):
            changes |= {"person": [], "head_count": "", "is_exact": False}
        return self.model_copy(update=changes)


class SinglingOut(BaseModel):
    """How many of a day's people stand out on the table's quasi-identifiers."""

    counting: Counting
    people: int = 0
    alone: int = 0
    in_small_groups: int = 0
    """In groups under five, with those who are alone."""
    smallest_group: int | None = None
    rows_blanked: int = 0
    """In an export with `k_anonymity`."""


class Evidence(BaseModel):
    """The counts and checks that are stored with an entry."""

    rows_in: int | None = None
    kept: int | None = None
    set_aside: dict[str, int] = {}
    withheld: int = 0
    checks: list[Check] = []
    message: str = ""
    emptied: list[str] = []
    """The columns that have been emptied since the day was built."""
    quarantined: list[Leak] = []
    """Those of them whose values are kept in restricted storage, and why."""
    links: str = ""
    """For a mart: the fingerprint of the links under which its groups were judged."""
    singling_out: SinglingOut | None = None

    @property
    def leaks(self) -> list[Leak]:
        """What blocked the day."""
        return [leak for check in self.checks for leak in check.leaks]

    @property
    def is_blocked(self) -> bool:
        return any(check.outcome == "block" for check in self.checks)

    def blocks(self, *names: str) -> bool:
        return any(check.outcome == "block" and check.name in names for check in self.checks)


@dataclass(frozen=True)
class Entry:
    table: TableId
    day: date
    status: Status
    details: str = "{}"
    """The evidence as JSON, which most commands need not parse."""
    version: str | None = None
    """A hash of the table's definition and inputs. The day is due when that changes."""
    rows: int = 0
    files: int = 0
    run_id: str = ""
    recorded_at: int = 0
    """Microseconds since 1970. The ledger sets this and `run_id`."""

    @classmethod
    def of(
        cls,
        table: TableId,
        day: date,
        status: Status,
        evidence: Evidence,
        version: str | None = None,
        rows: int = 0,
        files: int = 0,
    ) -> Self:
        details = evidence.model_dump_json(exclude_defaults=True)
        return cls(table, day, status, details, version, rows, files)

    def amended(self, rows: int | None = None, **changes: object) -> Self:
        """A copy of this published entry as `amended`, with another row count or other evidence."""
        evidence = self.evidence.model_copy(update=changes)
        count = self.rows if rows is None else rows
        return self.of(self.table, self.day, "amended", evidence, self.version, count, self.files)

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence.model_validate_json(self.details)

    @property
    def failing_since_erasure(self) -> list[str]:
        """The data tests that fail since an erasure.

        `status` asks this of every day, so the JSON is parsed only if it has the key.
        """
        checks = self.evidence.checks if '"since_erasure"' in self.details else []
        return [check.name for check in checks if check.since_erasure]

    @property
    def may_name_files(self) -> bool:
        """Whether it may quote a file's name or header. The note of a passed check does not."""
        return bool(self.evidence.message or self.problems)

    @property
    def problems(self) -> list[str]:
        """The warnings, blocks and errors, a line each."""
        failing = [check for check in self.evidence.checks if check.outcome != "pass"]
        verbs = {"warn": "warns", "block": "blocked"}
        lines = [f"{check.name} {verbs[check.outcome]}: {check.message}" for check in failing]
        if self.status in (*STOPPED, "waiting") and self.evidence.message:
            lines.append(f"{self.status}: {self.evidence.message}")
        return lines


def last_attempts(outcomes: Iterable[Entry]) -> list[Entry]:
    """The last entry of each day, not counting those that only took rows back."""
    tried = (entry for entry in outcomes if entry.status not in ("amended", "removed", "expired"))
    return list({(entry.table, entry.day): entry for entry in tried}.values())
