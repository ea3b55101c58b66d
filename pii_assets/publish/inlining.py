"""Put steps, and a day's rows, in the place of the stand-ins in a model's compiled SQL."""

from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import HandWritten, Inputs, Macro
from pii_assets.planning.input_days import InputDays
from pii_assets.publish.shared_columns import with_shared_columns_hidden
from pii_assets.publish.sql_edits import Replacement, with_tables_replaced
from pii_assets.publish.stand_ins import (
    stand_in,
    stand_ins,
)
from pii_assets.warehouse.tables import POOL, TableId

DAY = "<day>"
"""The placeholder for the day in compiled SQL."""


def snapshot_placeholder(table: TableId) -> str:
    """The placeholder for the day of the table's last snapshot."""
    return f"<snapshot of {table}>"


class CompiledSql:
    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self.compiled: dict[str, str] = {}
        """The SQL of each model and step; nothing for a seed that is loaded."""
        self._problems: dict[str, str] = {}

    def of(self, model: HandWritten, instead: Mapping[str, str] = {}) -> str:
        """A model's SQL for one day, which `on_day` fills in."""
        if problem := model.refusal or self._problems.get(model.name):
            self._raise_for(self._graph.reading(model.inputs).steps)
            raise PiiAssetsError(problem)
        return self.inlined(model, lambda name, macro: instead.get(name) or self._rows(name, macro))

    def inlined(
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
            # `with_shared_columns_hidden` edits this star.
            return f"(select * from {table_rows(name, macro)} as all_columns)"

        sql, inputs = self.compiled[model.name], model.inputs
        steps, ctes = self._graph.reading(inputs).steps, []
        self._raise_for(steps)
        for step in (step for step in steps if not step.is_seed):
            try:
                select = self._with_rows(self.compiled[step.name], step.inputs, rows_of)
            except PiiAssetsError as error:
                raise PiiAssetsError(f"It reads {step.file}: {error}") from None
            ctes.append(f"{self._cte_name(step.name)} as (\n{select}\n)")
        sql = self._with_rows(sql, inputs, rows_of)
        if ctes:
            sql = f"with {', '.join(ctes)}\nselect * from (\n{sql}\n) as with_steps"
        seeds = [stand_in(step.name).name.lower() for step in steps if step.is_seed]
        return with_shared_columns_hidden(sql, self._warehouse.dialect, seeds, shown)

    def on_day(self, sql: str, day: date) -> str:
        """Fill in the placeholders for one day."""
        for table in self._graph:
            if (placeholder := snapshot_placeholder(table.id)) in sql:
                snapshots = InputDays(self._ledger, table.id, "snapshot")
                sql = sql.replace(placeholder, str(snapshots.first_day(day)))
        return sql.replace(DAY, str(day))

    def _with_rows(self, sql: str, inputs: Inputs, rows_of: Callable[[str, Macro], str]) -> str:
        warehouse = self._warehouse
        tables = {
            warehouse.name_of(view): Replacement(
                rows_of(name, macro), warehouse.quoted(name), label
            )
            for name, furthest in inputs.items()
            for label in [name if name in self._graph.steps else str(self.table_of(name))]
            for macro, view in stand_ins(name, furthest).items()
        }
        return with_tables_replaced(sql, warehouse.dialect, tables)

    def _rows(self, name: str, macro: Macro) -> str:
        warehouse = self._warehouse
        table = self._graph[self.table_of(name)]
        recency = table.entity.recency(masked=table.id.layer == POOL) if table.entity else {}
        day, snapshot = f"date '{DAY}'", f"date '{snapshot_placeholder(table.id)}'"
        relation = warehouse.name_of(table.id)
        return str(warehouse.macros.rows_read(macro, relation, day, recency, snapshot))

    def table_of(self, name: str) -> TableId:
        [table] = self._graph.reading({name: "ref"}).tables
        return table

    def _cte_name(self, step: str) -> str:
        return self._warehouse.quoted(f"_step_{step}")

    def _raise_for(self, steps: Iterable[HandWritten]) -> None:
        for step in steps:
            if problem := self._problems.get(step.name):
                raise PiiAssetsError(f"It reads {step.file}: {problem}")
