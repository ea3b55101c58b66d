"""Compare each cell with the raw PII values of the person whose row it is."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from pii_assets.gate.known_values import KnownField, is_leak
from pii_assets.gate.scan import Finding
from pii_assets.gate.value_forms import Forms, forms_of, has_words
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import Column

_LETTER_OR_DATE = r"\pL|^\d{4}-\d\d-\d\d$"


@dataclass(frozen=True)
class SamePerson:
    """`rows` has both a person's suspect and known columns, under the two aliases."""

    warehouse: Warehouse
    rows: str
    day: str
    known: Sequence[KnownField]
    own_alias: str = ""
    known_alias: str = ""

    def copies_in(self, suspects: Sequence[Column]) -> Iterator[Finding]:
        if suspects and self.known and (doubtful := self._worth_comparing(suspects)):
            yield from self._compare(doubtful)

    def _worth_comparing(self, suspects: Sequence[Column]) -> list[Column]:
        """The columns that would leak if all their cells that may match did.

        A row's texts are searched as one, which is far quicker than comparing each pair.
        """
        warehouse, places = self.warehouse, range(len(suspects))
        joined, has = (
            warehouse.macros.lake_dialect()["joined"],
            warehouse.macros.scan_dialect()["has"],
        )
        texts = joined(", ' ', ".join(f"text_{place}" for place in places))
        shows_text = " or ".join(
            has_words(warehouse, "texts", known.text, field.tells(known.text))
            for field, known in self._known_forms()
        )
        numbers = ", ".join(field.telling(known).number for field, known in self._known_forms())
        tests = [
            *(
                f"(shows_text and text_{i} is not null) or {has('numbers', f'number_{i}')}"
                for i in places
            ),
            *(f"text_{i} is not null or number_{i} is not null" for i in places),
        ]
        days = warehouse.rows(
            f"""
            select {", ".join(map(warehouse.sql["count_if"], tests))}
            from (
                select *, {shows_text} as shows_text, if(has_number, [{numbers}], null) as numbers
                from (select *, {texts} as texts from ({self._forms(suspects)}))
            )
            group by scan_day
            """
        )
        return [
            column
            for place, column in enumerate(suspects)
            if any(is_leak(counts[place], counts[len(suspects) + place]) for counts in days)
        ]

    def _compare(self, suspects: Sequence[Column]) -> Iterator[Finding]:
        cells = ", ".join(f"(text_{i}, number_{i}) as '{i}'" for i in range(len(suspects)))
        tests = " ".join(
            f"when {self._repeats(field, known)} then {number}"
            for number, (field, known) in enumerate(self._known_forms())
        )
        counts: dict[tuple[date, int], dict[int | None, int]] = defaultdict(dict)
        for day, place, repeated, number in self.warehouse.rows(
            f"""
            select scan_day, place, case {tests} end as repeated, count(*)
            from ({self._forms(suspects)})
            unpivot include nulls ((cell_text, cell_number) for place in ({cells}))
            where cell_text is not null or cell_number is not null
            group by 1, 2, 3
            """
        ):
            counts[day, int(place)][repeated] = number
        for (day, place), by_field in counts.items():
            # A column may mix several fields' values. The commonest names the finding.
            if found := sorted((n, i) for i, n in by_field.items() if i is not None):
                matches, total = sum(n for n, _ in found), sum(by_field.values())
                yield from self.known[found[-1][1]].finding(
                    day, suspects[place].name, matches, total
                )

    def _repeats(self, field: KnownField, known: Forms) -> str:
        warehouse, tells = self.warehouse, field.tells(known.text)
        tests = [
            f"cell_number = {field.telling(known).number}",
            f"if(cell_text = {known.text}, {tells}, false)",
        ]
        if field.in_text:
            is_no_number = warehouse.sql["matches"](known.text, warehouse.literal(_LETTER_OR_DATE))
            tests.append(
                has_words(warehouse, "cell_text", known.text, f"{tells} and {is_no_number}")
            )
        return " or ".join(tests)

    def _known_forms(self) -> Iterator[tuple[KnownField, Forms]]:
        for place, field in enumerate(self.known):
            yield field, Forms(f"known_text_{place}", f"known_number_{place}")

    def _forms(self, suspects: Sequence[Column]) -> str:
        items, known_items = [f"{self.day} as scan_day"], []
        for place, column in enumerate(suspects):
            text, number = forms_of(self.warehouse, column, self.own_alias)
            items += [f"{text} as text_{place}", f"{number} as number_{place}"]
        for place, (field, names) in enumerate(self._known_forms()):
            raw = Column(f"raw_{place}", field.column.type)
            items.append(
                f"{self.known_alias}{self.warehouse.quoted(field.column.name)} as {raw.name}"
            )
            text, number = forms_of(self.warehouse, raw)
            # Reading a raw value as a number is slow, and of no use in a row that shows no number.
            known_items += [
                f"{text} as {names.text}",
                f"if(has_number, {number}, null) as {names.number}",
            ]
        numbers = ", ".join(f"number_{place}" for place in range(len(suspects)))
        select = f"select {', '.join(items)} from {self.rows}"
        select = f"select *, coalesce({numbers}, null) is not null as has_number from ({select})"
        return f"select *, {', '.join(known_items)} from ({select})"
