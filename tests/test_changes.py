"""Deletes, and several snapshots on one day."""

import os

import pytest

from pii_assets import EntitySchema
from pii_assets.ingest.name_times import in_order_of_times
from tests.projects import MON, TUE, WED, Project, field
from tests.test_archives import zipped

OP = {"field": "op", "values": ["d"]}
CHANGES = {"primary_key": ["id"], "delivery": "changes"}
SNAPSHOT = {"primary_key": ["id"], "delivery": "snapshot"}


def land_in_order(project, entity, *files, day=MON):
    for number, text in enumerate(files):
        path = project.land(entity, day, text, f"{number}.csv")
        os.utime(path, (1e9 + number, 1e9 + number))


def ids(*numbers, v="a"):
    return "id,v\n" + "".join(f"{number},{v}\n" for number in numbers)


def describe_deletes(project):
    project.entity(
        "cards", "id INTEGER", field("plan", required=True), field("op", mask="DROP"),
        field("at INTEGER", required=True), order_by="at",
        deleted_when=OP | {"truncate_values": ["t"]}, **CHANGES,
    )  # fmt: skip
    head = "id,plan,op,at\n"
    project.land("cards", MON, head + "".join(f"{n},old,c,1{n}\n" for n in range(1, 7)))
    land_in_order(
        project,
        "cards",
        head + "2,,d,22\n2,back,c,23\n3,,d,5\n4,new,u,24\n5,,d,\n5,back,c,25\n",
        "id,op\n1,D\n4,d\n",
        day=TUE,
    )
    project.land("cards", WED, head + "1,back,c,31\n")
    project.model("datapool/held", "select id, plan, AUDIT from {{ as_of('cards') }}")
    project.entity(
        "wiped", "id INTEGER", "op", "at INTEGER", order_by="at",
        deleted_when=OP | {"truncate_values": ["t"]}, **CHANGES,
    )  # fmt: skip
    project.land("wiped", MON, "id,op,at\n1,c,1\n2,c,2\n")
    project.land("wiped", TUE, "id,op,at\n3,c,3\n4,c,6\n,t,5\n2,c,5\n5,c,4\n")
    project.land("wiped", WED, "id,op,at\n6,c,7\n")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("changes"))
    describe_deletes(project)
    project.entity(
        "carts", "id INTEGER", field("sku", path="items[].sku", required=True), "gone BOOLEAN",
        deleted_when={"field": "gone", "values": [True]}, **CHANGES,
    )  # fmt: skip
    full = '{"id": %d, "gone": false, "items": [{"sku": "a"}, {"sku": "b"}]}\n'
    project.land("carts", MON, full % 1 + full % 2, "a.jsonl")
    project.land("carts", TUE, '{"id": 1, "gone": "yes"}\n', "a.jsonl")
    project.entity("soft", "id INTEGER", "gone", deleted_when={"field": "gone"}, **SNAPSHOT)
    marks = ["", "0", "false", "NULL", "0000-00-00 00:00:00", "9999-12-31", "2026-12-01 10:00", "1"]
    project.land("soft", MON, [("id", "gone"), *enumerate(marks)])

    days = {
        "twice": (ids(*range(20)) + "x,a\ny,a\n", ids(*range(19), v="b")),
        "parts": (ids(*range(10)), ids(*range(9, 20)), ids(3, v="b")),
        "parts_twice": [ids(*range(*span)) for span in ((10,), (10, 20), (1, 12), (12, 19))],
        "unclear": (ids(*range(10)), ids(*range(5, 15))),
        "said_whole": (ids(*range(10)), ids(*range(5, 15))),
        "said_parts": (ids(*range(10)), ids(*range(1, 10))),
    }  # fmt: skip
    for name, files in days.items():
        said = {"snapshot_files": name[5:]} if name.startswith("said") else {}
        project.entity(name, "id INTEGER", "v", **SNAPSHOT, **said)
        land_in_order(project, name, *files)
    project.entity("timed", "id INTEGER", "v", **SNAPSHOT)
    for copied, (time, first) in enumerate((("180000", 1), ("060000", 0))):
        path = project.land("timed", MON, ids(*range(first, 20)), f"t_20261207{time}.csv")
        os.utime(path, (1e9 + copied, 1e9 + copied))
    for name in ("twice", "parts_twice", "unclear"):
        project.entity(f"zip_{name}", "id INTEGER", "v", **SNAPSHOT)
        members = {f"{number}.csv": text for number, text in enumerate(days[name])}
        project.land(f"zip_{name}", MON, zipped(members), "all.zip")
    project.entity("keyless", "v", delivery="snapshot")
    land_in_order(project, "keyless", "v\na\nb\n", "v\na\nb\n\n")
    project.output = project.run(status=1).output
    return project


