"""Run a model's dbt unit tests when it has changed, and refuse it if one fails."""

from collections.abc import Sequence

from pii_assets.ledger.entries import Check
from pii_assets.modelling.data_tests import DbtTest
from pii_assets.modelling.dbt import Dbt
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.shared_columns import SHARED_COLUMNS
from pii_assets.publish.stage import Stage
from pii_assets.redaction import redact

_MOST_LETTERS = 600


class UnitTests:
    def __init__(self, dbt: Dbt, model_sql: ModelSql) -> None:
        self._dbt = dbt
        self._model_sql = model_sql
        self._problems: dict[str, str] = {}
        """Of each test that has run; empty if it passed."""

    def run(self, stages: Sequence[Stage]) -> None:
        changed = [stage for stage in stages if not _has_passed(stage)]
        tests = {test.name: test for stage in changed for test in stage.table.unit_tests}
        if new := [test for name, test in tests.items() if name not in self._problems]:
            self._run(new, changed[0].ledger.run_id)
        for stage in stages:
            found = (self._problems.get(test.name, "") for test in stage.table.unit_tests)
            check = Check.of("unit_tests", list(filter(None, found)), note=_note(stage))
            stage.is_refused = check.outcome == "block"
            for verdict in stage.verdicts.values():
                verdict.evidence.checks.append(check)

    def _run(self, tests: list[DbtTest], run_id: str) -> None:
        graph = self._dbt.graph
        models = {table.model.name: table.model for table in graph if table.model} | graph.steps
        for test in tests:
            # dbt types a fixture by the columns of the input that it stands for.
            inputs = models[test.subject].inputs if test.subject in models else {}
            steps = {name: macro for name, macro in inputs.items() if name in graph.steps}
            self._model_sql.views.make([steps], shown=SHARED_COLUMNS)
        results = self._dbt.test([test.name for test in tests], run_id)
        for test in tests:
            status, message = results[test.name]
            if status == "pass":
                problem = ""
            elif status == "fail":
                problem = f"fails{_difference(test, message)}. Mend the model or the test."
            else:
                problem = f"cannot run. {self._dbt.explain(message)}"
            self._problems[test.name] = problem and f"{test.file}: {test.title} {problem}"


def _difference(test: DbtTest, message: str) -> str:
    """dbt's table of expected→actual, unless a fixture in SQL may have put stored rows into it."""
    if test.has_sql_fixture:
        return ""
    lines = [" ".join(line.split()) for line in message.splitlines()]
    rows = [line for line in lines if line and not line.startswith("actual differs")]
    return f" (expected→actual): {redact(' | '.join(rows))[:_MOST_LETTERS]}"


def _note(stage: Stage) -> str:
    return f"They pass for version {stage.table.definition[:12]} of the model."


def _has_passed(stage: Stage) -> bool:
    entries = stage.ledger.latest[stage.table.id].values()
    last = max(entries, key=lambda entry: entry.recorded_at, default=None)
    return last is not None and any(c.message == _note(stage) for c in last.evidence.checks)
