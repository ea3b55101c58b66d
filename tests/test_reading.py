import csv
import gzip
import io
import json
import random
import subprocess
import sys
from datetime import date, datetime

import pytest

from pii_assets.reading import (
    FileProfile,
    ReadOptions,
    UnreadableFile,
    is_stray,
    read_file,
)
from pii_assets.reading.conventions import proven
from tests.lake import Lake, workbook

CLEAN = "id,name,zip\n1,Zoë,01234\n2,Bo,\n"
PEOPLE = [{"id": "1", "name": "Zoë", "zip": "01234"}, {"id": "2", "name": "Bo", "zip": None}]


SAVED_AS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "mark and quotes": "\ufeff" + CLEAN.replace("id", '"id"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "no last line end": CLEAN.strip(),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,\n  \n"),
    "title": "Customers\n" + CLEAN,
    "padded title": "Customers,,\n,,\n" + CLEAN,
    "preamble": "Customers, all regions\n\nExported:,2026-04-25,\n\n" + CLEAN,
    "sep": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "header ends in a comma": CLEAN.replace("zip", "zip,"),
    "header ends in two": "Customers\n" + CLEAN.replace("zip", "zip,, "),
    "header and one row end in a comma": CLEAN.replace("zip", "zip,").replace("34", "34,"),
    "rows end in a comma": CLEAN.replace("\n", ",\n").replace("zip,", "zip"),
    "padded header": CLEAN.replace("id,name", " id , name "),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_csv_as_people_save_it(lake: Lake, form: str) -> None:
    result = lake.read("a.csv", SAVED_AS[form])
    assert result.contents == PEOPLE
    assert result.profile == FileProfile(2, [["id"], ["name"], ["zip"]], True, {})
    assert lake.read("a.csv.gz", gzip.compress(SAVED_AS[form].encode())).contents == PEOPLE


@pytest.mark.parametrize("name", ["A.CSV", "*.csv", "[ab].csv", "it's a?.csv", "id=5/a.csv"])
def test_names_are_only_names(lake: Lake, name: str) -> None:
    (lake.folder / "b.csv").write_text("other\n1\n")
    assert lake.read(name, CLEAN).contents == PEOPLE
    parquet = lake.parquet("select 1 as id")
    assert lake.read(name[:-3] + "parquet", parquet).contents == [{"id": 1}]


def test_headers_stay_text_and_become_unique(lake: Lake) -> None:
    header = 'a,A,,a_2,名前,"x\'""; drop table records","two\nlines"\n'
    names = ["a", "A_3", "column_3", "a_2", "名前", "x'\"; drop table records", "two\nlines"]
    assert list(lake.read("a.csv", header + "1,2,3,4,5,6,7\n").contents[0]) == names


def test_rows_are_not_mistaken_for_titles_or_comments(lake: Lake) -> None:
    assert lake.read("a.csv", ",a\n0,x\n").contents == [{"column_1": "0", "a": "x"}]
    assert lake.read("a.csv", "a,b\n#1,x\n").contents == [{"a": "#1", "b": "x"}]
    assert lake.read("a.csv", "a\nx\n\ny, z\n").contents == [{"a": "x"}, {"a": "y, z"}]
    assert lake.read("a.csv", "a;b\n1,5;2,5\n3,5;4,5\n").contents[0] == {"a": "1,5", "b": "2,5"}


def test_doubts_about_the_layout_name_their_key(lake: Lake) -> None:
    names = "name\nLee, Ann\nKim, Bo\n"
    assert "`header_row`" in lake.refusal("a.csv", names)
    assert lake.read("a.csv", names, header_row=1).contents[0] == {"name": "Lee, Ann"}
    assert lake.read("a.csv", "a,b,c\n" + CLEAN, header_row=2).contents == PEOPLE
    assert "`header_row`" in lake.refusal("a.csv", CLEAN, header_row=9)
    assert "`header_row`" in lake.refusal("a.csv", "a,b,c\n\nw,x,y,z\n")
    assert "header" in lake.refusal("a.csv", "1,secret@example.com\n2,b@example.com\n")
    assert "`delimiter`" in lake.refusal("a.csv", "a,b;c\n1,2;3\n")
    assert lake.read("a.csv", "a,b;c\n1,2;3\n", delimiter=";").contents == [
        {"a,b": "1,2", "c": "3"}
    ]


def test_rows_that_do_not_fit_are_kept_with_a_reason(lake: Lake) -> None:
    result = lake.read("a.csv", 'Title\n\na,b\n1,2\n3,4,5\n6,7\n8\n9,"x"y\n10,11\n')
    assert list(zip(result.contents, result.problems, strict=True)) == [
        ({"a": "1", "b": "2"}, None),
        ("3,4,5", "line 5 has more cells than the header"),
        ({"a": "6", "b": "7"}, None),
        ("8", "line 7 has fewer cells than the header"),
        ('9,"x"y', "line 8 has a misplaced quote"),
        ({"a": "10", "b": "11"}, None),
    ]


def test_a_last_column_without_a_name_is_kept(lake: Lake) -> None:
    result = lake.read("a.csv", "a,b,\n1,2,x\n3,4\n5,6,y\n")
    assert result.contents[0] == {"a": "1", "b": "2", "column_3": "x"}
    assert result.problems == [None, "line 3 has fewer cells than the header", None]
    result = lake.read("a.csv", "a,b,\n1,2\n3,4,x\n5,6\n")
    assert result.contents == [{"a": "1", "b": "2"}, "3,4,x", {"a": "5", "b": "6"}]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'"pipe 3\" wide"', 'pipe 3" wide'),
        (r'"3\""', '3"'),
        (r'"\"a\",\"b\""', '"a","b"'),
        (r'"{\"k\": \"C:\\\\\"}"', r'{"k": "C:\\"}'),
        (r'"say \"no\" to C:\new\\"', 'say "no" to C:\\new\\'),
        ('"two\n\\"lines\\" or ""so"""', 'two\n"lines" or "so"'),
    ],
)
@pytest.mark.parametrize("rows_above", [0, 20_000])
def test_quotes_escaped_by_a_backslash(
    lake: Lake, written: str, meant: str, rows_above: int
) -> None:
    rows = "id,item,n\n" + f'0,"{"x" * 60}",0\n' * rows_above + f'1,{written},2\n2,"plain",3\n'
    result = lake.read("a.csv", rows)
    assert [record["item"] for record in result.contents[rows_above:]] == [meant, "plain"]
    assert result.profile.backslash_escapes


