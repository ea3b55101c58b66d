"""Where an entity's records come from."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import partial
from typing import Any

from pii_assets.ingest.landed_files import LandedFiles
from pii_assets.ingest.landing import LandedFile, landed_days, today
from pii_assets.ingest.source import Source
from pii_assets.ingest.source_table import SourceTable
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph
from pii_assets.schema.entity import EntitySchema


class Sources:
    """Each entity's source. They are kept, since finding their days takes a listing or a query."""

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        self._sources: dict[str, Source] = {}
        self._landed: dict[str, dict[date, list[LandedFile]]] = {}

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
        return LandedFiles(warehouse, deliveries, entity, self.landed(entity.entity_name))

    def fetch(self, names: Iterable[str], is_wanted: Callable[[str, date], bool]) -> None:
        """Read the wanted days of those entities that have a `connection`."""
        tables: dict[str, dict[Any, Callable[[date], bool]]] = defaultdict(dict)
        for entity in (self._graph.entities[name] for name in names):
            is_wanted_day = partial(is_wanted, entity.entity_name)
            # Only today has a snapshot to be taken.
            if entity.connection and (entity.date_column or is_wanted_day(today())):
                tables[entity.connection][self[entity.entity_name]] = is_wanted_day
        for connection, of_connection in tables.items():
            from pii_assets.ingest.fetching import fetch

            fetch(self._graph.project, connection, of_connection)

    def landed(self, name: str) -> dict[date, list[LandedFile]]:
        if name not in self._landed:
            self._landed[name] = landed_days(self._graph.project, name)
        return self._landed[name]
