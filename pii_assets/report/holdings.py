"""What each place holds now, by the ledger and the folders, whatever the project's files say."""

from dataclasses import dataclass
from datetime import date

from pii_assets.lifecycle.export_files import has_files, unknown_exports
from pii_assets.lifecycle.retention import LANDING
from pii_assets.planning.planner import Planner
from pii_assets.project.folder import Project
from pii_assets.storage import exports_of, landing_of
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII, POOL, Days, TableId, rejects_of

PLACES = {
    LANDING: ("Landing", "The files, as delivered", "senders and engineers"),
    LAKE: ("Lake", "Every record, as delivered", "engineers"),
    PII: ("Restricted", "The declared fields, unmasked", "accredited people"),
    POOL: ("Datapool", "Masked and scanned rows", "analysts"),
    MARTS: ("Marts", "Figures about groups", "everyone in the organisation"),
    EXPORT: ("Exports", "Files to hand out", "outsiders"),
}
"""Each place's title, what it is for, and whom."""


@dataclass(frozen=True)
class Holding:
    days: set[date]
    count: int
    """Of files in landing, and of rows elsewhere."""
    content: str
    """`raw`, `masked`, `linked` (to people, with nothing to mask) or `clear`."""
    set_aside: int = 0


class Holdings:
    def __init__(self, planner: Planner, damaged: Days) -> None:
        graph, ledger = planner.graph, planner.ledger
        self._ledger = ledger
        stored = [table for table in ledger.tables if ledger.stored_days(table)]
        tables = list(dict.fromkeys([*graph.tables, *stored]))
        self.entities = [table.name for table in tables if table.layer == LAKE]
        self.models = [t for t in tables if t.layer != EXPORT and t.name not in self.entities]
        self.unknown_exports = unknown_exports(ledger)
        found = {table: self._holding(table, damaged.get(table, set())) for table in tables}
        for name in self.entities:
            landed = planner.sources.landed(name)
            count = sum(map(len, landed.values()))
            found[TableId(LANDING, name)] = Holding(set(landed), count, "raw")
        self.of = {table: one for table, one in found.items() if one.days or one.set_aside}
        self.declared = set(graph.tables)
        self.barred = {
            table
            for table in tables
            if table.layer == EXPORT and not all(map(has_files, ledger.published[table].values()))
        }
        """The exports that were not written, since they would show personal data."""

    def is_exported(self, name: str) -> bool:
        return TableId(EXPORT, name) in self.of

    def models_from(self, entity: str) -> list[TableId]:
        """The stored models and marts that were built from it, directly or not."""
        reached = {TableId(PII, entity), TableId(POOL, entity)}
        inputs = {model: self._ledger.tables.inputs_of(model) for model in self.models}
        while new := {m for m, read in inputs.items() if not reached.isdisjoint(read)} - reached:
            reached |= new
        return [model for model in self.models if model in reached and model in self.of]

    def _holding(self, table: TableId, damaged: set[date]) -> Holding:
        ledger = self._ledger
        entries = [e for e in ledger.published[table].values() if e.rows or e.files]
        if table.layer == EXPORT:
            entries = [e for e in entries if has_files(e) and e.day not in damaged]
        set_aside = ledger.warehouse.row_count(rejects_of(table.name)) if table.layer == PII else 0
        days, rows = {e.day for e in entries}, sum(e.rows for e in entries)
        return Holding(days, rows, self._content(table), set_aside)

    def _content(self, table: TableId) -> str:
        ledger = self._ledger
        if table.layer == EXPORT:
            return next(map(self._content, ledger.tables.inputs_of(table)), "clear")
        columns = ledger.tables[table].columns
        if table.layer == LAKE or any(column.is_readable for column in columns):
            return "raw"
        # Rows about single people stay personal data, whichever columns a model picks.
        inputs = (t for t in ledger.tables.inputs_of(table) if t.layer != LAKE)
        read = [column for source in (table, *inputs) for column in ledger.tables[source].columns]
        if table.layer == MARTS or not any(column.per_person or column.kind for column in read):
            return "clear"
        return "masked" if any(column.kind for column in read) else "linked"


def sources_of(planner: Planner, model: TableId) -> list[str]:
    """The tables that a model's stored days were made from, and its seeds."""
    inputs = planner.ledger.tables.inputs_of(model)
    steps = planner.graph[model].steps if model in planner.graph.tables else []
    return [*(t.name for t in inputs), *(step.name for step in steps if step.is_seed)]


def location_of(project: Project, place: str) -> str:
    if place in (LANDING, EXPORT):
        return f"{(landing_of if place == LANDING else exports_of)(project).shown}/"
    if (settings := project.settings).warehouse == "bigquery" and settings.bigquery:
        return f"{settings.bigquery.projects[settings.env]}.{place}"
    return f"{project.shown(project.warehouse)}/{place}.duckdb"


def readers_of(project: Project, place: str) -> str:
    """Whom the place is for, and the list of its readers if the project sets one."""
    settings = project.settings
    lists = settings.bigquery.readers if settings.bigquery else {}
    named = {str(layer): names for layer, names in lists.items()}.get(place)
    if named is None or settings.warehouse != "bigquery":
        return PLACES[place][2]
    return ", ".join(named) or "nobody but the pipeline"
