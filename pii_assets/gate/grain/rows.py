"""What is known of the rows of an input, or of a part of a query."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pii_assets.gate.grain.dependencies import Value
from pii_assets.modelling.facts import Grain


@dataclass(frozen=True)
class Input:
    columns: Sequence[str]
    grain: Grain
    people: frozenset[str]
    """The entities of people that it is built from."""
    is_mart: bool


@dataclass(frozen=True)
class Rows:
    columns: dict[str, Value] = field(default_factory=dict)
    row: Value = field(default_factory=Value)
    people: frozenset[str] = frozenset()
    unscreened: frozenset[str] = frozenset()
    """Those of `people` whose small groups no mart on the way has withheld."""
    is_summary: bool = False
    has_totals: bool = False
    drops_groups: bool = False
    inputs: frozenset[str] = frozenset()
    """The aliases of the inputs that it reads."""

    def beside(self, other: "Rows", *, overlap: bool) -> "Rows":
        """Combine two parts of a query.

        With `overlap`, a row of one may cover several of the other.
        """
        shared = (self.unscreened & other.people) | (self.people & other.unscreened)
        are_totals = overlap and self.is_summary and other.is_summary and bool(shared)
        sides = [side for side in (self, other) if side.people]
        return Rows(
            people=self.people | other.people,
            unscreened=self.unscreened | other.unscreened,
            is_summary=bool(sides) and all(side.is_summary for side in sides),
            has_totals=are_totals or self.has_totals or other.has_totals,
            drops_groups=self.drops_groups or other.drops_groups,
            inputs=self.inputs | other.inputs,
        )
