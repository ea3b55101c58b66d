import hashlib
import sys
from datetime import date, datetime
from decimal import Decimal
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pii_assets.errors import UsageError
from pii_assets.macros import Macros
from tests.macros.engines import evaluate
from tests.macros.keys import KEY_COLUMNS, key_table, token

SPACES = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
KEY = "a key for tests"
CASES = {
    "mask_full": {"Ann": "***", "Zoë 李": "*****", "a\nb": "***", " a ": "***"},
    "mask_redacted": {"Ann": "REDACTED", "~a": "REDACTED", "李": "REDACTED"},
    "mask_partial_last4": {
        "4111111111111111": "************1111",
        "12345678": "****5678",
        "1234567": "*******",
        "    1234": "********",
        "Müllerstraße": "********raße",
    },
    "mask_ssn": {
        "123-45-6789": "XXX-XX-6789",
        "123456789": "XXX-XX-6789",
        " 123 45 6789 ": "XXX-XX-6789",
        "6789": "****",
        "123-45-67890": "************",
        "QQ123456C": "*********",
    },
    "mask_phone": {
        "555-123-4567": "***-***-4567",
        "+44 20 7946 0958": "***-***-0958",
        "01 23 45 67 89": "***-***-6789",
        "(415) 555-0134 (home)": "***-***-0134",
        "4567": "****",
        "ask Ann": "*******",
    },
    "mask_email": {
        "ann@example.com": "****@example.com",
        " Zoë+x@bücher.co.uk ": "****@bücher.co.uk",
        "ann": "***",
        "@ann.lee": "********",
        "a@b.co,c@d.co": "*************",
        "a@b.co Ann": "**********",
    },
    "mask_dob": {
        "1990-05-15": date(1990, 1, 1),
        "1990-12-31T23:59:59Z": date(1990, 1, 1),
        "1990-02-30": None,
        "15-05-90": None,
        "soon": None,
    },
    "mask_sha256": {v: hashlib.sha256(v.encode()).hexdigest() for v in ["a@b.co", " Zoë "]},
    "mask_sha512": {v: hashlib.sha512(v.encode()).hexdigest() for v in ["a@b.co", " Zoë "]},
    "mask_token": {v: token(KEY, v) for v in ["a@b.co", " A@B.co\t"]},
}


def masked(engine, macro, values, type_="STRING", key=KEY):
    return evaluate(engine, getattr(engine.macros, macro)("x"), values, type_, key_table(key))


@pytest.mark.parametrize("macro", CASES)
def test_mask_gives_its_result_and_null_for_blanks(engine, macro):
    cases = CASES[macro] | dict.fromkeys([None, "", " \t\r\n", *SPACES])
    assert dict(zip(cases, masked(engine, macro, list(cases)), strict=True)) == cases


@settings(max_examples=5, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.text(st.characters(codec="utf-8", exclude_characters="*"))
        | st.text("0123456789-@. a", min_size=4, max_size=16),
        min_size=25,
        max_size=25,
    )
)
def test_no_mask_returns_its_input(engine, values):
    items = ", ".join(getattr(engine.macros, macro)("x") for macro in CASES)
    tables = {"given": ({"x": "STRING"}, [[value] for value in values]), **key_table(KEY)}
    rows = engine.rows(f"select x, {items} from given", tables)
    assert len(rows) == len(values)
    for value, *results in rows:
        assert value not in results
        assert results[-1] == token(KEY, value)


def test_mask_char_can_be_any_character(engine):
    assert evaluate(engine, engine.macros.mask_full("x", "'"), ["Ann"]) == ["'''"]
    partial = engine.macros.mask_partial_last4("x", "#")
    assert evaluate(engine, partial, ["12345678", "123"]) == ["####5678", "###"]


@pytest.mark.parametrize("key", ["k", "6\\" * 32, "x" * 65, "clé 鍵", "é" * 40])
def test_token_equals_pythons_hmac(engine, key):
    values = ["Ann@Example.COM", "ZOË", "İSTANBUL", "ΟΔΟΣ ΟΔΟΣ. Σ", "STRAẞE", "a\\x41'b", "李 😀"]
    values += [f"{space}A{space}b{space}" for space in SPACES]
    assert masked(engine, "mask_token", values, key=key) == [token(key, v) for v in values]
    caseless = evaluate(
        engine, engine.macros.mask_token("x", "NAME"), values, tables=key_table(key)
    )
    assert caseless == [token(key, value.lower()) for value in values]


@pytest.mark.parametrize(
    ("kind", "canonical", "spellings"),
    [
        (
            "EMAIL",
            "jos\u00e9@x.org",
            ["JOSE\u0301@x.org", "Jo <jos\u00e9@x.org>", "mailto:jos\u00e9@x.org"],
        ),
        ("EMAIL", "eve@x.org", ["\ufeffeve@x.org\u200b", "eve@x.org (Eve)"]),
        (
            "PHONE",
            "442079460958",
            ["+44 (0)20 7946 0958", "0044 20-7946-0958", "tel:+442079460958"],
        ),
        ("SSN", "123456789", ["123-45-6789", "123 45 6789", "\uff11\uff12\uff13456789"]),
        ("ACCOUNT", "gb82west1234", ["GB82 WEST 1234"]),
        (None, "AbCda", [" AbCda ", "Ab\u200bCda"]),
    ],
)
def test_each_spelling_has_one_canonical_form(engine, kind, canonical, spellings):
    forms = evaluate(engine, engine.macros.pii_canonical("x", kind), [canonical, *spellings, " "])
    assert forms == [canonical] * (len(spellings) + 1) + [None]


