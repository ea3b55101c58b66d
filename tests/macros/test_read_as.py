import math
import random
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import pytest

from tests.macros.engines import Engine, evaluate

DAY = date(2026, 4, 25)


def check(engine: Engine, field_type: str, cases: dict[str | None, Any], **settings: Any) -> None:
    expression = engine.macros.read_as("x", field_type, **settings)
    if field_type == "NUMERIC":  # as text, so that no digit is lost on the way to Python
        texts = evaluate(engine, engine.macros.sql_dialect()["text"](expression), list(cases))
        values = [text and Decimal(text) for text in texts]
    else:
        values = evaluate(engine, expression, list(cases))
    assert dict(zip(cases, values, strict=True)) == cases


def unfit(*texts: str) -> dict[str | None, None]:
    return dict.fromkeys([*texts, None, "abc", "'", "é", "-", ".", "٣"])


def decimals(cases: dict[str, str]) -> dict[str, Decimal]:
    return {text: Decimal(value) for text, value in cases.items()}


def test_integers(engine: Engine) -> None:
    fitting = {
        **dict.fromkeys(["12", "+12", "012", "12.0", "12.", "12,0", "1.2e1", "120E-1"], 12),
        **dict.fromkeys(["1,234,567", "1.234.567", "1 234 567", "1'234'567", "12,34,567"], 1234567),
        **dict.fromkeys(["0", "-0", "0.00", "0e5"], 0),
        "1e3": 1000,
        "1\u202f000,00": 1000,
        **dict.fromkeys(["\u221212", "(12)", "12-"], -12),
        "9223372036854775807": 2**63 - 1,
        "-9223372036854775808": -(2**63),
        "9007199254740993.0": 2**53 + 1,
    }
    refused = unfit(
        *("12.5", "0x1F", "0b11", "1_000", "1,234", "1.234", "1 2", "1,23,4", "1e-1", "1e999"),
        *("9223372036854775808", "1234567890123456.5", "12.0000000000000000001", "true", "9.9"),
        "9" * 29 + ".9",
        "0." + "0" * 40 + "12e42",
    )
    check(engine, "INTEGER", fitting | refused)


def test_a_round_thousand_with_a_point_is_not_read_as_one(engine: Engine) -> None:
    check(engine, "INTEGER", {"1.000": None, "250.000": None, "1.00": 1, "1234.000": 1234})
    check(engine, "INTEGER", {"1.000": 1000, "1,000": 1}, decimal_comma="true")
    check(engine, "INTEGER", {"1.000": 1, "1,000": 1000}, decimal_comma="false")


def test_numerics_keep_every_digit_or_do_not_fit(engine: Engine) -> None:
    widest = "9" * 29 + "." + "9" * 9
    fitting = {
        **dict.fromkeys(["1234.5", "1,234.50", "1.234,5", "1 234,5", "1234,5"], "1234.5"),
        "1.234": "1.234",
        "0,123": "0.123",
        "-.5": "-0.5",
        "1.5e-7": "0.00000015",
        "1.500000000000000000000": "1.5",
        "49112.87100000001": "49112.871",
        "0.30000000000000004": "0.3",
        widest: widest,
    }
    refused = unfit(
        *("1,234", "0.1234567891", "0.3333333333333333", "99999.9999999999", "1e-10", "1e-999"),
        *("1e29", "1" + "0" * 29, "inf", "NaN", "$5", "5%", "1.2.3", "(-1)", "-1-"),
    )
    check(engine, "NUMERIC", decimals(fitting) | refused)


def test_scale(engine: Engine) -> None:
    check(engine, "NUMERIC", decimals({"1.25": "1.25", "1.250": "1.25"}) | unfit("1.255"), scale=2)
    check(engine, "NUMERIC", decimals({"7": "7", "7.0": "7"}) | unfit("7.5"), scale=0)
    fine = "12345678901234567890.123456789012345678"
    check(engine, "NUMERIC", decimals({fine: fine}) | unfit("1e-19", "1e20"), scale=18)


def test_a_known_decimal_mark_settles_doubts_and_refuses_the_other(engine: Engine) -> None:
    comma = decimals({"1,234": "1.234", "1.234": "1234", "7": "7"}) | unfit("1.5", "1,234.5")
    point = decimals({"1,234": "1234", "1.234": "1.234", "7": "7"}) | unfit("1,5", "1.234,5")
    check(engine, "NUMERIC", comma, decimal_comma="true")
    check(engine, "NUMERIC", point, decimal_comma="false")


