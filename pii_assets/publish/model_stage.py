"""A hand-written model, in the `datapool` or in `datamarts`."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.findings import Finding
from pii_assets.gate.group_size import GroupSize
from pii_assets.gate.lineage import Lineage
from pii_assets.gate.model_days import inputs_check, several_days_check
from pii_assets.gate.model_rules import broken_rules, checked_query
from pii_assets.gate.raw_copies import raw_copies
from pii_assets.gate.scan import pattern_findings
from pii_assets.gate.scan_check import scan_check
from pii_assets.gate.singling_out import counting_of, is_measured, with_figures
from pii_assets.gate.small_groups import measured
from pii_assets.gate.sql_tree import is_scrubbing
from pii_assets.ingest.landing import today
from pii_assets.ledger.entries import Check, Entry, Evidence, SinglingOut
from pii_assets.modelling.graph import Table
from pii_assets.modelling.handwritten import HandWritten
from pii_assets.planning.input_days import InputDays
from pii_assets.planning.planner import Planner
from pii_assets.publish.bad_values import where_it_failed
from pii_assets.publish.file_names import hide_file_names
from pii_assets.publish.model_columns import DAY, ModelColumns, audit_items
from pii_assets.publish.model_facts import input_facts, output_facts
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.scrub_plan import finish_scrubbing
from pii_assets.publish.seeds import keys_in_seed, seed_facts
from pii_assets.publish.stage import Stage, Verdict
from pii_assets.publish.stand_ins import stand_in
from pii_assets.warehouse.base import WarehouseError
from pii_assets.warehouse.tables import MARTS, PII, Column
from pii_assets.warehouse.unions import unions


class ModelStage(Stage):
    _columns: ModelColumns
    _groups: GroupSize
    lineage: Lineage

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
        self._seeds = [step for step in table.steps if step.is_seed]
        self._query: Any = None
        self._figures: dict[date, SinglingOut] = {}

    def write(self) -> None:
        """Check the model's SQL, and only then run it, for many days in one statement."""
        warehouse, sql = self.warehouse, self._model_sql.of(self._model)
        inputs = [*self.table.inputs, *(stand_in(seed.name) for seed in self._seeds)]
        self._query = checked_query(warehouse, sql, inputs)
        added = audit_items(warehouse, self.ledger.run_id)
        first, *more = unions(
            f"select date '{day}' as {DAY}, * from ({self._model_sql.on_day(sql, day)}) as one_day"
            for day in self.days or [today()]
        )
        partitioned = warehouse.macros.lake_dialect()["partitioned"](DAY)
        warehouse.execute(
            f"create or replace table {self.candidate} {partitioned} as "
            f"select *, {added} from ({first}) as all_days {'' if self.days else 'limit 0'}"
        )
        for rows in more:
            warehouse.execute(
                f"insert into {self.candidate} select *, {added} from ({rows}) as all_days"
            )

    def failed(self, error: PiiAssetsError) -> list[Entry]:
        problems = [str(error)]
        if isinstance(error, WarehouseError) and error.caused_by_data and self.days:
            problems += where_it_failed(self.ledger, self.table, self._query, self.days[0], error)
        return self.entries(self._refuse(problems))

    def _refuse(self, problems: Sequence[str]) -> dict[date, Verdict]:
        """Block every day, because the model itself breaks a rule."""
        self.is_refused = True
        check = Check.of("model_rules", [f"{self._model.file}:", *problems])
        return dict.fromkeys(self.days, Verdict(0, Evidence(checks=[check])))

    def describe(self, columns: list[Column]) -> list[str]:
        """Work out the candidate's facts and grain from the SQL. Returns the rules it breaks."""
        warehouse, table, query = self.warehouse, self.table, self._query
        seeds = [seed_facts(warehouse, seed) for seed in self._seeds]
        inputs = [*(input_facts(self.ledger, source, query) for source in table.inputs), *seeds]
        self.lineage = Lineage(query, warehouse.dialect, inputs)
        self._columns = ModelColumns(columns)
        is_lookup = [not self.graph[s].about_people for s in table.inputs] + [True] * len(seeds)
        lookups = [place for place, is_one in enumerate(is_lookup) if is_one]
        env = warehouse.project.env
        self.facts = output_facts(self._model, self._columns, self.lineage, lookups, env)
        problems = [
            problem
            for seed, facts in zip(self._seeds, seeds, strict=True)
            for problem in keys_in_seed(self.graph.links, seed, facts)
        ]
        if problems := problems or list(broken_rules(table, self.facts)):
            return problems
        names = [[column.name.lower() for column in seed] for seed in seeds]
        self._groups = GroupSize(self.ledger, self.graph, table, self._model, query, names)
        self.grain = self._groups.grain
        return list(self._groups.broken_rules())

    def audit(self, columns: list[Column]) -> dict[date, Verdict]:
        if problems := self.describe(columns):
            return self._refuse(problems)
        warehouse, table, query, lineage = self.warehouse, self.table, self._query, self.lineage
        if any(map(is_scrubbing, query.walk())):
            finish_scrubbing(self.graph, warehouse, self.candidate, self.facts)
        if self.days and "_source_file" in dict(columns):
            self._hide_file_names()
        rows = self.rows_to_publish(self.days)
        copies = raw_copies(self.ledger, self.graph, table, lineage, self.facts, self.days, rows)
        with warehouse.together() as pool:
            patterns = pool.submit(
                pattern_findings, warehouse, rows, self._columns.published, facts=self.facts
            )
            # A mart cannot read a raw value, and has no key to match by.
            copied = pool.submit(lambda: [] if table.id.layer == MARTS else list(copies))
            counts = pool.submit(self._counts, columns)
            figures = pool.submit(self._measured, rows)
            self._groups.find_overcounts(self.days)
        findings, by_day = patterns.result() + copied.result(), counts.result()
        self._figures = figures.result()
        return {day: self._verdict(day, findings, *by_day.get(day, (0, 0, 0))) for day in self.days}

    def _counts(self, columns: list[Column]) -> dict[date, list[int]]:
        """Each day's rows, those of them that may be shown, and its distinct ingest dates."""
        has_date = any(column.name.lower() == "ingest_date" for column in columns)
        dates = "count(distinct ingest_date)" if has_date else "0"
        shown = self.warehouse.sql["count_if"](self._groups.is_shown)
        counts = f"select {DAY}, count(*), {shown}, {dates} from {self.candidate} group by {DAY}"
        return {day: rest for day, *rest in self.warehouse.rows(counts)}

    def _measured(self, rows: str) -> dict[date, SinglingOut]:
        if not is_measured(self.table):
            return {}
        counting = counting_of(self.table, self.facts, self.grain)
        return measured(self.warehouse, rows, counting, self.days)

    def _hide_file_names(self) -> None:
        for source in (source for source in self.table.inputs if source.layer == PII):
            reach = InputDays(self.ledger, source, self.table.inputs[source])
            first, last = reach.first_day(min(self.days)), max(self.days)
            days = [day for day in self.ledger.published[source] if first <= day <= last]
            hide_file_names(self.ledger, self.graph[source], days, self.candidate, any_day=True)

    def _verdict(
        self, day: date, findings: list[Finding], built: int, shown: int, dates: int
    ) -> Verdict:
        file = self._model.file
        checks = [
            several_days_check(file, dates)
            if dates > 1
            else inputs_check(self.ledger, self.graph, self.table, file, day),
            scan_check(self.ledger, self.table, self.facts, findings, day),
            self._groups.check(day, built - shown),
        ]
        evidence = Evidence(rows_in=built, kept=shown, withheld=built - shown, checks=checks)
        if self.table.id.layer == MARTS:
            evidence.links = self.graph.links_behind(self.table.id)
        figures = self._figures.get(day)
        return Verdict(shown, with_figures(evidence, figures) if figures else evidence)

    def published_columns(self, columns: list[Column]) -> list[Column]:
        return ModelColumns(columns).published

    def rows_to_publish(self, days: Sequence[date]) -> str:
        items = self._columns.items(self.warehouse)
        on_days, is_shown = self.warehouse.on_days(days, DAY), self._groups.is_shown
        return f"(select {items} from {self.candidate} where {on_days} and {is_shown})"
