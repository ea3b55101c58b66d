"""Report to Dagster what becomes of each day. Every event names its partition, also in a range."""

import logging
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from itertools import groupby

import dagster as dg

from pii_assets.ledger.entries import STOPPED, Entry
from pii_assets.ledger.ledger import CHANGES_ROWS
from pii_assets.orchestration.event_log import in_one_batch
from pii_assets.orchestration.keys import asset_key
from pii_assets.orchestration.metadata import materialization_metadata
from pii_assets.orchestration.private_api import CheckTarget, PlannedData
from pii_assets.orchestration.versions import version_tags
from pii_assets.planning.planner import Planner
from pii_assets.warehouse.batches import batches
from pii_assets.warehouse.tables import LAKE, Days, TableId

NO_RUN = ""
_DAYS_IN_A_BATCH = 100
"""Other processes wait for a batch before they can write events."""


class Reporter:
    """Watches the ledger. `note` is given the time of the last entry that was reported."""

    def __init__(
        self, context: dg.OpExecutionContext, planner: Planner, note: Callable[[int], None]
    ) -> None:
        self._context = context
        self._instance = context.instance
        self._planner = planner
        self._ledger = planner.ledger
        self._note = note
        self._reported = 0

    def planned(self, pending: Days) -> None:
        """Not reported: a planned day that proves not to be due could show as failed."""

    def settled(self, entries: Sequence[Entry] = ()) -> None:
        """Report all of this run's outcomes that are still unreported."""
        if new := self._ledger.outcomes[self._reported :]:
            self._report(new)
            self._reported += len(new)
            self._note(self._ledger.clock)

    def report_dead_runs(self, reported_until: Mapping[str, int]) -> None:
        """Report the entries that dead runs recorded but did not report, if still current."""
        tables = [*self._ledger.published.values(), *self._ledger.latest.values()]
        stored = (entry for days in tables for entry in days.values()) if reported_until else ()
        left = {e for e in stored if e.recorded_at > reported_until.get(e.run_id, e.recorded_at)}
        self._report(sorted(left, key=lambda entry: entry.recorded_at))

    def release(self, tables: Iterable[TableId], days: Collection[date]) -> None:
        """Keep those days that had nothing to build from showing as failed with this run."""
        tried = {(e.table, e.day) for e in self._ledger.attempts if not _is_absence(e)}
        for table in tables:
            for day in (day for day in days if (table, day) not in tried):
                self._tie_to_run(table, day, NO_RUN)

    def _report(self, outcomes: Iterable[Entry]) -> None:
        ledger = self._ledger
        # Rejects and quarantines are amended too, and are no assets.
        of_assets = [e for e in outcomes if e.table in ledger.tables or e.status != "amended"]
        for batch in batches(of_assets, _DAYS_IN_A_BATCH):
            stopped = {(e.table, e.day) for e in batch if ledger.is_stopped(e.table, e.day)}
            with in_one_batch(self._instance, self._context.run_id):
                for table, group in groupby(batch, lambda entry: entry.table):
                    entries = list(group)
                    # The checks of an amended day that is blocked are of its last good version.
                    checked = (
                        e for e in entries if e.status != "amended" or (table, e.day) not in stopped
                    )
                    self._report_rows(table, [e for e in entries if e.status in CHANGES_ROWS])
                    self._report_checks(table, [e for e in checked if e.evidence.checks])
            for table, day in sorted(stopped):
                self._report_failure(ledger.latest[table][day])

    def _report_rows(self, table: TableId, entries: list[Entry]) -> None:
        """Report a materialization for each day.

        Dagster cannot delete one, so a gone day has 0 rows.
        """
        key, graph = self._key(table), self._planner.graph
        if any(map(_is_absence, entries)):
            shown = self._instance.get_materialized_partitions(key)
            entries = [e for e in entries if not _is_absence(e) or self._replaces(e, shown)]
        last_event = self._instance.event_log_storage.get_maximum_record_id() or 0
        for entry in entries:
            self._context.log_event(
                dg.AssetMaterialization(
                    key,
                    description=entry.evidence.message or None,
                    metadata=materialization_metadata(graph, self._ledger, entry),
                    partition=str(entry.day),
                    tags=version_tags(self._planner, entry, last_event),
                )
            )

    def _replaces(self, entry: Entry, shown: Collection[str]) -> bool:
        """Whether Dagster still shows the day with rows, or as failed."""
        stops = ((entry.table, entry.day, status) for status in STOPPED)
        return str(entry.day) in shown or any(stop in self._ledger.last_at for stop in stops)

    def _report_checks(self, table: TableId, entries: list[Entry]) -> None:
        targets = self._last_materializations(table, {str(entry.day) for entry in entries})
        for entry in entries:
            for check in entry.evidence.checks:
                severity = dg.AssetCheckSeverity("WARN" if check.outcome == "warn" else "ERROR")
                self._context.log_event(
                    dg.AssetCheckEvaluation(  # type: ignore[arg-type]  # it takes these too
                        asset_key=self._key(table),
                        check_name=check.name,
                        passed=check.outcome == "pass",
                        severity=severity,
                        description=check.message or None,
                        partition=str(entry.day),
                        target_materialization_data=targets.get(str(entry.day)),
                    )
                )

    def _last_materializations(self, table: TableId, days: set[str]) -> dict[str, CheckTarget]:
        """Each day's last materialization. The UI shows a check only if it points at one."""
        found: dict[str, CheckTarget] = {}
        while left := sorted(days - found.keys()):
            of_days = dg.AssetRecordsFilter(self._key(table), asset_partitions=left)
            if not (records := self._instance.fetch_materializations(of_days, len(left)).records):
                break
            for record in reversed(records):
                found[record.partition_key or ""] = CheckTarget(
                    storage_id=record.storage_id, run_id=record.run_id, timestamp=record.timestamp
                )
        return found

    def _report_failure(self, entry: Entry) -> None:
        reason = " ".join(entry.problems)
        metadata = {"status": entry.status, "reason": reason}
        self._context.log_event(
            dg.AssetObservation(self._key(entry.table), None, metadata, str(entry.day))
        )
        self._tie_to_run(entry.table, entry.day, entry.run_id)

    def _tie_to_run(self, table: TableId, day: date, run_id: str) -> None:
        """Record that a run planned a partition. It shows as failed if that run has failed."""
        planned = dg.DagsterEvent.build_asset_materialization_planned_event(
            self._context.job_name,
            self._context.op.name,
            PlannedData(self._key(table), partition=str(day)),
        )
        self._instance.report_dagster_event(planned, run_id, logging.DEBUG)

    def _key(self, table: TableId) -> dg.AssetKey:
        return asset_key(table, self._planner.graph.project.env)


def _is_absence(entry: Entry) -> bool:
    """Whether it only records that nothing was delivered."""
    return entry.table.layer == LAKE and entry.status == "published" and not entry.files