def test_token_fails_without_a_key(engine):
    with pytest.raises(Exception, match="key table is empty"):
        evaluate(
            engine, engine.macros.mask_token("x"), ["a"], tables={"pii_key": (KEY_COLUMNS, [])}
        )


@pytest.mark.parametrize(
    ("type_", "texts"),
    [
        ("INTEGER", {1200: "1200", -5: "-5"}),
        ("NUMERIC", {Decimal(1200): "1200", Decimal("0.50"): "0.5", Decimal(0): "0"}),
        ("FLOAT", {1200.0: "1200", 51.507: "51.507"}),
        ("BOOLEAN", {True: "true"}),
        ("DATE", {date(1990, 5, 15): "1990-05-15"}),
        (
            "TIMESTAMP",
            {
                datetime.fromisoformat(text): f"{text}+00"
                for text in ["2024-01-02 03:04:00", "2024-01-02 03:04:05.500"]
            },
        ),
    ],
)
def test_other_types_are_masked_as_their_text(engine, type_, texts):
    items = ", ".join(getattr(engine.macros, macro)("x") for macro in CASES)

    def all_masks(type_, values):
        tables = {"given": ({"x": type_}, [[value] for value in values]), **key_table(KEY)}
        return set(engine.rows(f"select {items} from given", tables))

    assert all_masks(type_, texts) == all_masks("STRING", texts.values())


def test_column_can_be_an_expression(engine):
    assert evaluate(engine, engine.macros.mask_ssn("x + 1"), [123456788], "INTEGER") == [
        "XXX-XX-6789"
    ]


def test_year_of_birth_is_in_utc(engine):
    zoned = "timestamptz" if engine.dialect == "duckdb" else "timestamp"
    sql = engine.macros.mask_dob(f"{zoned} '1990-12-31 23:00:00+00'")
    assert engine.rows(f"select {sql}") == [(date(1990, 1, 1),)]


@pytest.mark.parametrize(
    ("pii_type", "value", "prod", "staging", "dev"),
    [
        ("ssn", "123-45-6789", "*" * 11, "XXX-XX-6789", "XXX-XX-6789"),
        ("Phone", "555-123-4567", "*" * 12, "***-***-4567", "***-***-4567"),
        ("NAME", "Annabelle", "*" * 9, "*****elle", "Annabelle"),
        ("ADDRESS", "1 Elm", "*****", "*****", "1 Elm"),
        *[
            (kind, "12345678", "*" * 8, "****5678", "****5678")
            for kind in ["ACCOUNT", "PAYMENT", "ID", "BY_ENVIRONMENT"]
        ],
        *[
            (pii_type, value, result, result, result)
            for pii_type, value, result in [
                ("EMAIL", "a@b.co", token(KEY, "a@b.co")),
                ("IP", "10.0.0.1", token(KEY, "10.0.0.1")),
                ("DOB", "1990-05-15", date(1990, 1, 1)),
                ("FINANCIAL", "99999.5", "Middle"),
                ("SENSITIVE", "secret", None),
                ("full", "Ann", "***"),
                ("partial", "12345678", "****5678"),
                ("redacted", "Ann", "REDACTED"),
                ("sha256", "Ann", hashlib.sha256(b"Ann").hexdigest()),
            ]
        ],
    ],
)
def test_mask_pii_picks_by_type_and_environment(engine, pii_type, value, prod, staging, dev):
    items = ", ".join(
        macros_in(engine.dialect, environment).mask_pii("x", pii_type)
        for environment in ["prod", "staging", "dev"]
    )
    tables = {"given": ({"x": "STRING"}, [[value]]), **key_table(KEY)}
    assert engine.rows(f"select {items} from given", tables) == [(prod, staging, dev)]


@cache
def macros_in(dialect, environment):
    return Macros(dialect, {"pii_env": environment})


def test_mask_pii_reads_the_columns_name(engine):
    score = engine.macros.mask_pii("credit_score", "FINANCIAL")
    cvv = engine.macros.mask_pii("cvv", "PAYMENT")
    sql = f"select {score}, {cvv} from (select 750 as credit_score, '123' as cvv)"
    assert engine.rows(sql) == [("Excellent", None)]


def test_what_fails_to_compile():
    with pytest.raises(UsageError, match=r"Unknown PII type 'EMIAL'.*EMAIL.*REDACTED"):
        Macros("duckdb").mask_pii("x", "EMIAL")
    with pytest.raises(UsageError, match="Unknown environment 'production'"):
        Macros("duckdb", {"pii_env": "production"}).mask_pii("x", "FULL")
    with pytest.raises(UsageError, match="DuckDB has no SHA-512"):
        Macros("duckdb").mask_sha512("x")
