"""Order files by the time of day in their names, whatever order they were copied in."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from pii_assets.schema.file_pattern import DATE_IN_A_NAME

T = TypeVar("T")

# Only what follows a date is taken for a time: `store_1204` and `sales_2023` hold none.
_MOMENT = re.compile(
    DATE_IN_A_NAME + r"[-_.T ]?((?:[01]\d|2[0-3])[-_.:]?[0-5]\d(?:[-_.:]?[0-5]\d(?:\.?\d{3,9})?)?)"
    r"(?![-_.: ]?(?:\d\d?[-_. ]?)?[ap]m(?![a-z])|\d)",
    re.IGNORECASE,
)


def in_order_of_times(files: Sequence[T], name_of: Callable[[T], str]) -> list[T]:
    """Move each file ahead of those whose names differ from its own only by a later time."""
    series: dict[str, list[tuple[str, str, int]]] = defaultdict(list)
    for place, name in enumerate(map(name_of, files)):
        if found := _MOMENT.search(name):
            day, time = (re.sub(r"\D", "", part) for part in found.groups())
            series[_MOMENT.sub("*", name).lower()].append((day, time, place))
    ranks = [(place, "", "") for place in range(len(files))]
    for moments in series.values():
        # `_0001` and `_0002` are the numbers of parts.
        if not all(time.startswith("00") for _, time, _ in moments):
            first = len(files)
            for day, time, place in sorted(moments, reverse=True):
                first = min(first, place)
                ranks[place] = (first, day, time)
    return [files[place] for place in sorted(range(len(files)), key=ranks.__getitem__)]
