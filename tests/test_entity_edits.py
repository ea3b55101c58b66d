"""An entity changes between days, and users' text stays text."""

from pathlib import Path

import duckdb

from tests.projects import MON, TUE, field


def test_columns_are_added_removed_and_retyped_on_every_day(project):
    project.entity("items", "id", "size", "colour")
    project.land("items", MON, "id,size,colour\n1,10,red\n")
    project.run()

    project.entity("items", "id", "size INTEGER", "shape")
    project.land("items", TUE, "id,size,shape\n2,20,round\n")
    project.run()
    assert project.query("select columns('^[^_]') from datapool.items order by id") == [
        {"id": "1", "size": 10, "shape": None, "ingest_date": MON},
        {"id": "2", "size": 20, "shape": "round", "ingest_date": TUE},
    ]


def test_a_field_that_becomes_pii_leaves_every_published_day_at_once(project):
    project.entity("users", "id", "handle", "n INTEGER", export=True)
    project.model(
        "datapool/shouted",
        "{{ config(meta={'export': true}) }}"
        "select id, upper(handle) as loud, AUDIT from {{ ref('users') }}",
    )
    project.model("datapool/from_raw", "select handle as h, AUDIT from {{ ref('users_pii') }}")
    desk = "select 'bun' || 'ny@example.com' as desk, AUDIT from {{ ref('users') }}"
    project.model(
        "datapool/desk", "{{ config(meta={'allow': {'desk': {'EMAIL': 'ours'}}}) }}" + desk
    )
    project.entity("notes", "id", "aside", "n INTEGER", export=True)
    project.land("notes", MON, "id,aside,n\n1,bunny,1\n")
    project.land("users", MON, "id,handle,n\n1,mondaybunny,1\n")
    project.land("users", TUE, "id,handle,n\n2,tuesdaybunny,1\n")
    project.run()
    assert len(project.files_holding("mondaybunny")) == 3

    # Monday is not asked for and could not be built, and the model no longer runs.
    project.land("users", MON, "id,handle,n\n1,mondaybunny,one\n")
    project.entity(
        "users",
        "id",
        field("handle", mask="REDACTED"),
        field("n INTEGER", publish_as="number"),
        export=True,
    )
    project.model("datapool/desk", desk)
    project.entity("notes", "id", "n INTEGER", export=True)
    project.run("--date", TUE, status=1)
    assert project.files_holding("bunny") == []
    assert project.rows("select id, handle_masked from datapool.users order by 1") == [
        ("1", None),
        ("2", "REDACTED"),
    ]
    assert project.values("select number from datapool.users") == [1, 1]
    assert project.rows("select id, loud from datapool.shouted order by 1") == [
        ("1", None),
        ("2", None),
    ]
    assert duckdb.read_parquet(str(project.export("users", TUE) / "data.parquet")).shape[0] == 1


def test_hostile_names_and_labels_stay_text(project):
    names = ['a"; drop table x; --', "{{ env_var('HOME') }}", "select", "größe", "a/b~c", "{% raw"]
    label = "O'Neil \\ {{ env_var('HOME') }} {% endraw %}"
    fields = [{"name": name, "field_type": "STRING", "description": label} for name in names]
    fields[0] |= {"required": True, "allowed_values": [label, "0"]}
    fields[1] |= {"enrichment_rules": [{"type": "LOOKUP", "map": {"1": label}, "target": "NO"}]}
    fields[2] |= {"field_type": "INTEGER"}
    project.entity("odd", *fields, description=label, primary_key=names[:2], delivery="changes")
    project.land("odd", MON, [names, list(range(6))], "it's {{ x }}.csv")
    project.run()
    [row] = project.query("from datapool.odd_current")
    assert [row[name] for name in names] == ["0", "1", 2, "3", "4", "5"]
    assert (row["NO"], row["_source_file"]) == (label, "it's {{ x }}.csv")
    assert label in project.values("select comment from duckdb_columns()")


def test_a_mask_that_shows_more_than_redacted_takes_nothing_back(project):
    project.entity("notes", field("body", mask="REDACTED"))
    project.land("notes", MON, "body\nwrite to ann@example.com\n")
    project.run()
    project.entity("notes", field("body", mask="SCRUB"))
    assert "Taking" not in project.run().output
    assert project.values("select body from datapool.notes") == ["write to [EMAIL]"]
    assert "was edited to mask" not in Path(project.cli("report").stdout.strip()).read_text()