def test_floats(engine: Engine) -> None:
    fitting = {"0.1": 0.1, "1,5": 1.5, "1E+300": 1e300, "0e0": 0.0, "-Infinity": -math.inf}
    check(engine, "FLOAT", fitting | unfit("1e999", "1e-999", "1,234", "0x10", "1_0", "nan"))


def test_booleans(engine: Engine) -> None:
    yes = dict.fromkeys(["true", "TRUE", "Yes", "y", "T", "1"], True)
    no = dict.fromkeys(["False", "NO", "n", "f", "0"], False)
    check(engine, "BOOLEAN", yes | no | unfit("2", "-1", "maybe"))


def test_dates(engine: Engine) -> None:
    spellings = [
        *("2026-04-25", "2026-4-25", "2026/04/25", "2026.04.25", "20260425", "25.04.2026"),
        *("25/4/2026", "04/25/2026", "25-04-2026", "25. 4. 2026", "25 Apr 2026", "25-APR-2026"),
        *("25APR2026", "25th April 2026", "25. April 2026", "April 25, 2026", "Apr. 25th 2026"),
        *("Saturday, April 25, 2026", "2026-04-25T00:00:00", "2026-04-25 23:30:00-05:00"),
        *("4/25/2026 1:05 PM", "2026-04-25T10:00:00.123456789Z", "2026-Apr-25"),
    ]
    others = {"04/04/2026": date(2026, 4, 4), "0001-01-01": date.min, "9999-12-31": date.max}
    refused = unfit(
        *("03/04/2026", "25/04/26", "26-04-25", "25-Apr-26", "2026-02-30", "13/13/2026", "2026"),
        *("2026-04", "0000-00-00", "0000-01-01", "2026-04-25 x", "2026-04-25 25:00", "46137"),
        *("25 Aprx 2026", "25 Apr 20261", "1/13/20261", "202604251", "infinity", "epoch"),
        *("April 2026", "1/13/202610:00", "2026111"),
    )
    check(engine, "DATE", dict.fromkeys(spellings, DAY) | others | refused)


def test_a_known_date_order_settles_doubts_and_refuses_the_other(engine: Engine) -> None:
    iso = {"2026-04-25": DAY, "April 25, 2026": DAY}
    day_first = {"03/04/2026": date(2026, 4, 3), "04/25/2026": None}
    month_first = {"03/04/2026": date(2026, 3, 4), "25/04/2026": None}
    check(engine, "DATE", iso | day_first, day_first="true")
    check(engine, "DATE", iso | month_first, day_first="false")


def test_timestamps_become_utc(engine: Engine) -> None:
    cases = {
        "2026-04-25T10:30:00": "2026-04-25T10:30",
        "2026-04-25T10:30:00.5Z": "2026-04-25T10:30:00.5",
        "2026-04-25 10:30:00+00": "2026-04-25T10:30",
        "2026-04-25 10:30:00 UTC": "2026-04-25T10:30",
        "2026-04-25T00:30:00+02:00": "2026-04-24T22:30",
        "2026-04-25 10:30-0330": "2026-04-25T14:00",
        "2026-04-25T10:30:00,123456000Z": "2026-04-25T10:30:00.123456",
        "2026-04-25": "2026-04-25T00:00",
        "20260425T103000Z": "2026-04-25T10:30",
        "25.04.2026 9:05": "2026-04-25T09:05",
        "4/25/2026 12:05 AM": "2026-04-25T00:05",
        "4/25/2026 12:05:09 PM": "2026-04-25T12:05:09",
        "April 25, 2026, 1:05pm": "2026-04-25T13:05",
        "Sat, 25 Apr 2026 10:30:00 GMT": "2026-04-25T10:30",
        "Sat Apr 25 10:30:00 +0200 2026": "2026-04-25T08:30",
        "2026/03/10 9:05:10 AM GMT+1": "2026-03-10T08:05:10",
        "2026/03/10 9:05:10 PM GMT-11": "2026-03-11T08:05:10",
        "2026/03/10 12:05:10 PM UTC+5:30": "2026-03-10T06:35:10",
        "1500-03-01T00:00:00+01:00": "1500-02-28T23:00",
    }
    refused = unfit(
        *("2026-04-25 10:30 EST", "2026-04-25T24:00:00", "2026-04-25 13:00 PM", "1777113000"),
        *("2026-04-25T23:59:60Z", "2026-04-25T10:30:00.1234567", "2026-02-30T10:30:00", "10:30"),
        *("03/04/2026 10:30", "9999-12-31T23:59:59-01:00", "0001-01-01T00:00:00+01:00"),
    )
    fitting = {text: datetime.fromisoformat(utc) for text, utc in cases.items()}
    check(engine, "TIMESTAMP", fitting | refused)


