"""Compare each cell with the raw PII values of the person whose row it is."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from itertools import combinations

from pii_assets.gate.day_spans import SPAN, DaySpans
from pii_assets.gate.findings import RECORD, Finding, first_records
from pii_assets.gate.known_values import KnownField
from pii_assets.gate.value_forms import GAP, ROUGH_GAP, Forms, forms_of, has_words
from pii_assets.subjects.key_columns import is_beyond_chance
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.batches import batches
from pii_assets.warehouse.tables import Column
from pii_assets.words.roles import role_of, words_in

_LETTER_OR_DATE = r"\pL|^\d{4}-\d\d-\d\d$"
_COLUMNS_AT_ONCE = 200
_FULL_NAME = -1
"""In place of a known field's number: the cell has the person's whole name, which is no chance."""


@dataclass(frozen=True)
class SamePerson:
    warehouse: Warehouse
    rows: str
    day: str
    known: Sequence[KnownField]
    people: str = ""
    """Where the known columns are, if not in `rows`. A person may have several rows there."""
    keys: Sequence[tuple[str, str]] = ()
    """What joins the two: SQL on `rows`, and SQL on `people`."""
    spans: DaySpans | None = None
    """Those that `people` were read for. With none, each of their rows counts for every day."""

    def copies_in(self, suspects: Sequence[Column]) -> Iterator[Finding]:
        for batch in batches(suspects, _COLUMNS_AT_ONCE):
            if self.known and (doubtful := self._worth_comparing(batch)):
                yield from self._compare(doubtful)

    def _worth_comparing(self, suspects: Sequence[Column]) -> dict[Column, dict[date, int]]:
        """The columns that would leak if all cells that may match did, with their cells by day.

        A row's texts are searched as one, which is far quicker than comparing each pair.
        """
        warehouse, places = self.warehouse, range(len(suspects))
        joined, has = (
            warehouse.macros.lake_dialect()["joined"],
            warehouse.macros.scan_dialect()["has"],
        )
        texts = joined(", ' ', ".join(f"text_{place}" for place in places))
        shows_text = " or ".join(
            has_words(warehouse, "texts", known.text, field.is_revealing(known.text), ROUGH_GAP)
            for field, known in self._known_forms()
        )
        numbers = ", ".join(field.revealing(known).number for field, known in self._known_forms())
        tests = [
            f"if(shows_text, {self._has_the_full_name('texts', ROUGH_GAP)}, false)",
            *(
                f"(shows_text and text_{i} is not null) or {has('numbers', f'number_{i}')}"
                for i in places
            ),
            *(f"is_first and (text_{i} is not null or number_{i} is not null)" for i in places),
        ]
        days = warehouse.rows(
            f"""
            select scan_day, {", ".join(map(warehouse.sql["count_if"], tests))}
            from (
                select *, {shows_text} as shows_text, if(has_number, [{numbers}], null) as numbers
                from (select *, {texts} as texts from ({self._forms(suspects)}))
            )
            group by scan_day
            """
        )
        return {
            column: {day: counts[len(suspects) + place] for day, _, *counts in days}
            for place, column in enumerate(suspects)
            if any(
                full_names or is_beyond_chance(counts[place], counts[len(suspects) + place])
                for _, full_names, *counts in days
            )
        }

    def _compare(self, cells: dict[Column, dict[date, int]]) -> Iterator[Finding]:
        suspects = list(cells)
        matches: dict[tuple[date, Column], Counter[int]] = defaultdict(Counter)
        for day, place, field, number in self.warehouse.rows(
            f"""
            select scan_day, place, repeated, count(*)
            from (
                select scan_day, place, min(repeated) as repeated
                from ({self._matches(suspects)})
                group by scan_day, place, own_row
            )
            group by 1, 2, 3
            order by 3
            """
        ):
            matches[day, suspects[int(place)]][field] = number
        for (day, column), by_field in matches.items():
            # A column may mix several fields' values. The commonest names the finding.
            [(field, _)] = by_field.most_common(1)
            found, last = by_field.total(), len(self.known)
            if not is_beyond_chance(found, cells[column][day]):
                field, found, last = _FULL_NAME, by_field[_FULL_NAME], _FULL_NAME
            if found and (last != _FULL_NAME or self._are_peoples_names(column, day)):
                known = self._names[0][0] if field == _FULL_NAME else self.known[field]
                locate = partial(self._records, column, day, last)
                yield Finding(day, column.name, known.kind, found, known.name, locate)

    def _matches(self, suspects: Sequence[Column], record: str = "0") -> str:
        """A row for each cell that repeats a known field, with that field's number."""
        pairs = ", ".join(f"(text_{i}, number_{i}) as '{i}'" for i in range(len(suspects)))
        tests = " ".join(
            f"when {self._repeats(field, known)} then {number}"
            for number, (field, known) in enumerate(self._known_forms())
        )
        texts = ["''", *(known.text for _, known in self._names)]
        names = self.warehouse.macros.lake_dialect()["joined"](", ' ', ".join(texts))
        full_name = f"when {self._has_the_full_name('cell_text')} then {_FULL_NAME}"
        return f"""
            select * from (
                select scan_day, place, own_row, record, {names} as full_name,
                    case {full_name} {tests} end as repeated
                from ({self._forms(suspects, record)})
                unpivot include nulls ((cell_text, cell_number) for place in ({pairs}))
            )
            where repeated is not null
        """

    def _are_peoples_names(self, column: Column, day: date) -> bool:
        """A field of names may also hold `Private room`, which any column may repeat."""
        matches = self._on(day)._matches([column])
        names = f"select distinct full_name from ({matches}) where repeated = {_FULL_NAME}"
        found = self.warehouse.rows(f"{names} order by 1 limit 1000")
        return any("w" not in map(role_of, words_in(name)) for (name,) in found)

    def _records(self, column: Column, day: date, last_field: int) -> list[int]:
        matches = self._on(day)._matches([column], RECORD)
        records = f"select record from ({matches}) where repeated <= {last_field}"
        return first_records(self.warehouse, records)

    def _on(self, day: date) -> "SamePerson":
        return replace(self, rows=f"(select * from {self.rows} where {self.day} = date '{day}')")

    @property
    def _names(self) -> list[tuple[KnownField, Forms]]:
        return [pair for pair in self._known_forms() if pair[0].kind == "NAME"]

    def _has_the_full_name(self, text: str, gap: str = GAP) -> str:
        """Whether a text has a name of several words, or two different names of the person."""
        has = {
            known.text: has_words(
                self.warehouse, text, known.text, field.is_revealing(known.text), gap
            )
            for field, known in self._names
        }
        tests = [
            f"if({self.warehouse.sql['contains'](name, repr(' '))}, {has[name]}, false)"
            for name in has
        ]
        tests += [f"({a} <> {b} and {has[a]} and {has[b]})" for a, b in combinations(has, 2)]
        return " or ".join(tests) or "false"

    def _repeats(self, field: KnownField, known: Forms) -> str:
        warehouse, is_revealing = self.warehouse, field.is_revealing(known.text)
        tests = [
            f"cell_number = {field.revealing(known).number}",
            f"if(cell_text = {known.text}, {is_revealing}, false)",
        ]
        if field.in_text:
            is_no_number = warehouse.sql["matches"](known.text, warehouse.literal(_LETTER_OR_DATE))
            tests.append(
                has_words(warehouse, "cell_text", known.text, f"{is_revealing} and {is_no_number}")
            )
        return " or ".join(tests)

    def _known_forms(self) -> Iterator[tuple[KnownField, Forms]]:
        for place, field in enumerate(self.known):
            yield field, Forms(f"known_text_{place}", f"known_number_{place}")

    def _pairs(self, record: str) -> tuple[str, str, str]:
        """Each own row with each row of its person: the relation, the known columns' alias, and
        SQL that holds for one pair of each own row."""
        text = self.warehouse.sql["text"]
        # A token reads the key's table, which BigQuery does not allow in a join's condition.
        keys = {f"_key_{place}": pair for place, pair in enumerate(self.keys)}
        own_keys = "".join(f", {text(value)} as {key}" for key, (value, _) in keys.items())
        numbers = f"row_number() over () as _pii_own_row, {record} as _pii_own_record"
        numbers += f", {self.day} as _pii_own_day"
        own = f"(select *, {numbers}{own_keys} from {self.rows}) as own"
        if not self.people:
            return own, "own.", "true"
        values = ", ".join(f"{text(value)} as {key}" for key, (_, value) in keys.items())
        same = " and ".join(f"own.{key} = raw.{key}" for key in keys)
        versions = ", ".join(keys)
        if self.spans:
            same += f" and raw.{SPAN} = {self.spans.span_of('own._pii_own_day')}"
            same += " and raw.ingest_date <= own._pii_own_day"
            versions += f", {SPAN} order by ingest_date"
        raw = (
            f"(select *, row_number() over (partition by {versions}) as _pii_version "
            f"from (select *, {values} from {self.people})) as raw"
        )
        return f"{own} join {raw} on {same}", "raw.", "raw._pii_version = 1"

    def _forms(self, suspects: Sequence[Column], record: str = "0") -> str:
        pairs, known_alias, is_first = self._pairs(record)
        items = [
            "own._pii_own_day as scan_day",
            "own._pii_own_row as own_row",
            f"{is_first} as is_first",
        ]
        items.append("own._pii_own_record as record")
        known_items = []
        for place, column in enumerate(suspects):
            text, number = forms_of(self.warehouse, column, "own.")
            items += [f"{text} as text_{place}", f"{number} as number_{place}"]
        for place, (field, names) in enumerate(self._known_forms()):
            raw = Column(f"raw_{place}", field.column.type)
            items.append(f"{known_alias}{self.warehouse.quoted(field.column.name)} as {raw.name}")
            text, number = forms_of(self.warehouse, raw)
            # Reading a raw value as a number is slow, and of no use in a row that shows no number.
            known_items += [
                f"{text} as {names.text}",
                f"if(has_number, {number}, null) as {names.number}",
            ]
        numbers = ", ".join(f"number_{place}" for place in range(len(suspects)))
        select = f"select {', '.join(items)} from {pairs}"
        select = f"select *, coalesce({numbers}, null) is not null as has_number from ({select})"
        return f"select *, {', '.join(known_items)} from ({select})"
