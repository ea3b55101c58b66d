"""The columns that `plan` works out without BigQuery are those that a run stores there."""

import pytest

from tests.bigquery.test_erasure import assert_valid
from tests.projects import MON, field
from tests.test_plan import BY_REGION, plan_of, said

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]


def test_a_plan_finds_only_what_has_changed_since_the_run(project, emulated, traffic):
    def people(mask):
        fields = ("person_id", "region", "joined DATE", "visits INTEGER", field("email", mask=mask))
        project.entity("people", *fields, primary_key=["person_id"])

    emulated()
    people("FULL")
    rows = "person_id,region,joined,visits,email\nP1,north,2020-01-05,3,p1@example.com\n"
    project.land("people", MON, rows)
    project.model("datamarts/by_region", BY_REGION)
    project.model(
        "datapool/contacts",
        "select email_masked as Contact, joined, visits / 2 as half, visits > 1 as is_back, AUDIT "
        "from {{ ref('people') }}",
    )
    project.run()
    people("PARTIAL")
    plan = plan_of(project)
    assert list(said(plan["exposes"])) == ["datapool.people.email_masked"]
    assert plan["exposes"][0]["reaches"] == ["datapool.contacts"]
    assert plan["refused"] == plan["unchecked"] == plan["other"] == []
    assert "datapool.contacts" in [each["table"] for each in plan["due"]]
    assert_valid(traffic.queries())
