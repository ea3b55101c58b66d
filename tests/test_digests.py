"""Which raw columns reach a model's output through a digest with no key, on both warehouses."""

import pytest

from pii_assets.gate.lineage import Lineage
from pii_assets.gate.sql_tree import parse_query
from pii_assets.macros import macros_for
from pii_assets.modelling.facts import ColumnFacts

BOTH = [
    "md5(email)",
    "sha1(lower(trim(email)))",
    "sha256(concat(region, '-', email))",
    "to_hex(email)",
    "to_base64(cast(email as bytes))",
    "substr(md5(regexp_replace(email, 'a', '')), 1, 8)",
    "(select max(k) from (select md5(e) as k from (select email as e from people)))",
    "(select md5(e) from unnest([email]) as e)",
    "(select md5(email) from unnest([email]) as email)",
]
OWN = {
    "duckdb": ["hash(email)", "md5_number(email)", "base64(encode(email))", "md5(people::text)"],
    "bigquery": ["farm_fingerprint(email)", "to_hex(sha512(email))", "to_base32(email)"],
}


def digested(dialect, item):
    query = parse_query(f"select {item} as x from people as people", dialect, ["people"])
    columns = [ColumnFacts(name="email"), ColumnFacts(name="region")]
    return {column.name for column in Lineage(query, dialect, [columns]).digested("x")}


@pytest.mark.parametrize("dialect", OWN)
def test_a_digest_or_an_encoding_is_followed(dialect):
    assert [item for item in BOTH + OWN[dialect] if "email" not in digested(dialect, item)] == []


@pytest.mark.parametrize("dialect", OWN)
def test_masks_counts_and_tests_are_no_such_digest(dialect):
    macros = macros_for(dialect)
    token = macros.mask_token("email")
    masks = [token, macros.mask_sha256("email"), macros.mask_domain("email")]
    others = [
        macros.mask_fake("email", "EMAIL"),
        macros.mask_shift("email", "email", "users"),
        macros.mask_scrub("email"),
        f"concat({token}, substr(email, 1, 1))",
        "count(distinct md5(email))",
        "row_number() over (order by md5(email))",
    ]
    for item in (*masks, *others, *(f"md5({mask})" for mask in masks)):
        assert digested(dialect, item) == set(), item[:80]
    assert digested(dialect, f"sha256(concat({token}, email))") == {"email"}
