"""From `datapool_pii` to an entity's table in the `datapool`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pii_assets.gate.expressions import with_expressions_traced
from pii_assets.gate.masked_rows import audit_masked
from pii_assets.gate.singling_out import counting_of, is_measured, with_figures
from pii_assets.gate.small_groups import measured
from pii_assets.planning.input_days import InputDays
from pii_assets.publish.current_view import write_current_view
from pii_assets.publish.file_names import hide_file_names
from pii_assets.publish.scrub_plan import scrub_plan
from pii_assets.publish.stage import Stage, Verdict
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.scrubbing import scrubbed_fields
from pii_assets.subjects.shifts import shift_route
from pii_assets.warehouse.tables import PII, Column, TableId


class MaskedStage(Stage):
    @property
    def entity(self) -> EntitySchema:
        return self.graph.entities[self.table.id.name]

    def plan(self) -> dict[str, Any]:
        plan, name = super().plan(), self.entity.entity_name
        if scrubbed_fields(self.entity):
            plan |= scrub_plan(self.ledger, self.graph.links, name, self.days)
        if route := shift_route(self.graph.links, name):
            plan["snapshots"] = {
                step.entity: self._snapshots(step.entity) for step in route.lookups
            }
        return plan

    def _snapshots(self, owner: str) -> dict[str, str]:
        """The owner's snapshot for each day; empty if its records may be from any day."""
        if self.graph.entities[owner].delivery != "snapshot":
            return {}
        snapshots = InputDays(self.ledger, TableId(PII, owner), "snapshot")
        return {str(day): str(snapshots.first_day(day)) for day in self.days}

    def audit(self, columns: list[Column]) -> dict[date, Verdict]:
        self.facts = with_expressions_traced(self.entity, self.table.facts, self.warehouse.dialect)
        raw = self.graph[TableId(PII, self.table.id.name)]
        hide_file_names(self.ledger, raw, self.days, self.candidate)
        ledger, table, days = self.ledger, self.table, self.days
        counting = counting_of(table, self.facts, table.grain) if is_measured(table) else None
        with self.warehouse.together() as pool:
            figures = counting and pool.submit(
                measured, self.warehouse, self.candidate, counting, days
            )
            verdicts = audit_masked(
                ledger, self.graph.links, table, self.facts, self.candidate_id, days
            )
        if figures:
            verdicts = {day: with_figures(verdicts[day], figures.result()[day]) for day in days}
        return {day: Verdict(evidence.kept or 0, evidence) for day, evidence in verdicts.items()}

    def before_swap(self) -> None:
        """Rename a column whose `publish_as` has changed, so that old days keep its values."""
        warehouse, table = self.warehouse, self.table.id
        present = {column.name for column in warehouse.columns(table)}
        gone = present - {column.name for column in self.facts}
        for old in (column for column in self.ledger.tables[table].columns if column.name in gone):
            for new in self.facts:
                is_rule = new.mask is None and new.name != self.entity.published_name(new.field)
                if (
                    (new.field, new.mask) == (old.field, old.mask)
                    and new.name not in present
                    and not (is_rule or new.is_expression)
                ):
                    names = f"{warehouse.quoted(old.name)} to {warehouse.quoted(new.name)}"
                    warehouse.execute(
                        f"alter table {warehouse.name_of(table)} rename column {names}"
                    )
                    present.add(new.name)
                    break

    def published_columns(self, columns: list[Column]) -> list[Column]:
        return columns

    def rows_to_publish(self, days: Sequence[date]) -> str:
        return self.warehouse.days_of(self.candidate_id, days)

    def after_swap(self, passed: Sequence[date]) -> None:
        published = self.ledger.published[self.table.id]
        if passed or not published:
            delivered = [d for d, entry in published.items() if entry.files and d not in passed]
            delivered += filter(self.files_on, passed)
            write_current_view(self.warehouse, self.table, self.facts, delivered)
