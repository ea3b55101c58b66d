"""dbt unit tests run when their model changes."""

from unittest import mock

from pii_assets.modelling.dbt import Dbt
from tests.projects import MON, TUE

UNIT_TESTS = """
unit_tests:
  - name: sums_each_shop
    model: takings
    given:
      - {input: ref('stg_sales'), rows: [{shop: a, euros: 1}, {shop: a, euros: 2}]}
      - {input: ref('shops'), rows: [{shop: a}]}
    expect: {rows: [{shop: a, paid: 3}]}
  - name: turns_cents_into_euros
    model: stg_sales
    given: [{input: ref('sales'), rows: [{cents: 200}]}]
    expect: {rows: [{euros: 2}]}
"""
TAKINGS = """select shop, sum(euros) as paid
    from {{ ref('stg_sales') }} join {{ as_of('shops') }} using (shop) group by 1"""


def describe(project):
    project.entity("shops", "shop", primary_key=["shop"], delivery="snapshot")
    project.entity("sales", "shop", "cents INTEGER")
    project.model("staging/stg_sales", "select shop, cents / 100 as euros from {{ ref('sales') }}")
    project.model("datamarts/takings", TAKINGS)
    project.write("dbt_project/models/unit.yml", UNIT_TESTS)
    project.land("shops", MON, "shop\nnorth\n")
    project.land("sales", MON, "shop,cents\nnorth,300\nnorth,400\n")


def test_they_run_after_a_change_and_a_failing_one_refuses_the_model(project):
    def run(status=0):
        with mock.patch.object(Dbt, "test", autospec=True, side_effect=Dbt.test) as test:
            return project.run(status=status).output, test.call_count

    describe(project)
    assert run()[1] == 1
    project.land("sales", TUE, "shop,cents\nnorth,100\n")
    assert run()[1] == 0

    project.model("datamarts/takings", TAKINGS.replace("sum", "max"))
    output, _ = run(status=1)
    assert "unit_tests blocked: dbt_project/models/unit.yml: sums_each_shop fails" in output
    assert "3.0→2.0" in output
    assert project.values("select paid from datamarts.takings order by 1") == [1, 7]

    project.model("datamarts/takings", TAKINGS)
    project.write("dbt_project/models/unit.yml", UNIT_TESTS.replace("{cents:", "{pence:"))
    output, _ = run(status=1)
    assert "turns_cents_into_euros cannot run" in output
    assert "pence" in output
