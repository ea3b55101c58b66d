"""Delete a person's rows where they stand, so that nobody else's row is written again."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date

from pii_assets.erasure.edits import NEW_ENVELOPE, SAME_RECORD, Edits, new_values
from pii_assets.erasure.mark_query import SEPARATOR
from pii_assets.erasure.places import Place
from pii_assets.erasure.search import Hit
from pii_assets.gate.checks import row_count_check
from pii_assets.gate.records import ERASED, RECORD_COUNT, fate_of
from pii_assets.pipeline.ledger import Entry
from pii_assets.pipeline.state import State
from pii_assets.pipeline.typed_stage import REJECT_COLUMNS, rejects_of
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, PII, TableId


def delete_rows(warehouse: Warehouse, place: Place, hits: Sequence[Hit]) -> None:
    if not hits:
        return
    texts = {(SEPARATOR.join(text or "" for text in hit.texts.values()),) for hit in hits}
    own = f" || chr({ord(SEPARATOR)}) || ".join(f"coalesce({t}, '')" for t in place.texts.values())
    warehouse.execute(
        f"{warehouse.deletion(place.table, {hit.day for hit in hits})} "
        f"and {own} in (select texts from {warehouse.stage_rows({'texts': 'STRING'}, texts)})"
    )


def edit_records(warehouse: Warehouse, edits: Edits) -> None:
    if not edits.records:
        return
    table = edits.place.table
    values = new_values() | NEW_ENVELOPE if table.layer == LAKE else new_values("reason")
    warehouse.execute(
        f"""
        update {warehouse.name_of(table)} as old
        set {", ".join(f"{name} = {value}" for name, value in values.items())}
        from {edits.staged()} as edit
        where {SAME_RECORD} and {warehouse.on_days(edits.days, "old.ingest_date")}
        """
    )


def set_aside_erased(state: State, entity: str, days: Collection[date]) -> None:
    """Give the rejects a line for each erased record, as building these days again would."""
    warehouse, rejects = state.warehouse, rejects_of(entity)
    if not (days and warehouse.columns(rejects)):
        return
    missing = f"""(
        select edit.*, edit._reason as reason
        from {warehouse.days_of(TableId(LAKE, entity), days)} as edit
        left join {warehouse.days_of(rejects, days)} as old on {SAME_RECORD}
        where edit._reason = '{ERASED}' and old._record is null
    )"""
    warehouse.execute(warehouse.insertion(rejects, REJECT_COLUMNS, missing))


def recount(state: State, table: TableId, days: Collection[date]) -> None:
    """Tell the ledger what these days hold now. Counting anew makes a second try harmless."""
    warehouse, published = state.warehouse, state.ledger.published[table]
    if not (days := [day for day in days if day in published]):
        return
    is_raw = table.layer == PII
    records = RECORD_COUNT if is_raw else "count(*)"
    found = warehouse.rows(
        f"select ingest_date, count(*), {records} from {warehouse.days_of(table, days)} group by 1"
    )
    counts = {day: (rows, kept) for day, rows, kept in found}
    reasons = _reasons(warehouse, table.name, days) if is_raw else {}
    entries = []
    for day in days:
        entry, (rows, kept) = published[day], counts.get(day, (0, 0))
        # The rejects of a blocked day are those of the blocked version, not the published one.
        is_latest = state.ledger.latest[table][day].status == "published"
        entries.append(_recounted(entry, rows, kept, reasons.get(day) if is_latest else None))
    state.ledger.amend(entries)


def _reasons(warehouse: Warehouse, entity: str, days: list[date]) -> dict[date, Counter[str]]:
    fate = fate_of("reason")
    rejects = warehouse.days_of(rejects_of(entity), days)
    reasons: dict[date, Counter[str]] = defaultdict(Counter)
    for day, reason, count in warehouse.rows(
        f"select ingest_date, {fate}, count(*) from {rejects} group by 1, 2"
    ):
        reasons[day][reason] = count
    return reasons


def _recounted(entry: Entry, rows: int, kept: int, reasons: Counter[str] | None) -> Entry:
    evidence = entry.evidence.model_copy(deep=True)
    lost = (evidence.kept or 0) - kept
    evidence.kept = kept
    if entry.table.layer != PII:
        evidence.rows_in = (evidence.rows_in or 0) - lost
    elif reasons and reasons.total() + kept == evidence.rows_in:
        evidence.set_aside = dict(reasons)
    else:
        evidence.set_aside = dict(Counter(evidence.set_aside) + Counter({ERASED: lost}))
    sums = row_count_check(evidence.rows_in or 0, kept, sum(evidence.set_aside.values()))
    evidence.checks = [sums if check.name == sums.name else check for check in evidence.checks]
    return replace(entry, rows=rows, details=evidence.model_dump_json(exclude_defaults=True))