def test_backslashes_are_text_unless_proven_or_declared(lake: Lake) -> None:
    paths = lake.read("a.csv", 'a,b\n1,"C:\\dir\\"\n2\n3,"\\\\host"\n')
    assert paths.contents == [{"a": "1", "b": "C:\\dir\\"}, "2", {"a": "3", "b": "\\\\host"}]
    assert lake.read("a.csv", 'a,b\n1,3\\" nail\n').contents[0]["b"] == '3\\" nail'
    assert lake.read("a.csv", backslash_escapes=True).contents[0]["b"] == '3" nail'
    text = 'a,"b \\"x\\""\n1,"3\\" nail"\n"2\\"\\\\"\n'
    assert lake.read("a.csv", text).contents == [{"a": "1", 'b "x"': '3" nail'}, '"2\\"\\\\"']
    result = lake.read("a.csv", 'a,b\n1,"3\\" nail"\n', backslash_escapes=False)
    assert result.problems == ["line 2 has a misplaced quote"]


def test_a_repeated_header_and_a_total_are_set_aside(lake: Lake) -> None:
    result = lake.read("a.csv", "a,b,c\nTotal,x,1\na,b,c\ny,z,2\nTotal,,3\n")
    assert [problem is None for problem in result.problems] == [True, False, True, False]
    assert lake.read("a.csv", "firm,sales\nShell,1\nTotal,2\n").problems == [None, None]


@pytest.mark.parametrize("rest", ["2,x\n3,y\n", '2,"x"\n3,y\n'])
def test_an_open_quote_does_not_swallow_rows(lake: Lake, rest: str) -> None:
    assert "line 2" in lake.refusal("a.csv", 'a,b\n1,"secret\n' + rest)


def test_a_misplaced_quote_in_the_header_loses_no_rows(lake: Lake) -> None:
    assert "misplaced quote" in lake.refusal("a.csv", 'a,"the "secret" one"\n1,2\n')
    assert lake.read("a.csv", '"a" ,"b ""c"" " \n1,2\n').contents == [{"a": "1", 'b "c"': "2"}]


def test_random_tables_survive_csv(lake: Lake) -> None:
    chance = random.Random(1)
    pieces = ["a", "é", " ", '"', ",", ";", "\n", "\r\n", "\\", "#", "'", "\t", "0", "NULL"]
    for _ in range(60):
        names = ["one", "two", "three"][: chance.randint(2, 3)]
        rows = [
            [
                str(number),
                *("".join(chance.choices(pieces, k=chance.randrange(5))) for _ in names[1:]),
            ]
            for number in range(chance.randint(1, 8))
        ]
        saved = io.StringIO()
        style = {
            "delimiter": chance.choice(",;\t"),
            "lineterminator": chance.choice(["\n", "\r\n"]),
        }
        csv.writer(saved, **style).writerows([names, *rows])
        expected = [{n: cell or None for n, cell in zip(names, row, strict=True)} for row in rows]
        assert lake.read("a.csv", saved.getvalue()).contents == expected


