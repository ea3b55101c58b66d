"""Have dbt compile the hand-written models, once for all days."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.publish.inlining import CompiledSql
from pii_assets.publish.seeds import seed_problems
from pii_assets.publish.stand_in_views import StandInViews
from pii_assets.publish.stand_ins import (
    answers_to,
    stand_in,
)


class ModelSql(CompiledSql):
    def __init__(self, dbt: Dbt, ledger: Ledger) -> None:
        super().__init__(dbt.graph, ledger)
        self._dbt = dbt
        self.views = StandInViews(dbt.graph, ledger, self)
        self._queries: dict[str, list[str]] = {}
        self._answers: dict[str, list[str]] = {}

    def compile(self, models: Sequence[HandWritten], unstored: Mapping[str, str] = {}) -> None:
        """Compile these models with their steps, and load their seeds. Errors are raised by `of`.

        `unstored` maps a table to rows whose columns macros should see instead of the stored ones.
        """
        models = [model for model in models if not model.refusal]
        steps = (step for model in models for step in self._graph.reading(model.inputs).steps)
        new = {m.name: m for m in (*steps, *models) if m.name not in self.compiled | self._problems}
        if seeds := [model for model in new.values() if model.is_seed]:
            self._load(seeds)
        if not (left := {name: model for name, model in new.items() if not model.is_seed}):
            return
        # Few models have a macro that queries, so the first try makes no stand-ins.
        with suppress(PiiAssetsError):
            self.compiled |= self._dbt.compile(left, self._ledger.run_id)
            return
        while ready := [m for m in left.values() if left.keys().isdisjoint(m.inputs)]:
            self.views.make([left.pop(model.name).inputs for model in ready], unstored)
            self._compile_each([model.name for model in ready])

    def read_by_macros(self, model: HandWritten) -> str:
        """A fingerprint of the rows that a model's macros queried while compiling.

        Empty if none.
        """
        parts = (*self._graph.reading(model.inputs).steps, model)
        for part in (part for part in parts if part.name not in self._answers):
            queries = self._queries.get(part.name, [])
            self._answers[part.name] = list(answers_to(self._warehouse, queries, part.inputs))
        answers = [answer for part in parts for answer in self._answers[part.name]]
        return fingerprint(answers) if answers else ""

    def _load(self, seeds: Sequence[HandWritten]) -> None:
        errors = self._dbt.load_seeds([seed.name for seed in seeds], self._ledger.run_id)
        for seed in seeds:
            error = errors.get(seed.name)
            if problem := str(error) if error else " ".join(seed_problems(self._warehouse, seed)):
                self._problems[seed.name] = problem
                self._warehouse.drop(stand_in(seed.name))
            else:
                self.compiled[seed.name] = ""

    def _compile_each(self, names: Sequence[str]) -> None:
        """Compile by halves until a failing model is alone, since dbt stops at an error."""
        try:
            self.compiled |= self._dbt.compile(names, self._ledger.run_id, may_query=True)
            self._queries |= {name: self._dbt.queries_of(name) for name in names}
        except PiiAssetsError as error:
            if len(names) == 1:
                self._problems[names[0]] = str(error)
            else:
                self._compile_each(names[: len(names) // 2])
                self._compile_each(names[len(names) // 2 :])
