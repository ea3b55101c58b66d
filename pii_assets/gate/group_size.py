"""Check that a mart's `group_size` counts people, and withhold the rows about too few."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from pii_assets.gate.grain.query import grain_of, qualified
from pii_assets.gate.grain.rows import Input
from pii_assets.gate.overcounts import Overcounts
from pii_assets.ledger.entries import Check
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import Grain, Person
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.phrases import counted
from pii_assets.warehouse.tables import MARTS, TableId

_TOTALS = (
    "a total would give the withheld rows back. Put it in a mart of its own that reads this one."
)


class GroupSize:
    def __init__(
        self,
        ledger: Ledger,
        graph: Graph,
        table: Table,
        model: HandWritten,
        query: Any,
        seeds: Sequence[Sequence[str]],
    ) -> None:
        """`seeds` has the columns of each seed, which `query` numbers after the inputs."""
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._graph = graph
        self._table = table
        self._model = model
        self.applies = table.id.layer == MARTS and table.about_people
        self._sources = list(table.inputs)
        self._inputs = list(map(self._input, self._sources))
        self._inputs += [Input(list(columns), Grain(), frozenset(), False) for columns in seeds]
        query = qualified(query, self._warehouse.dialect, self._inputs)
        self.grain = grain_of(query, self._inputs)
        self._one_row_each: list[int] = []
        """The inputs whose rows it counts, which are people only while each has one row."""
        self._overcounts: list[tuple[date, str]] = []
        if self.applies and not _counted(self.grain):
            self._assume_one_row_each(query)

    @property
    def is_shown(self) -> str:
        """SQL for the rows that may be published."""
        return f"group_size >= {self._model.options.min_group_size}" if self.applies else "true"

    def broken_rules(self) -> Iterator[str]:
        if self.applies and not _counted(self.grain):
            keys = [
                p.columns[0] for s in self._inputs for p in s.grain.people if len(p.columns) == 1
            ]
            fix = f"`count(distinct {keys[0] if keys else '<their key>'}) as group_size`"
            join = "" if keys else ", after a join to the table of people"
            yield (
                "Its SQL does not show that `group_size` counts distinct people, one group a row. "
                f"Use {fix} with `group by`{join}."
            )
        elif self.applies and self.grain.has_totals and self.grain.drops_groups:
            yield f"It leaves some groups out, and {_TOTALS}"

    def find_overcounts(self, days: Sequence[date]) -> None:
        """Search these days' rows for a person who is counted twice. Call it before `check`."""
        if not self.applies:
            return
        found = Overcounts(self._ledger, self._graph, self._table, self._model, days)
        for number in self._one_row_each:
            columns = self._inputs[number].grain.people[0].columns
            self._overcounts += found.of_rows(self._sources[number], columns)
        people = (p for source in self._inputs for p in source.grain.people)
        surer_key = next((p.columns[0] for p in people if p.columns and not p.unproven), None)
        for name in person.unproven if (person := _counted(self.grain)) else ():
            self._overcounts += found.of_records(name, surer_key)

    def check(self, day: date, withheld: int) -> Check:
        minimum = self._model.options.min_group_size
        note = f"Withheld {counted(withheld, 'row')} about fewer than {minimum} people"
        problems = [problem for of_day, problem in self._overcounts if of_day == day]
        if withheld and self.grain.has_totals:
            problems.append(f"{note}, but {_TOTALS}")
        return Check.of(
            "group_size", problems and [f"{self._model.file}:", *problems], note=f"{note}."
        )

    def _input(self, source: TableId) -> Input:
        table, links = self._graph[source], self._graph.links
        entities = {t.id.name for t in (table, *self._graph.upstream(source)) if t.entity}
        people = {name for name in entities if links.is_about_people(name)}
        people |= {chain[-1].owner for name in people for chain in links.chains(name)}
        columns = [column.name.lower() for column in self._warehouse.columns(source)]
        grain = table.grain if table.entity else self._ledger.tables[source].grain
        return Input(columns, grain, frozenset(people), source.layer == MARTS)

    def _assume_one_row_each(self, query: Any) -> None:
        """Find the fewest inputs that need one row per person for `group_size` to count people."""
        assumed = list(range(len(self._inputs)))
        if _counted(grain_of(query, self._inputs, assumed)):
            for number in list(assumed):
                fewer = [other for other in assumed if other != number]
                assumed = fewer if _counted(grain_of(query, self._inputs, fewer)) else assumed
            self._one_row_each, self.grain = assumed, grain_of(query, self._inputs, assumed)


def _counted(grain: Grain) -> Person | None:
    return next((person for person in grain.people if "group_size" in person.counts), None)
