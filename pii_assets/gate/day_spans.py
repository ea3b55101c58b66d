"""Pair the rows of many days, in one statement, with the input rows that each day is built from."""

from collections.abc import Collection, Sequence
from datetime import date
from itertools import groupby

from pii_assets.planning.input_days import InputDays
from pii_assets.warehouse.base import Warehouse

SPAN = "_pii_span"
"""The column with a span's last day."""


def rows_for(warehouse: Warehouse, source: InputDays, *days: date) -> str:
    """The rows of an input that some days are built from."""
    span = f"ingest_date between date '{source.first_day(min(days))}' and date '{max(days)}'"
    return f"(select * from {warehouse.name_of(source.table)} where {span})"


class DaySpans:
    """Groups consecutive days that start from the same day of every input into spans.

    So a snapshot is read once for the days until the next, and a history once for all days. A day
    is built from the rows of its span whose `ingest_date` is not after it.
    """

    def __init__(
        self, warehouse: Warehouse, sources: Sequence[InputDays], days: Collection[date]
    ) -> None:
        self._warehouse = warehouse
        spans = groupby(sorted(days), lambda day: [source.first_day(day) for source in sources])
        self._last_days = [max(span) for _, span in spans]

    def span_of(self, day: str) -> str:
        """SQL for the span of one of the days."""
        cases = (f"when {day} <= date '{last}' then date '{last}'" for last in self._last_days)
        return f"case {' '.join(cases)} end"

    def rows(self, source: InputDays) -> str:
        """An input's rows, once for each span that reads them."""
        selects = (
            f"select *, date '{last}' as {SPAN} from {rows_for(self._warehouse, source, last)}"
            for last in self._last_days
        )
        return f"({' union all '.join(selects)})"