TEXTS = {"a.csv": CLEAN, "a.json": json.dumps(PEOPLE, ensure_ascii=False)}


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize("name", TEXTS)
def test_a_byte_order_mark_proves_the_encoding(lake: Lake, name: str, encoding: str) -> None:
    data = ("\ufeff" + TEXTS[name]).encode(encoding)
    assert lake.read(name, data).contents == PEOPLE
    assert lake.read(name, encoding=encoding[:6]).contents == PEOPLE
    assert "`encoding`" in lake.refusal(name, encoding="cp1252")
    assert lake.read(f"{name}.gz", gzip.compress(data)).contents == PEOPLE


@pytest.mark.parametrize("name", TEXTS)
def test_other_encodings_must_be_named(lake: Lake, name: str) -> None:
    assert "`encoding`" in lake.refusal(name, TEXTS[name].encode("cp1252"))
    assert lake.read(name, encoding="cp1252").contents == PEOPLE


def test_a_wrong_byte_is_found_late_in_a_file(lake: Lake) -> None:
    rows = b"a,b\n" + (b"1," + b"x" * 100 + b"\n") * 20_000
    assert "`encoding`" in lake.refusal("a.csv", rows + b"2,secret\xe9\n")
    assert "`encoding`" in lake.refusal("a.csv", CLEAN, encoding="base64")


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.csv", ""), ("a.csv", "a,b"), ("a.csv", "\n\n"), ("a.json", "[]"), ("a.jsonl", "\n")],
)
def test_files_without_records(lake: Lake, name: str, text: str) -> None:
    assert lake.read(name, text).contents == []


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_json_is_read_by_its_content(lake: Lake, name: str) -> None:
    lines = "\r\n".join(map(json.dumps, PEOPLE))
    for text in (json.dumps(PEOPLE), json.dumps(PEOPLE, indent=2), lines, "\ufeff" + lines):
        assert lake.read(name, text).contents == PEOPLE
    assert lake.read(name, json.dumps(PEOPLE[0], indent=2)).contents == PEOPLE[:1]


@pytest.mark.parametrize("text", ['[{"secret": 1},]', '// x\n[{"a": 1}]', '```\n{"a": 1}\n```'])
def test_a_document_that_is_nearly_json_says_so(lake: Lake, text: str) -> None:
    assert "not valid JSON" in lake.refusal("a.json", text)


def test_broken_json_lines_are_kept_with_a_reason(lake: Lake) -> None:
    result = lake.read("a.jsonl", '{"a": 1}\n\n{"a": \n[1]\n{"a": 2}')
    assert result.contents == [{"a": 1}, '{"a": ', "[1]", {"a": 2}]
    assert result.problems[1:3] == ["line 3 is not valid JSON", "line 4 is not a JSON object"]


def test_json_numbers_keep_their_digits_through_a_parser(lake: Lake) -> None:
    long, big = "-12345678901234567890.123456789", "123456789012345678901234567890"
    lake.read("a.json", f'{{"a": {long}, "b": {big}, "c": "\\", {long}", "d": NaN, "e": 1.5}}')
    values = lake.db.sql("select content ->> ['a', 'b', 'c', 'd', 'e'] from records").fetchall()
    assert values == [([long, big, f'", {long}', "NaN", "1.5"],)]


def test_columns_are_the_leaf_paths(lake: Lake) -> None:
    records = [
        {"id": 1, "never": None, "none": [], "results": [], "mixed": 1, "a.b": {}},
        {"id": "x", "results": [{"stats": {"views": 1}}, {"tags": ["a"]}], "mixed": {"in": 1}},
    ]
    profile = lake.read("a.json", json.dumps(records)).profile
    assert not profile.tabular
    assert sorted(profile.columns) == [
        *(["a.b"], ["id"], ["mixed"], ["mixed", "in"], ["never"], ["none"]),
        *(["results", "[]", "stats", "views"], ["results", "[]", "tags", "[]"]),
    ]


