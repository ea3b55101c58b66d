"""From `datapool_pii` to an entity's table in the `datapool`."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.gate.checks import Check, row_count_check
from pii_assets.gate.expressions import with_expressions_traced
from pii_assets.gate.known_values import known_fields
from pii_assets.gate.same_person import SamePerson
from pii_assets.gate.scan import Finding, pattern_findings, scan_check
from pii_assets.modelling.graph import linked_entities
from pii_assets.phrases import counted
from pii_assets.pipeline.ledger import Evidence
from pii_assets.pipeline.people import RawRows
from pii_assets.pipeline.second_look import blank_published_leaks
from pii_assets.pipeline.stage import Stage, Verdict
from pii_assets.schema.entity import EntitySchema
from pii_assets.warehouse.tables import PII, POOL, Column, TableId


class MaskedStage(Stage):
    @property
    def entity(self) -> EntitySchema:
        return self.state.project.entities[self.table.id.name]

    @property
    def _raw(self) -> TableId:
        return TableId(PII, self.table.id.name)

    def audit(self, columns: list[Column], sql: str) -> dict[date, Verdict]:
        self.facts = with_expressions_traced(self.entity, self.table.facts, self.warehouse.dialect)
        findings = [
            *pattern_findings(self.warehouse, self.candidate, columns),
            *self._copies_of_raw_values(),
        ]
        counts = self._rows_and_keys()
        verdicts = {}
        for day in self.days:
            rows, keys = counts.get(day, (0, 0))
            arrived = self.state.ledger.published[self._raw][day].rows
            twins = (
                f"Once masked, {', '.join(self.entity.primary_key)} is repeated in "
                f"{counted(rows - keys, 'row')}. Make the keys differ by more than case."
            )
            checks = [
                scan_check(self.table, self.facts, findings, day),
                row_count_check(arrived, rows),
                Check.of("unique_keys", [twins] if rows != keys else []),
            ]
            verdicts[day] = Verdict(rows, Evidence(rows_in=arrived, kept=rows, checks=checks))
        allowed = {(column.name, kind) for column in self.facts for kind in column.allow}
        blocking = [found for found in findings if (found.column, found.kind) not in allowed]
        blank_published_leaks(self.state, self.entity, blocking)
        return verdicts

    def _rows_and_keys(self) -> dict[date, tuple[int, int]]:
        key = [] if self.entity.array else self.entity.published_key
        groups = ", ".join(["ingest_date", *map(self.warehouse.quoted, key)])
        if key and self._may_repeat(groups):
            per_key = f"select ingest_date, count(*) as n from {self.candidate} group by {groups}"
            counts = f"sum(n), count(*) from ({per_key})"
        else:
            counts = f"count(*), count(*) from {self.candidate}"
        rows = self.warehouse.rows(f"select ingest_date, {counts} group by ingest_date")
        return {day: (total, keys) for day, total, keys in rows}

    def _may_repeat(self, columns: str) -> bool:
        """By their digests, which is quicker than counting each key."""
        dialect = self.warehouse.macros.lake_dialect()
        repeated = dialect["repeated"](dialect["digest"](columns), self.candidate)
        return self.warehouse.rows(f"select count(*) from ({repeated})") != [(0,)]

    def _copies_of_raw_values(self) -> Iterator[Finding]:
        """Unmasked fields pass through unchanged, so they are compared where the raw ones are."""
        entity, project = self.entity, self.state.project
        columns = self.warehouse.columns(self._raw)
        unmasked = {field.name for field in entity.fields} - set(entity.treatments)
        suspects = [c for c in columns if c.name in unmasked and c.family != "other"]
        rows = self.warehouse.days_of(self._raw, self.days)
        known = known_fields(entity, columns, project.env)
        # A file may be named after the one person that it is about.
        own = [*suspects, *(column for column in columns if column.name == "_source_file")]
        found = [*SamePerson(self.warehouse, rows, "ingest_date", known).copies_in(own)]
        for other in linked_entities(project.entities, entity):
            people = RawRows(self.state, other)
            for day in self.days:
                of_day = self.warehouse.days_of(self._raw, [day])
                found += people.copies_by_key(
                    of_day, day, suspects, other.primary_key, is_masked=False
                )
        for finding in found:
            yield finding._replace(column=entity.published_name(finding.column) or finding.column)

    def before_swap(self) -> None:
        """A new `publish_as` renames the column, so that days which stay as they are keep it."""
        warehouse, table = self.warehouse, self.table.id
        present = {column.name for column in warehouse.columns(table)}
        gone = present - {column.name for column in self.facts}
        for old in (column for column in self.state.stored_facts(table) if column.name in gone):
            for new in self.facts:
                is_rule = new.mask is None and new.name != self.entity.published_name(new.field)
                if (
                    (new.field, new.mask) == (old.field, old.mask)
                    and new.name not in present
                    and not (is_rule or new.is_expression)
                ):
                    names = f"{warehouse.quoted(old.name)} to {warehouse.quoted(new.name)}"
                    warehouse.execute(
                        f"alter table {warehouse.name_of(table)} rename column {names}"
                    )
                    present.add(new.name)
                    break

    def published_columns(self, columns: list[Column]) -> list[Column]:
        return columns

    def rows_to_publish(self, days: Sequence[date]) -> str:
        return self.warehouse.days_of(self.candidate_id, days)

    def after_swap(self, passed: Sequence[date]) -> None:
        warehouse, entity = self.warehouse, self.entity
        view = TableId(POOL, f"{entity.entity_name}_current")
        if not entity.delivery:
            warehouse.execute(f"drop view if exists {warehouse.name_of(view)}")
            return
        published = self.state.ledger.published[self.table.id]
        if published and not passed:
            return
        delivered = [day for day, entry in published.items() if entry.files and day not in passed]
        last_day = max([*delivered, *filter(self.files_on, passed)], default=date.min)
        select = warehouse.macros.current_rows(
            warehouse.name_in_view(self.table.id),
            entity.recency(masked=True),
            f"date '{last_day}'",
        )
        warehouse.create_view(view, select, self.state.labels(self.table, self.facts))
