"""From the lake to `datapool_pii`: typed rows, and beside them those that were set aside."""

from collections.abc import Sequence
from datetime import date
from functools import cached_property
from typing import Any

from pii_assets.gate.checks import row_count_check
from pii_assets.gate.headers import Headers
from pii_assets.gate.records import (
    RecordCounts,
    count_records,
    files_of_deletes,
    record_checks,
    snapshot_check,
)
from pii_assets.gate.snapshot_files import judge_snapshot_files
from pii_assets.ledger.deliveries import LoadedFile
from pii_assets.ledger.entries import Check, Evidence
from pii_assets.modelling.facts import RAW_CONTENT, labels_of
from pii_assets.publish.stage import Stage, Verdict
from pii_assets.publish.superseding import set_aside_superseded
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.matching import field_paths
from pii_assets.schema.records import ERASED, REJECT_COLUMNS
from pii_assets.warehouse.tables import LAKE, Column, TableId, rejects_of


class TypedStage(Stage):
    _counts: dict[date, RecordCounts]

    @property
    def entity(self) -> EntitySchema:
        return self.graph.entities[self.table.id.name]

    @cached_property
    def _files(self) -> dict[date, list[LoadedFile]]:
        deliveries = self.ledger.deliveries.of(self.table.id.name)
        return {day: list(delivery.loaded.values()) for day, delivery in deliveries.items()}

    @cached_property
    def _headers(self) -> Headers:
        return Headers(self.entity, self._files)

    def plan(self) -> dict[str, Any]:
        deliveries = (self.ledger.deliveries.on(self.table.id.name, day) for day in self.days)
        paths = field_paths(
            self.entity, (file for one in deliveries for file in one.loaded.values())
        )
        return super().plan() | {
            "paths": {name: list(map(list, places)) for name, places in paths.items()},
        }

    def audit(self, columns: list[Column]) -> dict[date, Verdict]:
        files = {day: self._files.get(day, []) for day in self.days}
        snapshots = judge_snapshot_files(self.warehouse, self.entity, self.candidate, files)
        set_aside_superseded(self.warehouse, self.entity, self.candidate, snapshots)
        self._counts = count_records(self.warehouse, self.entity, self.candidate)
        lake = self.ledger.published[TableId(LAKE, self.table.id.name)]
        verdicts: dict[date, Verdict] = {}
        for day in self.days:
            counts = self._counts[day]
            checks = [
                *self._header_checks(day, snapshots[day].replaced),
                *record_checks(self.entity, day, counts),
                row_count_check(lake[day].rows, counts.kept, counts.set_aside.total()),
            ]
            evidence = Evidence(
                rows_in=lake[day].rows, kept=counts.kept, set_aside=counts.set_aside, checks=checks
            )
            if doubts := snapshots[day].doubts:
                evidence.checks.append(Check.of("snapshot_size", doubts))
            elif self.entity.delivery == "snapshot":
                evidence.checks.append(self._snapshot_check(day, evidence, verdicts))
            verdicts[day] = Verdict(counts.rows, evidence)
        return verdicts

    def _header_checks(self, day: date, replaced: set[int]) -> list[Check]:
        """Check the day's headers. A file of deletes needs only the key's columns."""
        checks = self._headers.checks(day, replaced)
        if self.entity.deleted_when and Evidence(checks=checks).is_blocked:
            deletes = files_of_deletes(self.warehouse, self.candidate, day)
            return self._headers.checks(day, replaced | deletes)
        return checks

    def _snapshot_check(self, day: date, evidence: Evidence, judged: dict[date, Verdict]) -> Check:
        """Compare the day's size with the last good snapshot, which may be from this run."""
        published = self.ledger.published[self.table.id]
        good = {d: v.evidence for d, v in judged.items() if not v.evidence.is_blocked}
        earlier = [d for d, entry in published.items() if d < day and d not in good and entry.files]
        last = max([*earlier, *filter(self.files_on, good)], default=None)
        if last is None or not self.files_on(day):
            return Check.of("snapshot_size", [])
        before = good.get(last) or published[last].evidence
        # An erased person may or may not still be delivered; neither is a loss.
        size = (evidence.kept or 0) + evidence.set_aside.get(ERASED, 0)
        return snapshot_check(self.entity, day, size, before.kept or 0)

    def published_columns(self, columns: list[Column]) -> list[Column]:
        return [column for column in columns if column.name != "_reason"]

    def rows_to_publish(self, days: Sequence[date]) -> str:
        return f"{self.candidate} where _reason is null and {self.warehouse.on_days(days)}"

    def after_swap(self, passed: Sequence[date]) -> None:
        """Write the rejects, also for a blocked day, since they show why it is blocked."""
        warehouse, name = self.warehouse, self.table.id.name
        rejects = rejects_of(name)
        warehouse.create_if_missing(rejects, REJECT_COLUMNS)
        warehouse.label(rejects, labels_of(rejects, "Records set aside.", [RAW_CONTENT], True))
        if days := [day for day in self.days if self._counts[day].set_aside]:
            rows = f"""(
                select lake.*, judged.reason
                from {warehouse.days_of(TableId(LAKE, name), days)} as lake
                join (
                    select distinct ingest_date, _arrival, _record, _reason as reason
                    from {self.candidate} where _reason is not null
                ) as judged using (ingest_date, _arrival, _record)
            )"""
            warehouse.replace_days(rejects, self.days, list(REJECT_COLUMNS), rows)
        else:
            warehouse.execute(warehouse.deletion(rejects, self.days))
