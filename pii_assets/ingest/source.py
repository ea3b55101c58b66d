"""What a source of records must give. It writes neither the lake nor the ledger."""

from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date
from typing import Protocol

from pii_assets.ledger.deliveries import Delivery

LOADED_LATE = "Late data is loaded when it arrives."


@dataclass
class Records:
    """What a source has read of some days. A day that it leaves out stays as it is."""

    deliveries: dict[date, Delivery] = field(default_factory=dict)
    """All that the lake should hold of each day, whether it was read now or before."""
    rows: str | None = None
    """A relation in the warehouse, with the lake's columns, of the files that were read now."""
    arrivals: set[tuple[date, int]] = field(default_factory=set)
    """The day and arrival of each of those files."""
    problems: dict[date, list[str]] = field(default_factory=dict)
    """Why a day could not be read, which blocks it."""


class Source(Protocol):
    def days(self) -> Collection[date]:
        """The days that have records."""

    def version(self, day: date) -> str:
        """Changes when the day's records do."""

    def read(self, days: Collection[date]) -> AbstractContextManager[Records]:
        """These days' records, which last while the context does. An error fails all the days."""

    def absence(self, day: date) -> str:
        """The warning for a day on which nothing has arrived."""
