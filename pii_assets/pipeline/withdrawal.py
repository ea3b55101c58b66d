"""Take a wrong delivery out of every layer, for good."""

from datetime import date
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.pipeline.retraction import built_from, remove_days
from pii_assets.pipeline.state import State
from pii_assets.redaction import redact_path
from pii_assets.warehouse.tables import LAKE, TableId


def withdraw(state: State, file: Path) -> str:
    """Leaves the emptied days due and the file where it is. Returns the file's entity."""
    entity, day, checksum = _find(state, file)
    lake, delivery = TableId(LAKE, entity), state.deliveries.on(entity, day)
    if loaded := delivery.loaded.get(checksum):
        # Rebuilding alone would leave the rows in any day that is blocked for another reason.
        for table, days in reversed(built_from(state, {lake: {day}}).items()):
            remove_days(state, table, days, "A file of it was withdrawn.")
    state.warehouse.purge_on_close()
    state.start(lake, [day])
    rest = delivery.model_copy(
        update={
            "loaded": {key: item for key, item in delivery.loaded.items() if key != checksum},
            "withdrawn": sorted({*delivery.withdrawn, checksum}),
        }
    )
    rows = loaded and f"{state.warehouse.deletion(lake, [day])} and _arrival = {loaded.arrival}"
    state.deliveries.save(entity, {day: rest}, [rows] if rows else [])
    return entity


def _find(state: State, file: Path) -> tuple[str, date, str]:
    """A file is named by its place in `landing/`, even if it has left, or by its name alone."""
    found = []
    for entity in state.project.entities:
        for day in {*state.deliveries.of(entity), *state.landing[entity]}:
            delivery = state.deliveries.on(entity, day)
            landed = {f.name: delivery.checksum_of(f) for f in state.landing[entity].get(day, [])}
            loaded = {item.name: checksum for checksum, item in delivery.loaded.items()}
            for name, checksum in (landed | loaded).items():
                place = Path(entity, str(day), name)
                full = state.project.landing / place
                if (
                    file.resolve() == full.resolve()
                    or file == Path(state.project.landing_bucket or "", place)
                    or place.parts[-len(file.parts) :] == file.parts
                ):
                    found.append((entity, day, checksum))
    if len(found) == 1:
        return found[0]
    problem = f"was delivered {len(found)} times" if found else "was never delivered"
    raise UsageError(
        f"{redact_path(str(file))} {problem}. Name it as landing/<entity>/<day>/<file>."
    )
