"""Keep the state folder's and the warehouse's lists of erasures and withdrawals the same."""

from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.ledger.deliveries import Delivery
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.lists import LEADING_ENV, Withdrawn, withdrawn_files
from pii_assets.ledger.reminders import (
    FOLDER,
    leave_reminders,
    of_erasure,
    of_withdrawal,
    places,
    reminders,
)
from pii_assets.phrases import counted
from pii_assets.warehouse.tables import LAKE


def are_lists_in_sync(ledger: Ledger) -> bool:
    if ledger.warehouse.project.state_may_be_lost:
        return True  # a new folder lacks the lists, which is no reason for a run
    return ledger.erased.is_in_sync and not _only_in_warehouse(ledger)


def sync_lists(ledger: Ledger) -> None:
    """Copy missing entries in both directions, and write the reminders."""
    project = ledger.warehouse.project
    for withdrawn in _only_in_warehouse(ledger):
        withdrawn.add_to_list(project)
    for entity, days in _only_in_folder(ledger).items():
        ledger.deliveries.save(entity, days, [])
    with ledger.erased.editing() as erased:
        names = {of_erasure(request.id) for request in erased.requests if not request.is_lift}
    names |= {of_withdrawal(env, file.checksum) for file, env in withdrawn_files(project).items()}
    leave_reminders(project, names)


def check_lists_are_whole(ledger: Ledger) -> None:
    """Refuse if `landing/` knows of an erasure or a withdrawal that neither copy has."""
    project = ledger.warehouse.project
    if not (expected := reminders(project)):
        return
    files = {*withdrawn_files(project), *_only_in_warehouse(ledger)}
    known = {of_withdrawal(env, f.checksum) for f in files for env in (project.env, LEADING_ENV)}
    known |= {of_erasure(request.id) for request in ledger.erased.read().requests}
    if missing := expected - known:
        folders = " or ".join(f"{place.shown}/{FOLDER}/" for place in places(project))
        raise PiiAssetsError(
            f"{folders} has {counted(len(missing), 'reminder')} of "
            f"erasures or withdrawals that {project.shown(project.state)}/ and the warehouse lack, "
            "so erased people would come back. Restore the newest copy of either. If both are "
            "lost for good, erase and withdraw again, then delete the reminders."
        )


def _only_in_folder(ledger: Ledger) -> dict[str, dict[date, Delivery]]:
    """The deliveries whose withdrawals the warehouse lacks, such as of a file never loaded."""
    names = (table.name for table in ledger.tables if table.layer == LAKE)
    return {
        name: days for name in names if (days := ledger.deliveries.with_unsaved_withdrawals(name))
    }


def _only_in_warehouse(ledger: Ledger) -> set[Withdrawn]:
    project = ledger.warehouse.project
    lakes = (table.name for table in ledger.tables if table.layer == LAKE)
    return {
        Withdrawn(name, day, checksum)
        for name in {*lakes, *project.entities}
        for day, delivery in ledger.deliveries.of(name).items()
        for checksum in delivery.withdrawn
    } - withdrawn_files(project).keys()
