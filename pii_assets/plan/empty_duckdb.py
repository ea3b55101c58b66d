"""A DuckDB warehouse that is in memory alone."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Self

from pii_assets.warehouse.duckdb.files import LayerFiles
from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse
from pii_assets.warehouse.local import connect
from pii_assets.warehouse.tables import LAYERS, SCRATCH, Stamp


class EmptyDuckDB(DuckDBWarehouse):
    @contextmanager
    def opened(self, *, write: bool = False, layers: Collection[str] = LAYERS) -> Iterator[Self]:
        with connect(self._instance) as self._db:
            for layer in (SCRATCH, *layers):
                self.execute(f"attach ':memory:' as {layer}")
            self.execute("create or replace macro pii_sha512(text) as sha256(text)")  # only bound
            try:
                yield self
            finally:
                LayerFiles(self.project, self._db).detach()

    def stamp(self, layer: str, stamp: Stamp) -> None:
        """There is no file to mark or publish."""

    def dbt_target(self) -> dict[str, Any]:
        in_memory = [{"path": ":memory:", "alias": layer} for layer in (SCRATCH, *LAYERS)]
        return super().dbt_target() | {"attach": in_memory}
