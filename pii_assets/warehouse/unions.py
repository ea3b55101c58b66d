"""Run SQL that is repeated for each day in as few statements as a warehouse accepts."""

from collections.abc import Iterable, Iterator

MOST_BYTES = 900_000
"""BigQuery takes 1 MB, which a model with `mask_scrub` passes within a fortnight of days."""


def unions(selects: Iterable[str]) -> Iterator[str]:
    """The selects, joined by `union all` as long as the text stays short enough."""
    joined = ""
    for select in selects:
        if joined and len(joined.encode()) + len(select.encode()) > MOST_BYTES:
            yield joined
            joined = ""
        joined = f"{joined} union all {select}" if joined else select
    if joined:
        yield joined
