"""Run the dbt data tests of a level's candidates, as checks of their days."""

from collections.abc import Iterator, Sequence
from datetime import date

from pii_assets.errors import PiiAssetsError
from pii_assets.gate.data_tests import cannot_run, data_test_checks
from pii_assets.ledger.entries import Check, Entry
from pii_assets.ledger.ledger import Ledger
from pii_assets.modelling.data_tests import TableTest
from pii_assets.planning.input_days import InputDays
from pii_assets.publish.model_sql import ModelSql
from pii_assets.publish.stage import Stage
from pii_assets.publish.tested_rows import TestedRows, candidate_rows


def compile_data_tests(stages: Sequence[Stage], model_sql: ModelSql) -> None:
    """Have dbt compile the tests, once for all days. It runs none, so it never sees a row."""
    tests = [placed.test for stage in stages for placed in stage.table.data_tests]
    candidates = {stage.table.dbt_name: candidate_rows(stage, stage.days) for stage in stages}
    model_sql.compile(tests, candidates)


def run_data_tests(stage: Stage, model_sql: ModelSql) -> None:
    """Run the stage's tests, and add each result to its day's verdict."""
    runnable = []
    for placed in stage.table.data_tests:
        try:
            runnable.append((placed, TestedRows(stage, placed, model_sql)))
        except PiiAssetsError as error:
            _note(stage, dict.fromkeys(stage.days, cannot_run(placed, str(error))))
    for placed, rows in runnable:
        if not rows.looks_back:
            _run(stage, placed, {day: rows.failing(day, []) for day in stage.days})
    # These go day by day, since a later day's test must not see a blocked day's rows.
    passed: list[date] = []
    for day in stage.days:
        for placed, rows in runnable:
            if rows.looks_back:
                _run(stage, placed, {day: rows.failing(day, passed)})
        if not stage.verdicts[day].evidence.is_blocked:
            passed.append(day)


def _run(stage: Stage, placed: TableTest, sql: dict[date, str]) -> None:
    checks = data_test_checks(stage.warehouse, placed, sql)
    for table, reach in placed.reads.items():
        if table != stage.table.id:
            other = InputDays(stage.ledger, table, reach)
            checks |= dict(_lacking_days(stage.ledger, placed, other, checks))
    _note(stage, checks)


def _lacking_days(
    ledger: Ledger, placed: TableTest, other: InputDays, checks: dict[date, Check]
) -> Iterator[tuple[date, Check]]:
    """Replace the checks of the days on which the test's other table is not published."""
    stopped = sorted(
        day for day in ledger.latest[other.table] if ledger.is_stopped(other.table, day)
    )
    for day, check in checks.items():
        if not (lacking := other.first_among(stopped, day)):
            continue
        cause = f"{other.table} is not published for {'that day' if lacking == day else lacking}."
        if other.reach == "day" and day not in ledger.published[other.table]:
            # With no rows of the other table, the test might pass without having seen anything.
            yield day, cannot_run(placed, f"{cause} Mend that first.")
        elif check.finding:
            advice = f"That may be because {cause} Mend that first; the test then runs again."
            yield day, Check.of(placed.name, [check.finding, advice], check.outcome)


def _note(stage: Stage, checks: dict[date, Check]) -> None:
    """Add each check to its day's verdict."""
    published = stage.ledger.published[stage.table.id]
    for day, check in checks.items():
        if check.outcome == "block" and day in published:
            check = _unless_erased(check, published[day], stage.versions[day])
        stage.verdicts[day].evidence.checks.append(check)


def _unless_erased(check: Check, published: Entry, version: str) -> Check:
    """Turn a block into a warning if an erasure caused it, so that the day is not lost."""
    # These very rows have passed before, so only an erasure has changed them.
    has_passed = published.version == version
    if not check.finding:
        return check.model_copy(update={"outcome": "warn"}) if has_passed else check
    message = f"{check.finding} It passed before an erasure, so the day is kept."
    excused = Check(name=check.name, outcome="warn", message=message, since_erasure=True)
    # After an edit, it is excused for as long as it finds the same.
    return excused if has_passed or excused in published.evidence.checks else check
