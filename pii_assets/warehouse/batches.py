"""Split the work on a wide table between statements.

DuckDB plans a statement in more than linear time and memory, and BigQuery takes at most 1 MB.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
