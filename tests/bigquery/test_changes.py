"""Deletes and replaced snapshots on the emulator, with each statement put to ZetaSQL."""

import threading

import pytest

from tests.bigquery.test_erasure import assert_valid
from tests.projects import MON, TUE
from tests.test_archives import zipped
from tests.test_change_feeds import FIRST, add, lines
from tests.test_changes import SNAPSHOT, current, describe_deletes, ids, land_in_order

pytestmark = pytest.mark.bigquery


def one_deletion_of_deliveries_at_a_time():
    """BigQuery would cancel the second transaction; the emulator only makes it wait."""
    deleting = threading.Lock()

    def interfere(request, send):
        if "`_deliveries` where" not in request.sql:
            return send()
        assert deleting.acquire(blocking=False)
        try:
            return send()
        finally:
            deleting.release()

    return interfere


def test_deletes_truncations_and_two_snapshots(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    describe_deletes(project)
    project.entity("twice", "id INTEGER", "v", deleted_when={"field": "v"}, **SNAPSHOT)
    land_in_order(project, "twice", ids(*range(5), v="0"), ids(0, 1, 2, v="0") + "3,2026-01-01\n")
    add(project, "customers.jsonl", lines(*FIRST))
    project.entity("late", "id INTEGER", "v", **SNAPSHOT)
    evening = zipped({"a.csv": ids(*range(5)), "b.csv": ids(*range(4))})
    project.land("late", MON, evening, f"{MON}_1800.zip")
    for name, due in {"grown": "due NUMERIC", "retyped": "due"}.items():
        project.entity(name, "id", due)
        for number in range(3):
            project.land(name, MON, f"id;due\n{number};1,25\n", f"{number}.csv")
    project.run()
    project.land("grown", MON, "id;due\n3;2,5\n")
    project.entity("retyped", "id", "due NUMERIC")
    traffic.interfere = one_deletion_of_deliveries_at_a_time()
    project.land("late", MON, zipped({"a.csv": ids(*range(6))}), f"{MON}_0600.zip")
    project.run()
    # Earlier files' rows are updated only if the entity now reads them another way, and at once.
    [update] = [query.sql for query in traffic.queries(start) if "set _day_first" in query.sql]
    assert "`grown`" not in update and update.count("set _day_first") == 1
    assert project.values("select distinct due from datapool.retyped") == [1.25]
    assert current(project, "late") == [0, 1, 2, 3]
    assert current(project, "customers") == [1, 3]
    project.cli("erase", "email", "old.cy@example.com", "--yes")
    assert current(project, "customers") == [1]
    assert current(project, "cards") == [1, 2, 3, 5, 6]
    held = project.values(f"select id from datapool.held where ingest_date = '{TUE}' order by 1")
    assert held == [2, 3, 5, 6]
    assert current(project, "wiped") == [2, 4, 6]
    assert current(project, "twice") == [0, 1, 2]
    assert_valid(traffic.queries(start))
