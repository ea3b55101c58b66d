"""Carry a renamed entity's tables, exports and ledger to its new name, in each environment."""

import logging

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.lists import rename_in_withdrawn, withdrawn_files
from pii_assets.ledger.stored_tables import StoredTable
from pii_assets.lifecycle.current_views import rewrite_current_view
from pii_assets.modelling.graph import Graph
from pii_assets.planning.planner import Planner
from pii_assets.storage import exports_of
from pii_assets.subjects.erased_list import Rename
from pii_assets.warehouse.tables import (
    EXPORT,
    LAKE,
    PII,
    POOL,
    TableId,
    current_view_of,
    quarantine_of,
    rejects_of,
)

log = logging.getLogger("pii_assets")


def has_days(ledger: Ledger, entity: str) -> bool:
    return any(ledger.published[TableId(layer, entity)] for layer in (LAKE, PII, POOL))


def is_rename_due(graph: Graph, ledger: Ledger) -> bool:
    return any(rename.new and has_days(ledger, rename.old) for rename in _pending(graph, ledger))


def finish_renames(graph: Graph, ledger: Ledger) -> None:
    """Carry out the listed renames that this warehouse has not made yet."""
    for rename in _pending(graph, ledger):
        old, new = rename.old, rename.new
        if new and old not in graph.entities:
            rename_in_withdrawn(graph.project, old, new)
        is_known = any(table.name == old for table in graph.tables)
        if new and not has_days(ledger, new) and (has_days(ledger, old) or not is_known):
            _rename_exports(ledger, old, new)
        if new and has_days(ledger, old):
            ledger.receipts.reopen(ledger.erased.read())
            if not has_days(ledger, new):  # or else the old tables are left over
                log.info("Renaming %s to %s in %s", old, new, graph.project.env)
                _rename_tables(graph, ledger, old, new)
                _rename_stored_tables(ledger, old, new)
                ledger.rename(old, new)
        ledger.renames.save({rename.id: rename})


def rename_restored_tables(graph: Graph, ledger: Ledger) -> None:
    """Rename the tables of a layer that was restored from before a rename."""
    for rename in ledger.erased.read().renames:
        if rename.new and rename.id in ledger.renames.all and not has_days(ledger, rename.old):
            _rename_tables(graph, ledger, rename.old, rename.new)


def _pending(graph: Graph, ledger: Ledger) -> list[Rename]:
    """The renames to carry out, in order. The newest wait while the project has the old name."""
    renames = ledger.erased.read().renames
    pending = [rename for rename in renames if rename.id not in ledger.renames.all]
    while pending and pending[-1].old in graph.entities and has_days(ledger, pending[-1].old):
        if pending[-1].new is None or pending[-1].new in graph.entities:
            break
        pending.pop()
    return pending


def _tables_of(entity: str) -> list[TableId]:
    pool = TableId(POOL, entity)
    return [
        TableId(LAKE, entity),
        TableId(PII, entity),
        rejects_of(entity),
        pool,
        quarantine_of(pool),
    ]


def _rename_tables(graph: Graph, ledger: Ledger, old: str, new: str) -> None:
    warehouse, pool = ledger.warehouse, TableId(POOL, new)
    warehouse.drop(current_view_of(old), "view")
    for before, after in zip(_tables_of(old), _tables_of(new), strict=True):
        if warehouse.row_count(after):  # both names were in use, and the old one has been pruned
            warehouse.drop(before)
        elif warehouse.columns(before):
            warehouse.drop(after)
            warehouse.rename(before, after.name)
    published = ledger.published[TableId(POOL, old)] or ledger.published[pool]
    rewrite_current_view(graph, warehouse, pool, published.values())


def _rename_exports(ledger: Ledger, old: str, new: str) -> None:
    """Move the export's files, and make its days due, since each manifest names its table."""
    folder, export = exports_of(ledger.warehouse.project), TableId(EXPORT, old)
    ledger.mark(export, ledger.published[export], "stale")
    for file in list(folder.files(old)):
        folder.move(f"{old}/{file.name}", f"{new}/{file.name}")
    folder.remove(old)


def _rename_stored_tables(ledger: Ledger, old: str, new: str) -> None:
    def named(name: str) -> str:
        return new if name == old else name

    changed: dict[TableId, StoredTable | None] = {t: None for t in ledger.tables if t.name == old}
    for table in sorted(ledger.tables, key=lambda table: table.name == old):
        stored = ledger.tables[table].model_copy(deep=True)
        inputs = ledger.tables.inputs_of(table).items()
        stored.inputs = {str(TableId(t.layer, named(t.name))): reach for t, reach in inputs}
        for column in stored.columns:
            column.origins = [(layer, named(entity), c) for layer, entity, c in column.origins]
        for person in stored.grain.people:
            person.unproven = list(map(named, person.unproven))
        changed[TableId(table.layer, named(table.name))] = stored
    ledger.tables.save(changed)


def unknown_on_lists(graph: Graph, ledger: Ledger) -> set[str]:
    """The entities that the lists name, and that vanished without a `rename` or a `prune`."""
    erased = ledger.erased.read()
    named = erased.entity_names | {file.entity for file in withdrawn_files(graph.project)}
    return named - graph.entities.keys() - {rename.old for rename in erased.renames}


def check_no_rename_by_hand(planner: Planner) -> None:
    """Refuse to load a new entity that may be a vanished one under another name."""
    graph, ledger = planner.graph, planner.ledger
    if not (unloaded := [name for name in graph.entities if not has_days(ledger, name)]):
        return
    stored = {t.name for t in ledger.tables if t.layer == LAKE and has_days(ledger, t.name)}
    for old in sorted(stored - graph.entities.keys() | unknown_on_lists(graph, ledger)):
        if alike := [new for new in unloaded if _may_be_renamed(planner, old, new)]:
            new = alike[0] if len(alike) == 1 else "NEW"
            raise PiiAssetsError(
                f"The entity {old} is gone, and {', '.join(alike)} is new. If it was renamed, "
                f"`pii-assets rename {old} {new}` keeps its tables, erasures and withdrawals. "
                f"If not, `pii-assets prune` gives {old} up."
            )


def _may_be_renamed(planner: Planner, old: str, new: str) -> bool:
    """Whether the new entity has most of the old one's fields, or one of its files."""
    ledger = planner.ledger
    before = {column.name for column in ledger.tables[TableId(PII, old)].columns}
    shared = before & {field.name for field in planner.graph.entities[new].fields}
    if not before or len(shared) * 2 > len(before):
        return True
    deliveries = ledger.deliveries.of(old).values()
    known = {checksum for one in deliveries for checksum in (*one.loaded, *one.withdrawn)}
    return any(f.checksum in known for files in planner.sources.landed(new).values() for f in files)
