"""A project with its warehouse open: everything that a command works on."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.facts import ColumnFacts, labels_of
from pii_assets.modelling.graph import Graph, Table
from pii_assets.pipeline import alerts
from pii_assets.pipeline.deliveries import Deliveries
from pii_assets.pipeline.kept_days import days_to_keep, first_kept_day
from pii_assets.pipeline.landing import LandedFile, landed_days
from pii_assets.pipeline.ledger import WAREHOUSE, Entry, Evidence, Ledger, Status
from pii_assets.project.folder import Project
from pii_assets.project.lock import locked
from pii_assets.redaction import redact_error
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Labels, TableId

if TYPE_CHECKING:
    from pii_assets.pipeline.source_table import SourceTable


@dataclass
class State:
    project: Project
    warehouse: Warehouse
    dbt: Dbt
    run_id: str
    ledger: Ledger
    outcomes: list[Entry] = field(default_factory=list)
    """What became of each day that this run took up."""
    source_tables: dict[TableId, "SourceTable"] = field(default_factory=dict)
    """Kept once looked at, since finding a table's days takes a query."""

    @property
    def graph(self) -> Graph:
        return self.dbt.graph

    @cached_property
    def deliveries(self) -> Deliveries:
        return Deliveries(self.warehouse)

    @cached_property
    def landing(self) -> dict[str, dict[date, list[LandedFile]]]:
        return {name: landed_days(self.project, name) for name in self.project.entities}

    @cached_property
    def first_kept_days(self) -> dict[TableId, date]:
        return {t.id: first_kept_day(days_to_keep(self.graph, t.id)) for t in self.graph}

    def is_expired(self, table: TableId, day: date) -> bool:
        """The calendar counts too, so that a rebuilt warehouse does not load old days again."""
        return day < self.first_kept_days[table] or day in self.ledger.expired[table]

    @property
    def key_fingerprint(self) -> str | None:
        return self.ledger.notes[WAREHOUSE].get("key")

    def stored_facts(self, table: TableId) -> list[ColumnFacts]:
        """The columns that the table had when it was last published."""
        return [ColumnFacts(**column) for column in self.ledger.notes[table].get("columns", [])]

    def store_facts(self, table: TableId, facts: Sequence[ColumnFacts]) -> None:
        columns = [column.model_dump(mode="json", exclude_defaults=True) for column in facts]
        self.ledger.note(table, columns=columns)

    def labels(self, table: Table, facts: Sequence[ColumnFacts]) -> Labels:
        return labels_of(table.id, table.description, facts, table.about_people)

    def entry(
        self,
        table: TableId,
        day: date,
        status: Status,
        evidence: Evidence | None = None,
        version: str = "",
        rows: int = 0,
        files: int = 0,
    ) -> Entry:
        details = evidence.model_dump_json(exclude_defaults=True) if evidence else "{}"
        return Entry(table, day, status, self.run_id, version, rows, files, details)

    def start(self, table: TableId, days: Sequence[date]) -> None:
        """If the run dies before it settles these days, the next one takes them up."""
        self.ledger.record([self.entry(table, day, "started") for day in days])

    def settle(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            alerts.queue_news(self.project, entry, self.ledger.settled[entry.table].get(entry.day))
        self.ledger.record([entry for entry in entries if entry.status != "waiting"])
        self.outcomes += entries

    def fail(self, table: TableId, days: Sequence[date], error: Exception) -> None:
        evidence = Evidence(message=redact_error(error))
        self.settle([self.entry(table, day, "failed", evidence) for day in days])


@contextmanager
def opened(dbt: Dbt, *, write: bool = False, run_id: str = "") -> Iterator[State]:
    project = dbt.project
    _ = dbt.graph  # a wrong entity or model should stop us before we wait, or hold others up
    with ExitStack() as stack:
        if write:
            stack.enter_context(locked(project, project.env))
        warehouse = stack.enter_context(dbt.warehouse.opened(write=write))
        yield State(project, warehouse, dbt, run_id, Ledger(warehouse))
