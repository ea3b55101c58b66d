"""Make the graph's tables from the entities and the hand-written models."""

from collections.abc import Iterator, Mapping, Sequence

from pii_assets.errors import PiiAssetsError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.facts import (
    RAW_CONTENT,
    Grain,
    Person,
    Reach,
    masked_facts,
    raw_facts,
)
from pii_assets.modelling.graph import Graph, Table, reach_of_people
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.modelling.steps import Reading
from pii_assets.project.folder import Project
from pii_assets.schema.entity import LIFECYCLE_KEYS, EntitySchema
from pii_assets.schema.scrubbing import scrubbed_fields
from pii_assets.subjects.key_columns import possible_links
from pii_assets.subjects.links import Links
from pii_assets.subjects.people import per_person_fields, person_keys
from pii_assets.subjects.shifts import shift_route
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII, POOL, TableId


def build_graph(
    project: Project, models: list[HandWritten], broken: Mapping[str, str], macro_version: str
) -> Graph:
    """Add the entities' tables, then each model after its inputs, then the exports."""
    graph = Graph(project, broken)
    for entity in graph.entities.values():
        graph.add(_generated(graph, entity, macro_version))
    waiting = {model.name: model for model in models}
    while ready := [m for m in waiting.values() if waiting.keys().isdisjoint(m.inputs)]:
        for model in ready:
            del waiting[model.name]
            try:
                _add_hand_written(graph, model, macro_version)
            except PiiAssetsError as error:
                graph.broken[model.name] = f"{model.file}: {error}"
    for name, model in waiting.items():
        circle = f"These models read each other: {', '.join(waiting)}. Break the circle."
        graph.broken[name] = f"{model.file}: {circle}"
    graph.add([_export(table) for table in graph if table.export_format])
    return graph


def _generated(graph: Graph, entity: EntitySchema, macro_version: str) -> Iterator[Table]:
    """An entity's tables in the lake, `datapool_pii` and the datapool."""
    name, links = entity.entity_name, graph.links
    owners = (graph.entities[chain[-1].owner] for chain in links.chains(name))
    route = shift_route(links, name)
    # SCRUB and SHIFT look for an owner's values however long ago they arrived.
    looks_back = bool(scrubbed_fields(entity) or (route and route.lookups))
    compared = {TableId(PII, o.entity_name): reach_of_people(o, looks_back) for o in owners}
    keys = per_person_fields(links, name)
    shape = entity.model_dump(exclude_defaults=True, exclude=LIFECYCLE_KEYS)
    definition = fingerprint(shape, macro_version)
    layers = {
        LAKE: [RAW_CONTENT],
        PII: raw_facts(entity, keys),
        POOL: masked_facts(entity, keys, graph.project.env),
    }
    inputs: dict[TableId, Reach] = {}
    for layer, facts in layers.items():
        grain = _grain_of(links, entity, layer)
        whose = [links.of(name), entity.belongs_to is None, grain, route] if layer == POOL else []
        yield Table(
            TableId(layer, name),
            fingerprint(definition, [column.model_dump(mode="json") for column in facts], whose),
            inputs,
            entity.description,
            entity=entity,
            facts=facts,
            grain=grain,
            about_people=links.is_about_people(name),
            export_format=_format(graph, entity.export) if layer == POOL else None,
            compared_with=compared if layer == POOL else {},
            possible_links=possible_links(links, name)
            if layer == POOL and entity.belongs_to is None
            else [],
        )
        inputs = {TableId(layer, name): "day"}


def _add_hand_written(graph: Graph, model: HandWritten, macro_version: str) -> None:
    if model.refusal and not model.layer:
        raise PiiAssetsError(model.refusal)
    reading = graph.reading(model.inputs)
    if model.layer:
        graph.add([_published(graph, model, model.layer, reading, macro_version)])
    else:
        graph.steps[model.name] = model


def _published(
    graph: Graph, model: HandWritten, layer: str, reading: Reading, macro_version: str
) -> Table:
    inputs, steps, _ = reading
    if layer == MARTS and (raw := [source.name for source in inputs if source.layer == PII]):
        via = "".join([f" through {s.file}" for s in steps if f"{raw[0]}_pii" in s.inputs][:1])
        refusal = (
            f"A mart reads only datapool and datamarts, but this one reads {raw[0]}_pii{via}. "
            f"Use ref('{raw[0]}')."
        )
        model = model.model_copy(update={"refusal": refusal})
    checksums = [each.checksum for each in (model, *steps)]
    export = model.options.export
    return Table(
        TableId(layer, model.name),
        fingerprint(checksums, macro_version, [graph[i].definition for i in inputs]),
        inputs,
        model.description,
        model=model,
        steps=steps,
        about_people=any(graph[source].about_people for source in inputs),
        export_format=_format(graph, layer == MARTS if export is None else export),
    )


def _export(source: Table) -> Table:
    options = source.options
    return Table(
        TableId(EXPORT, source.id.name),
        fingerprint(source.export_format, options.k_anonymity, options.quasi_identifiers),
        {source.id: "day"},
        f"{source.id} as {source.export_format}, with a manifest.",
        about_people=source.about_people,
        k_anonymity=options.k_anonymity,
    )


def _format(graph: Graph, export: bool | str) -> str | None:
    return graph.project.settings.export_format if export is True else export or None


def _grain_of(links: Links, entity: EntitySchema, layer: str) -> Grain:
    def columns(fields: Sequence[str]) -> list[str]:
        return entity.published_names(fields) if layer == POOL else list(fields)

    people = []
    for fields, unproven in person_keys(links, entity.entity_name):
        is_the_record = list(fields) == entity.primary_key and not entity.array
        one_row_per: list[str] | None = [] if is_the_record else None
        if is_the_record or columns(fields):
            people.append(
                Person(
                    columns=columns(fields),
                    one_row_per=one_row_per,
                    unproven=[unproven] if unproven else [],
                )
            )
    return Grain(key=None if entity.array else columns(entity.primary_key) or None, people=people)
