"""Write, audit, publish: the steps that every model's rows take."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.checks import check_names
from pii_assets.gate.type_changes import days_losing_values
from pii_assets.ledger.entries import Entry, Evidence
from pii_assets.ledger.stored_tables import StoredTable
from pii_assets.modelling.facts import ColumnFacts, Grain
from pii_assets.modelling.graph import Table
from pii_assets.modelling.terms import terms_of
from pii_assets.phrases import span_of
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.tables import OPEN_LAYERS, SCRATCH, Column, TableId


@dataclass(frozen=True)
class Verdict:
    rows: int
    evidence: Evidence


class Stage(ABC):
    """Some days of one table on their way to being published.

    `build.py` calls `plan` or `write`, then `check`, `prepare` and `publish`.
    Until that last step, the rows are only in the candidate table, in restricted storage.
    """

    def __init__(self, planner: Planner, table: Table, versions: dict[date, str]) -> None:
        self._planner = planner
        self.graph = planner.graph
        self.ledger = planner.ledger
        self.warehouse = planner.ledger.warehouse
        self.table = table
        self.versions = versions
        self.days = list(versions)
        self.candidate_id = TableId(SCRATCH, f"candidate_{table.dbt_name}")
        self.candidate = self.warehouse.name_of(self.candidate_id)
        self.facts: Sequence[ColumnFacts] = table.facts
        self.grain = Grain()
        self.is_refused = False
        self.verdicts: dict[date, Verdict] = {}

    def plan(self) -> dict[str, Any]:
        """What the `candidate` materialization and the model's macros need to know."""
        return {"candidate": self.candidate, "days": list(map(str, self.days))}

    def write(self) -> None:  # noqa: B027  (optional)
        """Write the candidate, unless dbt has done so from the `plan`."""

    @abstractmethod
    def audit(self, columns: list[Column]) -> dict[date, Verdict]:
        """Judge each day of the candidate, which has these columns."""

    @abstractmethod
    def published_columns(self, columns: list[Column]) -> list[Column]:
        """The published table's columns, given the candidate's."""

    @abstractmethod
    def rows_to_publish(self, days: Sequence[date]) -> str:
        """SQL for the candidate's rows of these days, for use after `from`."""

    def before_swap(self) -> None:  # noqa: B027  (optional)
        """Prepare the published table for its new columns."""

    def after_swap(self, passed: Sequence[date]) -> None:  # noqa: B027  (optional)
        """Update what belongs to the table, such as its rejects or its `_current` view."""

    def files_on(self, day: date) -> int:
        """How many delivered files are behind the day's inputs."""
        published = self.ledger.published
        return sum(published[i][day].files for i in self.table.inputs if day in published[i])

    def check(self) -> None:
        """Audit the candidate. Until `publish`, more checks can be added to the `verdicts`."""
        self._candidate_columns = self.warehouse.columns(self.candidate_id)
        self.verdicts = self.audit(self._candidate_columns)

    @property
    def columns(self) -> list[Column]:
        """The columns that will be published. Known after `check`."""
        return self.published_columns(self._candidate_columns)

    @property
    def passed(self) -> list[date]:
        """The days that no check blocks."""
        return [day for day in self.days if not self.verdicts[day].evidence.is_blocked]

    @property
    def is_swapping(self) -> bool:
        """Whether the table is changed: a day has passed, or it must be created for its readers."""
        return bool(self.passed) or not (self.ledger.published[self.table.id] or self.is_refused)

    @property
    def _staying(self) -> set[date]:
        """The published days that this stage does not replace."""
        return self.ledger.published[self.table.id].keys() - set(self.passed)

    def prepare(self) -> None:
        """Get the published table ready for the swap, before any day is marked as started."""
        ledger, table = self.ledger, self.table.id
        if self.is_swapping:
            self.before_swap()
            self._guard_values(self.columns, self._staying)
            had_rows = {*ledger.published[table], *ledger.unfinished[table]}
            if table.layer in OPEN_LAYERS and not had_rows.isdisjoint(self.passed):
                self.warehouse.close_history(table)  # the old rows may show what the new ones hide

    def description(self) -> StoredTable:
        """The table's columns and inputs after the swap, for the ledger."""
        table, terms = self.table, terms_of(self.graph, self.table)
        return self.ledger.tables.after_build(
            table.id, self.facts, table.inputs, self.grain, terms, whole=not self._staying
        )

    def publish(self) -> None:
        """Swap in the passed days. It leaves the ledger alone, so stages can publish together."""
        if self.is_swapping:
            self._swap(self.columns, self.passed)
        self.after_swap(self.passed)

    def failed(self, error: PiiAssetsError) -> list[Entry]:
        evidence = Evidence(message=str(error))
        return [Entry.of(self.table.id, day, "failed", evidence) for day in self.days]

    def entries(self, verdicts: dict[date, Verdict]) -> list[Entry]:
        table, names, entries = self.table.id, check_names(self.table), []
        for day, verdict in verdicts.items():
            checks = [check for check in verdict.evidence.checks if check.name in names]
            evidence = verdict.evidence.model_copy(update={"checks": checks})
            counts = (self.versions[day], verdict.rows, self.files_on(day))
            entries.append(
                Entry.of(table, day, "blocked", evidence)
                if verdict.evidence.is_blocked
                else Entry.of(table, day, "published", evidence, *counts)
            )
        return entries

    def discard(self) -> None:
        self.warehouse.drop(self.candidate_id)

    def _swap(self, columns: list[Column], days: Sequence[date]) -> None:
        warehouse, table = self.warehouse, self.table.id
        warehouse.reshape(table, columns, self.rows_to_publish(days))
        warehouse.label(table, self.table.labels(self.facts))
        if days:
            names = [column.name for column in columns]
            warehouse.replace_days(table, days, names, self.rows_to_publish(days))

    def _guard_values(self, columns: list[Column], staying: set[date]) -> None:
        """Make the days stale that a new type would damage. Refuse if one cannot be built."""
        ledger, table = self.ledger, self.table.id
        for column, days in days_losing_values(self.warehouse, table, columns, staying).items():
            stuck = {day for day in days if day in self.days or ledger.is_stopped(table, day)}
            if lost := stuck | self._planner.frozen(table, days):
                raise PiiAssetsError(
                    f"As {column.type}, {column.name} would lose values of "
                    f"{span_of(sorted(lost))}, which cannot be built again. Keep its type, and "
                    "give the new type to a second column."
                )
            ledger.mark(table, days, "stale")
