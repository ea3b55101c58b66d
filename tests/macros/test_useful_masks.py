"""DOMAIN, AREA, SHIFT and FAKE. Both engines must give what plain Python gives."""

import hmac
import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import partial

import pytest

from pii_assets.errors import UsageError
from pii_assets.macros import Macros
from pii_assets.schema.masks import MASKS
from tests.macros.engines import DuckDB, evaluate
from tests.macros.keys import key_table

KEY = "a key for tests"
BLANKS = {None: None, "": None, " \t": None}
DOMAINS = {
    "Ann.Lee+x@Example.CO.UK": "example.co.uk",
    " Ann Lee <ann@bücher.de> ": "bücher.de",
    "li@163.com": "163.com",
    "ann": "***",
    "a@b.co,c@d.co": "*************",
    "a@10.1.2.3.nip.io": "*" * 17,
    "a@415-555-0134.fax.com": "*" * 22,
}
AREAS = {
    **{"94110-1234": "941", "941101234": "941", " 02134 ": "021", "100-0001": "100"},
    **{"SW1A 1AA": "SW1A", "m11ae": "M1", "K1A 0B1": "K1A", "D02 X285": "D02"},
    **{"1012 AB": "10", "8001": "80", "00-950": "00", "01310-100": "013"},
    **{"H-1073": "10", "d-10115": "101", "SE-114 55": "114", "FIN-00100": "001", "H-10": "****"},
    **{"37.7749": "37.8", "-0.04": "0", "37.75, -122.41": "37.8, -122.4"},
    **{"941": "***", "SW1A": "****", "1 Elm St 94110": "*" * 14, "999.123": "*******"},
}
FAKES = {
    "NAME": ["Ann", " ANN ", "Ann Kowalski", "李"],
    "EMAIL": ["ann@corp.com", "Ann@Corp.com ", "bo@corp.com", "a"],
    "PHONE": ["(415) 867-5309", "415.867.5309", "+44 20 7946 0958", "1"],
    "ADDRESS": ["61 Lake Street", "61 lake street", "SW1A 1AA", "94110"],
    "SSN": ["123-45-6789", "123456789", "QQ123456C"],
    "ACCOUNT": ["DE89 3704 0044 0532 0130 00", "de89370400440532013000", "12345678"],
    "PAYMENT": ["4111 1111 1111 1111", "4111111111111111", "5500005555555559"],
    "IP": ["8.8.8.8", " 8.8.8.8", "2a00:1450::1"],
    "ID": ["X63158037", "x63158037", "Y1"],
}


def results(engine, sql, values, type_="STRING", key=KEY):
    return evaluate(engine, sql, list(values), type_, key_table(key))


def offset(person):
    digest = hmac.new(KEY.encode(), f" shift users {person}".encode(), "sha256").hexdigest()
    return timedelta([*range(1, 366), *range(-365, 0)][int(digest[:15], 16) % 730])


@pytest.mark.parametrize(("macro", "cases"), [("mask_domain", DOMAINS), ("mask_area", AREAS)])
def test_a_part_stays_and_an_odd_value_is_hidden_whole(engine, macro, cases):
    cases = cases | BLANKS
    found = results(engine, getattr(engine.macros, macro)("x"), cases)
    assert dict(zip(cases, found, strict=True)) == cases


def test_area_of_numbers(engine):
    def area(values, type_):
        return results(engine, engine.macros.mask_area("x", type_), values, type_)

    floats = [37.7749, -122.45, 0.15, 37.7, 94110.0, float("nan"), None]
    assert area(floats, "FLOAT") == [37.8, -122.5, 0.2, 37.7, None, None, None]
    assert area([Decimal("51.549")], "NUMERIC") == [51.5]
    assert area([94110, 12], "INTEGER") == ["941", "**"]


def test_shift_moves_by_the_persons_own_days(engine):
    people = [f"P{number}" for number in range(40)]
    moment = datetime.fromisoformat("2024-02-29 23:30")
    shift = partial(engine.macros.mask_shift, people="users")
    days = results(engine, shift("date '2024-02-29'", "x"), [*people, " P0 ", None, ""])
    assert days == [*(moment.date() + offset(p) for p in [*people, "P0"]), None, None]
    times = results(engine, shift("x", "'P1'", type="TIMESTAMP"), [moment, None], "TIMESTAMP")
    assert times == [moment + offset("P1"), None]
    placeholders = [date.max, date.min, date(1900, 1, 1)]
    assert results(engine, shift("x", "'P1'"), placeholders, "DATE") == [None] * 3


