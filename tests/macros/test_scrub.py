import re

import duckdb
from hypothesis import HealthCheck, Phase, given, settings

from pii_assets.words import FILES
from tests.macros.engines import Engine, evaluate
from tests.macros.pii_cases import CLEAN, JUMBLES, SCRUBBED
from tests.macros.test_scan import scan_groups

QUICK = settings(
    max_examples=4,
    derandomize=True,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


def test_replaces_values_and_keeps_the_rest(engine: Engine) -> None:
    expected = {**SCRUBBED, **{text: text for text in CLEAN}, None: None}
    scrubbed = evaluate(engine, engine.macros.mask_scrub("x"), list(expected))
    assert dict(zip(expected, scrubbed, strict=True)) == expected


def test_replaces_the_rows_own_names(engine: Engine) -> None:
    cases = [
        ("ANN's annual plan", "Ann", "Lee", "[NAME]'s annual plan"),
        ("lee, then\nMary", "Mary Ann", "Lee", "[NAME], then\n[NAME]"),
        ("Dear ZOË, not Zoëy", "Zoë", None, "Dear [NAME], not Zoëy"),
        ("a note by Jean-Luc O'Neil", "Jean-Luc A.", "O'Neil", "a note by [NAME] [NAME]"),
        ("ΟΔΥΣΣΕΥΣ, İPEK", "Οδυσσευς", "İpek", "[NAME], [NAME]"),
        ("请联系王伟谢谢", "伟", "王", "请联系[NAME]谢谢"),
        ("Zoe\u0308 called", "Zoë", None, "[NAME] called"),
        ("ann.lee@example.com", "Ann", "Email", "[EMAIL]"),
        ("Ann123-45-6789", "Ann", "", "[NAME]-45-6789"),
        ("any (text) a|b", ".*", "(\\[|", "any (text) a|b"),
        ("Müllers Paket, two bills", "Bill", "Müller", "[NAME] Paket, two bills"),
        ("an order from (der) Bergs", "Jo", "van der Berg", "an order from ([NAME]) Bergs"),
        ("an order, Müllers' too", "Jo", "van der Müller", "an order, [NAME]' too"),
        ("an order for a vandal", "Jo A.", "van der Berg", "an order for a vandal"),
        ("Bob is in and out", "Ann and Bob", "Lee in Leeds", "[NAME] is in and out"),
        ("In Moon's name", "Jae In", "Moon", "[NAME] [NAME]'s name"),
        ("ПЁТР, ŁUKASZ", "Пётр Ильич", "Jan-Łukasz", "[NAME], [NAME]"),
        ("for İPEK", "Ipek Nur", None, "for [NAME]"),
        ("any text", " ", "", "any text"),
        ("any text", None, None, "any text"),
        ("", "Ann", "", ""),
        (None, "Mary Ann", "Lee", None),
    ]
    columns = {"n": "INTEGER", "x": "STRING", "a": "STRING", "b": "STRING"}
    table = {"t": (columns, [(number, *case[:3]) for number, case in enumerate(cases)])}
    sql = f"select {engine.macros.mask_scrub('x', ['a', 'b'])} from t order by n"
    assert engine.rows(sql, table) == [case[3:] for case in cases]


def test_replaces_the_rows_own_identifiers(engine: Engine) -> None:
    kinds = {"a": "SSN", "b": "PHONE", "c": "ADDRESS", "d": "ACCOUNT", "e": "DOB"}
    iban = "DE89 3704 0044 0532 0130 00"
    cases = [
        ("a", "123-45-6789", "gave 123456789, not 1234567890", "gave [SSN], not 1234567890"),
        ("a", "12345678", "012345678 12345678", "[SSN] [SSN]"),
        ("b", "+44 20 7946 0958", "try 02079460958.", "try [PHONE]."),
        ("c", "12 Oak Street, Leeds", "12 OAK STREET in leeds", "[ADDRESS] in leeds"),
        ("c", "Am Markt 5, Berlin", "wohnt Am Markt 5 jetzt", "wohnt [ADDRESS] jetzt"),
        ("c", "Flat 2, 12 Elm Close, Leeds", "at 12 Elm Close now", "at [ADDRESS] now"),
        ("c", "Rose Cottage\nLeeds", "at Rose Cottage, Leeds", "at [ADDRESS], Leeds"),
        ("c", "10115", "101.15 on 2026-12-01 to 10115.", "101.15 on 2026-12-01 to [ADDRESS]."),
        ("c", "101 15", "101.15 to 101 15 or 10115", "101.15 to [ADDRESS] or [ADDRESS]"),
        ("c", "2026", "2026-12-01, 1/2/2026, 2026.50", "2026-12-01, 1/2/2026, 2026.50"),
        ("c", "00-950", "do 00-950 Warszawa", "do [ADDRESS] Warszawa"),
        ("c", "1067", "plz_01067_a", "plz_[ADDRESS]_a"),
        ("c", "unknown", "reason unknown", "reason unknown"),
        ("d", "none", "none given on 2026-12-01", "none given on 2026-12-01"),
        ("d", "not given", "reason not given", "reason not given"),
        ("d", "X63158037", "id_X63158037_x63158037-2.pdf", "id_[ACCOUNT]_[ACCOUNT]-2.pdf"),
        ("d", "AB_12345", "is AB_12345", "is [ACCOUNT]"),
        ("b", "415-555-0134", "on 2026-12-01 5550134", "on 2026-12-01 [PHONE]"),
        ("e", "1990-05-03", "1990-05-03T00:00", "[DOB]T00:00"),
        ("c", "Hauptstraße 5", "hauptstraße 5, nicht 6", "[ADDRESS], nicht 6"),
        ("c", "7 Broadway", "at 7 Broadway or 17 Broadway", "at [ADDRESS] or 17 Broadway"),
        ("c", "7 Broadway", "7 Broadway, (7 Broadway)", "[ADDRESS], ([ADDRESS])"),
        ("c", "7 Broadway", "7 Broadway or 7-BROADWAY", "[ADDRESS] or [ADDRESS]"),
        ("c", "2 Oak Row, 3 Elm Row", "3 Elm Row or 2 Oak Row", "[ADDRESS] or [ADDRESS]"),
        ("c", "SW1A 1AA", "near sw1a1aa", "near [ADDRESS]"),
        ("c", "北京市朝阳区", "住在北京市朝阳区吗", "住在[ADDRESS]吗"),
        ("c", "(1|b)\\E*[", "at (1|b)\\E*[ or a", "at [ADDRESS] or a"),
        ("c", "12", "12 of them", "12 of them"),
        ("c", "", "order 123456", "order 123456"),
        ("d", "37040044", f"{iban} at 37040044", "[ACCOUNT] at [ACCOUNT]"),
        ("e", "1990-05-15", "15.05.1990 or 05/15/1990, 1990-05-15", "[DOB] or [DOB], [DOB]"),
        ("a", "123-45-6789", None, None),
    ]
    columns = {"n": "INTEGER", "x": "STRING"} | dict.fromkeys(kinds, "STRING")
    rows = [
        (number, text, *(value if name == column else None for name in kinds))
        for number, (column, value, text, _) in enumerate(cases)
    ]
    sql = f"select {engine.macros.mask_scrub('x', [], kinds)} from t order by n"
    assert engine.rows(sql, {"t": (columns, rows)}) == [case[3:] for case in cases]


def test_a_bare_value_is_of_its_columns_kind(engine: Engine) -> None:
    cases = {"QQ 12 34 56 C": "[SSN]", "order 12": "order 12", "ok": "ok", None: None}
    scrubbed = evaluate(engine, engine.macros.mask_scrub("x", kind="SSN"), list(cases))
    assert scrubbed == list(cases.values())


@QUICK
@given(texts=JUMBLES)
def test_the_scan_finds_nothing_in_scrubbed_text(engine: Engine, texts: list[str]) -> None:
    scrubbed = evaluate(engine, engine.macros.mask_scrub("x", ["'Ann'"]), texts)
    found = scan_groups(engine, [[text] for text in scrubbed])
    assert [text for text, kinds in zip(texts, found, strict=True) if kinds] == []


@QUICK
@given(texts=JUMBLES)
def test_the_quick_test_hides_no_value(engine: Engine, texts: list[str]) -> None:
    macros = engine.macros
    unguarded = macros.pii_labelled(macros.pii_normalized("x"), macros.pii_patterns())
    texts = [text.replace("@", "").replace("%40", "") for text in texts]
    guarded = evaluate(engine, macros.pii_without_patterns("x"), texts)
    assert guarded == evaluate(engine, unguarded, texts)


def test_both_warehouses_find_the_same_names_and_addresses(engine: Engine) -> None:
    expected = {
        "Left with Dariusz Nowicki at 14 Alder Road": "Left with [NAME] [NAME] at [ADDRESS]",
        "Left with Dariusz Nowicki at 27 Alder Road": "Left with [NAME] [NAME] at [ADDRESS]",
        "ask Zwickelmaier about order 12": "ask [NAME] about order 12",
        "born on 14/03/1985": "born on [DOB]",
        "ask @blue_fox": "ask @[NAME]",
    }
    cells = [(text,) for text in [*expected, "Refund sent"]]
    # ZetaSQL's evaluator is slow, so it gets only the rows that these texts can need.
    with duckdb.connect() as db:
        for name, file in FILES.items():
            db.sql(f"create view all_{name} as from '{file}'")
        words = re.findall(r"\[\w+\]|\w+", re.sub(r"\d", "0", str(cells).lower()) + "[dob]")
        db.execute("create table words as from all_words where word in ?", [words])
        db.execute("create table endings as from all_endings where ending in ('0', 'aier')")
        db.execute(
            "create table weights as from all_weights where slot in ('style', 'street') or "
            "feature // 4 in (select class from words union select class from endings "
            "union values (0), (1))"
        )
        types = {"VARCHAR": "STRING", "BIGINT": "INTEGER", "DOUBLE": "FLOAT"}
        tables = {
            name: (
                [(c, types[str(t)]) for c, t in zip(r.columns, r.types, strict=True)],
                r.fetchall(),
            )
            for name in ("words", "endings", "weights")
            for r in [db.table(name)]
        }
    sql = engine.macros.scrubbed_cells("select cell from t", {name: name for name in tables})
    assert dict(engine.rows(sql, tables | {"t": ({"cell": "STRING"}, cells)})) == expected
