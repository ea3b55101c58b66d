"""Put a source's records into the lake, less those of erased people, and judge each day."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date

from pii_assets.ingest.admission import without_erased
from pii_assets.ingest.source import Records, Source
from pii_assets.ledger.entries import Check, Entry, Evidence
from pii_assets.ledger.ledger import Ledger
from pii_assets.schema.records import LAKE_COLUMNS
from pii_assets.subjects.links import Links
from pii_assets.warehouse.tables import LAKE, TableId

_ALL_WITHDRAWN = "All that was delivered for this day has been withdrawn."


class Loader:
    def __init__(self, ledger: Ledger, links: Links, name: str, source: Source) -> None:
        self._ledger = ledger
        self._warehouse = ledger.warehouse
        self._links = links
        self._lake = TableId(LAKE, name)
        self._source = source

    def load(self, versions: Mapping[date, str], records: Records) -> list[Entry]:
        """Store the days' rows and deliveries in one transaction, and return each day's entry."""
        if records.deliveries:
            self._store(records)
        return [self._entry(day, v, records.problems.get(day, [])) for day, v in versions.items()]

    def _store(self, records: Records) -> None:
        ledger, lake = self._ledger, self._lake
        statements = [sql for day in records.deliveries for sql in self._make_room(day, records)]
        if records.rows:
            rows = without_erased(ledger, self._links, lake.name, records.rows, records.deliveries)
            statements.append(self._warehouse.insertion(lake, LAKE_COLUMNS, rows))
        ledger.deliveries.save(lake.name, records.deliveries, statements)

    def _make_room(self, day: date, records: Records) -> Iterator[str]:
        """Statements that delete the day's replaced rows, and update those that stay."""
        before = self._ledger.deliveries.on(self._lake.name, day).loaded.values()
        after = records.deliveries[day].loaded.values()
        kept = [file for file in after if (day, file.arrival) not in records.arrivals]
        yield from self._renumber(day, records)
        # The new arrivals are cleared too, so that a retry of this cannot double them.
        if gone := sorted({f.arrival for f in (*before, *after)} - {f.arrival for f in kept}):
            deletion = self._warehouse.deletion(self._lake, [day])
            yield f"{deletion} and _arrival in ({', '.join(map(str, gone))})"
        yield from self._update_conventions(day, records)

    def _renumber(self, day: date, records: Records) -> Iterator[str]:
        """The statement that renumbers the loaded files which now follow a late one."""
        warehouse, before = self._warehouse, self._ledger.deliveries.on(self._lake.name, day).loaded
        moves = {
            old.arrival: file.arrival
            for checksum, file in records.deliveries[day].loaded.items()
            if (old := before.get(checksum)) and old.arrival != file.arrival
        }
        if moves:
            cases = " ".join(f"when {old} then {new}" for old, new in moves.items())
            yield (
                f"update {warehouse.name_of(self._lake)} set _arrival = case _arrival {cases} end "
                f"where {warehouse.on_days([day])} and _arrival in ({', '.join(map(str, moves))})"
            )

    def _update_conventions(self, day: date, records: Records) -> Iterator[str]:
        """Statements that update the date order and decimal mark of rows that stay."""
        warehouse, before = self._warehouse, self._ledger.deliveries.on(self._lake.name, day).loaded
        arrivals = defaultdict(list)
        for checksum, file in records.deliveries[day].loaded.items():
            stays = (day, file.arrival) not in records.arrivals
            if stays and file.signs and file.conventions != before[checksum].conventions:
                arrivals[file.conventions or ()].append(str(file.arrival))
        kind = warehouse.sql["types"]["BOOLEAN"]
        for conventions, numbers in arrivals.items():
            order, mark = (f"cast({json.dumps(value)} as {kind})" for value in conventions)
            yield (
                f"update {warehouse.name_of(self._lake)} "
                f"set _day_first = {order}, _decimal_comma = {mark} "
                f"where {warehouse.on_days([day])} and _arrival in ({', '.join(numbers)})"
            )

    def _entry(self, day: date, version: str, problems: list[str]) -> Entry:
        delivery = self._ledger.deliveries.on(self._lake.name, day)
        files = delivery.loaded.values()
        nothing = [_ALL_WITHDRAWN if delivery.withdrawn else self._source.absence(day)]
        checks = [
            Check.of("files_readable", problems),
            Check.of("file_arrived", [] if files or problems else nothing, "warn"),
        ]
        if problems:
            return Entry.of(self._lake, day, "blocked", Evidence(checks=checks))
        rows = sum(file.records for file in files)
        evidence = Evidence(rows_in=rows, kept=rows, checks=checks)
        return Entry.of(self._lake, day, "published", evidence, version, rows, len(files))
