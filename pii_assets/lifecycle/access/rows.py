"""Read the rows that the search has found, less what they say of other people."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.schema.deletes import DELETED
from pii_assets.subjects.edits import contents_of
from pii_assets.subjects.links import Links
from pii_assets.subjects.other_people import Share, share_of
from pii_assets.subjects.own_part import WITHHELD, OwnPart
from pii_assets.subjects.places import Place
from pii_assets.subjects.search import Hit, RecordId, own_rows, text_of
from pii_assets.subjects.trail import Found
from pii_assets.warehouse.tables import PII, TableId, quarantine_of

Row = dict[str, Any]


class OwnRows:
    def __init__(self, ledger: Ledger, links: Links, found: Found, in_models: Found) -> None:
        self._ledger = ledger
        self._links = links
        self._originals = {quarantine_of(table): table for table in ledger.tables}
        self._own_values: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        """What has been given of each generated column, by which models' cells are judged."""
        self.of_entities: dict[str, dict[TableId, list[Row]]] = defaultdict(dict)
        self.of_models: dict[TableId, list[Row]] = {}
        for place, hits in (item for item in found if item[1]):
            rows = self._records(place, hits) if place.records else self._typed(place, hits)
            self.of_entities[place.entity.entity_name][place.table] = list(rows)
        for table in dict.fromkeys(place.table for place, hits in in_models if hits):
            own = [item for item in in_models if item[0].table == table and item[1]]
            self.of_models[table] = list(self._of_model(table, own))

    def _share(self, place: Place, hits: Sequence[Hit]) -> Share:
        matched = {item for hit in hits for item in hit.marks}
        # A link that was not read may well have a value.
        empty = {f for f in place.texts if not any(hit.texts[f] for hit in hits)}
        filled = {field.name for field in place.entity.fields} - empty
        return share_of(self._links, place.entity, matched, filled)

    def _records(self, place: Place, hits: Sequence[Hit]) -> Iterator[Row]:
        by_record: dict[RecordId, list[Hit]] = defaultdict(list)
        for hit in hits:
            by_record[hit.record or (hit.day, 0, 0)].append(hit)
        contents = contents_of(self._ledger.warehouse, place, by_record)
        for record, content in sorted(contents.items()):
            part = OwnPart(place.entity, by_record[record], self._share(place, by_record[record]))
            yield {"ingest_date": record[0], "record": part.of(json.loads(content))}

    def _typed(self, place: Place, hits: list[Hit]) -> Iterator[Row]:
        table = self._originals.get(place.table, place.table)
        facts, by_text = self._facts(table), {text_of(hit): hit for hit in hits}
        others = {text: self._share(place, [hit]).others for text, hit in by_text.items()}
        for text, row in self._read(place.table, [(place, hits)]):
            for name, value in row.items():
                column = facts.get(name, ColumnFacts(name=name))
                field = name if table.layer == PII else column.field or name
                if value is not None and field in others[text]:
                    row[name] = WITHHELD
                else:
                    self._own_values[(*table, name)].add(str(value))
            yield row

    def _of_model(self, table: TableId, found: Found) -> Iterator[Row]:
        """A model's rows.

        Where a join added another person, values not known as theirs are withheld.
        """
        facts = self._facts(self._originals.get(table, table))
        for _, row in self._read(table, found):
            unknown = [
                column
                for name, value in row.items()
                if value is not None and (column := facts.get(name)) and column.origins
                if not any(str(value) in self._own_values[origin] for origin in column.origins)
            ]
            if any(column.per_person or column.kind for column in unknown):
                row |= {column.name: WITHHELD for column in unknown}
            yield row

    def _facts(self, table: TableId) -> dict[str, ColumnFacts]:
        return {column.name: column for column in self._ledger.tables[table].columns}

    def _read(self, table: TableId, found: Found) -> Iterator[tuple[str, Row]]:
        """Yield each hit's text with its row, less the audit columns, which may name anybody."""
        warehouse = self._ledger.warehouse
        names = [c.name for c in warehouse.columns(table) if c.name[0] != "_" or c.name == DELETED]
        texts, tests = zip(*(own_rows(warehouse, *item) for item in found), strict=True)
        rows = warehouse.days_of(table, {hit.day for _, hits in found for hit in hits})
        for text, *values in warehouse.rows(
            f"select {texts[0]}, {', '.join(map(warehouse.quoted, names))} from {rows} "
            f"where {' or '.join(tests)} order by ingest_date"
        ):
            yield text, dict(zip(names, values, strict=True))
