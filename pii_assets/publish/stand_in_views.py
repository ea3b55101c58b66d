"""Make the stand-ins real, as views, for the macros and unit tests that query them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.model_rules import checked_query
from pii_assets.ingest.landing import today
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.dbt import WITHHELD
from pii_assets.modelling.graph import Graph
from pii_assets.modelling.handwritten import HandWritten, Inputs
from pii_assets.publish.inlining import CompiledSql
from pii_assets.publish.shared_columns import with_shared_columns_hidden
from pii_assets.publish.stand_ins import (
    create_stand_in,
    guarded_view,
    stand_ins,
    without_personal_values,
)


class StandInViews:
    def __init__(self, graph: Graph, ledger: Ledger, sql: CompiledSql) -> None:
        self._graph = graph
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._sql = sql

    def make(
        self, inputs: Sequence[Inputs], instead: Mapping[str, str] = {}, shown: Collection[str] = ()
    ) -> None:
        """Create the views that macros can query.

        A table in `instead` shows those rows' columns, and none of its values. Of the shared
        columns, a step's view has those that it selects, and those `shown`.
        """
        warehouse = self._warehouse
        # A broken input gets no view. Its readers then fail with its own error.
        for name in {name for each in inputs for name in self._graph.reading(each).inputs}:
            with suppress(PiiAssetsError):
                create_stand_in(warehouse, guarded_view(name), self._guarded(name, instead))
        for name, furthest in {item for each in inputs for item in each.items()}:
            step = self._graph.steps.get(name)
            if step and (step.is_seed or name not in self._sql.compiled):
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
        return without_personal_values(self._ledger, self._sql.table_of(name))

    def _over_guarded_views(self, step: HandWritten, shown: Collection[str]) -> str:
        warehouse = self._warehouse
        sql = self._sql.inlined(step, lambda name, _: warehouse.name_of(guarded_view(name)), shown)
        for each in (*self._graph.reading(step.inputs).steps, step):
            views = [view for item in each.inputs.items() for view in stand_ins(*item).values()]
            if not each.is_seed:
                checked_query(warehouse, self._sql.compiled[each.name], views)
        return self._sql.on_day(sql, today())
