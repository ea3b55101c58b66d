"""A hand-written model, in the `datapool` or in `datamarts`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import sqlglot

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.findings import Finding
from pii_assets.gate.group_size import GroupSize
from pii_assets.gate.inheritance import inherited_facts
from pii_assets.gate.lineage import Lineage
from pii_assets.gate.model_rules import broken_rules
from pii_assets.gate.raw_copies import raw_copies
from pii_assets.gate.scan import pattern_findings
from pii_assets.gate.scan_check import scan_check
from pii_assets.gate.sql_tree import parse_query, side_doors
from pii_assets.ingest.landing import today
from pii_assets.ledger.entries import Check, Entry, Evidence
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.planning.input_days import InputDays
from pii_assets.planning.planner import Planner
from pii_assets.publish.file_names import hide_file_names
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.scrub_plan import finish_scrubbing
from pii_assets.publish.stage import Stage, Verdict
from pii_assets.warehouse.tables import KEY_TABLE, MARTS, PII, Column, TableId

DAY = "_day"
"""The day that the materialization built a row for. It is published as `ingest_date`."""
_SCRUB_MARK = "pii_kept"
"""A name in the SQL of `mask_scrub`."""


class ModelStage(Stage):
    _groups: GroupSize

    def __init__(
        self,
        planner: Planner,
        table: Table,
        versions: dict[date, str],
        model: HandWritten,
        model_sql: ModelSql,
    ) -> None:
        super().__init__(planner, table, versions)
        self._model = model
        self._model_sql = model_sql
        self._columns: list[Column] = []

    def write(self) -> None:
        """Check the model's SQL, and only then run it, for all days in one statement."""
        self._sql = sql = self._model_sql.of(self._model)
        self._query = self._parsed(sql)
        if problems := self._side_doors(self._query):
            raise PiiAssetsError(" ".join(problems))
        tokens = sqlglot.tokenize(sql, self.warehouse.dialect)
        sql = sql[: max(t.end for t in tokens if t.token_type.name != "SEMICOLON") + 1]
        snapshots = {
            f"<snapshot of {self.graph[source].dbt_name}>": InputDays(
                self.ledger, source, "snapshot"
            )
            for source in self.table.inputs
        }
        selects = []
        for day in self.days or [today()]:
            of_day = sql.replace("<day>", str(day))
            for mark, days in snapshots.items():
                of_day = of_day.replace(mark, str(days.first_day(day)))
            selects.append(f"select date '{day}' as {DAY}, * from ({of_day}) as model_rows")
        partitioned = self.warehouse.macros.lake_dialect()["partitioned"](DAY)
        self.warehouse.execute(
            f"create or replace table {self.candidate} {partitioned} as "
            f"{' union all '.join(selects)}{'' if self.days else ' limit 0'}"
        )

    def failed(self, error: PiiAssetsError) -> list[Entry]:
        return self.entries(self._refuse([str(error)]))

    def _refuse(self, problems: Sequence[str]) -> dict[date, Verdict]:
        self.is_refused = True
        check = Check.of("model_rules", [f"{self._model.file}:", *problems])
        return dict.fromkeys(self.days, Verdict(0, Evidence(checks=[check])))

    def audit(self, columns: list[Column], sql: str) -> dict[date, Verdict]:
        warehouse, table, query = self.warehouse, self.table, self._query
        lineage = Lineage(query, warehouse.dialect, list(map(self._columns_of, table.inputs)))
        self._columns = self.published_columns(columns)
        self.facts = [
            inherited_facts(
                column, lineage.sources(column.name), self._model, warehouse.project.env
            )
            for column in self._columns
        ]
        if problems := list(broken_rules(table, self.facts)):
            return self._refuse(problems)
        self._groups = GroupSize(self.ledger, self.graph, table, self._model, query)
        self.grain = self._groups.grain
        if problems := list(self._groups.broken_rules()):
            return self._refuse(problems)
        if _SCRUB_MARK in sql:
            finish_scrubbing(self.graph, warehouse, self.candidate, self.facts)
        if self.days and "_source_file" in dict(columns):
            self._hide_file_names()
        findings = pattern_findings(warehouse, self.rows_to_publish(self.days), self._columns)
        if table.id.layer != MARTS:  # which cannot read a raw value, and has no key to match by
            findings += raw_copies(
                self.ledger, self.graph, table, lineage, self.facts, self.days, self.rows_to_publish
            )
        has_date = any(column.name.lower() == "ingest_date" for column in columns)
        dates = "count(distinct ingest_date)" if has_date else "0"
        shown = warehouse.sql["count_if"](self._groups.is_shown)
        counts = warehouse.rows(
            f"select {DAY}, count(*), {shown}, {dates} from {self.candidate} group by {DAY}"
        )
        by_day = {day: rest for day, *rest in counts}
        return {day: self._verdict(day, findings, *by_day.get(day, (0, 0, 0))) for day in self.days}

    def _hide_file_names(self) -> None:
        for source in (source for source in self.table.inputs if source.layer == PII):
            reach = InputDays(self.ledger, source, self.table.inputs[source])
            first, last = reach.first_day(min(self.days)), max(self.days)
            days = [day for day in self.ledger.published[source] if first <= day <= last]
            hide_file_names(self.ledger, self.graph[source], days, self.candidate, any_day=True)

    def _parsed(self, sql: str) -> Any:
        names = map(self.warehouse.name_of, self.table.inputs)
        return parse_query(sql, self.warehouse.dialect, names)

    def _side_doors(self, query: Any) -> list[str]:
        return list(side_doors(query, self.warehouse.name_of(KEY_TABLE), self.warehouse.dialect))

    def _verdict(
        self, day: date, findings: list[Finding], built: int, shown: int, dates: int
    ) -> Verdict:
        several_days = (
            f"{self._model.file}: a model describes one day, but its rows have {dates} ingest "
            "dates. Select `{{ ingest_day() }} as ingest_date`, and rename the other date."
        )
        checks = [
            Check.of("model_rules", [several_days]) if dates > 1 else self._inputs_check(day),
            scan_check(self.ledger, self.table, self.facts, findings, day),
            self._groups.check(day, built - shown),
        ]
        evidence = Evidence(rows_in=built, kept=shown, withheld=built - shown, checks=checks)
        if self.table.id.layer == MARTS:
            evidence.links = self.graph.links_behind(self.table.id)
        return Verdict(shown, evidence)

    def _inputs_check(self, day: date) -> Check:
        """A join to a table that had no file gives NULLs, which would look like a result."""
        published, of_the_day = self.ledger.published, self.table.inputs.items()
        has_rows = {
            source: day in published[source]
            and bool(self.graph[source].model or published[source][day].files)
            for source, reach in of_the_day
            if reach == "day"
        }
        problems = [
            f"{self._model.file}: {source} has no delivery for this day, so ref() gives no rows of "
            "it. To read its last version, use as_of()."
            for source, has in has_rows.items()
            if not has and any(has_rows.values())
        ]
        return Check.of("model_rules", problems, "warn")

    def _columns_of(self, source: TableId) -> list[ColumnFacts]:
        stored = {column.name: column for column in self.ledger.tables[source].columns}
        names = [column.name for column in self.warehouse.columns(source)]
        facts = (stored.get(name) or ColumnFacts(name=name) for name in names)
        return [column.model_copy(update={"inputs": [(*source, column.name)]}) for column in facts]

    def published_columns(self, columns: list[Column]) -> list[Column]:
        day = Column("ingest_date", next(column.type for column in columns if column.name == DAY))
        own = [day if c.name.lower() == day.name else c for c in columns if c.name != DAY]
        return own if day in own else [day, *own]

    def rows_to_publish(self, days: Sequence[date]) -> str:
        items = ", ".join(
            f"{DAY} as ingest_date" if name == "ingest_date" else self.warehouse.quoted(name)
            for name, _ in self._columns
        )
        on_days, is_shown = self.warehouse.on_days(days, DAY), self._groups.is_shown
        return f"(select {items} from {self.candidate} where {on_days} and {is_shown})"
