"""Every table of a project, in the order of the data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import DbtTest, TableTest
from pii_assets.modelling.facts import (
    RAW_CONTENT,
    ColumnFacts,
    Grain,
    Person,
    Reach,
    labels_of,
    masked_facts,
    raw_facts,
)
from pii_assets.modelling.handwritten import HandWritten, Inputs, ModelOptions
from pii_assets.modelling.steps import Reading, through_steps
from pii_assets.project.folder import Project
from pii_assets.schema.entity import LIFECYCLE_KEYS, EntitySchema
from pii_assets.schema.scrubbing import scrubbed_fields
from pii_assets.subjects.key_columns import possible_links
from pii_assets.subjects.links import Link, Links
from pii_assets.subjects.people import per_person_fields, person_keys
from pii_assets.subjects.shifts import shift_route
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII, POOL, Labels, TableId

_IN_DBT = (PII, POOL, MARTS)


@dataclass(frozen=True)
class Table:
    id: TableId
    definition: str
    """Changes whenever the same inputs may give other rows."""
    inputs: dict[TableId, Reach] = field(default_factory=dict)
    description: str = ""
    entity: EntitySchema | None = None
    """Set on the tables that are generated from it."""
    model: HandWritten | None = None
    steps: list[HandWritten] = field(default_factory=list)
    """The steps and seeds that the model reads. Their inputs are among its own."""
    facts: list[ColumnFacts] = field(default_factory=list)
    grain: Grain = field(default_factory=Grain)
    """A hand-written model's facts and grain are known only once it has run."""
    about_people: bool = False
    export_format: str | None = None
    k_anonymity: int | None = None
    """Set on an export that blanks rare combinations."""
    compared_with: dict[TableId, Reach] = field(default_factory=dict)
    """The tables that the gate or a test compares it with. A change there only makes it due."""
    possible_links: list[Link] = field(default_factory=list)
    """What the gate must rule out, since the entity does not say whose its records are."""
    data_tests: list[TableTest] = field(default_factory=list)
    unit_tests: list[DbtTest] = field(default_factory=list)

    @property
    def dbt_name(self) -> str:
        return f"{self.id.name}_pii" if self.id.layer == PII else self.id.name

    @property
    def options(self) -> EntitySchema | ModelOptions:
        """What holds its `quasi_identifiers` and `k_anonymity`."""
        return self.entity or (self.model.options if self.model else ModelOptions())

    def labels(self, facts: Sequence[ColumnFacts]) -> Labels:
        return labels_of(self.id, self.description, facts, self.about_people)


