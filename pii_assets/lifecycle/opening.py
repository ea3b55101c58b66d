"""Open a project's warehouse, after any outstanding migration or rename."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.formats import FORMAT, stored_format
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.migration import migrate
from pii_assets.lifecycle.rename.tables import finish_renames, is_rename_due
from pii_assets.modelling.dbt import Dbt
from pii_assets.planning.planner import Planner
from pii_assets.project.lock import locked
from pii_assets.project.scratch import clear_scratch
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE


@contextmanager
def opened(dbt: Dbt, *, write: bool = False, run_id: str = "") -> Iterator[Planner]:
    """Open the warehouse and yield the planner, which has the graph and the ledger.

    A reader that finds a migration or a rename waiting becomes a writer.
    """
    graph = dbt.graph  # a wrong entity should stop us before we wait, or hold others up
    clear_scratch(dbt.project)
    with ExitStack() as stack:
        if write:
            stack.enter_context(locked(dbt.project, dbt.project.env))
        warehouse = stack.enter_context(dbt.warehouse.opened(write=write))
        stored = stored_format(warehouse)
        if write and stored and stored.number < FORMAT:
            _check_ledger_is_newest(warehouse, 0)
            migrate(warehouse, graph)
            stored = stored_format(warehouse)
        if not stored or stored.number == FORMAT:
            ledger = Ledger(warehouse, stored, run_id)
            _check_ledger_is_newest(warehouse, ledger.clock)
            if write:
                stack.enter_context(ledger.kept_alerts.sent_afterwards())
                finish_renames(graph, ledger)
                ledger.uses.record_queued()
            if write or not is_rename_due(graph, ledger):
                yield Planner(graph, ledger)
                return
    with opened(dbt, write=True, run_id=run_id) as planner:
        yield planner


def _check_ledger_is_newest(warehouse: Warehouse, clock: int) -> None:
    """Refuse if a layer's file is newer than the ledger, as after a partial restore."""
    if newer := [layer for layer, stamp in warehouse.stamps().items() if stamp.needs > clock]:
        folder = warehouse.project.shown(warehouse.project.warehouse)
        raise PiiAssetsError(
            f"In {folder}/, the file of {LAKE} is missing or older than that of {newer[0]}. It has "
            "the ledger, so nothing says what the others hold. Restore its newest copy, or all "
            "four files from one backup. Or move the folder away to build again from landing/."
        )
