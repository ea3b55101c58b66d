"""Build the pending models level by level, each through the gate before the next reads it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import wait
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.lake_table import create_lakes
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.graph import Table
from pii_assets.planning.agenda import MOST_DAYS_AT_ONCE, Agenda
from pii_assets.planning.planner import Inputs, Planner
from pii_assets.publish.export import Export
from pii_assets.publish.masked_stage import MaskedStage
from pii_assets.publish.sizes import most_cells_read
from pii_assets.publish.stage import Stage
from pii_assets.publish.typed_stage import TypedStage
from pii_assets.publish.work import announce, build_pending
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, POOL, Days, TableId

if TYPE_CHECKING:
    from pii_assets.publish.model_sql import ModelSql
    from pii_assets.publish.unit_tests import UnitTests


def build_tables(dbt: Dbt, agenda: Agenda) -> None:
    """Build the pending days of `datapool_pii`, `datapool` and `datamarts`."""
    _Build(dbt, agenda).run()


def write_exports(agenda: Agenda) -> None:
    graph, ledger = agenda.planner.graph, agenda.planner.ledger
    tables = [table for table in graph if table.id.layer == EXPORT and table.id in agenda.pending]
    days = {table.id: agenda.pending[table.id] for table in tables}
    with ledger.warehouse.sized_for(most_cells_read(graph, ledger, days)):
        build_pending(
            agenda, tables, "Writing", lambda t, v: nullcontext(Export(graph, ledger, t).prepare(v))
        )


def rebuild(dbt: Dbt, planner: Planner, days: Days) -> None:
    """Build these days now, even held ones, from the last good version of their inputs."""
    agenda = Agenda(planner, days, force=True, from_last_good=True)
    build_tables(dbt, agenda)
    write_exports(agenda)


class _Build:
    def __init__(self, dbt: Dbt, agenda: Agenda) -> None:
        self._dbt = dbt
        self._agenda = agenda
        self._ledger = agenda.planner.ledger
        self._tables = [table for table in dbt.graph if table.id.layer not in (LAKE, EXPORT)]
        self._days_at_once: dict[TableId, int] = defaultdict(lambda: MOST_DAYS_AT_ONCE)
        for entity in dbt.graph.entities.values():
            if entity.compares_rows:
                self._days_at_once[TableId(POOL, entity.entity_name)] = 1
        self._level: list[Stage] = []
        """The stages under way. One that fails leaves it."""
        self._empty_inputs = self._inputs_without_rows()

    def _inputs_without_rows(self) -> set[TableId]:
        """The inputs that were never published.

        They are made empty, so that a JOIN can read them.
        """
        graph = self._dbt.graph
        models = [table for table in self._tables if table.id in self._agenda.pending]
        tested = {other for table in models for test in table.data_tests for other in test.reads}
        readers = {*tested, *(table.id for table in models)}
        inputs = tested | {source.id for table in readers for source in graph.upstream(table)}
        create_lakes(self._ledger, [graph[table] for table in inputs if table.layer == LAKE])
        return {i for i in inputs if i.layer != LAKE and not self._ledger.published[i]}

    def run(self) -> None:
        while tables := self._ready():
            self._level = [stage for table in tables if (stage := self._next_stage(table))]
            days = {stage.table.id: stage.days for stage in self._level}
            announce("Building", days)
            cells = most_cells_read(self._dbt.graph, self._ledger, days)
            with self._ledger.warehouse.sized_for(cells):
                self._write_candidates()
                self._together(Stage.check, self._level)
                self._run_dbt_tests()
                self._publish()

    def _publish(self) -> None:
        """Swap in the level's passed days.

        The ledger is written once before that, and once after.
        """
        self._one_by_one(Stage.prepare, self._level)
        self._ledger.start({stage.table.id: stage.passed for stage in self._level})
        self._ledger.tables.save(
            {s.table.id: s.description() for s in self._level if s.is_swapping}
        )
        self._together(Stage.publish, self._level)
        self._agenda.settle([e for stage in self._level for e in stage.entries(stage.verdicts)])
        for stage in self._level:
            stage.discard()

    def _ready(self) -> list[Table]:
        """The pending tables that depend on no other pending table: the next level."""
        graph, pending = self._dbt.graph, self._agenda.pending.keys() | self._empty_inputs
        left = {table.id: table for table in self._tables if table.id in pending}
        return [table for table in left.values() if left.keys().isdisjoint(graph.before(table.id))]

    def _next_stage(self, table: Table) -> Stage | None:
        versions = self._agenda.take(table, self._days_at_once[table.id])
        if not versions and table.id not in self._empty_inputs:
            return None
        self._empty_inputs.discard(table.id)
        planner = self._agenda.planner
        if table.model:
            # This loads sqlglot, which a run without hand-written models does without.
            from pii_assets.publish.model_stage import ModelStage

            return ModelStage(planner, table, versions, table.model, self._model_sql)
        return (TypedStage if table.id.layer == PII else MaskedStage)(planner, table, versions)

    @cached_property
    def _model_sql(self) -> "ModelSql":
        from pii_assets.publish.model_sql import ModelSql

        return ModelSql(self._dbt, self._ledger)

    def _write_candidates(self) -> None:
        generated = {stage.table.dbt_name: stage for stage in self._level if stage.table.entity}
        if plans := {name: stage.plan() for name, stage in generated.items()}:
            for name, error in self._dbt.build(plans, self._ledger.run_id).items():
                self._fail(generated[name], error)
        if models := [stage.table.model for stage in self._level if stage.table.model]:
            self._model_sql.compile(models)
        self._together(lambda stage: stage.write(), self._level)
        self._one_by_one(self._follow_macros, self._level)

    def _follow_macros(self, stage: Stage) -> None:
        """Give a model's days new versions if the rows that its macros query have changed."""
        table, stored = stage.table, self._ledger.tables
        if not table.model:
            return
        read = self._model_sql.read_by_macros(table.model)
        if read != stored[table.id].read_by_macros:
            stored.update(table.id, read_by_macros=read)
            inputs = Inputs(self._agenda.planner, table)
            stage.versions = {day: inputs.version(day) for day in stage.days}
            self._agenda.reopen(table, stage.days)

    @cached_property
    def _unit_tests(self) -> "UnitTests":
        from pii_assets.publish.unit_tests import UnitTests

        return UnitTests(self._dbt, self._model_sql)

    def _run_dbt_tests(self) -> None:
        built = [stage for stage in self._level if stage.days]
        if stages := [s for s in built if s.table.unit_tests and not s.is_refused]:
            self._unit_tests.run(stages)
        if stages := [s for s in built if s.table.data_tests and not s.is_refused]:
            from pii_assets.publish.data_tests import compile_data_tests, run_data_tests

            compile_data_tests(stages, self._model_sql)
            self._together(lambda stage: run_data_tests(stage, self._model_sql), stages)

    def _one_by_one(self, step: Callable[[Stage], None], stages: Iterable[Stage]) -> None:
        for stage in list(stages):
            with self._failing_alone(stage):
                step(stage)

    def _together(self, step: Callable[[Stage], None], stages: Iterable[Stage]) -> None:
        """Run a step for all stages at once, then settle failures. It must not write the ledger."""
        with self._ledger.warehouse.together() as pool:
            futures = {stage: pool.submit(step, stage) for stage in stages}
            wait(futures.values())
        self._one_by_one(lambda stage: futures[stage].result(), futures)

    @contextmanager
    def _failing_alone(self, stage: Stage) -> Iterator[None]:
        """Turn an error into a failure of this stage, and let the others go on."""
        try:
            yield
        except PiiAssetsError as error:
            self._fail(stage, error)

    def _fail(self, stage: Stage, error: PiiAssetsError) -> None:
        """Drop a stage from the level.

        If a value caused the error, retry with half as many days.
        """
        self._level.remove(stage)
        stage.discard()
        if isinstance(error, WarehouseError) and error.caused_by_data and len(stage.days) > 1:
            # One bad day must not hold back the others.
            self._days_at_once[stage.table.id] = len(stage.days) // 2
            self._agenda.put_back(stage.table, stage.days)
        else:
            self._agenda.settle(stage.failed(error))
