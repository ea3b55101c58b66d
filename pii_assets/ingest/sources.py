"""Where an entity's records come from."""

from collections.abc import Callable, Collection
from datetime import date
from typing import TYPE_CHECKING, cast

from pii_assets.errors import PiiAssetsError
from pii_assets.ingest.landed_files import LandedFiles
from pii_assets.ingest.landing import LandedFile, landed_days
from pii_assets.ingest.source import Source
from pii_assets.ingest.source_table import SourceTable
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.schema.entity import EntitySchema

if TYPE_CHECKING:
    from pii_assets.ingest.connected_table import ConnectedTable


class Sources:
    """Each entity's source, made once, since finding its days takes a listing or a query."""

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        self._sources: dict[str, Source] = {}
        self._landed: dict[str, dict[date, list[LandedFile]]] = {}
        self.outages: dict[str, str] = {}
        """Why an entity's `files` could not be listed, once `landed` has tried."""

    def __getitem__(self, name: str) -> Source:
        if name not in self._sources:
            self._sources[name] = self._source_of(self._graph.entities[name])
        return self._sources[name]

    def _source_of(self, entity: EntitySchema) -> Source:
        warehouse, deliveries = self._ledger.warehouse, self._ledger.deliveries
        if entity.connection:
            from pii_assets.ingest.connected_table import ConnectedTable

            return ConnectedTable(warehouse, deliveries, entity)
        if entity.source_table:
            return SourceTable(warehouse, deliveries, entity, self._graph.tables)
        landed = self.landed(name := entity.entity_name)
        return LandedFiles(warehouse, deliveries, entity, landed, self.outages.get(name))

    def fetch(self, names: Collection[str], is_wanted: Callable[[str, date], bool]) -> None:
        """Read the wanted days of those of the named entities that have a `connection`."""
        if connected := [name for name, e in self._graph.entities.items() if e.connection]:
            from pii_assets.ingest.fetching import fetch_all

            tables = {name: cast("ConnectedTable", self[name]) for name in connected}
            fetch_all(self._graph.project, tables, names, is_wanted)

    def landed(self, name: str) -> dict[date, list[LandedFile]]:
        if name not in self._landed:
            try:
                self._landed[name] = landed_days(self._graph.project, name)
            except PiiAssetsError as error:
                if not (name in self._graph.entities and self._graph.entities[name].files):
                    raise
                self._landed[name], self.outages[name] = {}, str(error)
        return self._landed[name]