def test_records_are_unwrapped_and_the_rest_is_kept(lake: Lake) -> None:
    page = json.dumps({"page": 1, "data": {"next": "x", "rows": [*PEOPLE, None]}})
    result = lake.read("a.json", page, records="data.rows")
    assert result.contents == [*PEOPLE, "null"]
    assert result.problems == [None, None, "record 3 is not a JSON object"]
    assert result.envelopes == [{"page": 1, "data": {"next": "x"}}, None, None]
    assert "`records`" in lake.refusal("a.json", page, records="data.next")
    assert lake.read("a.json", '{"rows": []}', records="rows").contents == []
    pages = lake.read("a.jsonl", '{"r":[{"a":1}]}\n{"error":1}\n{\n{"r":[{"a":2}]}', records="r")
    assert pages.contents == [{"a": 1}, '{"error":1}', "{", {"a": 2}]


def test_parquet_values_are_exact_in_any_zone(lake: Lake) -> None:
    data = lake.parquet(
        """
        select 12345678901234567890.123456789 as exact, 0.1::float as single, 'nan'::double as nan,
            9007199254740993 as big, date '2026-04-25' as day,
            [{'at': timestamptz '2026-04-25 10:00:00+02', 'n': 1.5::decimal(20, 2)}] as events
        """
    )
    lake.db.execute("set TimeZone = 'Asia/Tokyo'")
    result = lake.read("a.parquet", data)
    assert result.contents == [
        {
            "exact": "12345678901234567890.123456789",
            "single": "0.1",
            "nan": "NaN",
            "big": 9007199254740993,
            "day": "2026-04-25",
            "events": [{"at": "2026-04-25 08:00:00+00", "n": "1.50"}],
        }
    ]
    assert ["events", "[]", "at"] in result.profile.columns
    assert lake.db.sql("select current_setting('TimeZone')").fetchall() == [("Asia/Tokyo",)]


def test_parquet_bytes_that_spell_text_are_text(lake: Lake) -> None:
    data = lake.parquet(
        r"""
        select name, [{'a''s': name, 'n': 1}, null] as nested, map {name: [name]} as pairs,
            '\xFF\x41'::blob as bytes, '\x00\x01'::blob as id, null::blob as missing
        from (select encode('Müller "M"') as name)
        """
    )
    name = 'Müller "M"'
    assert lake.read("a.parquet", data).contents == [
        {
            "name": name,
            "nested": [{"a's": name, "n": 1}, None],
            "pairs": {name: [name]},
            "bytes": r"\xFFA",
            "id": r"\x00\x01",
            "missing": None,
        }
    ]


@pytest.mark.parametrize("corner", [(0, 0), (3, 2)])
def test_a_workbook(lake: Lake, corner: tuple[int, int]) -> None:
    rows = [
        *(["Customers"], [], ["id", "zip", "born", "seen", "paid", "ok"]),
        [1, "01234", date(1980, 2, 3), datetime.fromisoformat("2026-04-25T10:30"), 0.1, True],
        *([], [2]),
    ]
    data = workbook(corner, empty=[], people=rows)
    first, second = lake.read("a.xlsx", data).contents
    assert list(first) == rows[2]
    assert list(first.values()) == [1, "01234", "1980-02-03", "2026-04-25T10:30:00", 0.1, True]
    assert list(second.values()) == [2, None, None, None, None, None]
    assert lake.read("a.xlsx", header_row=corner[0] + 3).contents == [first, second]


def test_several_sheets_need_a_choice(lake: Lake) -> None:
    data = workbook(secret=[["a"], [1]], other=[["b"], [2]])
    assert "`sheet`" in lake.refusal("a.xlsx", data)
    assert "`sheet`" in lake.refusal("a.xlsx", sheet="third")
    assert lake.read("a.xlsx", sheet="Other").contents == [{"b": 2}]


