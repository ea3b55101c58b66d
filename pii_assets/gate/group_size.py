"""A mart's rows are about enough people, and `group_size` really counts people."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from pii_assets.gate.day_spans import rows_for
from pii_assets.gate.grain.query import grain_of, qualified
from pii_assets.gate.grain.rows import Input
from pii_assets.gate.raw_rows import RawRows, comparable
from pii_assets.ledger.entries import Check
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import Grain, Person
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.phrases import counted
from pii_assets.planning.input_days import InputDays
from pii_assets.subjects.links import file_of
from pii_assets.subjects.people import ONE_A_PERSON, identity_fields
from pii_assets.warehouse.tables import MARTS, PII, POOL, TableId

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

    def check(self, day: date, withheld: int) -> Check:
        minimum = self._model.options.min_group_size
        note = f"Withheld {counted(withheld, 'row')} about fewer than {minimum} people"
        problems = [*self._overcounts(day)] if self.applies else []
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
        """Keeps as few of these assumptions as make `group_size` count people."""
        assumed = list(range(len(self._inputs)))
        if _counted(grain_of(query, self._inputs, assumed)):
            for number in list(assumed):
                fewer = [other for other in assumed if other != number]
                assumed = fewer if _counted(grain_of(query, self._inputs, fewer)) else assumed
            self._one_row_each, self.grain = assumed, grain_of(query, self._inputs, assumed)

    def _overcounts(self, day: date) -> Iterator[str]:
        """What the SQL alone cannot show, the day's rows must."""
        for number in self._one_row_each:
            columns = self._inputs[number].grain.people[0].columns
            key = list(map(self._warehouse.quoted, columns))
            if self._repeats(self._rows_read(self._sources[number], day), key, []):
                yield (
                    f"`group_size` counts rows, but several rows have one {', '.join(columns)}, so "
                    "a group could be a single person. "
                    f"Use `count(distinct {columns[0]}) as group_size`."
                )
        for name in person.unproven if (person := _counted(self.grain)) else ():
            if problem := self._same_person_twice(name, day):
                yield (
                    f"`group_size` counts rows or keys of {name}, but {problem}. If each record is "
                    f"a person of its own, say so with `belongs_to: []` in {file_of(name)}."
                )

    def _same_person_twice(self, name: str, day: date) -> str:
        warehouse, entity = self._warehouse, self._graph.entities[name]
        if not ((fields := identity_fields(entity)) and self._ledger.latest[TableId(POOL, name)]):
            return ""
        tokens = [column for field in fields if (column := entity.published_name(field))]
        upstream = (*self._graph.upstream(self._table.id), self._table)
        looks_back = any(t.inputs.get(TableId(POOL, name)) == "history" for t in upstream)
        raw = RawRows(self._ledger, entity, "history" if looks_back else None)
        if len(tokens) == len(fields) and len(entity.published_key) == len(entity.primary_key):
            rows = rows_for(
                warehouse, InputDays(self._ledger, TableId(POOL, name), raw.days.reach), day
            )
            identity, key = list(map(warehouse.quoted, tokens)), entity.published_key
        elif raw.days.first_day(day) in self._ledger.expired[TableId(PII, name)]:
            return "its raw rows, which could show that they are different people, have expired"
        else:
            identity = [comparable(warehouse, entity, field, field) for field in fields]
            rows, key = raw.up_to(day), entity.primary_key
        if entity.kind_of(fields[0]) in ONE_A_PERSON:  # the surest one that is filled decides
            identity = [f"coalesce({', '.join(identity)}, null)"]
        if not self._repeats(rows, identity, list(map(warehouse.quoted, key))):
            return ""
        shown = [
            p.columns[0]
            for i in self._inputs
            for p in i.grain.people
            if p.columns and not p.unproven
        ]
        fix = f". Use `count(distinct {shown[0]}) as group_size`" if shown else ""
        return f"several have one {' or '.join(fields)}, so a group could be a single person{fix}"

    def _rows_read(self, source: TableId, day: date) -> str:
        warehouse, entity = self._warehouse, self._graph[source].entity
        macro = self._graph.reading(self._model.inputs).inputs[self._graph[source].dbt_name]
        if entity and entity.delivery == "changes" and macro == "as_of":
            table, recency = warehouse.name_of(source), entity.recency(masked=True)
            return f"({warehouse.macros.current_rows(table, recency, f'date {str(day)!r}')})"
        return rows_for(warehouse, InputDays(self._ledger, source, self._table.inputs[source]), day)

    def _repeats(self, rows: str, person: Sequence[str], key: Sequence[str]) -> bool:
        """Whether a person has several rows or, given a key, several keys."""
        names = [f"_pii_person_{number}" for number in range(len(person))]
        items = ", ".join([*map("{} as {}".format, person, names), *key])
        select = f"select {'distinct' if key else ''} {items} from {rows}"
        is_known = " or ".join(f"{name} is not null" for name in names)
        groups = f"from ({select}) where {is_known} group by {', '.join(names)}"
        return bool(self._warehouse.rows(f"select 1 {groups} having count(*) > 1 limit 1"))


def _counted(grain: Grain) -> Person | None:
    return next((person for person in grain.people if "group_size" in person.counts), None)
