"""Where an entity's records come from."""

from collections.abc import Collection
from datetime import date
from typing import Protocol

from pii_assets.modelling.graph import Table
from pii_assets.pipeline.lake_table import Admit
from pii_assets.pipeline.landed_files import LandedFiles
from pii_assets.pipeline.source_table import SourceTable
from pii_assets.pipeline.state import State


class Source(Protocol):
    def days(self) -> Collection[date]:
        """The days that have records."""

    def version(self, day: date) -> str:
        """Changes when the day's records do."""

    def load(self, versions: dict[date, str], admit: Admit) -> None:
        """Bring these days into the lake, and settle each."""


def source_of(state: State, lake: Table) -> Source:
    if not state.project.entities[lake.id.name].source_table:
        return LandedFiles(state, lake)
    if lake.id not in state.source_tables:
        state.source_tables[lake.id] = SourceTable(state, lake)
    return state.source_tables[lake.id]
