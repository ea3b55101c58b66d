"""dbt data tests and unit tests on the emulator, with each statement put to ZetaSQL."""

import pytest

from tests import test_data_tests as data_tests
from tests import test_unit_tests as unit_tests
from tests.bigquery.test_erasure import assert_valid
from tests.projects import MON, TUE, WED
from tests.test_data_tests import outcomes

pytestmark = pytest.mark.bigquery


def test_data_tests_give_the_same_verdicts(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    data_tests.describe_entities(project)
    data_tests.describe_models(project)
    project.run(status=1)
    for table, name, expected in (
        ("datapool.sale_lines", "few_middling", ["pass", "warn", "block"]),
        ("datapool.sale_lines", "known_shop", ["pass", "pass", "block"]),
        ("datapool.sale_lines", "shop_has_column_sale_lines_amount", ["pass"] * 3),
        ("datapool_pii.members", "unique_members_pii_email", ["pass", "warn", "pass"]),
        ("datapool_pii.parts", "known", ["pass", "block", "block"]),
    ):
        assert outcomes(project, table, name) == expected, name
    assert outcomes(project, "datapool_pii.visits", "known", (TUE, WED)) == ["pass", "block"]
    assert_valid(query for query in traffic.queries(start) if "nope" not in query.sql)


def test_unit_tests_run(project, emulated, traffic):
    emulated()
    unit_tests.describe(project)
    project.run()
    assert outcomes(project, "datamarts.takings", "unit_tests", [MON]) == ["pass"]
    assert_valid(traffic.queries())
