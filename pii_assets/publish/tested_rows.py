"""The rows that a data test sees in the place of each table."""

from collections.abc import Collection
from datetime import date

from pii_assets.modelling.data_tests import TableTest
from pii_assets.modelling.graph import Table
from pii_assets.planning.input_days import InputDays
from pii_assets.publish.inlining import DAY, snapshot_placeholder
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.stage import Stage
from pii_assets.warehouse.tables import PII, POOL, TableId


def candidate_rows(stage: Stage, days: Collection[date]) -> str:
    """The rows that would be published for these days."""
    names = ", ".join(stage.warehouse.quoted(column.name) for column in stage.columns)
    return f"(select {names} from {stage.rows_to_publish(sorted(days))})"


class TestedRows:
    """Makes the SQL of one test on one candidate."""

    def __init__(self, stage: Stage, placed: TableTest, model_sql: ModelSql) -> None:
        self._stage = stage
        self._warehouse = stage.warehouse
        self._placed = placed
        self._model_sql = model_sql
        self.looks_back = placed.reads.get(stage.table.id, "day") != "day"
        """Whether it reads earlier days of the table that it gates."""
        tables = [stage.graph[table] for table in placed.reads]
        self._canonical = self._canonical_forms(tables)
        instead = {table.dbt_name: rows for table in tables if (rows := self._rows(table))}
        self._sql = model_sql.of(placed.test, instead)

    def failing(self, day: date, passed: Collection[date]) -> str:
        """SQL for a day's failing rows. `passed` are the earlier days that will be published."""
        stage, table, sql = self._stage, self._stage.table.id, self._sql
        rows = candidate_rows(stage, [day])
        if self.looks_back:
            days = [*passed, day]
            stored = InputDays(stage.ledger, table, "snapshot").first_day(day)
            last = max([stored, *filter(stage.files_on, days)])
            sql, rows = sql.replace(snapshot_placeholder(table), str(last)), self._after_swap(days)
        return self._model_sql.on_day(sql.replace(self._warehouse.name_of(table), rows), day)

    def _after_swap(self, days: Collection[date]) -> str:
        """SQL for the table as it will be once these days are swapped in."""
        stage, warehouse = self._stage, self._warehouse
        stored = {column.name.lower(): column for column in warehouse.columns(stage.table.id)}
        if not stored:
            return candidate_rows(stage, days)
        values = ", ".join(
            warehouse.converted(old, new) if (old := stored.get(new.name.lower())) else "null"
            for new in stage.columns
        )
        return f"""(
            select * from {candidate_rows(stage, days)} union all
            select {values} from {warehouse.name_of(stage.table.id)}
            where not ({warehouse.on_days(days)}))"""

    def _rows(self, table: Table) -> str | None:
        """SQL for the rows of a table that the test sees. None if a model sees the same."""
        entity, is_current = table.entity, table.id in self._placed.current
        # The record of a deletion may hold nothing but its key.
        skips_deleted = (
            entity and entity.deleted_when and self._placed.test.subject == table.dbt_name
        )
        canonical = self._canonical.get(table.id)
        if not (is_current or skips_deleted or canonical):
            return None
        macro, recency = "ref", {"delivery": "snapshot"}
        if is_current and entity and entity.delivery:
            macro, recency = "as_of", entity.recency(masked=table.id.layer == POOL)
        elif is_current:
            macro = "as_of" if self._placed.reads[table.id] == "snapshot" else "history"
        name, snapshot = (
            self._warehouse.name_of(table.id),
            f"date '{snapshot_placeholder(table.id)}'",
        )
        rows = self._warehouse.macros.rows_read(macro, name, f"date '{DAY}'", recency, snapshot)
        replaced = f" replace ({', '.join(canonical)})" if canonical else ""
        alive = " where _deleted is not true" if skips_deleted else ""
        return f"(select *{replaced} from {rows}{alive})"

    def _canonical_forms(self, tables: list[Table]) -> dict[TableId, list[str]]:
        """SQL that puts the compared raw personal columns into canonical form, as tokens have."""
        test, warehouse = self._placed.test, self._warehouse
        raw = {table.dbt_name: table for table in tables if table.id.layer == PII}
        personal = [
            (raw[name].id, column)
            for name in test.compared.keys() & raw.keys()
            for column in raw[name].facts
            if column.kind and column.name in (each.strip('"`') for each in test.compared[name])
        ]
        is_one_sided = test.parent and len(personal) < 2
        forms: dict[TableId, list[str]] = {}
        if not is_one_sided and any(column.type == "STRING" for _, column in personal):
            for table, column in personal:
                name = warehouse.quoted(column.name)
                form = warehouse.macros.pii_canonical(name, column.kind)
                forms.setdefault(table, []).append(f"{form} as {name}")
        return forms
