"""Find the days on which a mart's `group_size` counts one person several times.

This reads the day's rows, for the cases that the SQL alone cannot decide.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from pii_assets.gate.day_spans import rows_for
from pii_assets.gate.raw_rows import RawRows, comparable
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.graph import Graph, Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.planning.input_days import InputDays
from pii_assets.subjects.links import file_of
from pii_assets.subjects.people import ONE_A_PERSON, identity_fields
from pii_assets.warehouse.tables import PII, POOL, TableId
from pii_assets.warehouse.unions import unions

Problems = Iterator[tuple[date, str]]
_NO_KEY = (
    ". If a field says whose a record is, give it `pii_type: ID` and `mask: TOKEN`, and count that"
)


class Overcounts:
    def __init__(
        self, ledger: Ledger, graph: Graph, table: Table, model: HandWritten, days: Sequence[date]
    ) -> None:
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._graph = graph
        self._table = table
        self._model = model
        self._days = days

    def of_rows(self, source: TableId, columns: Sequence[str]) -> Problems:
        """The days on which a person, known by `columns`, has several rows in an input."""
        problem = (
            f"`group_size` counts rows, but several rows have one {', '.join(columns)}, so "
            "a group could be a single person. "
            f"Use `count(distinct {columns[0]}) as group_size`."
        )
        key = list(map(self._warehouse.quoted, columns))
        return ((day, problem) for day in self._repeats(self._rows_read(source), key, []))

    def of_records(self, name: str, surer_key: str | None) -> Problems:
        """The days on which a counted entity has several records that look like one person."""
        for day, problem in self._same_person_twice(name, surer_key):
            yield (
                day,
                f"`group_size` counts rows or keys of {name}, but {problem}. If each record is "
                f"a person of its own, say so with `belongs_to: []` in {file_of(name)}.",
            )

    def _same_person_twice(self, name: str, surer_key: str | None) -> Problems:
        warehouse, entity = self._warehouse, self._graph.entities[name]
        if not ((fields := identity_fields(entity)) and self._ledger.latest[TableId(POOL, name)]):
            return
        tokens = [column for field in fields if (column := entity.published_name(field))]
        upstream = (*self._graph.upstream(self._table.id), self._table)
        looks_back = any(t.inputs.get(TableId(POOL, name)) == "history" for t in upstream)
        source = RawRows(self._ledger, entity, "history" if looks_back else None).days
        expired = []
        if len(tokens) == len(fields) and len(entity.published_key) == len(entity.primary_key):
            source = InputDays(self._ledger, TableId(POOL, name), source.reach)
            identity, key = list(map(warehouse.quoted, tokens)), entity.published_key
        else:
            identity = [comparable(warehouse, entity, field, field) for field in fields]
            key, gone = entity.primary_key, self._ledger.expired[TableId(PII, name)]
            expired = [day for day in self._days if source.first_day(day) in gone]
        for day in expired:
            yield day, "its raw rows, which could show that they are different people, have expired"
        if entity.kind_of(fields[0]) in ONE_A_PERSON:  # the surest one that is filled decides
            identity = [f"coalesce({', '.join(identity)}, null)"]
        rows = {day: rows_for(warehouse, source, day) for day in self._days if day not in expired}
        problem = f"several have one {' or '.join(fields)}, so a group could be a single person"
        fix = f". Use `count(distinct {surer_key}) as group_size`" if surer_key else _NO_KEY
        for day in self._repeats(rows, identity, list(map(warehouse.quoted, key))):
            yield day, problem + fix

    def _rows_read(self, source: TableId) -> dict[date, str]:
        warehouse, entity = self._warehouse, self._graph[source].entity
        macro = self._graph.reading(self._model.inputs).inputs[self._graph[source].dbt_name]
        if entity and entity.delivery == "changes" and macro == "as_of":
            table, recency = warehouse.name_of(source), entity.recency(masked=True)
            return {
                day: f"({warehouse.macros.current_rows(table, recency, f'date {str(day)!r}')})"
                for day in self._days
            }
        read = InputDays(self._ledger, source, self._table.inputs[source])
        return {day: rows_for(warehouse, read, day) for day in self._days}

    def _repeats(
        self, rows: Mapping[date, str], person: Sequence[str], key: Sequence[str]
    ) -> list[date]:
        """The days on whose rows a person has several rows or, given a key, several keys."""
        names = [f"_pii_person_{number}" for number in range(len(person))]
        items = ", ".join([*map("{} as {}".format, person, names), *key])
        is_known = " or ".join(f"{name} is not null" for name in names)
        queries = [
            f"""(
                select date '{day}' from (select {"distinct" if key else ""} {items} from {of_day})
                where {is_known} group by {", ".join(names)} having count(*) > 1 limit 1
            )"""
            for day, of_day in rows.items()
        ]
        return [day for union in unions(queries) for (day,) in self._warehouse.rows(union)]
