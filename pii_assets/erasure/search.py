"""Find the rows that carry a mark. The warehouse is told tokens only, and those as staged rows."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from pii_assets.erasure.identifiers import Identifier
from pii_assets.erasure.mark_query import MarkQuery
from pii_assets.erasure.places import Place
from pii_assets.erasure.register import Mark
from pii_assets.gate.records import UNREADABLE
from pii_assets.macros import Macros
from pii_assets.project.key import Key
from pii_assets.warehouse.base import Warehouse

RecordId = tuple[date, int, int]
# Shorter words, such as small ids, turn up in anybody's record by chance.
_WORD = r'[^\s,;|"\\:{}\[\]]{8,}'


@dataclass(frozen=True)
class Hit:
    """Rows of one day that agree in every field that was looked at."""

    day: date
    rows: int
    record: RecordId | None
    texts: dict[str, str | None]
    values: dict[Identifier, str | None]
    subjects: dict[Identifier, set[str]]
    """Whom each identifier that matched leads to."""

    @property
    def is_element(self) -> bool:
        return all(identifier.of_element for identifier in self.subjects)


class Search:
    def __init__(self, warehouse: Warehouse, key: Key) -> None:
        self._warehouse = warehouse
        pads = warehouse.stage_rows({"inner_pad": "STRING", "outer_pad": "STRING"}, [key.pads])
        self._token = Macros(warehouse.dialect, {"pii_key_table": pads}).mask_token
        self._subjects: dict[tuple[str, str], set[str]] = defaultdict(set)
        self._staged = ""

    def look_for(self, marks: Collection[Mark]) -> None:
        for scope, token, subject in marks:
            self._subjects[scope, token].add(subject)
        columns = {"scope": "STRING", "token": "STRING"}
        self._staged = self._warehouse.stage_rows(columns, self._subjects)

    def hits(
        self, place: Place, matching: Sequence[Identifier], telling: Sequence[Identifier] = ()
    ) -> list[Hit]:
        """The rows that one of `matching` marks, with the values of `telling` too."""
        matching, telling = usable(place, matching), usable(place, telling)
        if not matching:
            return []
        query = MarkQuery(self._warehouse, place, matching, telling)
        rows = self._warehouse.rows(query.counting_marked(self._token, self._staged))
        return [
            self._hit(query, count, dict(zip(query.columns, cells, strict=True)))
            for count, *cells in rows
        ]

    def _hit(self, query: MarkQuery, count: int, row: dict[str, Any]) -> Hit:
        day = row["ingest_date"]
        marks = {item: (item.scope, row[column]) for item, column in query.tokens.items()}
        return Hit(
            day=day,
            rows=count,
            record=(day, row["_arrival"], row["_record"]) if query.has_records else None,
            texts={field: row[column] for field, column in query.texts.items()},
            values={item: row[column] for item, column in query.values.items()},
            subjects={
                i: self._subjects[mark] for i, mark in marks.items() if mark in self._subjects
            },
        )

    def mentions(self, place: Place) -> Mapping[RecordId, bool]:
        """Marked words in text that has no fields: unreadable records, and what wraps records.

        True where the record itself has the word, False where only its envelope does.
        """
        warehouse = self._warehouse
        loose = f"""(
            select ingest_date, _arrival, _record, true as is_own, content as loose
            from {place.records} where starts_with(_reason, '{UNREADABLE}')
            union all
            select ingest_date, _arrival, _record, false, _envelope
            from {place.records} where _envelope is not null
        )"""
        plain = warehouse.sql["replace_all"]("loose", warehouse.literal(r"\\[tnr]"), "' '")
        words = f"regexp_extract_all({plain}, {warehouse.literal(_WORD)})"
        found = warehouse.rows(
            f"""
            select distinct ingest_date, _arrival, _record, is_own
            from ({warehouse.macros.lake_dialect()["with_elements"](loose, "word", words)})
            where {self._token("word")} in (select token from {self._staged})
            order by is_own
            """
        )
        return {(day, arrival, record): is_own for day, arrival, record, is_own in found}


def usable(place: Place, identifiers: Sequence[Identifier]) -> list[Identifier]:
    return [item for item in identifiers if place.texts.keys() >= set(item.fields)]
