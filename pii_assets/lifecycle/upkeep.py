"""Upkeep: the repairs and removals that come before anything is built."""

import logging

from pii_assets.ledger.ledger import Ledger
from pii_assets.lifecycle.erasure.receipt_text import log_text
from pii_assets.lifecycle.erasure.sweep import finish_erasures, is_erasure_due
from pii_assets.lifecycle.export_files import wrong_exports
from pii_assets.lifecycle.exposure import exposed_columns, retract_exposed_columns
from pii_assets.lifecycle.list_copies import (
    are_lists_in_sync,
    check_lists_are_whole,
    sync_lists,
)
from pii_assets.lifecycle.rename.tables import check_no_rename_by_hand
from pii_assets.lifecycle.restores import check_nothing_is_lost, damaged_days, repair_layers
from pii_assets.lifecycle.retraction import retract, whole_days
from pii_assets.lifecycle.withdrawal import finish_withdrawals, outstanding_withdrawals
from pii_assets.modelling.dbt import Dbt
from pii_assets.phrases import span_of
from pii_assets.planning.planner import Planner
from pii_assets.publish.keys import install_key
from pii_assets.warehouse.tables import Days

log = logging.getLogger("pii_assets")


def damage(ledger: Ledger) -> Days:
    """The days whose rows or files are not what the ledger says."""
    tables = {table: days for table, days in damaged_days(ledger).items() if table in ledger.tables}
    return tables | wrong_exports(ledger)


def faults_in_storage(planner: Planner) -> list[str]:
    """A line for each way in which storage is not as it should be. The next run repairs them."""
    graph, ledger = planner.graph, planner.ledger
    faults = [
        f"{table} {span_of(sorted(days))}: what is stored is not what was published."
        for table, days in damage(ledger).items()
    ]
    faults += [
        f"{table} still shows {', '.join(names)}, which the project no longer allows."
        for table, names in exposed_columns(graph, ledger).items()
    ]
    if outstanding_withdrawals(ledger):
        faults.append("A withdrawn file is still in the warehouse.")
    if ledger.receipts.outstanding(ledger.erased.read()):
        faults.append("An erasure has not been carried out here.")
    return faults


def is_upkeep_due(planner: Planner) -> bool:
    ledger = planner.ledger
    return bool(
        ledger.warehouse.is_purge_due
        or ledger.behind
        or not are_lists_in_sync(ledger)
        or is_erasure_due(planner.graph, ledger)
        or faults_in_storage(planner)
    )


def run_upkeep(dbt: Dbt, planner: Planner) -> None:
    """Repair restored layers and exports, and take back protected columns and withdrawn files.

    Erasures are left to `finish_erasures`.
    """
    ledger = planner.ledger
    install_key(ledger, dbt)
    sync_lists(ledger)
    repair_layers(planner)
    wrong = wrong_exports(ledger)
    for table, days in wrong.items():
        log.warning(
            "%s is not as it was written for %s. Mending that.", table, span_of(sorted(days))
        )
    retract(ledger, whole_days(wrong), "Its files were missing, or not the ones that were written.")
    retract_exposed_columns(planner)
    finish_withdrawals(planner)


def finish_erasures_and_log(dbt: Dbt, planner: Planner) -> None:
    if (receipt := finish_erasures(dbt, planner)) and receipt.changes:
        log.info("%s", log_text(receipt))


def check_safe_to_build(planner: Planner) -> None:
    """Refuse if building could bring an erased person back, or give a wrong result."""
    check_lists_are_whole(planner.ledger)
    check_no_rename_by_hand(planner)
    check_nothing_is_lost(planner)
