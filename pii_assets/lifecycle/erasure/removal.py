"""Delete a person's rows in place, so that nobody else's row is written again."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import date

from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.receipts import Receipt
from pii_assets.lifecycle.erasure.survey import Survey
from pii_assets.lifecycle.retraction import Cut
from pii_assets.schema.records import ERASED, REJECT_COLUMNS
from pii_assets.subjects.edits import NEW_ENVELOPE, SAME_RECORD, Edits, new_values
from pii_assets.subjects.places import Place
from pii_assets.subjects.search import Hit, own_rows
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import EXPORT, LAKE, PII, TableId, rejects_of


def cuts_for(ledger: Ledger, survey: Survey, receipt: Receipt) -> list[Cut]:
    """The cuts that remove what the survey has found.

    The days come from the receipt, which also has those of a killed attempt.
    """
    warehouse, statements = ledger.warehouse, defaultdict[TableId, list[str]](list)
    days = {TableId.named(t): set(c.days) for t, c in receipt.changes.items() if not c.kept_because}
    for place, hits in survey.found + survey.in_models:
        if not place.records and hits:
            statements[place.table].append(_deletion(warehouse, place, hits))
    for table, edits in survey.edits.items():
        name = edits.place.entity.entity_name
        raw, rejects = TableId(PII, name), rejects_of(name)
        if not (edits.records and table in days):
            continue
        statements[table].append(_edit(warehouse, edits))
        if table.layer == LAKE and (built := days.get(raw, set()) & edits.days):
            statements[rejects].append(_setting_aside(warehouse, edits, built))
            days[rejects] = days.get(rejects, set()) | built
    for raw in (TableId(PII, name) for name in survey.trail.found):  # its reasons change too
        days[raw] = days.get(raw, set()) | days.get(rejects_of(raw.name), set())
    exports = [TableId.named(table) for table in receipt.changes if table.startswith(f"{EXPORT}.")]
    return [Cut(table, receipt.change(table).stale) for table in exports] + [
        Cut(table, of_table, statements[table])
        for table, of_table in days.items()
        if table not in exports
    ]


def _deletion(warehouse: Warehouse, place: Place, hits: Sequence[Hit]) -> str:
    _, is_theirs = own_rows(warehouse, place, hits)
    return f"{warehouse.deletion(place.table, {hit.day for hit in hits})} and {is_theirs}"


def _edit(warehouse: Warehouse, edits: Edits) -> str:
    table = edits.place.table
    values = new_values() | NEW_ENVELOPE if table.layer == LAKE else new_values("reason")
    return f"""
        update {warehouse.name_of(table)} as old
        set {", ".join(f"{name} = {value}" for name, value in values.items())}
        from {edits.staged} as edit
        where {SAME_RECORD} and {warehouse.on_days(edits.days, "old.ingest_date")}
    """


def _setting_aside(warehouse: Warehouse, edits: Edits, days: Collection[date]) -> str:
    """Give the rejects a line for each erased record, as building these days again would."""
    lake, rejects = edits.place.table, rejects_of(edits.place.table.name)
    erased = f"""(
        select old.* replace (nullif(old.content, old.content) as content), '{ERASED}' as reason
        from {warehouse.days_of(lake, days)} as old join {edits.staged} as edit on {SAME_RECORD}
        where edit.is_erased
    )"""
    missing = f"""(
        select edit.* from {erased} as edit
        left join {warehouse.days_of(rejects, days)} as old on {SAME_RECORD}
        where old._record is null
    )"""
    return warehouse.insertion(rejects, REJECT_COLUMNS, missing)
