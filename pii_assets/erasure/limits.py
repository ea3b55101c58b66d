"""Where an erased person may still be, for the receipt."""

from collections.abc import Collection, Iterable, Iterator

from pii_assets.erasure.links import fields_named
from pii_assets.gate.records import UNREADABLE
from pii_assets.phrases import counted
from pii_assets.pipeline.leftovers import leftovers, leftovers_note
from pii_assets.pipeline.state import State
from pii_assets.project.folder import Project
from pii_assets.schema.paths import folded
from pii_assets.warehouse.tables import LAKE, PII, POOL, TableId


def out_of_reach(state: State, entities: Collection[str], asked: Iterable[str]) -> Iterator[str]:
    """`entities` are those that were searched, and `asked` the fields that were asked for."""
    project = state.project
    for name in entities:
        yield from _of_entity(state, name)
    for field in asked:
        yield from _look_alikes(state, field, [n for n in project.entities if n not in entities])
    if left := leftovers(state):
        yield leftovers_note(left)
    yield "Out of reach: exports that were handed out, other copies, and backups."
    if state.warehouse.dialect == "bigquery":
        yield "BigQuery's time travel and fail-safe keep deleted rows for 9 days."
    yield from still_elsewhere(project)


def still_elsewhere(project: Project) -> Iterator[str]:
    for env in sorted({path.name for path in project.warehouse.parent.glob("*/")} - {project.env}):
        yield f"Still in {env}, until its next run: `PII_ASSETS_ENV={env} pii-assets run`."


def _look_alikes(state: State, asked: str, unsearched: list[str]) -> Iterator[str]:
    """A `contact_email` may be somebody else's, so only the user can say that it counts."""
    entities = state.project.entities
    treatments = (
        entities[n].treatments.get(f) for n, f in fields_named(state.project, asked).items()
    )
    kinds = {treatment.kind for treatment in treatments if treatment}
    for name in unsearched:
        if alike := [f for f, item in entities[name].treatments.items() if item.kind in kinds]:
            yield f"Not searched: {name}, which has no {asked}. Try `erase {name}.{alike[0]}`."
        files = (file for day in state.deliveries.of(name).values() for file in day.loaded.values())
        if folded((asked,)) in {folded(column[-1:]) for file in files for column in file.columns}:
            yield f"Not searched: {LAKE}.{name}, whose {asked} is not declared. Declare it."


def _of_entity(state: State, name: str) -> Iterator[str]:
    ledger, raw = state.ledger, TableId(PII, name)
    if unread := sum(_is_not_in_the_lake(state, name)):
        yield f"Not searched: {counted(unread, 'file')} in landing/{name}/ that the lake lacks."
    entries = ledger.latest[raw].values()
    if unreadable := sum(entry.evidence.set_aside.get(UNREADABLE, 0) for entry in entries):
        yield (
            f"Kept: {counted(unreadable, 'unreadable record')} in {raw}_rejects and the lake, "
            "where the person may be in a form that the search does not know."
        )
    if masked := len(ledger.published[TableId(POOL, name)].keys() & ledger.expired[raw]):
        yield (
            f"Searched by published keys and tokens only: {counted(masked, 'day')} of "
            f"{POOL}.{name} whose raw rows have expired."
        )
    if source := state.project.entities[name].source_table:
        yield f"Not changed: {source}, which another tool loads."


def _is_not_in_the_lake(state: State, name: str) -> Iterator[bool]:
    for day, files in state.landing[name].items():
        delivery = state.deliveries.on(name, day)
        is_gone = day in state.ledger.expired[TableId(LAKE, name)]
        yield from (is_gone or delivery.checksum_of(file) not in delivery.loaded for file in files)
