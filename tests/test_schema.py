import pytest

from pii_assets import EntitySchema, SchemaField
from tests.projects import Project

START = "entity_name: people\nsystem_id: crm\n"


def columns(*fields, **keys):
    fields = [SchemaField(**{"field_type": "STRING"} | field) for field in fields]
    entity = EntitySchema(entity_name="people", fields=fields, **keys)
    return {column.name: column.treatment and column.treatment.mask for column in entity.published}


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ({"name": "email"}, {"email_hash": "TOKEN"}),
        ({"name": "contact", "path": "user.E-Mail"}, {"contact_hash": "TOKEN"}),
        ({"name": "email_verified"}, {"email_verified": None}),
        ({"name": "tax_ref", "pii_type": "ssn"}, {"tax_ref_masked": "BY_ENVIRONMENT"}),
        ({"name": "badge", "pii_type": "PARTIAL"}, {"badge_masked": "PARTIAL"}),
        ({"name": "notes", "mask": "SCRUB"}, {"notes": "SCRUB"}),
        ({"name": "name", "mask": "SCRUB"}, {"name": "LABEL"}),
        ({"name": "notes", "pii_type": "ADDRESS", "mask": "SCRUB"}, {"notes": "LABEL"}),
        ({"name": "notes", "pii_type": "PHONE", "mask": "SCRUB"}, {"notes": "SCRUB"}),
        ({"name": "email_text", "mask": "SCRUB"}, {"email_text": "SCRUB"}),
        ({"name": "DateOfBirth"}, {"DateOfBirth_masked": "YEAR", "age": "AGE"}),
        ({"name": "annual_income"}, {"income_tier": "INCOME_TIER"}),
        ({"name": "salary"}, {"salary_tier": "INCOME_TIER"}),
        ({"name": "credit_score"}, {"credit_tier": "CREDIT_TIER"}),
        ({"name": "cvv"}, {}),
        ({"name": "religion"}, {}),
        ({"name": "street", "is_pii": False, "reason": "a shop"}, {"street": None}),
    ],
)
def test_a_field_gives_its_datapool_columns(field, expected):
    assert columns(field) == expected


def test_a_key_gets_a_token_and_a_persons_coordinates_are_an_address():
    assert columns({"name": "ssn"}, {"name": "lat"}, primary_key=["ssn"]) == {
        "ssn_hash": "TOKEN",
        "lat_masked": "BY_ENVIRONMENT",
    }
    assert columns({"name": "lat"}) == {"lat": None}


@pytest.mark.parametrize(
    ("path", "is_pii"),
    [("name", True), ("geo.lat", True), (["b", "buyer.name"], True), ("items[].name", False)],
)
def test_a_path_counts_in_a_table_of_people(path, is_pii):
    assert ("a" not in columns({"name": "email"}, {"name": "a", "path": path})) == is_pii
    assert "a" in columns({"name": "a", "path": path})


def test_usual_names_give_way_when_they_are_taken():
    fields = [{"name": name} for name in ("age", "dob", "income", "household_income")]
    assert list(columns(*fields)) == [
        *("age", "dob_masked", "dob_age", "income_tier", "household_income_tier")
    ]


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("schema"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fields: [{name: a, field_type: TEXT}]", "field a: field_type: it should be 'STRING'"),
        ("fields: [{name: a}]", "field a: field_type: this key is required"),
        (
            "fields: [{name: a, field_type: DATE, maks: DROP}]",
            "maks: unknown key. Did you mean `mask`?",
        ),
        (
            "fields: [{name: a, field_type: DATE, pii_type: MAIL}]",
            "field a: pii_type: MAIL is unknown",
        ),
        (
            "fields: [{name: ssn, field_type: STRING, is_pii: false}]",
            "field ssn: its name says SSN",
        ),
        (
            "fields: [{name: a, field_type: DATE, mask: DROP, mask: FULL}]",
            "line 3: `mask` is given twice",
        ),
        (
            "fields: [{name: a, field_type: DATE}, {name: A, field_type: DATE}]",
            "two fields are named a",
        ),
        ("fields: [{name: ingest_date, field_type: DATE}]", "use another name"),
        ("fields: [{name: a, field_type: DATE}]\nprimary_key: [b]", "`primary_key` names b"),
        ("fields: [{name: a, field_type: DATE}]\ndelivery: changes", "need a `primary_key`"),
        (
            "fields: [{name: a, field_type: DATE}]\ndelivery: full",
            "delivery: it should be 'snapshot'",
        ),
        ("fields: [{name: a, field_type: DATE", "line 3: "),
        (
            "fields: [{name: a, field_type: DATE, path: 'x[].a'}, {name: b, field_type: DATE, path: 'y[].b'}]",  # noqa: E501
            "field b lies in a second array",
        ),
        (
            "fields: [{name: dob, field_type: DATE, enrichment_rules: [{type: DATE_PARTS}]}]",
            "field dob: a DATE_PARTS rule would undo the mask",
        ),
        (
            "fields: [{name: ssn, field_type: STRING}, {name: a, field_type: STRING, "
            "enrichment_rules: [{type: EXPRESSION, expression: upper(SSN), target: t}]}]",
            "field a: the expression reads ssn",
        ),
        (
            "fields: [{name: a, field_type: STRING, enrichment_rules: [{type: EXPRESSION, "
            "expression: select max(b) from datapool.other, target: t}]}]",
            "field a: the expression reads another table",
        ),
        (
            "fields: [{name: a, field_type: INTEGER, "
            "enrichment_rules: [{type: BUCKET, buckets: {'<5': x, '3-9': y}}]}]",
            "overlap",
        ),
    ],
)
def test_a_wrong_entity_file_names_the_file_the_place_and_the_fix(empty, text, message):
    empty.write("dbt_project/entities/people.yml", START + text)
    error = empty.run(status=2).stderr
    assert error.startswith("Error: dbt_project/entities/people.yml")
    assert message in error
