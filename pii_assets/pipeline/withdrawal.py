"""Take a wrong delivery out of every layer, for good."""

import logging
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.pipeline.deliveries import LoadedFile
from pii_assets.pipeline.ledger import UNWELL
from pii_assets.pipeline.retraction import built_from, left_over_from, remove_days
from pii_assets.pipeline.state import State
from pii_assets.pipeline.withdrawn_list import list_as_withdrawn, withdrawn_of
from pii_assets.redaction import redact_path
from pii_assets.warehouse.tables import LAKE, PII, POOL, TableId

log = logging.getLogger("pii_assets")


@dataclass(frozen=True)
class Withdrawal:
    """The content under a name in `landing/`; if the file has left, the one that was loaded."""

    entity: str
    day: date
    checksum: str
    twins: list[str]
    """The day's other names for this content."""
    hides_earlier: bool
    """The lake holds another content under this name."""


def withdraw(state: State, file: Path, *, force: bool) -> Withdrawal:
    """Leaves the emptied days due and the file where it is."""
    target = _find(state, file)
    delivery = state.deliveries.on(target.entity, target.day)
    is_new = target.checksum not in delivery.withdrawn
    if is_new and not force and (risk := _risk(state, target)):
        raise UsageError(f"{redact_path(str(file))} {risk} To withdraw it anyway, add --force.")
    # From here on it is certain: whichever run comes next finishes it.
    list_as_withdrawn(state.project, target.entity, target.day, target.checksum)
    _take_out(state, target.entity, target.day, target.checksum)
    return target


def outstanding_withdrawals(state: State) -> list[tuple[str, date, str]]:
    """Those that were asked for in prod, or that were cut short."""
    return [
        (entity, day, checksum)
        for entity in state.project.entities
        for day, checksum in withdrawn_of(state.project, entity)
        if checksum in state.deliveries.on(entity, day).loaded
    ]


def finish_withdrawals(state: State) -> None:
    for entity in state.project.entities:
        # Version 0.1 kept them in the warehouse alone.
        stored = {
            (d, c) for d, of_day in state.deliveries.of(entity).items() for c in of_day.withdrawn
        }
        for day, checksum in stored - withdrawn_of(state.project, entity):
            list_as_withdrawn(state.project, entity, day, checksum)
    for entity, day, checksum in outstanding_withdrawals(state):
        log.info("Taking a withdrawn file out of %s, %s", entity, day)
        _take_out(state, entity, day, checksum)


def _take_out(state: State, entity: str, day: date, checksum: str) -> None:
    lake, delivery = TableId(LAKE, entity), state.deliveries.on(entity, day)
    if loaded := delivery.loaded.get(checksum):
        # Rebuilding alone would leave the rows in any day that is blocked for another reason.
        built = built_from(state, {lake: {day}})
        for table, days in reversed((built | left_over_from(state, entity, day, built)).items()):
            remove_days(state, table, days, "A file of it was withdrawn.")
    state.warehouse.purge_on_close()
    state.start(lake, [day])
    rows = loaded and f"{state.warehouse.deletion(lake, [day])} and _arrival = {loaded.arrival}"
    rest = delivery.banning(checksum)
    rest.loaded = {key: item for key, item in delivery.loaded.items() if key != checksum}
    state.deliveries.save(entity, {day: rest}, [rows] if rows else [])


def _risk(state: State, target: Withdrawal) -> str:
    """How this could cost a good delivery, and what to do instead."""
    if target.twins:
        return (
            f"has the same content as {redact_path(target.twins[0])}. That is loaded only once, so "
            "a duplicate does no harm and can just be deleted. Withdrawing takes the content out "
            "under every name."
        )
    if target.hides_earlier and not _is_unwell(state, TableId(LAKE, target.entity), target.day):
        return (
            "has changed since it was loaded, and withdrawing takes the new content. If that is a "
            "correction, `pii-assets run` replaces the old rows with it."
        )
    loaded = state.deliveries.on(target.entity, target.day).loaded.get(target.checksum)
    if loaded and any(_shows_earlier(state, target, loaded, layer) for layer in (PII, POOL)):
        return (
            "has replaced an earlier file in the lake, so the day's last good version could not be "
            "made again. Put a good file back under this name, and `pii-assets run`."
        )
    return ""


def _is_unwell(state: State, table: TableId, day: date) -> bool:
    entry = state.ledger.latest[table].get(day)
    return entry is not None and entry.status in UNWELL


def _shows_earlier(state: State, target: Withdrawal, loaded: LoadedFile, layer: str) -> bool:
    """Whether a blocked day still has the rows of the file that this one overwrote."""
    table, day = TableId(layer, target.entity), target.day
    if not (_is_unwell(state, table, day) and day in state.ledger.published[table]):
        return False
    if state.project.entities[target.entity].source_table:  # its rows carry the source's own times
        return False
    rows = state.warehouse.days_of(table, [day])
    files = state.warehouse.rows(f"select distinct _source_file, _processed_at from {rows}")
    arrived = datetime.fromisoformat(loaded.ingested_at)
    return any(name == loaded.name and at.replace(tzinfo=None) < arrived for name, at in files)


def _find(state: State, file: Path) -> Withdrawal:
    found = []
    for entity in state.project.entities:
        for day in {*state.deliveries.of(entity), *state.landing[entity]}:
            delivery = state.deliveries.on(entity, day)
            landed = {f.name: delivery.checksum_of(f) for f in state.landing[entity].get(day, [])}
            loaded = {item.name: checksum for checksum, item in delivery.loaded.items()}
            for name, checksum in (loaded | landed).items():
                if _names(state, file, Path(entity, str(day), name)):
                    both = (*loaded.items(), *landed.items())
                    twins = sorted({other for other, same in both if same == checksum} - {name})
                    hides_earlier = loaded.get(name, checksum) != checksum
                    found.append(Withdrawal(entity, day, checksum, twins, hides_earlier))
    if len(found) == 1:
        return found[0]
    problem = f"was delivered {len(found)} times" if found else "was never delivered"
    raise UsageError(
        f"{redact_path(str(file))} {problem}. Name it as landing/<entity>/<day>/<file>."
    )


def _names(state: State, file: Path, place: Path) -> bool:
    """A file is named by its place in `landing/`, even if it has left, or by the end of that."""
    return (
        file.resolve() == (state.project.landing / place).resolve()
        or file == Path(state.project.landing_bucket or "", place)
        or place.parts[-len(file.parts) :] == file.parts
    )
