"""Take every table through a run's own steps with no rows, to learn its columns or its refusal."""

from collections.abc import Iterator, Sequence
from typing import Literal

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.raw_copies import made_of_raw
from pii_assets.gate.singling_out import file_of_table
from pii_assets.ingest.landing import today
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts, Grain
from pii_assets.modelling.graph import Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.modelling.refusals import refusal_of_run_hooks
from pii_assets.modelling.terms import terms_of
from pii_assets.plan.changes import Change
from pii_assets.plan.entity_tables import create_entity_table
from pii_assets.plan.offline_dbt import NEEDS_WAREHOUSE, offline_dbt
from pii_assets.plan.shape import Shape
from pii_assets.planning.planner import Planner
from pii_assets.project.folder import Project
from pii_assets.publish.k_anonymity import Anonymity
from pii_assets.publish.keys import KEY_COLUMNS
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.model_stage import ModelStage
from pii_assets.warehouse.tables import EXPORT, KEY_TABLE, LAKE, TableId


class DryRun:
    """`project` must be a copy, since dbt writes into it."""

    def __init__(self, project: Project) -> None:
        self._dbt = offline_dbt(project)
        self._graph, self._warehouse = self._dbt.graph, self._dbt.warehouse
        self._problems: list[Change] = []
        self._empty_inputs: set[TableId] = set()
        self._unsure: set[TableId] = set()
        """The tables whose columns may depend on rows."""

    def shape(self) -> Shape:
        with self._warehouse.opened(write=True) as warehouse:
            self._ledger = Ledger(warehouse, None, "plan")
            self._sql = ModelSql(self._dbt, self._ledger)
            warehouse.create_if_missing(KEY_TABLE, KEY_COLUMNS)
            left = {table.id: table for table in self._graph if table.id.layer != LAKE}
            while level := [t for t in left.values() if left.keys().isdisjoint(t.inputs)]:
                self._sql.compile([t.model for t in level if t.model and self._has_inputs(t)])
                for table in level:
                    self._make(left.pop(table.id))
            self._bind_data_tests()
            stored = {t.id: self._ledger.tables[t.id] for t in self._graph if t.id.layer != LAKE}
        shape = Shape(self._graph.project.env, stored, self._problems)
        shape.unknown, shape.overrides = self._empty_inputs | self._unsure, self._dbt.overrides
        shape.broken = set(self._graph.broken)
        for problem in shape.problems:
            problem.reaches = shape.reached(TableId.named(problem.subject))
        shape.problems += self._unreadable_files()
        return shape

    def _has_inputs(self, table: Table) -> bool:
        return self._empty_inputs.isdisjoint(table.inputs)

    def _make(self, table: Table) -> None:
        """Create a table with no rows, or note why it is refused.

        One with a refused input is skipped.
        """
        models = [table.model, *table.steps] if table.model else []
        if self._unsure & table.inputs.keys() or any(self._dbt.reads_rows(m.name) for m in models):
            self._unsure.add(table.id)
        facts: Sequence[ColumnFacts] = []
        grain = Grain()
        self._empty_inputs.add(table.id)
        try:
            if table.model and table.model.refusal:
                self._sql.of(table.model)
            if table.entity:
                facts = create_entity_table(self._warehouse, table, table.entity)
            elif not self._has_inputs(table):
                return
            elif table.model:
                facts, grain = self._create_model(table, table.model)
            else:
                self._check_export(table)
            self._empty_inputs.remove(table.id)
            if table.model and table.id in self._unsure:
                self._note(table, "unchecked", "Its columns may depend on the rows of a table.")
        except PiiAssetsError as error:
            is_certain = table.id not in self._unsure or (table.model and table.model.refusal)
            self._fail(table, str(error), is_certain=is_certain)
        finally:
            stored, terms = self._ledger.tables, terms_of(self._graph, table)
            built = stored.after_build(table.id, facts, table.inputs, grain, terms, whole=True)
            stored.save({table.id: built})

    def _create_model(
        self, table: Table, model: HandWritten
    ) -> tuple[Sequence[ColumnFacts], Grain]:
        stage = ModelStage(Planner(self._graph, self._ledger), table, {}, model, self._sql)
        stage.write()
        columns = self._warehouse.columns(stage.candidate_id)
        if problems := stage.describe(columns):
            raise PiiAssetsError(" ".join(problems))
        self._warehouse.create(table.id, stage.published_columns(columns))
        ways = {"repeats": stage.lineage.copies, "is an unkeyed digest of": stage.lineage.digested}
        for way, sources in ways.items():
            for column, kind, field in made_of_raw(self._graph, sources, stage.facts):
                if kind not in column.allow:
                    cause = f"{column.name} {way} the raw {field}, so the scan blocks each day"
                    self._note(table, "refused", f"{cause} on which it has a value. Mask it.")
        return stage.facts, stage.grain

    def _check_export(self, table: Table) -> None:
        [source] = table.inputs
        anonymity = Anonymity(self._ledger, self._graph[source], self._warehouse.columns(source))
        if anonymity.refusal:
            raise PiiAssetsError(anonymity.refusal.message)

    def _bind_data_tests(self) -> None:
        tests = [
            (table, placed.test)
            for table in self._graph
            for placed in table.data_tests
            if self._empty_inputs.isdisjoint([table.id, *placed.reads])
        ]
        self._sql.compile([test for _, test in tests])
        for table, test in tests:
            try:
                sql = self._sql.on_day(self._sql.of(test), today())
                self._warehouse.execute(f"select 1 from (\n{sql}\n) as failing limit 0")
            except PiiAssetsError as error:
                is_certain = test.refusal or not self._dbt.reads_rows(test.name)
                cause = f"The test {test.title} in {test.file} cannot run. {error}"
                self._fail(table, cause, is_certain=is_certain and table.id not in self._unsure)

    def _fail(self, table: Table, cause: str, *, is_certain: object) -> None:
        is_refused = is_certain and NEEDS_WAREHOUSE not in cause
        self._note(table, "refused" if is_refused else "unchecked", cause)

    def _note(self, table: Table, kind: Literal["refused", "unchecked"], cause: str) -> None:
        message = "would be refused" if kind == "refused" else "only a run can check it"
        detail = cause if table.id.layer == EXPORT else f"{file_of_table(table)}: {cause}"
        self._problems.append(
            Change(kind=kind, subject=str(table.id), message=message, detail=detail)
        )

    def _unreadable_files(self) -> Iterator[Change]:
        causes = {cause: name for name, cause in self._graph.broken.items()}
        if hooks := refusal_of_run_hooks(self._dbt.manifest):
            causes[hooks] = "dbt_project"
        for cause, name in causes.items():
            yield Change(kind="refused", subject=name, message="would be refused", detail=cause)
