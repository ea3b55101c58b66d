"""The SQL that finds marked rows: from texts to typed values, canonical values and tokens."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from pii_assets.schema.treatment import UNNAMED_KIND
from pii_assets.subjects.erased_list import Form
from pii_assets.subjects.identifiers import Identifier, Part
from pii_assets.subjects.places import Place
from pii_assets.warehouse.base import Warehouse

SEPARATOR = "\x1f"
"""Between the values of a key that has several fields."""
Item = TypeVar("Item")


class Probe(NamedTuple):
    """One spelling of an identifier's value, and the forms of mark that it is compared with."""

    identifier: Identifier
    value: str
    forms: frozenset[Form]


class MarkQuery:
    def __init__(
        self,
        warehouse: Warehouse,
        place: Place,
        matching: Sequence[Identifier],
        wanted: Iterable[Part],
        forms: Mapping[str, Collection[Form]],
    ) -> None:
        """`wanted` are read from the rows that match. `forms` are those of each scope's marks."""
        self._warehouse = warehouse
        self._place = place
        self._ids = ["ingest_date", "_arrival", "_record"] if place.records else ["ingest_date"]
        self._matched = dict.fromkeys(part for item in matching for part in item.parts)
        parts = [*self._matched, *wanted]
        self.texts = _numbered("_text", place.texts)
        self.written = _numbered("_written", parts)
        self.canonical = _numbered("_canonical", parts)
        self.probes = [
            probe for item in matching for probe in self._probes(item, forms[item.scope])
        ]
        self.tokens = _numbered("_token", (probe.value for probe in self.probes))
        named = (self.texts, self.written, self.canonical, self.tokens)
        self.columns = [*self._ids, *(name for names in named for name in names.values())]

    def counting_marked(self, token_of: Callable[[str], object], marks: str) -> str:
        """SQL for the marked rows: a count, then `columns`. `marks` has the staged marks."""
        literal, columns = self._warehouse.literal, ", ".join(self.columns)
        is_marked = " or ".join(
            f"{self.tokens[value]} in (select token from {marks} where scope = "
            f"{literal(item.scope)} and form in ({', '.join(map(literal, sorted(forms)))}))"
            for item, value, forms in self.probes
        )
        hints = ["_day_first", "_decimal_comma"] if self._place.records else []
        texts = [f"{self._place.texts[field]} as {name}" for field, name in self.texts.items()]
        rows = f"(select {', '.join([*self._ids, *hints, *texts])} from {self._place.rows})"
        rows = self._with_values(rows, self._matched, hints)
        rows = _with(rows, [f"{token_of(value)} as {name}" for value, name in self.tokens.items()])
        others = [part for part in self.written if part not in self._matched]
        rows = self._with_values(f"(select * from {rows} where {is_marked})", others, hints)
        return f"select count(*), {columns} from {rows} group by {columns}"

    def _with_values(self, rows: str, parts: Collection[Part], hints: list[str]) -> str:
        """Add the parts' typed, written and canonical values to `rows`.

        Each is a select of its own, since the macros repeat their argument many times.
        """
        macros, typed, written, canonical = self._warehouse.macros, [], [], []
        for part in parts:
            text, name = self.texts[part.field], self.written[part]
            kind = UNNAMED_KIND if part.field in self._place.hashed else part.kind
            typed.append(f"{macros.read_as(text, part.type, *hints)} as _typed{name}")
            # A value that does not fit its type stays as it came.
            written.append(f"coalesce({macros.sql_text(f'_typed{name}')}, {text}) as {name}")
            canonical.append(f"{macros.pii_canonical(name, kind)} as {self.canonical[part]}")
        return _with(_with(_with(rows, typed), written), canonical)

    def _probes(self, item: Identifier, forms: Collection[Form]) -> Iterator[Probe]:
        warehouse, joined = self._warehouse, f" || chr({ord(SEPARATOR)}) || ".join
        value = joined(self.canonical[part] for part in item.parts)
        yield Probe(item, value, frozenset(("canonical", "lower_case")))
        if "old_token" in forms and (days := self._place.old_token_days):
            on_old_days = f"if({warehouse.on_days(days)}, {value}, null)"
            yield Probe(item, on_old_days, frozenset(("old_token",)))
        if "lower_case" in forms:
            spellings = [warehouse.macros.sql_lower(joined(self.written[p] for p in item.parts))]
            if [part.kind for part in item.parts] == ["SSN"]:
                dashes = map(warehouse.literal, (r"^(\d{3})(\d\d)(\d{4})$", r"\1-\2-\3"))
                spellings.append(warehouse.sql["replace_all"](value, *dashes))
            yield from (Probe(item, text, frozenset(("lower_case",))) for text in spellings)


def _with(rows: str, items: Sequence[str]) -> str:
    return f"(select *, {', '.join(items)} from {rows})" if items else rows


def _numbered(prefix: str, items: Iterable[Item]) -> dict[Item, str]:
    """A column's name for each distinct item."""
    return {item: f"{prefix}_{number}" for number, item in enumerate(dict.fromkeys(items))}
