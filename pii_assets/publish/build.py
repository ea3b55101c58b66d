"""Have dbt build the pending models, each through the gate before the next one reads it."""

import logging
from collections import defaultdict
from collections.abc import Callable
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.lake_table import create_lake
from pii_assets.ledger.ledger import failures
from pii_assets.modelling.dbt import Dbt, Plan
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.planning.agenda import MOST_DAYS_AT_ONCE, Agenda
from pii_assets.planning.planner import Planner
from pii_assets.publish.export import Export
from pii_assets.publish.masked_stage import MaskedStage
from pii_assets.publish.stage import Stage
from pii_assets.publish.typed_stage import TypedStage
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, POOL, Days, TableId

log = logging.getLogger("pii_assets")


def build_tables(dbt: Dbt, agenda: Agenda) -> None:
    _Build(dbt, agenda).run()


def write_exports(agenda: Agenda) -> None:
    graph, ledger = agenda.planner.graph, agenda.planner.ledger
    for table in graph:
        if table.id.layer == EXPORT and table.id in agenda.pending:
            export = Export(graph, ledger, table)
            work_off(agenda, table, "Writing", lambda days: agenda.settle(export.run(days)))  # noqa: B023


def rebuild(dbt: Dbt, planner: Planner, days: Days) -> None:
    """Build these days now, even held ones, from the last good version of their inputs."""
    agenda = Agenda(planner, days, force=True, from_last_good=True)
    build_tables(dbt, agenda)
    write_exports(agenda)


def work_off(
    agenda: Agenda, table: Table, verb: str, work: Callable[[dict[date, str]], None]
) -> None:
    """Do the pending days of a table that dbt does not build. An error fails only those days."""
    while versions := agenda.take(table):
        log.info("%s %s, %s", verb, table.id, span_of(list(versions)))
        try:
            work(versions)
        except (PiiAssetsError, OSError) as error:
            agenda.settle(failures(table.id, versions, error))


class _Build:
    def __init__(self, dbt: Dbt, agenda: Agenda) -> None:
        self._dbt = dbt
        self._agenda = agenda
        self._ledger = agenda.planner.ledger
        self._tables = {t.dbt_name: t for t in dbt.graph if t.id.layer not in (LAKE, EXPORT)}
        self._days_at_once: dict[TableId, int] = defaultdict(lambda: MOST_DAYS_AT_ONCE)
        for entity in dbt.graph.entities.values():
            if entity.compares_rows:
                self._days_at_once[TableId(POOL, entity.entity_name)] = 1
        self._stage: Stage | None = None
        self._unmade = self._inputs_without_rows()

    def _inputs_without_rows(self) -> set[TableId]:
        """A JOIN must be able to read an entity that has had no file yet."""
        graph = self._dbt.graph
        models = [table for table in self._tables.values() if table.id in self._agenda.pending]
        inputs = {source.id for table in models for source in graph.upstream(table.id)}
        for table in filter(lambda table: table.layer == LAKE, inputs):
            create_lake(self._ledger, graph[table])
        return {i for i in inputs if i.layer != LAKE and not self._ledger.published[i]}

    def run(self) -> None:
        while names := [
            name
            for name, table in self._tables.items()
            if table.id in self._agenda.pending or table.id in self._unmade
        ]:
            self._dbt.run(names, self._ledger.run_id, self._plan, self._built, self._failed)

    def _plan(self, name: str) -> Plan:
        table = self._tables[name]
        versions = self._agenda.take(table, self._days_at_once[table.id])
        is_unmade = table.id in self._unmade
        self._unmade.discard(table.id)
        self._stage = None
        if not versions and not is_unmade:
            return {"skip": True}
        stage = self._stage_of(table, versions)
        if table.model and table.model.refusal:
            self._agenda.settle(stage.failed(table.model.refusal, ""))
            return {"skip": True}
        if versions:
            log.info("Building %s, %s", table.id, span_of(list(versions)))
        self._stage = stage
        return stage.plan()

    def _stage_of(self, table: Table, versions: dict[date, str]) -> Stage:
        planner = self._agenda.planner
        if table.model:
            # This loads sqlglot, which a run without hand-written models does without.
            from pii_assets.publish.model_stage import ModelStage

            return ModelStage(planner, table, versions, table.model)
        return (TypedStage if table.id.layer == PII else MaskedStage)(planner, table, versions)

    def _built(self, sql: str) -> None:
        if self._stage:
            try:
                self._agenda.settle(self._stage.finish(sql))
            except PiiAssetsError as error:
                self._failed(error, sql)
            else:
                self._stage.discard()

    def _failed(self, error: PiiAssetsError, sql: str) -> None:
        if not (stage := self._stage):
            return
        stage.discard()
        if isinstance(error, WarehouseError) and error.caused_by_data and len(stage.days) > 1:
            # One bad day must not hold back the others.
            self._days_at_once[stage.table.id] = len(stage.days) // 2
            self._agenda.put_back(stage.table, stage.days)
        else:
            self._agenda.settle(stage.failed(str(error), sql))
