"""Take a wrong delivery out of every layer, for good."""

import logging
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.ingest.landing import is_named
from pii_assets.ledger.deliveries import Delivery, LoadedFile, id_of_name
from pii_assets.ledger.ledger import Ledger
from pii_assets.ledger.lists import Withdrawn
from pii_assets.ledger.reminders import leave_reminders, of_withdrawal
from pii_assets.lifecycle.current_views import rewrite_current_view
from pii_assets.lifecycle.retraction import Cut, built_from, retract
from pii_assets.planning.planner import Planner
from pii_assets.redaction import redact_path
from pii_assets.schema.address import without_password
from pii_assets.subjects.file_names import open_name
from pii_assets.warehouse.base import Warehouse
from pii_assets.warehouse.tables import LAKE, PII, POOL, TableId

log = logging.getLogger("pii_assets")


@dataclass(frozen=True)
class Withdrawal:
    """The content that a file's name means: the one in `landing/`, or else the loaded one."""

    entity: str
    day: date
    checksum: str
    twins: list[str]
    """The day's other names for this content."""
    hides_earlier: bool
    """The lake holds another content under this name."""


def withdraw(planner: Planner, file: Path, *, force: bool) -> Withdrawal:
    """Put a file on the list of the withdrawn. The next run takes its rows out."""
    file = Path(without_password(str(file)))
    ledger, project, target = planner.ledger, planner.graph.project, _find(planner, file)
    delivery = ledger.deliveries.on(target.entity, target.day)
    is_new = target.checksum not in delivery.withdrawn
    if is_new and not force and (risk := _risk(ledger, target)):
        raise UsageError(f"{redact_path(str(file))} {risk} To withdraw it anyway, add --force.")
    Withdrawn(target.entity, target.day, target.checksum).add_to_list(project)
    ledger.deliveries.save(
        target.entity, {target.day: delivery.with_withdrawn(target.checksum)}, []
    )
    leave_reminders(project, [of_withdrawal(project.env, target.checksum)])
    return target


def outstanding_withdrawals(ledger: Ledger) -> list[Withdrawn]:
    """The files on either copy of the list whose rows this warehouse still has."""
    return sorted(
        Withdrawn(table.name, day, checksum)
        for table in ledger.tables
        if table.layer == LAKE
        for day, delivery in ledger.deliveries.of(table.name).items()
        for checksum in delivery.withdrawn
        if checksum in delivery.loaded
    )


def finish_withdrawals(planner: Planner) -> None:
    """Remove each withdrawn file's rows, and the days that were built from them."""
    ledger, warehouse = planner.ledger, planner.ledger.warehouse
    for entity, day, checksum in outstanding_withdrawals(ledger):
        log.info("Taking a withdrawn file out of %s, %s", entity, day)
        lake, pool = TableId(LAKE, entity), TableId(POOL, entity)
        rest = ledger.deliveries.on(entity, day).model_copy(deep=True)
        arrival = rest.loaded.pop(checksum).arrival
        # Building again would not do: a day that is blocked for another reason keeps its rows.
        cuts = {
            table: Cut(table, days) for table, days in built_from(ledger, {lake: {day}}).items()
        }
        if day in ledger.published[pool] and planner.frozen(pool, [day]):
            cuts[pool] = without_withdrawn(warehouse, pool, day, rest)
        retract(ledger, cuts.values(), "A file of it was withdrawn.")
        rewrite_current_view(planner.graph, warehouse, pool, ledger.published[pool].values())
        warehouse.purge_on_close()
        warehouse.close_history(lake)
        ledger.mark(lake, {day} - planner.frozen(lake, [day]), "started")
        deletion = f"{warehouse.deletion(lake, [day])} and _arrival = {arrival}"
        ledger.deliveries.save(entity, {day: rest}, [deletion])


def without_withdrawn(warehouse: Warehouse, table: TableId, day: date, delivery: Delivery) -> Cut:
    """The cut that deletes a day's rows from files that the delivery no longer has."""
    staying = {
        name_id
        for file in delivery.loaded.values()
        for name_id in (
            file.name_id,
            *map(id_of_name, (file.name, open_name(file.name, file.arrival))),
        )
    }
    names = warehouse.rows(f"select distinct _source_file from {warehouse.days_of(table, [day])}")
    gone = warehouse.stage_rows(
        {"name": "STRING"}, (n for n in names if id_of_name(*n) not in staying)
    )
    deletion = f"{warehouse.deletion(table, [day])} and _source_file in (select name from {gone})"
    return Cut(table, {day}, [deletion])


def _risk(ledger: Ledger, target: Withdrawal) -> str:
    """How this withdrawal could lose a good delivery, and what to do instead. Empty if safe."""
    if target.twins:
        return (
            f"has the same content as {redact_path(target.twins[0])}. That is loaded only once, so "
            "a duplicate does no harm and can just be deleted. Withdrawing takes the content out "
            "under every name."
        )
    if target.hides_earlier and not ledger.is_stopped(TableId(LAKE, target.entity), target.day):
        return (
            "has changed since it was loaded, and withdrawing takes the new content. If that is a "
            "correction, `pii-assets run` replaces the old rows with it."
        )
    loaded = ledger.deliveries.on(target.entity, target.day).loaded.get(target.checksum)
    if loaded and any(_shows_earlier(ledger, target, loaded, layer) for layer in (PII, POOL)):
        return (
            "has replaced an earlier file in the lake, so the day's last good version could not be "
            "made again. Put a good file back under this name, and `pii-assets run`."
        )
    return ""


def _shows_earlier(ledger: Ledger, target: Withdrawal, loaded: LoadedFile, layer: str) -> bool:
    """Whether a blocked day still has the rows of the file that this one overwrote."""
    table, day = TableId(layer, target.entity), target.day
    if not (ledger.is_stopped(table, day) and day in ledger.published[table]):
        return False
    if not loaded.read_with:  # the rows of a source table carry its own times
        return False
    rows = ledger.warehouse.days_of(table, [day])
    files = ledger.warehouse.rows(f"select distinct _source_file, _processed_at from {rows}")
    names = (loaded.name, open_name(loaded.name, loaded.arrival))
    arrived = datetime.fromisoformat(loaded.ingested_at)
    return any(name in names and at.replace(tzinfo=None) < arrived for name, at in files)


def _find(planner: Planner, file: Path) -> Withdrawal:
    """Find the one delivery that a path names."""
    ledger, project, found = planner.ledger, planner.graph.project, []
    for entity in project.entities:
        for day in {*ledger.deliveries.of(entity), *planner.sources.landed(entity)}:
            delivery = ledger.deliveries.on(entity, day)
            landed = {
                f.name: delivery.checksum_of(f) for f in planner.sources.landed(entity).get(day, [])
            }
            # Erasure may have taken a file's name out of the warehouse.
            real = {id_of_name(name): name for name in (*landed, file.name)}
            loaded = {real.get(f.name_id, f.name): c for c, f in delivery.loaded.items()}
            for name, checksum in (loaded | landed).items():
                if is_named(project, file, entity, day, name):
                    both = (*loaded.items(), *landed.items())
                    twins = sorted({other for other, same in both if same == checksum} - {name})
                    hides_earlier = loaded.get(name, checksum) != checksum
                    found.append(Withdrawal(entity, day, checksum, twins, hides_earlier))
    if len(found) == 1:
        return found[0]
    problem = f"was delivered {len(found)} times" if found else "was never delivered"
    shown = redact_path(str(file))
    raise UsageError(f"{shown} {problem}. Name it as <entity>/<day>/<file>, or by its full path.")
