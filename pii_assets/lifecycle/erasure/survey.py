"""Work out what an erasure has to do. Nothing is changed here."""

from collections.abc import Iterator
from datetime import date
from functools import partial

from pii_assets.ledger.receipts import Change, Receipt
from pii_assets.lifecycle.erasure.places import generated_places, model_places
from pii_assets.lifecycle.retraction import built_from
from pii_assets.phrases import counted
from pii_assets.planning.planner import Inputs, Planner
from pii_assets.subjects.edits import Edits
from pii_assets.subjects.places import Place
from pii_assets.subjects.search import Hit
from pii_assets.subjects.shared_keys import follow_one_person
from pii_assets.subjects.trail import Found, Trail
from pii_assets.warehouse.tables import EXPORT, LAKE, OPEN_LAYERS, PII, POOL, Days, TableId


class Survey:
    """Searches every table for the trail's people, and holds the hits."""

    def __init__(self, planner: Planner, trail: Trail) -> None:
        self._planner = planner
        self._ledger = ledger = planner.ledger
        self.trail = trail
        self.doubts = follow_one_person(
            trail, planner.graph.entities, partial(generated_places, ledger)
        )
        self.found: Found = [item for found in trail.found.values() for item in found]
        self.in_models = list(self._in_models(held=False))
        self.edits = {
            place.table: Edits(ledger.warehouse, place, hits, trail.search.mentions(place))
            for place, hits in self.found
            if place.records
        }

    @property
    def subjects(self) -> set[str]:
        """The subjects for whom a row was found."""
        return {s for _, hits in self.found + self.in_models for hit in hits for s in hit.subjects}

    def receipt(self) -> Receipt:
        """A receipt of what erasing these people would change."""
        changes = dict(self._generated())
        changed = {table: c.days | c.stale for table, c in changes.items() if not c.kept_because}
        for table, days in list(changed.items()):
            if table.layer == POOL:  # on expired days, only the masked rows show the raw ones
                changed[TableId(PII, table.name)] |= days
        changes |= self._derived(
            {t: d for t, d in changed.items() if d and t.layer != LAKE}, changes
        )
        return Receipt(
            people=self.trail.people,
            changes={str(table): c for table, c in changes.items() if c.days or c.stale},
        )

    def held_in_models(self) -> Found:
        """The models' rows that come from records under a legal hold, as they are stored now."""
        return list(self._in_models(held=True))

    def held_notes(self) -> Iterator[str]:
        for place, hits in self.held_in_models():
            if hits:
                yield (
                    f"Kept: {counted(_rows(hits), 'row')} of {place.table}, made from "
                    f"{place.entity.entity_name}, which is under a legal hold."
                )

    def _in_models(self, *, held: bool) -> Iterator[tuple[Place, list[Hit]]]:
        ledger, trail = self._ledger, self.trail
        models = (t for t in ledger.tables if t.layer in OPEN_LAYERS)
        for model in (t for t in models if TableId(LAKE, t.name) not in ledger.tables):
            for entity in (trail.links.entities[name] for name in trail.found):
                for place in model_places(ledger, model, entity, trail.fields(entity)):
                    if bool(entity.legal_hold) == held and trail.can_find_in(place):
                        yield place, trail.hits_in(place)

    def _generated(self) -> Iterator[tuple[TableId, Change]]:
        for name, found in self.trail.found.items():
            hold = self.trail.links.entities[name].legal_hold or ""
            hits_in = {place.table: hits for place, hits in found}
            for table, hits in hits_in.items():
                change = Change(rows=_rows(hits), days={hit.day for hit in hits}, kept_because=hold)
                if edits := self.edits.get(table):
                    change.rows, change.days = len(edits.records), edits.days
                elif table.layer == POOL and not hold:
                    # Masks may leave nothing to know the rows by; the raw rows then give the days.
                    raw = hits_in[TableId(PII, name)]
                    days = {hit.day for hit in raw}.intersection(self._ledger.published[table])
                    change.stale = {day for day in days if _rows(hits, day) < _rows(raw, day)}
                yield table, change

    def _derived(self, changed: Days, generated: dict[TableId, Change]) -> dict[TableId, Change]:
        """What becomes of the models and the exports."""
        ledger, changes = self._ledger, dict[TableId, Change]()
        for place, hits in self.in_models:
            change = changes.setdefault(place.table, Change(is_traced=True))
            change.rows = max(change.rows, _rows(hits))  # a JOIN's row is found for each entity
            change.days |= {hit.day for hit in hits}
        sources = changed | {table: change.days for table, change in changes.items()}
        for table, days in self._outdated(changed, changes).items():
            sources[table] = sources.get(table, set()) | days
        reached = built_from(ledger, sources)
        order = [*self._planner.graph.tables, *ledger.tables, *changes]
        for table in (table for table in dict.fromkeys(order) if table not in generated):
            days = reached.get(table, set()) | sources.get(table, set())
            changes[table] = change = changes.pop(table, Change())
            if table in ledger.tables:
                change.stale = days & ledger.published[table].keys()
            if not change.is_traced:
                change.rows_before = sum(ledger.published[table][day].rows for day in change.stale)
        return changes

    def _outdated(self, changed: Days, traced: dict[TableId, Change]) -> Days:
        """The days built from older inputs, which may hold the person though today's do not."""
        graph, found = self._planner.graph, Days()
        searched = (TableId(PII, name) for name in self.trail.found)
        for table in map(graph.__getitem__, graph.downstream(searched)):
            is_blind = table.model and table.id.layer == POOL and table.id not in traced
            if table.id.layer == EXPORT or (is_blind and changed):
                inputs = Inputs(self._planner, table)
                found[table.id] = {
                    day
                    for day, entry in self._ledger.published[table.id].items()
                    if entry.version != inputs.version(day) and not inputs.is_frozen(day)
                }
        return found


def _rows(hits: list[Hit], day: date | None = None) -> int:
    return sum(hit.rows for hit in hits if day in (None, hit.day))
