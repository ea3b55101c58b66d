"""The statements that judge many days at once, in BigQuery's SQL."""

import pytest

from tests.bigquery.test_erasure import assert_valid
from tests.projects import THU, TUE, WED
from tests.test_backfills import fill

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]


def test_each_day_gets_its_own_verdict(project, emulated, traffic):
    emulated()
    fill(project)
    project.run(status=1)
    days = "select table_name, ingest_date from datalake._ledger where status = 'blocked'"
    assert set(project.rows(days)) == {
        *(("payments", day) for day in (TUE, THU)),
        ("incomes", WED),
        ("holders", THU),
        ("long", THU),
    }
    assert_valid(traffic.queries())
