"""Wide entities stay within the size of a statement, and their SQL is valid."""

from bisect import bisect

import pytest

from pii_assets.project.folder import Project as Folder
from pii_assets.project.statement_sizes import LONGEST_STATEMENT, estimated_sizes
from pii_assets.schema.entity import MAX_FIELDS, EntitySchema
from tests.bigquery.conftest import on_bigquery
from tests.bigquery.statements import statement_sizes
from tests.bigquery.test_erasure import assert_valid
from tests.projects import field
from tests.test_wide_tables import assert_wide_is_as_narrow, describe_wide_and_narrow

pytestmark = pytest.mark.bigquery
OTHERS = [*map(field, ("id", "email", "first_name", "region")), field("note", mask="SCRUB")]
# The keys of a field, the length of its name, and how many of them must at least be allowed.
SHAPES = [
    ({}, 20, MAX_FIELDS - len(OTHERS)),
    ({}, 300, 300),
    ({"field_type": "TIMESTAMP"}, 20, 1400),
    ({"field_type": "FLOAT", "required": True}, 20, 1200),
    ({"mask": "SCRUB", "pii_type": "PHONE"}, 20, 1400),
    ({"mask": "TOKEN"}, 20, 300),
    ({"field_type": "DATE", "pii_type": "DOB"}, 20, 250),
    ({"mask": "FAKE", "pii_type": "EMAIL"}, 20, 100),
    ({"pii_type": "NAME"}, 20, 40),
]


def entity_of(keys, length, count):
    fields = [field(f"c{number}".ljust(length, "x")) | keys for number in range(count)]
    return EntitySchema(entity_name="t", primary_key=["id"], fields=[*fields, *OTHERS])


@pytest.mark.parametrize(("keys", "length", "least"), SHAPES)
def test_the_widest_entity_that_loads_has_statements_that_fit(project, keys, length, least):
    def estimate(count):
        return max(estimated_sizes(entity_of(keys, length, count)))[0]

    counts = range(least, MAX_FIELDS - len(OTHERS) + 1, least // 20)
    allowed = counts[: bisect(counts, LONGEST_STATEMENT, key=estimate)]
    assert allowed
    on_bigquery(project, "a-project-with-a-very-long-name", None)
    sizes = statement_sizes(Folder.at(project.root), entity_of(keys, length, allowed[-1]))
    assert max(sizes) < LONGEST_STATEMENT


def test_a_wider_entity_is_refused_when_it_loads(project):
    on_bigquery(project, "test-wide", None)
    project.entity("t", *(field(f"note_{n}", mask="SCRUB", keep=[f"Word{n}"]) for n in range(4)))
    assert "too many different lists of `keep`" in project.run(status=2).stderr


def test_wide_sql_is_valid_and_gives_what_narrow_sql_does(project, emulated, traffic):
    emulated()
    start = len(traffic.requests)
    describe_wide_and_narrow(project)
    project.run()
    assert_wide_is_as_narrow(project)
    assert_valid([query for query in traffic.queries(start) if "_pii_each" in query.sql])
