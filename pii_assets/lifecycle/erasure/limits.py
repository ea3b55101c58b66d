"""Where an erased person may still be, for the receipt."""

from collections.abc import Collection, Iterable, Iterator

from pii_assets.lifecycle.export_files import unknown_exports
from pii_assets.lifecycle.leftovers import leftovers, leftovers_note
from pii_assets.phrases import counted
from pii_assets.planning.planner import Planner
from pii_assets.project.folder import Project
from pii_assets.schema.paths import folded
from pii_assets.schema.records import UNREADABLE
from pii_assets.storage import exports_of, landing_of
from pii_assets.subjects.identifiers import fields_named
from pii_assets.warehouse.tables import LAKE, OPEN_LAYERS, PII, POOL, TableId


def out_of_reach(
    planner: Planner, searched: Collection[str], asked: Iterable[str]
) -> Iterator[str]:
    """The receipt's notes on what was not searched or not changed.

    `searched` are names of entities, and `asked` the fields of the requests.
    """
    graph, ledger = planner.graph, planner.ledger
    yield from not_searched(planner, searched, asked, "erase")
    for name in searched:
        yield from _not_changed(planner, name)
    yield "Not searched: free text in other people's records, which may mention the person."
    yield "Out of reach: exports that were handed out, other copies, and backups."
    yield from ledger.warehouse.kept_copies()
    folders = (landing_of(graph.project), exports_of(graph.project))
    yield from dict.fromkeys(note for folder in folders for note in folder.kept_copies())
    yield from still_elsewhere(graph.project)


def not_searched(
    planner: Planner, searched: Collection[str], asked: Iterable[str], command: str
) -> Iterator[str]:
    graph, ledger = planner.graph, planner.ledger
    for name in searched:
        yield from _of_entity(planner, name)
    for field in asked:
        yield from _look_alikes(
            planner, field, [n for n in graph.entities if n not in searched], command
        )
    if unreached := _unreached(planner, searched):
        yield f"Out of reach: {', '.join(unreached)}, with personal data to which no link leads."
    if left := leftovers(graph, ledger):
        yield leftovers_note(left)
    if foreign := _made_by_others(planner):
        yield f"Not searched: {', '.join(foreign)}, which pii-assets did not make."
    for table, days in unknown_exports(ledger).items():
        yield f"Not searched: {counted(len(days), 'day')} of {table} from an earlier warehouse."


def still_elsewhere(project: Project) -> Iterator[str]:
    for env in sorted({path.name for path in project.warehouse.parent.glob("*/")} - {project.env}):
        yield f"Still in {env}, until its next run: `PII_ASSETS_ENV={env} pii-assets run`."
    if project.state_may_be_lost and (bigquery := project.settings.bigquery):
        for env in sorted(bigquery.projects.keys() - {project.env}):
            yield f"Still in {env}, which may not share `state`: repeat this there."


def _made_by_others(planner: Planner) -> list[str]:
    """Such as an analyst's copy of a table. The lake is left out: other tools load theirs there."""
    ledger = planner.ledger
    stored = {table for layer in (PII, *OPEN_LAYERS) for table in ledger.warehouse.tables(layer)}
    return sorted(map(str, stored.difference(ledger.tables.with_copies())))


def _unreached(planner: Planner, searched: Collection[str]) -> list[str]:
    links = planner.graph.links
    return sorted(n for n in links.entities if n not in searched and links.is_about_people(n))


def _look_alikes(
    planner: Planner, asked: str, unsearched: list[str], command: str
) -> Iterator[str]:
    """Name the unsearched entities that have a similar field.

    A `contact_email` may be somebody else's, so only the user can say that it counts.
    """
    entities = planner.graph.entities
    treatments = (entities[n].treatments.get(f) for n, f in fields_named(entities, asked).items())
    kinds = {treatment.kind for treatment in treatments if treatment}
    for name in unsearched:
        if alike := [f for f, item in entities[name].treatments.items() if item.kind in kinds]:
            yield f"Not searched: {name}, which has no {asked}. Try `{command} {name}.{alike[0]}`."
        files = planner.ledger.deliveries.files(name)
        if folded((asked,)) in {folded(column[-1:]) for file in files for column in file.columns}:
            yield f"Not searched: {LAKE}.{name}, whose {asked} is not declared. Declare it."


def _of_entity(planner: Planner, name: str) -> Iterator[str]:
    ledger, raw = planner.ledger, TableId(PII, name)
    if unread := sum(_is_not_in_the_lake(planner, name)):
        place = planner.graph.entities[name].files or f"landing/{name}/"
        yield f"Not searched: {counted(unread, 'file')} in {place} that the lake lacks."
    if outage := planner.sources.outages.get(name):
        yield f"Not listed: the files of {name}, which may hold the person. {outage}"
    if masked := len(ledger.published[TableId(POOL, name)].keys() & ledger.expired[raw]):
        yield (
            f"Searched by published keys and tokens only: {counted(masked, 'day')} of "
            f"{POOL}.{name} whose raw rows have expired."
        )


def _not_changed(planner: Planner, name: str) -> Iterator[str]:
    ledger, raw = planner.ledger, TableId(PII, name)
    entries = ledger.latest[raw].values()
    if unreadable := sum(entry.evidence.set_aside.get(UNREADABLE, 0) for entry in entries):
        yield (
            f"Kept: {counted(unreadable, 'unreadable record')} in {raw}_rejects and the lake, "
            "where the person may be in a form that the search does not know."
        )
    entity = planner.graph.entities[name]
    if entity.connection:
        yield f"Not changed: {entity.source_table} in the connection {entity.connection}."
    elif entity.source_table:
        yield f"Not changed: {entity.source_table}, which another tool loads."


def _is_not_in_the_lake(planner: Planner, name: str) -> Iterator[bool]:
    for day, files in planner.sources.landed(name).items():
        delivery = planner.ledger.deliveries.on(name, day)
        is_gone = day in planner.ledger.expired[TableId(LAKE, name)]
        yield from (is_gone or delivery.checksum_of(file) not in delivery.loaded for file in files)
