"""Find the rows that carry a mark. The warehouse is sent tokens only, and those as staged rows."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pii_assets.project.key import Key
from pii_assets.schema.records import UNREADABLE
from pii_assets.schema.treatment import UNNAMED_KIND
from pii_assets.subjects.erased_list import Form, Mark
from pii_assets.subjects.identifiers import Identifier, Part
from pii_assets.subjects.mark_query import SEPARATOR, MarkQuery
from pii_assets.subjects.places import Place
from pii_assets.subjects.spellings import Value
from pii_assets.warehouse.base import Row, Warehouse

RecordId = tuple[date, int, int]
Answers = dict[Hashable, list[Row]]
"""What earlier searches gave. It holds only for as long as the tables do not change."""
# Shorter words, such as small ids, turn up in anybody's record by chance.
_WORD = r'[^\s,;|"\\:{}<>\[\]]{8,}'


@dataclass(frozen=True)
class Hit:
    """Rows of one day that agree in every field that was looked at."""

    day: date
    rows: int
    record: RecordId | None
    texts: dict[str, str | None]
    values: dict[Part, Value]
    """Of the parts that are filled."""
    marks: dict[Identifier, set[Mark]]
    """The identifiers that matched, and what each matched."""

    @property
    def is_element(self) -> bool:
        return all(identifier.of_element for identifier in self.marks)

    @property
    def subjects(self) -> set[str]:
        return {mark.subject for marks in self.marks.values() for mark in marks}

    def value_of(self, identifier: Identifier) -> tuple[Value, ...]:
        """The identifier's values in these rows, or nothing if one is empty."""
        is_filled = all(part in self.values for part in identifier.parts)
        return tuple(self.values[part] for part in identifier.parts) if is_filled else ()


def text_of(hit: Hit) -> str:
    return SEPARATOR.join(text or "" for text in hit.texts.values())


def own_rows(warehouse: Warehouse, place: Place, hits: Sequence[Hit]) -> tuple[str, str]:
    """SQL for a typed row's `text_of`, and for whether it is among the hits."""
    own = f" || chr({ord(SEPARATOR)}) || ".join(f"coalesce({t}, '')" for t in place.texts.values())
    found = warehouse.stage_rows({"texts": "STRING"}, {(text_of(hit),) for hit in hits})
    return own, f"{own} in (select texts from {found})"


class Search:
    def __init__(self, warehouse: Warehouse, key: Key) -> None:
        self._warehouse = warehouse
        self._pads = warehouse.stage_rows(
            {"inner_pad": "STRING", "outer_pad": "STRING"}, [key.pads]
        )
        self._marks: dict[tuple[str, str], set[Mark]] = {}
        self._forms: dict[str, set[Form]] = {}
        self._staged = ""

    def look_for(self, marks: Collection[Mark]) -> None:
        self._marks, self._forms = defaultdict(set), defaultdict(set)
        for mark in marks:
            self._marks[mark.scope, mark.token].add(mark)
            self._forms[mark.scope].add(mark.form)
        columns = dict.fromkeys(("scope", "form", "token"), "STRING")
        rows = {(mark.scope, mark.form, mark.token) for mark in marks}
        self._staged = self._warehouse.stage_rows(columns, rows)

    def marked(self, identifiers: Iterable[Identifier]) -> list[Identifier]:
        """Those in whose scope there is a mark."""
        return [identifier for identifier in identifiers if identifier.scope in self._forms]

    def hits(
        self,
        place: Place,
        matching: Sequence[Identifier],
        wanted: Iterable[Part] = (),
        answers: Answers | None = None,
    ) -> list[Hit]:
        """The rows that one of `matching` marks, with the values of `wanted` too."""
        if not (matching := place.usable(self.marked(matching))):
            return []
        wanted = (part for part in wanted if part.field in place.texts)
        query = MarkQuery(self._warehouse, place, matching, wanted, self._forms)
        answers, question = {} if answers is None else answers, self._question(place, query)
        if question not in answers:
            sql = query.counting_marked(self._token, self._staged)
            answers[question] = self._warehouse.rows(sql)
        return [
            self._hit(query, count, dict(zip(query.columns, cells, strict=True)))
            for count, *cells in answers[question]
        ]

    def _question(self, place: Place, query: MarkQuery) -> Hashable:
        """The key under which a query's rows are cached: its table, columns and tokens."""
        sought = frozenset(
            (value, mark.token)
            for item, value, forms in query.probes
            for marks in self._marks.values()
            for mark in marks
            if mark.scope == item.scope and mark.form in forms
        )
        return place.table, (*query.texts, *query.canonical, *query.tokens), sought

    def _token(self, value: str) -> str:
        return str(self._warehouse.macros.sql_digests()["hmac"](value, self._pads))

    def _hit(self, query: MarkQuery, count: int, row: dict[str, Any]) -> Hit:
        day, marks = row["ingest_date"], dict[Identifier, set[Mark]]()
        for item, value, forms in query.probes:
            for mark in self._marks.get((item.scope, row[query.tokens[value]]), ()):
                if mark.form in forms:
                    marks.setdefault(item, set()).add(mark)
        return Hit(
            day=day,
            rows=count,
            record=(day, row["_arrival"], row["_record"]) if "_record" in row else None,
            texts={field: row[column] for field, column in query.texts.items()},
            values={
                part: Value(row[column], row[query.written[part]])
                for part, column in query.canonical.items()
                if row[column]
            },
            marks=marks,
        )

    def mentions(self, place: Place) -> Mapping[RecordId, bool]:
        """Marked words in text that has no fields: unreadable records, and what wraps records.

        True where the record itself has the word, False where only its envelope does.
        """
        warehouse, macros = self._warehouse, self._warehouse.macros
        loose = f"""(
            select ingest_date, _arrival, _record, true as is_own, content as loose
            from {place.records} where starts_with(_reason, '{UNREADABLE}')
            union all
            select ingest_date, _arrival, _record, false, _envelope
            from {place.records} where _envelope is not null
        )"""
        plain = warehouse.sql["replace_all"]("loose", warehouse.literal(r"\\[tnr]"), "' '")
        words = f"regexp_extract_all({plain}, {warehouse.literal(_WORD)})"
        # Which kind a loose word has is unknown, so it is tried in each canonical form.
        is_marked = " or ".join(
            f"{self._token(macros.pii_canonical('word', kind))} "
            f"in (select token from {self._staged})"
            for kind in (UNNAMED_KIND, "ID", "SSN")
        )
        found = warehouse.rows(
            f"""
            select distinct ingest_date, _arrival, _record, is_own
            from ({macros.lake_dialect()["with_elements"](loose, "word", words)})
            where {is_marked}
            order by is_own
            """
        )
        return {(day, arrival, record): is_own for day, arrival, record, is_own in found}
