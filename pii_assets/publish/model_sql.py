"""The SQL of the hand-written models: compiled by dbt once, then filled in for each day."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.gate.model_rules import checked_query
from pii_assets.ingest.landing import today
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.dbt import WITHHELD, Dbt
from pii_assets.modelling.handwritten import HandWritten, Inputs, Macro
from pii_assets.planning.input_days import InputDays
from pii_assets.publish.seeds import seed_problems
from pii_assets.publish.shared_columns import with_shared_columns_hidden
from pii_assets.publish.sql_edits import Replacement, with_tables_replaced
from pii_assets.publish.stand_ins import (
    answers_to,
    create_stand_in,
    guarded_view,
    stand_in,
    stand_ins,
    without_personal_values,
)
from pii_assets.warehouse.tables import POOL, TableId

DAY = "<day>"
"""Stands for the day in compiled SQL."""


def snapshot_mark(table: TableId) -> str:
    """Stands for the day of the table's last snapshot."""
    return f"<snapshot of {table}>"


class ModelSql:
    def __init__(self, dbt: Dbt, ledger: Ledger) -> None:
        self._dbt = dbt
        self._graph = dbt.graph
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._compiled: dict[str, str] = {}
        """The SQL of each model and step; nothing for a seed that is loaded."""
        self._problems: dict[str, str] = {}
        self._queries: dict[str, list[str]] = {}
        self._answers: dict[str, list[str]] = {}

    def compile(self, models: Sequence[HandWritten], unstored: Mapping[str, str] = {}) -> None:
        """Compile these models with their steps, and load their seeds. `of` raises any error.

        `unstored` has rows whose columns a macro is to see in the place of a table's.
        """
        models = [model for model in models if not model.refusal]
        steps = (step for model in models for step in self._graph.reading(model.inputs).steps)
        new = {
            m.name: m for m in (*steps, *models) if m.name not in self._compiled | self._problems
        }
        if seeds := [model for model in new.values() if model.is_seed]:
            self._load(seeds)
        if not (left := {name: model for name, model in new.items() if not model.is_seed}):
            return
        # Few models have a macro that queries, so the first try makes no stand-ins.
        with suppress(PiiAssetsError):
            self._compiled |= self._dbt.compile(left, self._ledger.run_id)
            return
        while ready := [m for m in left.values() if left.keys().isdisjoint(m.inputs)]:
            self.make_stand_ins([left.pop(model.name).inputs for model in ready], unstored)
            self._compile_each([model.name for model in ready])

    def read_by_macros(self, model: HandWritten) -> str:
        """A fingerprint of the rows that shaped a compiled model and its steps. Empty if none."""
        parts = (*self._graph.reading(model.inputs).steps, model)
        for part in (part for part in parts if part.name not in self._answers):
            queries = self._queries.get(part.name, [])
            self._answers[part.name] = list(answers_to(self._warehouse, queries, part.inputs))
        answers = [answer for part in parts for answer in self._answers[part.name]]
        return fingerprint(answers) if answers else ""

    def of(self, model: HandWritten, instead: Mapping[str, str] = {}) -> str:
        """A model's SQL for one day, which `on_day` fills in."""
        if problem := model.refusal or self._problems.get(model.name):
            self._raise_for(self._graph.reading(model.inputs).steps)
            raise PiiAssetsError(problem)
        return self._inlined(
            model, lambda name, macro: instead.get(name) or self._rows(name, macro)
        )

    def _inlined(
        self,
        model: HandWritten,
        table_rows: Callable[[str, Macro], str],
        shown: Collection[str] = (),
    ) -> str:
        """Compiled SQL with its steps, and these rows in the place of each table."""

        def rows_of(name: str, macro: Macro) -> str:
            if step := self._graph.steps.get(name):
                seed = self._warehouse.name_of(stand_in(name))
                return seed if step.is_seed else self._cte_name(name)
            # This star is where the shared columns stay behind.
            return f"(select * from {table_rows(name, macro)} as all_columns)"

        sql, inputs = self._compiled[model.name], model.inputs
        steps, ctes = self._graph.reading(inputs).steps, []
        self._raise_for(steps)
        for step in (step for step in steps if not step.is_seed):
            try:
                select = self._with_rows(self._compiled[step.name], step.inputs, rows_of)
            except PiiAssetsError as error:
                raise PiiAssetsError(f"It reads {step.file}: {error}") from None
            ctes.append(f"{self._cte_name(step.name)} as (\n{select}\n)")
        sql = self._with_rows(sql, inputs, rows_of)
        if ctes:
            sql = f"with {', '.join(ctes)}\nselect * from (\n{sql}\n) as with_steps"
        seeds = [stand_in(step.name).name.lower() for step in steps if step.is_seed]
        return with_shared_columns_hidden(sql, self._warehouse.dialect, seeds, shown)

    def on_day(self, sql: str, day: date) -> str:
        for table in self._graph:
            if (mark := snapshot_mark(table.id)) in sql:
                snapshots = InputDays(self._ledger, table.id, "snapshot")
                sql = sql.replace(mark, str(snapshots.first_day(day)))
        return sql.replace(DAY, str(day))

    def make_stand_ins(
        self, inputs: Sequence[Inputs], instead: Mapping[str, str] = {}, shown: Collection[str] = ()
    ) -> None:
        """Create the views that macros can query. Rows given `instead` show only columns.

        Of the shared columns, a step's view has those that it selects, and those `shown`.
        """
        warehouse = self._warehouse
        # An input that is at fault has none, and fails its readers with its own error.
        for name in {name for each in inputs for name in self._graph.reading(each).inputs}:
            with suppress(PiiAssetsError):
                create_stand_in(warehouse, guarded_view(name), self._guarded(name, instead))
        for name, furthest in {item for each in inputs for item in each.items()}:
            step = self._graph.steps.get(name)
            if step and (step.is_seed or name not in self._compiled):
                continue
            with suppress(PiiAssetsError):
                if step:
                    select = self._over_guarded_views(step, shown)
                else:
                    select = f"select * from {warehouse.name_of(guarded_view(name))}"
                    select = with_shared_columns_hidden(select, warehouse.dialect, ())
                for view in stand_ins(name, furthest).values():
                    create_stand_in(warehouse, view, select)

    def _guarded(self, name: str, instead: Mapping[str, str]) -> str:
        if name in instead:
            return f"select * from {instead[name]} where if(false, true, error('{WITHHELD}'))"
        return without_personal_values(self._ledger, self._table(name))

    def _over_guarded_views(self, step: HandWritten, shown: Collection[str]) -> str:
        warehouse = self._warehouse
        sql = self._inlined(step, lambda name, _: warehouse.name_of(guarded_view(name)), shown)
        for each in (*self._graph.reading(step.inputs).steps, step):
            views = [view for item in each.inputs.items() for view in stand_ins(*item).values()]
            if not each.is_seed:
                checked_query(warehouse, self._compiled[each.name], views)
        return self.on_day(sql, today())

    def _with_rows(self, sql: str, inputs: Inputs, rows_of: Callable[[str, Macro], str]) -> str:
        warehouse = self._warehouse
        tables = {
            warehouse.name_of(view): Replacement(
                rows_of(name, macro), warehouse.quoted(name), label
            )
            for name, furthest in inputs.items()
            for label in [name if name in self._graph.steps else str(self._table(name))]
            for macro, view in stand_ins(name, furthest).items()
        }
        return with_tables_replaced(sql, warehouse.dialect, tables)

    def _rows(self, name: str, macro: Macro) -> str:
        warehouse = self._warehouse
        table = self._graph[self._table(name)]
        recency = table.entity.recency(masked=table.id.layer == POOL) if table.entity else {}
        day, snapshot = f"date '{DAY}'", f"date '{snapshot_mark(table.id)}'"
        relation = warehouse.name_of(table.id)
        return str(warehouse.macros.rows_read(macro, relation, day, recency, snapshot))

    def _table(self, name: str) -> TableId:
        [table] = self._graph.reading({name: "ref"}).tables
        return table

    def _cte_name(self, step: str) -> str:
        return self._warehouse.quoted(f"_step_{step}")

    def _raise_for(self, steps: Iterable[HandWritten]) -> None:
        for step in steps:
            if problem := self._problems.get(step.name):
                raise PiiAssetsError(f"It reads {step.file}: {problem}")

    def _load(self, seeds: Sequence[HandWritten]) -> None:
        errors = self._dbt.load_seeds([seed.name for seed in seeds], self._ledger.run_id)
        for seed in seeds:
            error = errors.get(seed.name)
            if problem := str(error) if error else " ".join(seed_problems(self._warehouse, seed)):
                self._problems[seed.name] = problem
                self._warehouse.drop(stand_in(seed.name))
            else:
                self._compiled[seed.name] = ""

    def _compile_each(self, names: Sequence[str]) -> None:
        """dbt gives up at the first error, so the models are halved until that one is alone."""
        try:
            self._compiled |= self._dbt.compile(names, self._ledger.run_id, may_query=True)
            self._queries |= {name: self._dbt.queries_of(name) for name in names}
        except PiiAssetsError as error:
            if len(names) == 1:
                self._problems[names[0]] = str(error)
            else:
                self._compile_each(names[: len(names) // 2])
                self._compile_each(names[len(names) // 2 :])
