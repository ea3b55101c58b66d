"""Erasure, retention and pruning on the emulator, with each statement put to ZetaSQL."""

import json
import re

import pytest

from tests.projects import MON, TUE, field

pytestmark = pytest.mark.bigquery
ZED = "zed@example.com"


def test_a_person_is_erased_and_a_day_expires(project, emulated, traffic):
    from tests.bigquery.analyser import Analyser

    emulated()
    people = {"primary_key": ["person_id"], "export": True}
    project.entity("people", "person_id INTEGER", "email", **people)
    project.entity("homes", "home", field("email", path="members[].email"), primary_key=["home"])
    project.land("people", MON, f"person_id,email\n7,{ZED}\n7,{ZED}\n8,bea@example.com\n")
    home = {"home": "H1", "members": [{"email": ZED}, {"email": "yan@example.com"}]}
    project.land("homes", MON, json.dumps(home), "homes.json")
    project.run()
    start = len(traffic.requests)

    assert "time travel" in project.cli("erase", "email", ZED, "--yes").stdout
    project.land("people", TUE, "person_id,email\n007,other@example.com\n8,bea@example.com\n")
    project.run()
    assert project.values("select person_id from datapool.people") == [8, 8]
    assert project.values("select email from datapool_pii.homes") == ["yan@example.com"]
    for table in ("datalake.people", "datalake.homes", "datapool_pii.people_rejects"):
        assert "zed" not in str(project.rows(f"select content from {table}"))
    assert project.manifest("people", MON)["rows"] == 1

    project.entity("people", "person_id INTEGER", "email", retention={"restricted": 1}, **people)
    project.cli("expire")
    project.cli("report")
    assert project.values("select count(*) from datalake.people") == [0]
    assert project.values("select count(*) from datapool.people") == [2]

    file = project.land("homes", MON, json.dumps({"other": 1}), "homes.json")
    project.run(status=1)
    assert "last good version" in project.cli("withdraw", file, status=2).stderr
    (project.root / "dbt_project/entities/homes.yml").unlink()
    project.cli("prune", "--yes")
    assert "prune" not in project.cli("status").stdout

    queries = traffic.queries(start)
    secret = json.loads((project.root / ".pii_assets/erased.json").read_text())["secret"]
    assert not [q.sql for q in queries if "zed@" in q.sql or secret in q.sql]
    own = (query for query in queries if query.tables and "pii_suspects" not in query.sql)
    distinct = {re.sub(r"staged_\w+", "", query.sql): query for query in own}
    analyser = Analyser()
    assert [fault for query in distinct.values() for fault in analyser.faults(query)] == []