class Graph:
    def __init__(
        self,
        project: Project,
        models: list[HandWritten],
        broken: Mapping[str, str],
        macro_version: str,
    ) -> None:
        self.project = project
        self.links = Links(project.entities)
        self.entities = self.links.entities
        self.broken = dict(broken)
        """Why each model that is left out cannot be read. All other tables go on without it."""
        self._macro_version = macro_version
        self.tables: dict[TableId, Table] = {}
        self.steps: dict[str, HandWritten] = {}
        """The steps and seeds, which are no tables."""
        for entity in self.entities.values():
            self._add(self._generated(entity))
        waiting = {model.name: model for model in models}
        while ready := [m for m in waiting.values() if waiting.keys().isdisjoint(m.inputs)]:
            for model in ready:
                del waiting[model.name]
                try:
                    self._add_hand_written(model)
                except PiiAssetsError as error:
                    self.broken[model.name] = f"{model.file}: {error}"
        for name, model in waiting.items():
            circle = f"These models read each other: {', '.join(waiting)}. Break the circle."
            self.broken[name] = f"{model.file}: {circle}"
        self._add([self._export(table) for table in self if table.export_format])

    def __iter__(self) -> Iterator[Table]:
        return iter(self.tables.values())

    def __getitem__(self, table: TableId) -> Table:
        return self.tables[table]

    def downstream(self, tables: Iterable[TableId]) -> set[TableId]:
        """These tables and all that are built from them."""
        found = set(tables)
        for table in self:
            if not found.isdisjoint(table.inputs):
                found.add(table.id)
        return found

    def of_entities(self, names: Iterable[str]) -> set[TableId]:
        """These entities' tables, and all that are built from them or compared with them."""
        if unknown := set(names) - set(self.entities):
            known = ", ".join(self.entities) or "none yet"
            raise UsageError(f"There is no entity {min(unknown)}. This project has: {known}.")
        own = self.downstream(TableId(LAKE, name) for name in names)
        return own | self.downstream(t.id for t in self if not own.isdisjoint(t.compared_with))

    def upstream(self, table: TableId) -> list[Table]:
        """All that a table is built from."""
        found = set(self[table].inputs)
        for other in reversed(self.tables.values()):
            if other.id in found:
                found.update(other.inputs)
        return [other for other in self if other.id in found]

    def before(self, table: TableId) -> set[TableId]:
        """All that a table is built from or compared with, which a run must build first."""
        owners = (TableId(PII, link.owner) for link in self[table].possible_links)
        return {*(other.id for other in self.upstream(table)), *self[table].compared_with, *owners}

    def looks_back(self, table: TableId) -> bool:
        """Whether it is a model that reads only through `as_of` or `history`, or such models."""
        inputs = self[table].inputs if self[table].model else {}
        return bool(inputs) and all(r != "day" or self.looks_back(i) for i, r in inputs.items())

    def links_behind(self, table: TableId) -> str:
        """A fingerprint of whom the rows are about that a table is built from."""
        entities = (source for source in self.upstream(table) if source.entity)
        return fingerprint([(t.about_people, t.grain) for t in entities if t.id.layer == POOL])

    def _add(self, tables: Iterable[Table]) -> None:
        self.tables.update({table.id: table for table in tables})

    def _generated(self, entity: EntitySchema) -> Iterator[Table]:
        name, links = entity.entity_name, self.links
        owners = (self.entities[chain[-1].owner] for chain in links.chains(name))
        route = shift_route(links, name)
        # SCRUB and SHIFT look for an owner's values however long ago they arrived.
        looks_back = bool(scrubbed_fields(entity) or (route and route.lookups))
        compared = {TableId(PII, o.entity_name): reach_of_people(o, looks_back) for o in owners}
        keys = per_person_fields(links, name)
        shape = entity.model_dump(exclude_defaults=True, exclude=LIFECYCLE_KEYS)
        definition = fingerprint(shape, self._macro_version)
        layers = {
            LAKE: [RAW_CONTENT],
            PII: raw_facts(entity, keys),
            POOL: masked_facts(entity, keys, self.project.env),
        }
        inputs: dict[TableId, Reach] = {}
        for layer, facts in layers.items():
            grain = _grain_of(links, entity, layer)
            whose = (
                [links.of(name), entity.belongs_to is None, grain, route] if layer == POOL else []
            )
            yield Table(
                TableId(layer, name),
                fingerprint(
                    definition, [column.model_dump(mode="json") for column in facts], whose
                ),
                inputs,
                entity.description,
                entity=entity,
                facts=facts,
                grain=grain,
                about_people=links.is_about_people(name),
                export_format=self._format(entity.export) if layer == POOL else None,
                compared_with=compared if layer == POOL else {},
                possible_links=possible_links(links, name)
                if layer == POOL and entity.belongs_to is None
                else [],
            )
            inputs = {TableId(layer, name): "day"}

    def reading(self, inputs: Inputs) -> Reading:
        """The tables behind these inputs, with the days that are read of each."""
        by_dbt_name = {table.dbt_name: table for table in self if table.id.layer in _IN_DBT}
        names, steps = through_steps(inputs, self.steps)
        tables: dict[TableId, Reach] = {}
        for name, macro in names.items():
            if not (source := by_dbt_name.get(name)):
                raise PiiAssetsError(
                    f"It reads {name}, which is broken. Mend that."
                    if name in self.broken
                    else f"{name} is an empty model. Write it."
                )
            is_snapshot = (
                macro == "as_of" and source.entity and source.entity.delivery == "snapshot"
            )
            tables[source.id] = (
                "day" if macro == "ref" else "snapshot" if is_snapshot else "history"
            )
        return Reading(tables, steps, names)

    def _add_hand_written(self, model: HandWritten) -> None:
        if model.refusal and not model.layer:
            raise PiiAssetsError(model.refusal)
        reading = self.reading(model.inputs)
        if model.layer:
            self._add([self._published(model, model.layer, reading)])
        else:
            self.steps[model.name] = model

    def _published(self, model: HandWritten, layer: str, reading: Reading) -> Table:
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
            fingerprint(checksums, self._macro_version, [self[i].definition for i in inputs]),
            inputs,
            model.description,
            model=model,
            steps=steps,
            about_people=any(self[source].about_people for source in inputs),
            export_format=self._format(layer == MARTS if export is None else export),
        )

    def _export(self, source: Table) -> Table:
        options = source.options
        return Table(
            TableId(EXPORT, source.id.name),
            fingerprint(source.export_format, options.k_anonymity, options.quasi_identifiers),
            {source.id: "day"},
            f"{source.id} as {source.export_format}, with a manifest.",
            about_people=source.about_people,
            k_anonymity=options.k_anonymity,
        )

    def _format(self, export: bool | str) -> str | None:
        return self.project.settings.export_format if export is True else export or None


def reach_of_people(entity: EntitySchema, looks_back: bool = False) -> Reach:
    """Where only changes arrive, a person's row may be from any day. `looks_back` assumes that."""
    delivery = entity.delivery or ("changes" if looks_back else "snapshot")
    return "history" if delivery == "changes" else "snapshot"


def _grain_of(links: Links, entity: EntitySchema, layer: str) -> Grain:
    def columns(fields: Sequence[str]) -> list[str]:
        """None of them, unless all keep their values apart in this layer."""
        names = [entity.published_name(name) if layer == POOL else name for name in fields]
        return [name for name in names if name] if all(names) else []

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