def test_files_cut_short_fail(lake: Lake) -> None:
    whole = {
        "a.csv.gz": gzip.compress(b"a,b\n" + b"1,secret\n" * 50),
        "a.parquet": lake.parquet("select 'secret' as a"),
        "a.xlsx": workbook(one=[["a"], ["secret"]]),
        "a.json": b'[{"a": ["secret"]},\n{"a": {"b": 2}}]',
        "b.json": b'{"a": ["secret"],\n"b": {"c": 2}}',
    }
    for name, data in whole.items():
        for size in range(2, len(data), len(data) // 40 + 1):
            assert "cut short" in lake.refusal(name, data[:size])


def test_a_failure_leaves_the_other_files_rows(lake: Lake) -> None:
    lake.read("a.csv", CLEAN)
    deep = lake.folder / "deep.json"
    deep.write_text('{"a":' * 70 + "1" + "}" * 70)
    with pytest.raises(UnreadableFile, match="nested deeper"):
        read_file(lake.db, deep, ReadOptions(), "records", 8)
    assert lake.db.sql("select file_id from records").fetchall() == [(7,), (7,)]


def test_nothing_is_lost_where_a_cell_outgrows_the_readers_buffer(lake: Lake) -> None:
    rows = ("5," + "y" * 998 + "\n") * 40_000
    assert "never closed" in lake.refusal("a.csv", f'a,b\n1,"z\n{rows}')
    assert "16 MB" in lake.refusal("a.csv", "a,b\n0,0\n1," + "x" * len(rows))
    assert "16 MB" in lake.refusal("a.jsonl", '{"a": 1}\n{"a": "' + "x" * len(rows) + '"}')


def test_limits(lake: Lake) -> None:
    huge = "x" * 17 * 2**20
    assert "16 MB" in lake.refusal("a.csv", f"a,b\n1,2\n3,{huge}\n")
    assert "16 MB" in lake.refusal("a.jsonl", f'{{"a": 1}}\n{{"a": "{huge}"}}\n')
    assert "16 MB" in lake.refusal("a.json", f'[{{"a": "{huge}"}}]')
    assert "5000 columns" in lake.refusal("a.csv", ",".join(f"c{n}" for n in range(5001)))
    assert "5000 columns" in lake.refusal("a.json", json.dumps(dict.fromkeys(range(5001), 1)))
    assert "64 levels" in lake.refusal("a.jsonl", '{"a":' * 50_000 + "1" + "}" * 50_000)
    assert "cells" in lake.refusal("a.xlsx", workbook((10**6, 16_000), far=[["a"]]))
    assert "known format" in lake.refusal("a.pdf", "secret")


@pytest.mark.parametrize(
    ("values", "day_first", "decimal_comma"),
    [
        (["2026-04-25", "12", "1.2.3", "10.0.0.1", "at 25/04/2026"], None, None),
        (["03/04/2026", "1.234", "1,234"], None, None),
        (["03/04/2026", "25.04.2026 10:00", "1.234", "1.234,5"], True, True),
        (["4/25/2026", "1,234.5"], False, False),
        (["25/04/2026", "04/25/2026", "1,5", "1.5"], None, None),
        (["192.168.100.200"], None, None),
        (["1.234", "1.234.567"], None, True),
    ],
)
def test_what_values_prove(
    lake: Lake, values: list[str], day_first: bool | None, decimal_comma: bool | None
) -> None:
    profile = lake.read("a.csv", "a;b\n" + "".join(f"{v};{v}\n" for v in values)).profile
    assert proven(profile.signs, {0: "DATE", 1: "NUMERIC"}) == (day_first, decimal_comma)
    assert proven(profile.signs, {0: "STRING"}) == (day_first, None)


@pytest.mark.parametrize("last", ["25/04/2026;1,5;", "25/04/2026;;1,5"])
def test_proof_is_found_late_in_a_file(lake: Lake, last: str) -> None:
    rows = "a;b;c\n" + "03/04/2026;1.234;1\n" * 20_000 + last + "\n"
    signs = lake.read("a.csv", rows).profile.signs
    assert proven(signs, {0: "DATE", 1: "FLOAT", 2: "FLOAT"}) == (True, True)


def test_a_comma_in_text_does_not_change_real_numbers(lake: Lake) -> None:
    signs = lake.read("a.json", '{"a": "1,5", "b": 1.234}').profile.signs
    assert proven(signs, {0: "NUMERIC", 1: "NUMERIC"}) == (None, None)


def test_nested_columns_have_their_own_signs(lake: Lake) -> None:
    record = {"a/~": [{"n": ["1,5"]}, {"n": 1}], "b": {"n": "1.5", "": "25/04/2026"}}
    profile = lake.read("a.json", json.dumps(record)).profile
    assert {tuple(profile.columns[place]): signs for place, signs in profile.signs.items()} == {
        ("a/~", "[]", "n", "[]"): ["comma"],
        ("b", "n"): ["point"],
        ("b", ""): ["day_first"],
    }


def test_strays() -> None:
    strays = [".DS_Store", "~$x.xlsx", "Thumbs.db", "_SUCCESS", "a.csv.crdownload", "._a.csv"]
    assert all(map(is_stray, strays))
    assert not any(map(is_stray, ["a.csv", "_a.csv", "part-0.parquet", "a.pdf"]))


def test_importing_loads_no_engine() -> None:
    code = "import sys, pii_assets.reading; print({'duckdb', 'python_calamine'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
