"""Run a dbt data test on some days. Only counts leave the warehouse."""

from collections.abc import Mapping
from datetime import date

from pii_assets.ledger.entries import Check, Outcome
from pii_assets.modelling.data_tests import DbtTest, TableTest
from pii_assets.phrases import counted
from pii_assets.warehouse.base import Row, Warehouse, WarehouseError
from pii_assets.warehouse.unions import unions


def data_test_checks(
    warehouse: Warehouse, placed: TableTest, sql: Mapping[date, str]
) -> dict[date, Check]:
    """Run one test for many days in few statements. `sql` selects each day's failing rows."""
    statements = unions(_summary(placed.test, *each) for each in sql.items())
    try:
        rows = [row for statement in statements for row in warehouse.rows(statement)]
    except WarehouseError as error:
        if not error.caused_by_data or len(sql) == 1:
            return dict.fromkeys(sql, cannot_run(placed, str(error)))
        # One bad day must not hold back the others.
        days = list(sql.items())
        first, second = dict(days[: len(days) // 2]), dict(days[len(days) // 2 :])
        checks = data_test_checks(warehouse, placed, first)
        return checks | data_test_checks(warehouse, placed, second)
    return {day: _check(placed, [row[1:] for row in rows if row[0] == day]) for day in sql}


def cannot_run(placed: TableTest, cause: str) -> Check:
    return Check.of(placed.name, [f"{placed.test.file}: the test cannot run. {cause}"])


def _summary(test: DbtTest, day: date, sql: str) -> str:
    """SQL for a day's count of failures, and whether they warn or block.

    A custom `fail_calc` may give a personal value, such as a salary, so it is compared but not
    read.
    """
    limit = "" if test.limit is None else f"limit {test.limit}"
    return f"""
        select date '{day}' as day, {"count(*)" if test.counts_rows else "0"} as failures,
            {test.fail_calc} {test.warn_if} as should_warn,
            {test.fail_calc} {test.error_if} as should_error
        from (select * from ({sql}) as failing {limit}) as dbt_internal_test"""


def _check(placed: TableTest, summaries: list[Row]) -> Check:
    test = placed.test
    if len(summaries) != 1 or None in summaries[0]:
        return cannot_run(placed, "Make its `fail_calc` give one number, also for no rows.")
    [(failures, should_warn, should_error)] = summaries
    found = f"It found {counted(failures, 'failure')}" if test.counts_rows else ""
    blocks = test.blocks and should_error
    if not (blocks or should_warn):
        return Check.of(placed.name, [], note=f"{found}, which is allowed." if failures else "")
    outcome: Outcome = "block" if blocks else "warn"
    rule = f"`error_if: {test.error_if}`" if blocks else f"`warn_if: {test.warn_if}`"
    fix = ", or give the test `severity: warn` to publish the day" if blocks else ""
    problem = f"{test.file}: {found or 'Its `fail_calc` is out of bounds'} ({rule})."
    message = f"{problem} Mend the data{fix}."
    return Check(name=placed.name, outcome=outcome, message=message, finding=problem)
