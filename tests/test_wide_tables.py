"""Many columns of one kind share their SQL, and each comes out as it would alone."""

import json

from tests.projects import MON, field

COPIES = 11
KINDS = {
    "day": ({"field_type": "DATE"}, ["2026-04-25", "25 Apr 2026", "n/a", " 2026-01-02 "]),
    "sum": ({"field_type": "NUMERIC", "scale": 2}, ["1.25", "1,234.50", None, "(7)"]),
    "code": ({"mask": "TOKEN"}, ["K-1", "K-2", None, "Ann@Example.com"]),
    "alias": ({"pii_type": "EMAIL", "mask": "FAKE"}, ["a@x.org", None, "b@x.org", "c@x.org"]),
    "note": ({"mask": "SCRUB"}, ["Zorvik called", "try 415-555-0134", None, "all is well"]),
}
ROWS = range(4)


def describe_wide_and_narrow(project):
    """Copy `n` of a kind has the narrow column's values, moved by `n` rows."""
    for name, copies in (("wide", range(COPIES)), ("narrow", [0])):
        columns = {f"{kind}_{n}": (kind, n) for kind in KINDS for n in copies}
        fields = [field(column) | KINDS[kind][0] for column, (kind, _) in columns.items()]
        project.entity(name, "place INTEGER", "first_name", *fields, max_invalid_share=0.5)
        records = [
            {"place": row, "first_name": "Zorvik"}
            | {
                column: KINDS[kind][1][(row + n) % len(ROWS)]
                for column, (kind, n) in columns.items()
            }
            for row in ROWS
        ]
        unfit = {f"day_{copies[-1]}": "3/4/2026", f"sum_{copies[-1]}": "none of it"}
        records += [records[0] | unfit, records[0] | {"sum_0": "0.125"}]
        project.land(name, MON, "\n".join(map(json.dumps, records)), "data.jsonl")


def assert_wide_is_as_narrow(project):
    wide, narrow = (
        project.query(f"select * from datapool.{name} order by place")
        for name in ("wide", "narrow")
    )
    assert [row["note_0"] for row in narrow][:2] == ["[NAME] called", "try [PHONE]"]
    assert len(wide) == len(ROWS)
    for column in ("day_{}", "sum_{}", "code_{}_hash", "alias_{}_fake", "note_{}"):
        for n in range(COPIES):
            alone = [narrow[(row + n) % len(ROWS)][column.format(0)] for row in ROWS]
            assert [row[column.format(n)] for row in wide] == alone
    day, number = project.values("select reason from datapool_pii.wide_rejects order by 1")
    assert day.startswith(f"day_{COPIES - 1}: bad type: day and month could be either way round")
    assert number.startswith("sum_0: bad type: more than 2 decimal places")


def test_each_of_many_columns_comes_out_as_it_would_alone(project):
    describe_wide_and_narrow(project)
    texts = [field(f"text_{n}", description="Described" * (n == 7)) for n in range(250)]
    project.entity("texts", field("code", mask="TOKEN"), *texts)
    header = ["code", *(text["name"] for text in texts)]
    project.land("texts", MON, [header, *([code, *["v"] * 249, code] for code in ("K1", "K2"))])
    assert "(raw texts.code) in 2 cells of column text_249" in project.run(status=1).stdout
    assert_wide_is_as_narrow(project)
    commented = "select column_name from duckdb_columns() where comment = 'Described'"
    assert project.values(commented) == ["text_7", "text_7"]
