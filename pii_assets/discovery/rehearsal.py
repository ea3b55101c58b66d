"""Ask the gate's own detectors what they would say of an entity and a file, before any run."""

from collections.abc import Iterator
from datetime import date

from duckdb import DuckDBPyConnection

from pii_assets.discovery.cells import flattened
from pii_assets.discovery.field_types import Conventions, FieldType
from pii_assets.discovery.survey import RECORDS, read_records
from pii_assets.gate.conventions import FileConventions
from pii_assets.gate.headers import Match
from pii_assets.gate.known_values import known_fields
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import Finding, pattern_findings
from pii_assets.pipeline.landing import landed_days
from pii_assets.project.folder import Project
from pii_assets.reading import FileProfile, ReadOptions, UnreadableFile
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.duckdb.warehouse import DuckDBWarehouse
from pii_assets.warehouse.tables import Column

_ANY_DAY = f"date '{date.min}'"


class Rehearsal(DuckDBWarehouse):
    """A warehouse that is only the connection which holds the file's records."""

    def __init__(self, project: Project, db: DuckDBPyConnection) -> None:
        super().__init__(project)
        self._db = db

    def findings(
        self, entity: EntitySchema, profile: FileProfile, linked: list[EntitySchema]
    ) -> list[Finding]:
        columns = self._typed(entity, profile, RECORDS, "own")
        suspects = [c for c in columns if c.name not in entity.treatments and c.family != "other"]
        known = known_fields(entity, columns, "prod")
        found = [
            *pattern_findings(self, "own", suspects, _ANY_DAY),
            *SamePerson(self, "own", _ANY_DAY, known).copies_in(suspects),
        ]
        for other in linked:
            if {column.name for column in columns}.issuperset(other.primary_key):
                found += self._copies_from(other, suspects)
        return [f for f in found if f.kind not in entity.allowances(entity.field(f.column))]

    def misfits(self, entity: EntitySchema, profile: FileProfile) -> dict[str, int]:
        """How many cells of each field do not fit its type."""
        texts, readings = self._readings(entity, profile, RECORDS)
        counts = ", ".join(
            f"count(*) filter ({value} is null and not {self.macros.is_blank(f'c{place}')})"
            for place, value in enumerate(readings.values())
        )
        [row] = self.rows(f"select {counts} from ({texts})") if readings else [()]
        return {name: cells for name, cells in zip(readings, row, strict=True) if cells}

    def _copies_from(self, other: EntitySchema, suspects: list[Column]) -> Iterator[Finding]:
        """The newest file of a table of people stands for all of its days."""
        days = landed_days(self.project, other.entity_name)
        if not days:
            return
        try:
            options = ReadOptions.of(other.model_dump())
            with days[max(days)][-1].on_disk() as file:
                profile = read_records(self._db, file, options, "other_records")
        except UnreadableFile:
            return
        columns = self._typed(other, profile, "other_records", "raw")
        if {column.name for column in columns}.issuperset(other.primary_key):
            keys = [(key, self.quoted(key)) for key in other.primary_key]
            known = known_fields(other, columns, "prod")
            yield from SamePerson(self, "own", _ANY_DAY, known, "raw", keys).copies_in(suspects)

    def _typed(
        self, entity: EntitySchema, profile: FileProfile, records: str, table: str
    ) -> list[Column]:
        texts, readings = self._readings(entity, profile, records)
        if not readings:
            return []
        values = ", ".join(f"{value} as {self.quoted(name)}" for name, value in readings.items())
        self._db.execute(f"create or replace table {table} as select {values} from ({texts})")
        return [Column(*row[:2]) for row in self.rows(f"describe {table}")]

    def _readings(
        self, entity: EntitySchema, profile: FileProfile, records: str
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
        return flattened(records, paths) if paths else "", readings
