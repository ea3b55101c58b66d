"""The SQL of the hand-written models, as dbt compiles it."""

from collections.abc import Sequence

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.dbt import Dbt
from pii_assets.modelling.handwritten import HandWritten


class ModelSql:
    def __init__(self, dbt: Dbt, ledger: Ledger) -> None:
        self._dbt = dbt
        self._ledger = ledger
        self._compiled: dict[str, str | PiiAssetsError] = {}

    def compile(self, models: Sequence[HandWritten]) -> None:
        if names := [m.name for m in models if not m.refusal and m.name not in self._compiled]:
            self._compile_each(names)

    def _compile_each(self, names: Sequence[str]) -> None:
        """dbt gives up at the first error, so the models are halved until that one is alone."""
        try:
            self._compiled |= self._dbt.compile(names, self._ledger.run_id, may_query=True)
        except PiiAssetsError as error:
            if len(names) == 1:
                self._compiled[names[0]] = error
            else:
                self._compile_each(names[: len(names) // 2])
                self._compile_each(names[len(names) // 2 :])

    def of(self, model: HandWritten) -> str:
        if model.refusal:
            raise PiiAssetsError(model.refusal)
        if isinstance(sql := self._compiled[model.name], PiiAssetsError):
            raise sql
        return sql
