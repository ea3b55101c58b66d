"""Every table of a project, in the order of the data."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from typing import Literal

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.facts import RAW_CONTENT, ColumnFacts, masked_facts, raw_facts
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.project.folder import Project
from pii_assets.schema.entity import LIFECYCLE_KEYS, EntitySchema
from pii_assets.warehouse.tables import EXPORT, LAKE, MARTS, PII, POOL, TableId

ANY_TABLES_KEY = {"id", "_id", "key", "uuid"}
"""Two tables that both call their key so are not about the same people."""
Reach = Literal["day", "snapshot", "history"]
"""Which days of an input a day is built from: the same, the latest delivered, or all up to it."""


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
    facts: list[ColumnFacts] = field(default_factory=list)
    """Those of a hand-written model are known only once it has run."""
    about_people: bool = False
    export_format: str | None = None
    compared_with: dict[TableId, Reach] = field(default_factory=dict)
    """The raw tables that the gate compares it with. A change there makes it due, but no more."""

    @property
    def dbt_name(self) -> str:
        return f"{self.id.name}_pii" if self.id.layer == PII else self.id.name


class Graph:
    def __init__(self, project: Project, models: list[HandWritten], macro_version: str) -> None:
        self.project = project
        self._macro_version = macro_version
        self.tables: dict[TableId, Table] = {}
        for entity in project.entities.values():
            self._add(self._generated(entity))
        by_name = {model.name: model for model in models}
        try:
            order = list(TopologicalSorter({m.name: m.inputs for m in models}).static_order())
        except CycleError as error:
            circle = " -> ".join(error.args[1])
            raise PiiAssetsError(
                f"These models read each other: {circle}. Break the circle."
            ) from None
        for name in filter(by_name.__contains__, order):
            self._add([self._hand_written(by_name[name])])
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
        if unknown := set(names) - set(self.project.entities):
            known = ", ".join(self.project.entities) or "none yet"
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

    def _add(self, tables: Iterable[Table]) -> None:
        self.tables.update({table.id: table for table in tables})

    def _generated(self, entity: EntitySchema) -> Iterator[Table]:
        name = entity.entity_name
        linked = linked_entities(self.project.entities, entity)
        people = {TableId(PII, other.entity_name): reach_of_people(other) for other in linked}
        keys = {key for other in linked for key in other.primary_key}
        keys |= {field for link in entity.belongs_to or [] for field in link.fields}
        keys |= set(entity.primary_key) if entity.treatments else set()
        shape = entity.model_dump(exclude_defaults=True, exclude=LIFECYCLE_KEYS)
        definition = fingerprint(shape, self._macro_version)
        layers = {
            LAKE: [RAW_CONTENT],
            PII: raw_facts(entity, keys),
            POOL: masked_facts(entity, keys, self.project.env),
        }
        inputs: dict[TableId, Reach] = {}
        for layer, facts in layers.items():
            yield Table(
                TableId(layer, name),
                fingerprint(definition, [column.model_dump(mode="json") for column in facts]),
                inputs,
                entity.description,
                entity=entity,
                facts=facts,
                about_people=is_about_people(self.project, entity),
                export_format=self._format(entity.export) if layer == POOL else None,
                compared_with=people if layer == POOL else {},
            )
            inputs = {TableId(layer, name): "day"}

    def _hand_written(self, model: HandWritten) -> Table:
        by_dbt_name = {table.dbt_name: table for table in self if table.id.layer != LAKE}
        inputs: dict[TableId, Reach] = {}
        for name, macro in model.inputs.items():
            if not (source := by_dbt_name.get(name)):
                raise PiiAssetsError(
                    f"{model.file}: {name} is an empty model, a seed or a snapshot. Write the "
                    "model, or land the file as an entity with `pii-assets add`."
                )
            is_snapshot = (
                macro == "as_of" and source.entity and source.entity.delivery == "snapshot"
            )
            inputs[source.id] = (
                "day" if macro == "ref" else "snapshot" if is_snapshot else "history"
            )
        export = model.options.export
        return Table(
            TableId(model.layer, model.name),
            fingerprint(model.checksum, self._macro_version, [self[i].definition for i in inputs]),
            inputs,
            model.description,
            model=model,
            about_people=any(self[source].about_people for source in inputs),
            export_format=self._format(model.layer == MARTS if export is None else export),
        )

    def _export(self, source: Table) -> Table:
        return Table(
            TableId(EXPORT, source.id.name),
            fingerprint(source.export_format),
            {source.id: "day"},
            f"{source.id} as {source.export_format}, with a manifest.",
            about_people=source.about_people,
        )

    def _format(self, export: bool | str) -> str | None:
        return self.project.settings.export_format if export is True else export or None


def reach_of_people(entity: EntitySchema) -> Reach:
    """Where only changes arrive, a person's row may be from any day."""
    return "history" if entity.delivery == "changes" else "snapshot"


def is_about_people(project: Project, entity: EntitySchema) -> bool:
    return bool(entity.treatments or entity.belongs_to or linked_entities(project.entities, entity))


def linked_entities(
    entities: Mapping[str, EntitySchema], entity: EntitySchema
) -> list[EntitySchema]:
    """The tables of people whose key this entity has too, as `accounts` has `customer_id`."""
    names = {field.name for field in entity.fields}
    return [
        other
        for other in entities.values()
        if other is not entity
        and other.treatments
        and other.primary_key
        and names.issuperset(other.primary_key)
        and not {name.lower() for name in other.primary_key} <= ANY_TABLES_KEY
    ]
