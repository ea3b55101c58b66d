import csv
import io
import json

import pytest

from tests.lake import workbook
from tests.projects import TUE, cli
from tests.test_add import add


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


NAMES = ["StartDate", "Progress", "Q1", "Q3"]
QUESTIONS = [
    "Start Date",
    "Progress",
    "How likely are you to return?",
    "What is your date of birth?",
]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in ("startDate", "progress", "QID1", "QID3")]
ANSWERS = [[f"2026-03-1{n} 10:00:00", "100", str(n), f"202{n}-02-03"] for n in range(4)]
QUALTRICS = as_csv(NAMES, QUESTIONS, IMPORT_IDS, *ANSWERS)
MONKEY = (
    "Respondent ID,Start Date,Which do you own?,,,,Rate us,\n"
    ",,Cat,Dog,Fish,Other (please specify),1,2\n"
    "101,2026-03-10,Cat,,,,1,\n102,2026-03-11,Cat,Dog,Fish,,,2\n103,2026-03-12,,Dog,,Newt,1,\n"
)
WEIGHTS = "Ann,61,170\nBo,80.5,182\nCy,,175\n"


@pytest.mark.parametrize(
    ("text", "label_rows"),
    [
        (QUALTRICS, 2),
        (as_csv(NAMES, QUESTIONS, IMPORT_IDS, ANSWERS[0]), 2),
        (as_csv(NAMES, QUESTIONS, IMPORT_IDS), 2),
        (as_csv(NAMES, NAMES, IMPORT_IDS, *ANSWERS), 2),
        (as_csv(NAMES, QUESTIONS, *ANSWERS), 1),
        (as_csv(NAMES, ["Beginn", "Stand", "Note", "Tag"], *ANSWERS), 1),
        ("Poll of March\n\n" + QUALTRICS, 2),
        (MONKEY, 1),
        ("ID,Happy?,Why?\n,Response,Open-Ended Response\n1,Yes,Good\n2,No,\n", 1),
        ("Happy?,Again?\nResponse,Response\nYes,No\nNo,No\n", 1),
        ("ID,Pets,,Age\n,Cat,Dog,Years\n1,Cat,,18-29\n2,,Dog,30-44\n", 1),
        ("Q1,Q2\nWhere do you live?,Why there?\nOslo,Work\nRome,Sun\n", 1),
        ("name,weight,height\n,kg,cm\n" + WEIGHTS, 1),
        ("name,weight,height\n-,[%],[%]\n" + WEIGHTS, 1),
        ("name,weight,height\nName,Body weight,Standing\n,kg,cm\n" + WEIGHTS, 2),
        ("id,site,rain,wind\n,Place,mm,km/h\n1,a,3,9\n2,b,0,7\n", 1),
        ("day,rain,site\n,mm\n2026-01-01,3,a\n2026-01-02,0,b\n", 1),
        # Records, however odd.
        ("name,weight,height\n" + WEIGHTS, 0),
        ("name,weight,height\nDi,,\nEd,N/A,unknown\n" + WEIGHTS, 0),
        ("name,weight,height\nDi,refused,refused\n" + WEIGHTS, 0),
        ("name,weight,height\nDi,sixty,170\n" + WEIGHTS, 0),
        ("name,weight,height\nDi,,\n,kg,cm\n" + WEIGHTS, 0),
        ("id,name,age\n,Di,\n1,Ann,30\n2,Bo,40\n", 0),
        ("name,subject\nDi,Where is my order?\nAnn,Refund\nBo,Thanks\n", 0),
        ("name,city\nAnn,Oslo\nBo,Rome\n", 0),
        ("email,a,b,c\ndi@example.com,one,two,three\nnone,1,2,3\nnone,4,5,6\n", 0),
        (as_csv(["a", "b"], *[['{"k": "x"}', '{"k": "y"}']] * 2), 0),
    ],
)
def test_label_rows_are_guessed_and_records_never_are(lake, text, label_rows):
    result = lake.read("a.csv", text, label_rows="guess")
    assert result.profile.label_rows == label_rows
    assert (
        result.problems[:label_rows]
        == ["the row holds the columns' labels, not a record"] * label_rows
    )
    assert not any(result.problems[label_rows:])
    assert lake.read("a.csv", label_rows=label_rows) == result


def test_a_row_that_may_be_either_is_left_to_the_key(lake):
    text = "name,weight,height\nsecret,pending,refused\n" + WEIGHTS
    assert "`label_rows: 1`" in lake.refusal("a.csv", text, label_rows="guess")
    assert lake.read("a.csv", label_rows=0).profile.rows == 4
    assert lake.read("a.csv", label_rows=1).profile.rows == 3


@pytest.mark.parametrize("answers", [1, 2, 4])
def test_a_file_without_its_declared_labels_loses_no_record(lake, answers):
    for labels in ([], [QUESTIONS]):
        result = lake.read("a.csv", as_csv(NAMES, *labels, *ANSWERS[:answers]), label_rows=2)
        assert result.problems[len(labels) :] == [None] * answers


def test_a_column_has_its_labels_and_the_question_that_spans_it(lake):
    labels = lake.read("a.csv", QUALTRICS, label_rows=2).profile.labels
    assert labels["Q3"] == ["What is your date of birth?", "QID3"]
    sheet = workbook(answers=[*csv.reader(io.StringIO(MONKEY))])
    for name, data in {"a.csv": MONKEY, "a.xlsx": sheet}.items():
        result = lake.read(name, data, label_rows="guess")
        assert result.profile.labels["Which do you own?"] == ["Cat"]
        assert result.profile.labels["Dog"] == ["Which do you own?", "Dog"]
        assert result.contents[3]["Other (please specify)"] == "Newt"


def test_scan_reads_labels_and_counts_records(tmp_path):
    file = tmp_path / "poll.csv"
    file.write_text(QUALTRICS)
    found = json.loads(cli("scan", "--json", file).stdout)
    assert found["rows"] == 4
    assert [column["pii_type"] for column in found["columns"]] == [None, None, None, "DOB"]


def test_add_stops_for_labels_that_the_entity_does_not_declare(project):
    project.entity("poll", "Q1 INTEGER")
    assert "`label_rows: 2`" in add(project, "poll.csv", QUALTRICS, status=2).stderr


def test_add_declares_what_it_guessed_and_a_run_follows(project):
    assert "`label_rows: 2`" in add(project, "poll.csv", QUALTRICS.encode("utf-16")).stdout
    add(project, "parts.csv", 'id,item,\n1,"pipe 3\\" wide"\n')
    add(project, "parts.csv", 'id,item\n2,"a\\\\b"\n', day=TUE)
    project.run()
    rows = project.rows(
        "select day(start_date), progress, q1, q3_masked from datapool.poll order by 1"
    )
    assert rows == [(10 + n, 100, n, f"202{n}-01-01") for n in range(4)]
    assert project.rows("select item from datapool.parts order by id") == [
        ('pipe 3" wide',),
        ("a\\b",),
    ]
