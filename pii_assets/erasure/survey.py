"""Work out what an erasure has to do, and what it cannot reach. Nothing is changed here."""

from collections.abc import Iterator
from datetime import date

from pii_assets.erasure.edits import Edits
from pii_assets.erasure.receipt import Change, Receipt
from pii_assets.erasure.search import Hit
from pii_assets.erasure.trail import Trail
from pii_assets.modelling.graph import Table
from pii_assets.pipeline.plan import Days, Inputs
from pii_assets.pipeline.state import State
from pii_assets.redaction import redact_path
from pii_assets.storage import landing_of
from pii_assets.warehouse.tables import EXPORT, LAKE, OPEN_LAYERS, PII, POOL, TableId


class Survey:
    def __init__(self, state: State, trail: Trail) -> None:
        self._state = state
        self.trail = trail
        trail.follow()
        self._people = trail.people
        self.edits = {
            place.table: Edits(state.warehouse, place, hits, trail.search.mentions(place))
            for found in trail.found.values()
            for place, hits in found
            if place.records
        }

    def receipt(self) -> Receipt:
        changes = dict(self._generated())
        changed = {table: c.days | c.stale for table, c in changes.items() if not c.kept_because}
        for table_id, days in list(changed.items()):
            if table_id.layer == POOL:  # on expired days, only the masked rows tell of the raw ones
                changed[TableId(PII, table_id.name)] |= days
        reached = self._state.graph.downstream(changed)
        for table in self._state.graph:
            if table.id in reached and not table.entity:
                changes[table.id] = change = self._built_from(table, changed)
                changed[table.id] = change.days | change.stale
        self._add_leftovers(changes)
        return Receipt(
            people=self._people,
            changes={str(table): c for table, c in changes.items() if c.days or c.stale},
            landing_files=sorted(self._landing_files()),
        )

    def _generated(self) -> Iterator[tuple[TableId, Change]]:
        for name, found in self.trail.found.items():
            hold = self._state.project.entities[name].legal_hold or ""
            hits_in = {place.table: hits for place, hits in found}
            for table, hits in hits_in.items():
                change = Change(rows=_rows(hits), days={hit.day for hit in hits}, kept_because=hold)
                if edits := self.edits.get(table):
                    change.rows, change.days = len(edits.records), edits.days
                elif table.layer == POOL and not hold:
                    # Masks may leave nothing to know the rows by; the raw rows then tell the days.
                    raw = hits_in[TableId(PII, name)]
                    published = self._state.ledger.published[table]
                    days = {hit.day for hit in raw}.intersection(published)
                    change.stale = {day for day in days if _rows(hits, day) < _rows(raw, day)}
                yield table, change

    def _built_from(self, table: Table, changed: Days) -> Change:
        inputs, published = Inputs(self._state, table), self._state.ledger.published[table.id]
        traced = [hits for place, hits in self.trail.in_models if place.table == table.id]
        # A row of a JOIN is found once for each of its entities.
        rows = max(map(_rows, traced), default=0)
        days = {hit.day for hits in traced for hit in hits}
        stale = days.intersection(published) | set(inputs.touching(published, changed))
        if table.id.layer == EXPORT or (table.id.layer == POOL and self._people and not traced):
            # Its inputs have changed since, so they no longer tell whether the person is in it.
            behind = {
                day for day, entry in published.items() if entry.version != inputs.version(day)
            }
            stale |= {day for day in behind if not inputs.is_frozen(day)}
        return Change(rows=rows, days=days, stale=stale, is_traced=bool(traced))

    def _add_leftovers(self, changes: dict[TableId, Change]) -> None:
        """A deleted model's table stays, and so do the files of an export that is switched off."""
        for place, hits in self.trail.in_models:
            changes.setdefault(place.table, Change(rows=_rows(hits), days={h.day for h in hits}))
        for table, change in list(changes.items()):
            export = TableId(EXPORT, table.name)
            if table.layer in OPEN_LAYERS and export not in changes and not change.kept_because:
                days = (change.days | change.stale) & self._state.ledger.published[export].keys()
                changes[export] = Change(days=days)

    def _landing_files(self) -> Iterator[str]:
        landing = landing_of(self._state.project).shown
        for name in self.trail.found:
            edits = self.edits.get(TableId(LAKE, name))
            for day, arrival in {record[:2] for record in edits.records} if edits else ():
                delivery = self._state.deliveries.on(name, day)
                for file in self._state.landing[name].get(day, []):
                    loaded = delivery.loaded.get(delivery.checksum_of(file))
                    if loaded and loaded.arrival == arrival:
                        yield f"{landing}/{name}/{day}/{redact_path(file.name)}"


def _rows(hits: list[Hit], day: date | None = None) -> int:
    return sum(hit.rows for hit in hits if day in (None, hit.day))