def test_random_numbers_fit_exactly_or_not_at_all(engine: Engine) -> None:
    chance = random.Random(1)
    numbers = [
        Decimal(chance.randrange(-(10**digits), 10**digits)).scaleb(chance.randint(-12, 6))
        for digits in chance.choices(range(1, 16), k=100)
    ]
    spellings = {format(number, spec): number for number in numbers for spec in (",f", "e", "f")}
    exact = {text: n if Fraction(n) * 10**9 % 1 == 0 else None for text, n in spellings.items()}
    whole = {text: n if n % 1 == 0 and abs(n) < 2**63 else None for text, n in spellings.items()}
    swapped = {text.translate(str.maketrans(",.", ".,")): n for text, n in exact.items()}
    check(engine, "NUMERIC", exact, decimal_comma="false")
    check(engine, "NUMERIC", swapped, decimal_comma="true")
    check(engine, "INTEGER", whole, decimal_comma="false")


def test_random_moments_survive_each_spelling(engine: Engine) -> None:
    chance = random.Random(2)
    start = datetime.fromisoformat("1900-01-01")
    formats = ["%Y-%m-%dT%H:%M:%S", "%d/%m/%Y %I:%M:%S %p", "%B %d, %Y %H:%M:%S", "%d-%b-%Y %X"]
    moments = [start + timedelta(seconds=chance.randrange(6 * 10**9)) for _ in range(100)]
    cases = {moment.strftime(chance.choice(formats)): moment for moment in moments}
    check(engine, "TIMESTAMP", cases, day_first="true")
    check(engine, "DATE", {text: moment.date() for text, moment in cases.items()}, day_first="true")


@pytest.mark.parametrize(
    ("field_type", "settings", "hints"),
    [
        ("DATE", {}, {"03/04/2026": "date_order", "25/04/26": "two digits", "ann": "DATE"}),
        ("DATE", {"day_first": "true"}, {"04/25/2026": "date_order", "31/02/2026": "DATE"}),
        ("TIMESTAMP", {}, {"2026-04-25 10:30:00.1234567": "microsecond"}),
        ("INTEGER", {}, {"1,234": "decimal_mark", "1.000": "decimal_mark", "12.5": "INTEGER"}),
        ("NUMERIC", {"scale": 2}, {"1.255": "`scale`", "1e-7": "`scale`", "ann": "NUMERIC"}),
        ("FLOAT", {"decimal_comma": "true"}, {"1.5": "decimal_mark"}),
        ("FLOAT", {"decimal_comma": "false"}, {"1.234,5": "decimal_mark"}),
        ("BOOLEAN", {}, {"ann": "BOOLEAN"}),
    ],
)
def test_reasons_name_the_key_and_no_value(
    engine: Engine, field_type: str, settings: dict[str, Any], hints: dict[str, str]
) -> None:
    reasons = evaluate(engine, engine.macros.unfit_reason("x", field_type, **settings), list(hints))
    for (text, hint), reason in zip(hints.items(), reasons, strict=True):
        assert reason.startswith("bad type")
        assert hint in reason
        assert text not in reason


def test_blank_markers(engine: Engine) -> None:
    blank = [None, "NULL", "null", "N/A", "NA", "NaN", "\\N", "None", "-"]
    found = evaluate(engine, engine.macros.is_blank("x"), [*blank, "0", "n", "-1"])
    assert found == [True] * len(blank) + [False] * 3


def test_every_kind_of_white_space_is_trimmed_from_either_end(engine):
    spaces = [chr(code) for code in range(0x3001) if chr(code).isspace()]
    texts = [form.format(s) for s in spaces for form in ("{}a b", "a b{}", "~{}é", "{}")]
    cleaned = evaluate(engine, engine.macros.clean_text("x"), texts)
    assert cleaned == [text.strip() or None for text in texts]
