"""Which expressions of a query stand for one person, and which count people."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from pii_assets.gate.grain.dependencies import Dependencies, Value

_SAME_COUNT = (exp.Cast, exp.Paren, exp.Filter, exp.Alias)


@dataclass(eq=False)
class Somebody(Value):
    """The person whom a row is about or, in a summary, any of the people in it."""

    columns: tuple[Value, ...] = ()
    unproven: frozenset[str] = frozenset()


@dataclass(eq=False)
class HeadCount(Value):
    """A number of distinct people."""

    person: Somebody | None = None
    row: Value | None = None
    """The row of the group that they are in."""


class People:
    def __init__(self, dependencies: Dependencies) -> None:
        self._dependencies = dependencies
        self.all: list[Somebody] = []

    def add(self, columns: Sequence[Value], unproven: frozenset[str]) -> Somebody:
        person = Somebody(columns=tuple(columns), unproven=unproven)
        if columns:
            self._dependencies.add([person], columns)
            self._dependencies.add(columns, [person])
        self.all.append(person)
        return person

    def named_by(self, value: Value) -> Somebody | None:
        return next((person for person in self.all if person.columns == (value,)), None)

    def identify(self, value: Value) -> bool:
        """Whether a value is made from a person's key or token."""
        sources = {value, *value.made_of}
        return any(not sources.isdisjoint(person.columns) for person in self.all)

    def add_either(self, value: Value, choices: Sequence[Value]) -> None:
        """Note a value that is one of `choices`, if each of those is a person's key."""
        people = [person for choice in choices if (person := self.named_by(choice))]
        if len(people) == len(choices):
            self.add([value], frozenset().union(*(person.unproven for person in people)))

    def counted_by(
        self,
        aggregate: Any,
        value_of: Callable[[Any], Value],
        groups: Sequence[Value],
        row: Value,
        is_summary: bool,
    ) -> Somebody | None:
        """Whom an aggregate counts, each once at most. `row` is that of the rows being grouped."""
        aggregate = without_wrapping(aggregate)
        argument, candidates = aggregate.this, self.all
        if isinstance(aggregate, exp.Count) and isinstance(argument, exp.Distinct):
            counted = value_of(exp.Tuple(expressions=[e.copy() for e in argument.expressions]))
            counted = counted.or_null or counted
            candidates = self.all if self.identify(counted) else []
        elif isinstance(aggregate, exp.Sum) and isinstance(inner := value_of(argument), HeadCount):
            counted, candidates = row, [inner.person] if inner.person else []
        elif _counts_rows(aggregate) and not is_summary:
            counted = row
        else:
            return None
        fitting = (p for p in candidates if self._dependencies.settles([p, *groups], counted))
        return min(fitting, key=lambda person: len(person.unproven), default=None)


def without_wrapping(node: Any) -> Any:
    """Takes off what cannot make a count larger, such as a cast or `coalesce(n, 0)`."""
    while isinstance(node, _SAME_COUNT) or (
        isinstance(node, exp.Coalesce) and [item.name for item in node.expressions] == ["0"]
    ):
        node = node.this
    return node


def only_result(node: Any) -> Any:
    """The one result other than NULL that a CASE, IF or NULLIF can give, if there is just one."""
    results = [result for result in _results(node) if not isinstance(result, exp.Null)]
    return results[0] if len(results) == 1 and results[0] is not node else None


def _results(node: Any) -> list[Any]:
    if isinstance(node, exp.Case):
        found = [*(branch.args["true"] for branch in node.args["ifs"]), node.args.get("default")]
    elif isinstance(node, exp.If):
        found = [node.args["true"], node.args.get("false")]
    else:
        found = [node.this if isinstance(node, exp.Nullif) else node]
    return [result for result in found if result]


def _counts_rows(aggregate: Any) -> bool:
    """Whether it counts rows, as `count(*)`, `count_if(paid)` and `sum(if(paid, 1, 0))` do."""
    if isinstance(aggregate, exp.Sum):
        return all(r.is_int and r.name in ("0", "1") for r in _results(aggregate.this))
    return isinstance(aggregate, exp.Count | exp.CountIf)
