"""Every table of a project, in the order of the data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from pii_assets.errors import PiiAssetsError, UsageError
from pii_assets.fingerprint import fingerprint
from pii_assets.modelling.data_tests import DbtTest, TableTest
from pii_assets.modelling.facts import (
    ColumnFacts,
    Grain,
    Reach,
    labels_of,
)
from pii_assets.modelling.handwritten import HandWritten, Inputs, ModelOptions
from pii_assets.modelling.steps import Reading, through_steps
from pii_assets.project.folder import Project
from pii_assets.schema.entity import EntitySchema
from pii_assets.subjects.links import Link, Links
from pii_assets.warehouse.tables import LAKE, MARTS, PII, POOL, Labels, TableId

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
    """The links that the gate must rule out, since the entity has no `belongs_to`."""
    data_tests: list[TableTest] = field(default_factory=list)
    unit_tests: list[DbtTest] = field(default_factory=list)

    @property
    def dbt_name(self) -> str:
        return f"{self.id.name}_pii" if self.id.layer == PII else self.id.name

    @property
    def options(self) -> EntitySchema | ModelOptions:
        """Whichever has its `quasi_identifiers` and `k_anonymity`: the entity or the model."""
        return self.entity or (self.model.options if self.model else ModelOptions())

    def labels(self, facts: Sequence[ColumnFacts]) -> Labels:
        return labels_of(self.id, self.description, facts, self.about_people)


class Graph:
    """The tables, each after those that it is built from. `build_graph` fills it."""

    def __init__(self, project: Project, broken: Mapping[str, str]) -> None:
        self.project = project
        self.links = Links(project.entities)
        self.entities = self.links.entities
        self.broken = dict(broken)
        """Why each model that is left out cannot be read. All other tables go on without it."""
        self.tables: dict[TableId, Table] = {}
        self.steps: dict[str, HandWritten] = {}
        """The steps and seeds, which are no tables."""

    def add(self, tables: Iterable[Table]) -> None:
        self.tables.update({table.id: table for table in tables})

    def __iter__(self) -> Iterator[Table]:
        return iter(self.tables.values())

    def __getitem__(self, table: TableId) -> Table:
        return self.tables[table]

    def lacks(self, table: TableId) -> bool:
        """Whether the project no longer has a table. One that cannot be built is still there."""
        return table not in self.tables and table.name not in self.broken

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
        """A fingerprint of whom a table's upstream rows are about."""
        entities = (source for source in self.upstream(table) if source.entity)
        return fingerprint([(t.about_people, t.grain) for t in entities if t.id.layer == POOL])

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


def reach_of_people(entity: EntitySchema, looks_back: bool = False) -> Reach:
    """Which days hold an entity's people: the last snapshot, or all days if only changes arrive.

    With `looks_back`, an entity with no `delivery` counts as one of changes.
    """
    delivery = entity.delivery or ("changes" if looks_back else "snapshot")
    return "history" if delivery == "changes" else "snapshot"