def test_every_offset_up_to_a_year_occurs_but_not_zero():
    engine = DuckDB()
    found = results(engine, engine.macros.pii_shift_days("x", "a"), map(str, range(12_000)))
    assert set(found) == set(range(-365, 366)) - {0}


@pytest.mark.parametrize("kind", FAKES)
def test_a_fake_follows_from_the_value_and_the_scan_leaves_it_out(engine, kind):
    values, macros, duck = [*FAKES[kind], *BLANKS], engine.macros, DuckDB()
    fakes = results(engine, macros.mask_fake("x", kind), values)
    assert fakes == results(duck, duck.macros.mask_fake("x", kind), values)
    assert fakes[0] == fakes[1] != fakes[2]
    assert fakes[-3:] == [None] * 3 and all(fakes[:-3])
    assert fakes != results(duck, duck.macros.mask_fake("x", kind), values, key="another key")
    left = results(engine, macros.pii_without_fakes("x"), [*fakes[:-3], *FAKES[kind]])
    assert left == [None] * len(FAKES[kind]) + FAKES[kind]


def test_only_a_postcode_gets_a_fake_postcode(engine):
    postcodes = ["94110-1234", "SW1A 1AA", "1012 AB", "H-1073", "SE-114 55", "FIN-00100", "8001"]
    streets = ["8210 111 ST NW", "302 S 700 E", "12 E ST", "61 Lake Street", "1 Elm"]
    fakes = results(engine, engine.macros.mask_fake("x", "ADDRESS"), postcodes + streets)
    assert list(map(str.isdigit, fakes)) == [True] * len(postcodes) + [False] * len(streets)


def test_fake_emails_and_phones_are_reserved_ones():
    engine, values = DuckDB(), [str(number) for number in range(300)]
    emails = results(engine, engine.macros.mask_fake("x", "EMAIL"), values)
    assert len(set(emails)) == 300 and all(email.endswith("@example.net") for email in emails)
    phones = results(engine, engine.macros.mask_fake("x", "PHONE"), values)
    assert all(re.fullmatch(r"\+1-\d{3}-555-01\d\d", phone) for phone in phones)


def test_a_fake_is_never_its_own_input():
    """Under so many keys, many of these values would be given themselves by chance."""
    engine = DuckDB()
    forms = engine.macros.pii_fakes()
    codes = forms["PHONE"][0]["parts"][1]
    cases = {
        "NAME": forms["NAME"][1]["parts"][0],
        "ADDRESS": [f"000{n:02}" for n in range(100)],
        "PHONE": [f"{code}-555-01{n:02}" for code in codes for n in range(100)],
    }
    for kind, values in cases.items():
        sql = engine.macros.mask_fake("x", kind)
        for key in "abcdef":
            fakes = results(engine, sql, values, key=key)
            assert not any(map(str.endswith, fakes, values))


def test_what_stands_beside_a_fake_is_still_scanned(engine):
    fake = "morgan.oakes0000001@example.net"
    same = ["morgan@corp.com", f"ann.{fake}", f"{fake}.corp.com", "Morgan Kowalski"]
    cases = {
        f"Morgan Oakes <{fake}>": None,
        f"{fake}, ann@corp.com": "ann@corp.com",
        f"Write to {fake} or +1-415-555-0134.": "Write to or ",
    } | {text: text for text in same}
    assert results(engine, engine.macros.pii_without_fakes("x"), cases) == list(cases.values())


def test_the_registry_agrees_with_the_macros():
    engine = DuckDB()
    assert set(MASKS["FAKE"].kinds) == set(engine.macros.pii_fakes())
    assert [mask.reveals for mask in MASKS.values()] == sorted(m.reveals for m in MASKS.values())
    for name in ("REDACTED", "FULL", "DOMAIN", "AREA", "PARTIAL", "YEAR", "INCOME_TIER"):
        before, after = MASKS[name].example
        value = before if name == "INCOME_TIER" else "x"
        assert str(*results(engine, engine.macros.mask_pii(value, name), [before])) == after


def test_a_mask_that_lacks_an_argument_fails_to_compile():
    with pytest.raises(UsageError, match="FAKE needs the kind of x"):
        Macros("duckdb").mask_pii("x", "FAKE")
    with pytest.raises(UsageError, match="SHIFT needs a person"):
        Macros("duckdb").mask_pii("x", "SHIFT")
    with pytest.raises(UsageError, match="SHIFT needs the entity of people"):
        Macros("duckdb").mask_shift("x", "id")