def current(project, entity):
    return project.values(f"select id from datapool.{entity}_current order by 1")


def test_a_delete_ends_a_key_until_it_comes_back(built):
    held = "select id, plan from datapool.held where ingest_date = '{}' order by 1"
    assert len(built.rows(held.format(MON))) == 6
    after = [(2, "back"), (3, "old"), (5, "back"), (6, "old")]
    assert built.rows(held.format(TUE)) == after
    assert built.rows("select id, plan from datapool.cards_current order by 1") == [
        (1, "back"),
        *after,
    ]
    assert built.values("select id from datapool.cards where _deleted order by 1") == [1, 3, 4]


def test_a_truncation_ends_all_that_is_older(built):
    assert current(built, "wiped") == [2, 4, 6]


def test_a_delete_ends_every_row_of_an_array(built):
    assert current(built, "carts") == [2, 2]


def test_placeholders_in_a_soft_delete_column_delete_nothing(built):
    assert current(built, "soft") == [0, 1, 2, 3, 4, 5]


def test_the_later_snapshot_is_the_days(built):
    assert current(built, "twice") == list(range(19))
    assert built.rows("select reason, count(*) from datapool_pii.twice_rejects group by 1") == [
        ("superseded by a later snapshot", 22)
    ]
    assert current(built, "parts_twice") == list(range(1, 19))
    assert current(built, "timed") == list(range(1, 20))
    assert current(built, "said_whole") == list(range(5, 15))


def test_members_of_a_zip_are_judged_like_files(built):
    for name in ("twice", "parts_twice"):
        assert current(built, f"zip_{name}") == current(built, name)
    assert "50% of the records of a member of all.zip" in " ".join(built.output.split())
    assert built.values("select count(*) from datapool_pii.zip_unclear") == [0]


def test_parts_and_corrections_stay_a_union(built):
    assert current(built, "parts") == list(range(20))
    assert built.values("select id from datapool.parts_current where v = 'b'") == [3]
    assert current(built, "said_parts") == list(range(10))


@pytest.mark.parametrize(("entity", "share"), [("unclear", 50), ("keyless", 100)])
def test_files_that_may_be_either_block_the_day(built, entity, share):
    said = " ".join(built.output.split())
    assert f"{entity} {MON}: snapshot_size blocked: {share}% of the records of 0.csv" in said
    assert "`snapshot_files: whole`" in said
    assert built.values(f"select count(*) from datapool_pii.{entity}") == [0]


def test_the_later_snapshot_wins_though_it_came_first_until_it_is_withdrawn(project):
    project.entity("twice", "id INTEGER", "v", **SNAPSHOT)
    evening = project.land("twice", MON, ids(*range(19), v="b"), f"{MON}_1800.csv")
    project.run()
    evening.unlink()
    project.land("twice", MON, ids(*range(20)), f"{MON}_0600.csv")
    project.run()
    counts = "select v, count(*) from datapool.twice_current group by 1"
    assert project.rows(counts) == [("b", 19)]
    project.cli("withdraw", f"landing/twice/{MON}/{evening.name}")
    assert project.rows(counts) == [("a", 20)]


@pytest.mark.parametrize(
    ("names", "order"),
    [
        ("a_20261207_1800 fix a_20261207_0030", [2, 0, 1]),
        ("a_2026-12-07T18:00:00Z a_2026-12-07T06:00:00Z", [1, 0]),
        ("a_20261207_1800 b_20261207_0600", [0, 1]),
        ("a_20261207_0002 a_20261207_0001", [0, 1]),
        ("a_20261207_1130_PM a_20261207_0100_PM", [0, 1]),
        ("a_20261207_2 a_20261207_1 store_1800 store_0600", [0, 1, 2, 3]),
    ],
)
def test_only_plain_times_in_names_order_files(names, order):
    assert in_order_of_times(range(len(order)), names.split().__getitem__) == order


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"deleted_when": OP}, "needs `delivery: changes`"),
        ({"deleted_when": {"field": "nope"}, **CHANGES}, "nope, which is not a field"),
        ({"deleted_when": {"field": "id", "values": ["d"]}, **CHANGES}, "no INTEGER"),
        ({"deleted_when": {"field": "at", "values": ["d"]}, **CHANGES}, "leave them out"),
        ({"snapshot_files": "whole", **CHANGES}, "needs `delivery: snapshot`"),
    ],
)
def test_keys_that_cannot_work_are_refused(keys, problem):
    fields = [field("id INTEGER"), field("op"), field("at DATE")]
    with pytest.raises(ValueError, match=problem):
        EntitySchema(entity_name="a", fields=fields, **keys)
