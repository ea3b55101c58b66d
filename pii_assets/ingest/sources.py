"""Where an entity's records come from."""

from collections.abc import Collection
from datetime import date
from typing import Protocol

from pii_assets.ingest.lake_table import Admit
from pii_assets.ingest.landed_files import LandedFiles
from pii_assets.ingest.landing import LandedFile, landed_days
from pii_assets.ingest.source_table import SourceTable
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph


class Source(Protocol):
    def days(self) -> Collection[date]:
        """The days that have records."""

    def version(self, day: date) -> str:
        """Changes when the day's records do."""

    def load(self, versions: dict[date, str], admit: Admit) -> None:
        """Bring these days into the lake, and settle each."""


class Sources:
    """Each entity's source. They are kept, since finding their days takes a listing or a query."""

    def __init__(self, graph: Graph, ledger: Ledger) -> None:
        self._graph = graph
        self._ledger = ledger
        self._sources: dict[str, Source] = {}
        self._landed: dict[str, dict[date, list[LandedFile]]] = {}

    def __getitem__(self, name: str) -> Source:
        if name not in self._sources:
            entity = self._graph.entities[name]
            self._sources[name] = (
                SourceTable(self._ledger, entity, self._graph.tables)
                if entity.source_table
                else LandedFiles(self._ledger, entity, self.landed(name))
            )
        return self._sources[name]

    def landed(self, name: str) -> dict[date, list[LandedFile]]:
        if name not in self._landed:
            self._landed[name] = landed_days(self._graph.project, name)
        return self._landed[name]
