"""Ask the gate's own detectors what they would say of an entity and a file, before any run."""

from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cell_table import CellTable
from pii_assets.discovery.field_types import Conventions, FieldType
from pii_assets.errors import OutOfMemory
from pii_assets.gate.findings import Finding
from pii_assets.gate.known_values import known_fields
from pii_assets.gate.names_and_addresses import names_and_addresses
from pii_assets.gate.owners import joined_along
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import pattern_findings
from pii_assets.ingest.landing import landed_days
from pii_assets.ingest.members import read_members
from pii_assets.project.folder import Project
from pii_assets.reading import FileProfile, ReadOptions, UnreadableFile, create_records_table
from pii_assets.reading.file_conventions import FileConventions
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.matching import Match
from pii_assets.storage.archives import unpacked
from pii_assets.subjects.links import Chain, Links
from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse
from pii_assets.warehouse.tables import Column

_ANY_DAY = f"date '{date.min}'"


class Rows(NamedTuple):
    """A file's records, typed."""

    table: str
    columns: list[Column]

    def has(self, names: Iterable[str]) -> bool:
        return {column.name for column in self.columns}.issuperset(names)


class Rehearsal(DuckDBWarehouse):
    """A warehouse that is only the connection which holds the file's records."""

    def __init__(self, project: Project, db: DuckDBPyConnection) -> None:
        super().__init__(project)
        self._db = db
        self._landed: dict[str, list[Column]] = {}
        self.drafted: dict[str, tuple[FileProfile, CellTable]] = {}
        """What each entity that is being drafted has read, and the table of those records."""
        self._typed_as: dict[str, tuple[object, Rows]] = {}

    def rows_of(self, entity: EntitySchema) -> Rows:
        name = entity.entity_name
        if name not in self.drafted:
            return self._landed_rows(entity)
        shape = [(field.name, field.field_type, field.scale) for field in entity.fields]
        if name not in self._typed_as or self._typed_as[name][0] != shape:
            columns = self._typed(entity, *self.drafted[name], f"own_{name}")
            self._typed_as[name] = shape, Rows(f"own_{name}", columns)
        return self._typed_as[name][1]

    def _landed_rows(self, entity: EntitySchema) -> Rows:
        """The newest file of another entity stands for all of its days."""
        table = f"landed_{entity.entity_name}"
        if table not in self._landed:
            try:
                self._landed[table] = self._typed_from_landing(entity, table)
            except OutOfMemory:
                raise  # or the links that are guessed would depend on the limit
            except UnreadableFile:
                self._landed[table] = []
            self._db.execute("drop table if exists other_records")
        return Rows(table, self._landed[table])

    def _typed_from_landing(self, entity: EntitySchema, table: str) -> list[Column]:
        if not (days := landed_days(self.project, entity.entity_name)):
            return []
        with (
            days[max(days)][-1].on_disk() as file,
            unpacked(self.project, file, entity.members) as members,
        ):
            options = ReadOptions.of(entity.model_dump())
            create_records_table(self._db, "other_records")
            profile = read_members(self._db, members, options, "other_records", 1)
        return self._typed(entity, profile, CellTable(self._db, "other_records"), table)

    def findings(self, links: Links, name: str) -> list[Finding]:
        entity = links.entities[name]
        own = self.rows_of(entity)
        suspects = [
            c for c in own.columns if c.name not in entity.treatments and c.family != "other"
        ]
        known = known_fields(entity, own.columns, "prod")
        found = [
            *pattern_findings(self, own.table, suspects, _ANY_DAY),
            *names_and_addresses(self, own.table, suspects, _ANY_DAY),
            *SamePerson(self, own.table, _ANY_DAY, known).copies_in(suspects),
        ]
        # The ways to one owner multiply with a schema's depth. The shortest stands for them all.
        longest_first = sorted(links.chains(name), key=len, reverse=True)
        for chain in {(chain[0], chain[-1].owner): chain for chain in longest_first}.values():
            found += self._copies_from_owners(links, chain, suspects)
        return [f for f in found if f.kind not in entity.allowances(entity.field(f.column))]

    def _copies_from_owners(
        self, links: Links, chain: Chain, suspects: list[Column]
    ) -> Iterable[Finding]:
        entities = [links.entities[name] for name in (chain[0].entity, *(x.owner for x in chain))]
        own, *owners = rows = list(map(self.rows_of, entities))
        if not all(rows[n].has(x.fields) and owners[n].has(x.to) for n, x in enumerate(chain)):
            return []
        people = joined_along(
            self, chain, [(e, *r) for e, r in zip(entities[1:], owners, strict=True)]
        )
        keys = [(self.quoted(field), f"_pii_link_{n}") for n, field in enumerate(chain[0].fields)]
        known = known_fields(entities[-1], owners[-1].columns, "prod")
        return SamePerson(self, own.table, _ANY_DAY, known, people, keys).copies_in(suspects)

    def misfits(self, entity: EntitySchema) -> dict[str, int]:
        """How many cells of each field do not fit its type."""
        texts, readings = self._readings(entity, *self.drafted[entity.entity_name])
        counts = ", ".join(
            f"count(*) filter ({value} is null and not {self.macros.is_blank(f'c{place}')})"
            for place, value in enumerate(readings.values())
        )
        [row] = self.rows(f"select {counts} from ({texts})") if readings else [()]
        return {name: cells for name, cells in zip(readings, row, strict=True) if cells}

    def _typed(
        self, entity: EntitySchema, profile: FileProfile, cells: CellTable, table: str
    ) -> list[Column]:
        texts, readings = self._readings(entity, profile, cells)
        if not readings:
            return []
        values = ", ".join(f"{value} as {self.quoted(name)}" for name, value in readings.items())
        self._db.execute(f"create or replace table {table} as select {values} from ({texts})")
        return [Column(*row[:2]) for row in self.rows(f"describe {table}")]

    def _readings(
        self, entity: EntitySchema, profile: FileProfile, cells: CellTable
    ) -> tuple[str, dict[str, str]]:
        """A query for the texts of the fields that the file has, and how each is read from it."""
        places = Match(entity, [tuple(path) for path in profile.columns]).places
        fields = [field for field in entity.fields if places[field.name]]
        proven = FileConventions(entity, profile.columns, profile.tabular, profile.signs).proven
        conventions = Conventions.of(entity.model_dump(), proven)
        readings = {
            field.name: conventions.read(f"c{place}", FieldType(field.field_type, field.scale))
            for place, field in enumerate(fields)
        }
        paths = [places[field.name][0] for field in fields]
        return cells.texts(paths) if paths else "", readings
