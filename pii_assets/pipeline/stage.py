"""Write, audit, publish: the steps that every model's rows take."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pii_assets.gate.checks import check_names
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.ledger import Evidence
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import SCRATCH, Column, TableId


@dataclass(frozen=True)
class Verdict:
    rows: int
    evidence: Evidence


class Stage(ABC):
    """Some days of one table. dbt writes their rows as the candidate, in restricted storage."""

    def __init__(self, state: State, table: Table, versions: dict[date, str]) -> None:
        self.state = state
        self.warehouse = state.warehouse
        self.table = table
        self.versions = versions
        self.days = list(versions)
        self.candidate_id = TableId(SCRATCH, f"candidate_{table.dbt_name}")
        self.candidate = self.warehouse.name_of(self.candidate_id)
        self.facts: Sequence[ColumnFacts] = table.facts
        self.is_refused = False

    def plan(self) -> dict[str, Any]:
        """What the `candidate` materialization and the model's macros need to know."""
        return {"candidate": self.candidate, "days": list(map(str, self.days))}

    @abstractmethod
    def audit(self, columns: list[Column], sql: str) -> dict[date, Verdict]: ...

    @abstractmethod
    def published_columns(self, columns: list[Column]) -> list[Column]: ...

    @abstractmethod
    def rows_to_publish(self, days: Sequence[date]) -> str: ...

    def before_swap(self) -> None:  # noqa: B027  (optional)
        """Prepare the published table for its new columns."""

    def after_swap(self, passed: Sequence[date]) -> None:  # noqa: B027  (optional)
        """Bring whatever stands beside the table up to date."""

    def files_on(self, day: date) -> int:
        published = self.state.ledger.published
        return sum(published[i][day].files for i in self.table.inputs if day in published[i])

    def finish(self, sql: str) -> None:
        state, table = self.state, self.table
        columns = self.warehouse.columns(self.candidate_id)
        verdicts = self.audit(columns, sql)
        passed = [day for day in self.days if not verdicts[day].evidence.is_blocked]
        # A table that has no rows yet takes its shape now, so that others can read from it.
        if passed or not (state.ledger.published[table.id] or self.is_refused):
            self._swap(self.published_columns(columns), passed)
        self.after_swap(passed)
        self.settle(verdicts)

    def settle(self, verdicts: dict[date, Verdict]) -> None:
        state, table = self.state, self.table
        entries = []
        for day, verdict in verdicts.items():
            checks = [
                check for check in verdict.evidence.checks if check.name in check_names(table)
            ]
            evidence = verdict.evidence.model_copy(update={"checks": checks})
            counts = (self.versions[day], verdict.rows, self.files_on(day))
            entries.append(
                state.entry(table.id, day, "blocked", evidence)
                if verdict.evidence.is_blocked
                else state.entry(table.id, day, "published", evidence, *counts)
            )
        state.settle(entries)

    def discard(self) -> None:
        self.warehouse.execute(f"drop table if exists {self.candidate}")

    def _swap(self, columns: list[Column], days: Sequence[date]) -> None:
        warehouse, table = self.warehouse, self.table.id
        self.state.start(table, days)
        self.before_swap()
        self.state.store_facts(table, self.facts)
        warehouse.reshape(table, columns, self.candidate)
        warehouse.label(table, self.state.labels(self.table, self.facts))
        if days:
            names = [column.name for column in columns]
            insertion = warehouse.insertion(table, names, self.rows_to_publish(days))
            warehouse.transaction([warehouse.deletion(table, days), insertion])
