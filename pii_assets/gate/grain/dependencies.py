"""Which values of a query settle which others, as a key settles its row."""

from collections.abc import Iterable
from dataclasses import dataclass, field


@dataclass(eq=False)
class Value:
    """A column, an expression, a row or a person, at one place in a query."""

    made_of: frozenset["Value"] = frozenset()
    """For an expression, the columns that it reads."""
    or_null: "Value | None" = None
    """For a CASE with one result, that result."""


@dataclass
class Dependencies:
    rules: list[tuple[frozenset[Value], frozenset[Value]]] = field(default_factory=list)

    def add(self, given: Iterable[Value], settled: Iterable[Value]) -> None:
        self.rules.append((frozenset(given), frozenset(settled)))

    def settles(self, given: Iterable[Value], wanted: Value) -> bool:
        """Whether any two rows that agree in `given` agree in `wanted`."""
        known = set(given)
        while wanted not in known:
            new = {v for needs, values in self.rules if needs <= known for v in values} - known
            if not new:
                return False
            known |= new
        return True

    def fewest(
        self, named: dict[str, Value], given: list[Value], wanted: Value
    ) -> list[str] | None:
        """The fewest named values that, with `given`, settle `wanted`."""
        if not self.settles([*given, *named.values()], wanted):
            return None
        needed = dict(named)
        for name in reversed(named):
            if self.settles([*given, *(v for n, v in needed.items() if n != name)], wanted):
                del needed[name]
        return list(needed)
