"""A hand-written model, in the `datapool` or in `datamarts`."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import Any

from pii_assets.gate.checks import Check
from pii_assets.gate.group_size import GroupSize
from pii_assets.gate.inheritance import inherited_facts
from pii_assets.gate.scan import Finding, pattern_findings, scan_check
from pii_assets.gate.side_doors import side_doors
from pii_assets.modelling.facts import ColumnFacts
from pii_assets.modelling.graph import Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.pipeline.landing import today
from pii_assets.pipeline.ledger import Evidence
from pii_assets.pipeline.people import current_of, rows_for
from pii_assets.pipeline.plan import InputDays
from pii_assets.pipeline.stage import Stage, Verdict
from pii_assets.pipeline.state import State
from pii_assets.warehouse.tables import MARTS, Column, TableId

DAY = "_day"
"""The day that the materialization built a row for. It is published as `ingest_date`."""


class ModelStage(Stage):
    def __init__(
        self, state: State, table: Table, versions: dict[date, str], model: HandWritten
    ) -> None:
        super().__init__(state, table, versions)
        self._model = model
        self._columns: list[Column] = []
        self._groups = GroupSize(self.warehouse, state.graph, table, model)

    def plan(self) -> dict[str, Any]:
        snapshots = {
            f"<snapshot of {self.state.graph[source].dbt_name}>": InputDays(
                self.state, source, "snapshot"
            )
            for source in self.table.inputs
        }
        each_day = [
            {"<day>": str(day)} | {mark: str(of.first_day(day)) for mark, of in snapshots.items()}
            for day in self.days or [today()]
        ]
        return super().plan() | {"each_day": each_day}

    def refuse(self, problems: Sequence[str]) -> dict[date, Verdict]:
        check = Check.of("model_rules", [f"{self._model.file}:", *problems])
        return dict.fromkeys(self.days, Verdict(0, Evidence(checks=[check])))

    def side_doors(self, sql: str) -> Iterator[str]:
        return side_doors(self.warehouse, self.table, sql)

    def audit(self, columns: list[Column], sql: str) -> dict[date, Verdict]:
        # These load sqlglot, which a run without hand-written models does without.
        from pii_assets.gate.lineage import Lineage
        from pii_assets.gate.model_rules import broken_rules
        from pii_assets.pipeline.raw_copies import raw_copies

        state, warehouse, table = self.state, self.warehouse, self.table
        inputs = {warehouse.name_of(source): self._columns_of(source) for source in table.inputs}
        self._lineage = lineage = Lineage(sql, warehouse.dialect, inputs)
        self._columns = self.published_columns(columns)
        self.facts = [
            inherited_facts(column, lineage.sources(column.name), self._model, state.project.env)
            for column in self._columns
        ]
        if problems := [
            *self.side_doors(sql),
            *broken_rules(table, lineage, self.facts),
        ]:
            self.is_refused = True
            return self.refuse(problems)
        findings = pattern_findings(warehouse, self.rows_to_publish(self.days), self._columns)
        if table.id.layer != MARTS:  # which cannot read a raw value, and has no key to match by
            findings += raw_copies(
                state, table, lineage, self.facts, self.days, self.rows_to_publish
            )
        has_date = any(column.name.lower() == "ingest_date" for column in columns)
        dates = "count(distinct ingest_date)" if has_date else "0"
        shown = warehouse.sql["count_if"](self._groups.is_shown)
        counts = warehouse.rows(
            f"select {DAY}, count(*), {shown}, {dates} from {self.candidate} group by {DAY}"
        )
        by_day = {day: rest for day, *rest in counts}
        return {day: self._verdict(day, findings, *by_day.get(day, (0, 0, 0))) for day in self.days}

    def _verdict(
        self, day: date, findings: list[Finding], built: int, shown: int, dates: int
    ) -> Verdict:
        several_days = (
            f"{self._model.file}: a model describes one day, but its rows have {dates} ingest "
            "dates. Select `{{ ingest_day() }} as ingest_date`, and rename the other date."
        )
        checks = [
            Check.of("model_rules", [several_days] if dates > 1 else []),
            scan_check(self.table, self.facts, findings, day),
            self._groups.check([*self._overcounts(day)], built - shown),
        ]
        evidence = Evidence(rows_in=built, kept=shown, withheld=built - shown, checks=checks)
        return Verdict(shown, evidence)

    def _overcounts(self, day: date) -> Iterator[str]:
        state = self.state
        for source, reach in self.table.inputs.items() if self._groups.applies else ():
            if self.warehouse.name_of(source) in self._lineage.counted_inputs:
                table, rows = (
                    state.graph[source],
                    rows_for(state, InputDays(state, source, reach), day),
                )
                if reach == "history" and self._model.inputs[source.name] == "as_of":
                    rows = current_of(state, state.project.entities[source.name], day)
                yield from self._groups.overcounts(table, state.stored_facts(source), rows)

    def _columns_of(self, source: TableId) -> list[ColumnFacts]:
        stored = {column.name: column for column in self.state.stored_facts(source)}
        names = [column.name for column in self.warehouse.columns(source)]
        return [stored.get(name) or ColumnFacts(name=name) for name in names]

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
