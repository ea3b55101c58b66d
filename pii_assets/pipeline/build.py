"""Have dbt build the pending models, each through the gate before the next one reads it."""

import logging
from collections import defaultdict
from datetime import date

from pii_assets.modelling.dbt import Plan
from pii_assets.modelling.graph import Table
from pii_assets.phrases import span_of
from pii_assets.pipeline.agenda import MOST_DAYS_AT_ONCE, Agenda
from pii_assets.pipeline.lake_table import create_lake
from pii_assets.pipeline.masked_stage import MaskedStage
from pii_assets.pipeline.model_stage import ModelStage
from pii_assets.pipeline.stage import Stage
from pii_assets.pipeline.state import State
from pii_assets.pipeline.typed_stage import TypedStage
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, POOL, TableId

log = logging.getLogger("pii_assets")


class Build:
    def __init__(self, state: State, agenda: Agenda) -> None:
        self._state = state
        self._agenda = agenda
        self._tables = {t.dbt_name: t for t in state.graph if t.id.layer not in (LAKE, EXPORT)}
        self._days_at_once: dict[TableId, int] = defaultdict(lambda: MOST_DAYS_AT_ONCE)
        for entity in state.project.entities.values():
            if entity.compares_rows:
                self._days_at_once[TableId(POOL, entity.entity_name)] = 1
        self._stage: Stage | None = None
        self._unmade = self._inputs_without_rows()

    def _inputs_without_rows(self) -> set[TableId]:
        """A JOIN must be able to read an entity that has had no file yet."""
        state, graph = self._state, self._state.graph
        models = [table for table in self._tables.values() if table.id in self._agenda.pending]
        inputs = {source.id for table in models for source in graph.upstream(table.id)}
        for table in filter(lambda table: table.layer == LAKE, inputs):
            create_lake(state, graph[table])
        return {i for i in inputs if i.layer != LAKE and not state.ledger.published[i]}

    def run(self) -> None:
        while names := [
            name
            for name, table in self._tables.items()
            if table.id in self._agenda.pending or table.id in self._unmade
        ]:
            self._state.dbt.run(names, self._state.run_id, self._plan, self._built, self._failed)

    def _plan(self, name: str) -> Plan:
        table = self._tables[name]
        versions = self._agenda.take(table, self._days_at_once[table.id])
        is_unmade = table.id in self._unmade
        self._unmade.discard(table.id)
        self._stage = None
        if not versions and not is_unmade:
            return {"skip": True}
        stage = self._stage_of(table, versions)
        if isinstance(stage, ModelStage) and table.model and table.model.refusal:
            stage.settle(stage.refuse([table.model.refusal]))
            return {"skip": True}
        if versions:
            log.info("Building %s, %s", table.id, span_of(list(versions)))
        self._stage = stage
        return stage.plan()

    def _stage_of(self, table: Table, versions: dict[date, str]) -> Stage:
        if table.model:
            return ModelStage(self._state, table, versions, table.model)
        return (TypedStage if table.id.layer == PII else MaskedStage)(self._state, table, versions)

    def _built(self, sql: str) -> None:
        if self._stage:
            try:
                self._stage.finish(sql)
            except WarehouseError as error:
                self._failed(error, sql)
            else:
                self._stage.discard()

    def _failed(self, error: WarehouseError, sql: str) -> None:
        if not (stage := self._stage):
            return
        stage.discard()
        if error.caused_by_data and len(stage.days) > 1:
            # One bad day must not hold back the others.
            self._days_at_once[stage.table.id] = len(stage.days) // 2
            self._agenda.put_back(stage.table, stage.days)
        elif isinstance(stage, ModelStage):
            stage.settle(stage.refuse([*stage.side_doors(sql)] or [str(error)]))
        else:
            self._state.fail(stage.table.id, stage.days, error)
