"""Steps, seeds and macros that query, in BigQuery's SQL."""

import pytest

from tests.bigquery.test_erasure import assert_valid
from tests.projects import MON
from tests.test_steps import MACROS

pytestmark = [pytest.mark.bigquery, pytest.mark.filterwarnings("ignore:Arrow output")]
MODELS = {
    "staging/stg_people": "select * from {{ ref('people') }};",
    "datapool/joined": "select *, AUDIT from {{ ref('stg_people') }} "
    "join {{ ref('visits') }} using (person_id) join {{ ref('zones') }} using (region)",
    "datapool/wide": "select {% for region in values_in(ref('stg_people'), 'region') %} "
    "countif(people.region = '{{ region }}') as {{ region }}, {% endfor %} "
    "from {{ ref('people') }}",
    "datapool/quotes": "select '{{ values_in(ref('people_pii'), 'first_name') | join }}' as x",
    "datapool/numbers": "select cast(code as float64) as n from {{ ref('visits') }}",
}


def test_models_read_steps_and_seeds_and_no_query_has_a_personal_value(project, emulated, traffic):
    emulated()
    project.entity("people", "person_id", "first_name", "region", primary_key=["person_id"])
    project.entity("visits", "person_id", "code")
    project.land("people", MON, "person_id,first_name,region\nP1,Zdenka,north\n")
    project.land("visits", MON, "person_id,code\nP1,seven\n")
    project.write("dbt_project/macros/own.sql", MACROS)
    project.write("dbt_project/seeds/zones.csv", "region,zone\nnorth,cold\n")
    for name, sql in MODELS.items():
        project.model(name, sql)
    output = project.run(status=1).output
    assert "quotes.sql: A macro cannot read" in output, output
    assert "fails on datapool.visits.code" in output, output
    assert project.rows("select code, zone from datapool.joined") == [("seven", "cold")], output
    assert project.values("select north from datapool.wide") == [1]
    assert not [query for query in traffic.queries() if "Zdenka" in str(query.body)]
    assert_valid(traffic.queries())
