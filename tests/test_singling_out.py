"""The check of who stands out, and `k_anonymity` on exports, through whole runs."""

import csv
from collections import Counter

import dagster as dg
import pytest

from pii_assets.errors import UsageError
from tests.projects import MON, TUE, Project, field
from tests.test_masks_in_a_run import entity

HEADER = ["member_id", "email", "dob", "gender", "city", "_group"]
TRAITS = [
    *[("1990-03-01", "F", "Leeds")] * 6,
    *[("1985-07-09", "M", "York")] * 5,
    *[("1970-01-20", "F", "York")] * 4,
    ("1961-11-30", "M", "Hull"),
]
MEMBERS = [[f"M{n}", f"m{n}@corp.com", *traits, "all"] for n, traits in enumerate(TRAITS)]
QUASI = ["dob_masked", "age", "gender", "city"]


def describe_members(project):
    project.entity(
        "members",
        *("member_id", "email", "dob DATE", "gender", "city", "_group"),
        primary_key=["member_id"],
        export="csv",
        k_anonymity=5,
    )
    project.land("members", MON, [HEADER, *MEMBERS])
    project.entity("orders", "order_id", "member_id", "shipping_city", export="csv")
    town = field("location", path="city")
    project.entity("cards", "member_id", town, "colour", quasi_identifiers=["colour"])
    cards = [[row[0], row[4], "red"] for row in MEMBERS]
    project.land("cards", MON, [["member_id", "city", "colour"], *cards])
    orders = [[f"O{n}", "M0", "Bath"] for n in range(7)]
    orders += [[f"O1{n}", f"M{n + 1}", "Leeds"] for n in range(5)]
    project.land("orders", MON, [["order_id", "member_id", "shipping_city"], *orders])


def exported(project, table, *columns, day=MON):
    with (project.export(table, day) / "data.csv").open() as file:
        return Counter(tuple(row[name] for name in columns) for row in csv.DictReader(file))


@pytest.fixture(scope="module")
def club(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("club"))
    describe_members(project)
    project.land("members", TUE, [HEADER, *MEMBERS[:10]])
    project.land("members", TUE, [HEADER, MEMBERS[10]], "more.csv")
    both = "from {{ ref('orders') }} join {{ ref('members') }} using (member_id)"
    anonymous = "{{ config(meta={'export': 'csv', 'k_anonymity': 2}) }}"
    project.model("datapool/sales", f"{anonymous} select member_id, order_id, age + 0 as n {both}")
    project.model("datapool/keyless", f"{anonymous} select order_id, age {both}")
    named = "{{ config(meta={'export': 'csv', 'quasi_identifiers': ['gender']}) }}"
    project.model("datapool/genders", named + " select gender, city from {{ ref('members') }}")
    cards = "select member_id, location, colour from {{ ref('cards') }}"
    project.model("datapool/holders", f"{anonymous} {cards}")
    project.write("dbt_project/seeds/shades.csv", "colour,country\nred,Wales\n")
    shaded = "from {{ ref('cards') }} join {{ ref('shades') }} using (colour)"
    project.model("datapool/shaded", f"{anonymous} select member_id, country {shaded}")
    project.first_run = " ".join(project.run(status=1).output.split())
    return project


def test_an_export_blanks_rare_combinations_and_counts_them(club):
    assert exported(club, "members", *QUASI) == {
        ("1990-01-01", "36", "F", "Leeds"): 6,
        ("1985-01-01", "41", "M", "York"): 5,
        ("", "", "", ""): 5,
    }
    assert "export.members 2 27 27 0 ok, 5 blanked by k_anonymity" in club.first_run
    manifest = club.manifest("members", MON)
    assert manifest["k_anonymity"] == 5
    assert manifest["singling_out"] == {
        "quasi_identifiers": QUASI,
        "counts_people": True,
        **{"people": 16, "alone": 0, "in_small_groups": 0, "smallest_group": 5, "rows_blanked": 5},
    }
    cities = club.values(f"select count(city) from datapool.members where ingest_date = '{MON}'")
    assert cities == [16]
    assert "in dbt_project/entities/members.yml" not in club.first_run


def test_people_are_counted_and_an_exported_table_warns(club):
    assert "On shipping_city, 1 of 6 people is alone, and 1 in groups under 5." in club.first_run
    assert "`k_anonymity: 5` in dbt_project/entities/orders.yml" in club.first_run
    assert club.manifest("orders", MON)["singling_out"]["alone"] == 1


def test_dagster_shows_the_figures(club):
    def shown(*key):
        with dg.DagsterInstance.from_config(str(club.root / ".pii_assets/dagster")) as instance:
            day = dg.AssetRecordsFilter(dg.AssetKey(key), asset_partitions=[MON])
            [record] = instance.fetch_materializations(day, 1).records
        return {name: item.value for name, item in record.asset_materialization.metadata.items()}

    assert shown("datapool", "members")["people_alone"] == 1
    assert shown("export", "members")["rows_blanked"] == 5


def test_hand_written_models(club):
    assert exported(club, "sales", "n") == {("36",): 12}
    figures = club.manifest("sales", MON)["singling_out"]
    assert (figures["quasi_identifiers"], figures["people"]) == (["n"], 6)
    figures = club.manifest("genders", MON)["singling_out"]
    assert (figures["quasi_identifiers"], figures["smallest_group"]) == (["gender"], 6)
    assert "keyless.sql: `k_anonymity` counts people, but no column" in club.first_run
    assert not club.export("keyless", MON).exists()


def test_an_inputs_list_adds_to_a_models_default_and_does_not_narrow_it(club):
    assert exported(club, "holders", "location", "colour") == {("York", "red"): 9, ("", ""): 7}
    figures = club.manifest("holders", MON)["singling_out"]
    assert figures["quasi_identifiers"] == ["location", "colour"]


def test_a_seeds_column_counts_by_its_name(club):
    assert club.manifest("shaded", MON)["singling_out"]["quasi_identifiers"] == ["country"]


def test_a_withdrawal_and_an_erasure_blank_those_who_are_rare_now(club):
    assert exported(club, "members", "city", day=TUE) == {("Leeds",): 6, ("York",): 5}
    club.cli("withdraw", f"landing/members/{TUE}/more.csv", status=None)
    assert exported(club, "members", "city", day=TUE) == {("",): 10}
    club.cli("erase", "email", "m6@corp.com", "--yes", status=None)
    assert exported(club, "members", "city") == {("Leeds",): 6, ("",): 9}
    assert club.manifest("members", MON)["singling_out"]["rows_blanked"] == 9
    stored = " ".join(club.values("select details from datalake._ledger"))
    assert "1 of 16 people is alone, and 5 in groups" in stored
    assert "1 of 15 people is alone, and 9 in groups" in stored


def test_quasi_identifiers_by_name_and_mask():
    bands = [{"type": "BUCKET", "buckets": {"<65": "younger", ">=65": "older"}}]
    people = entity(
        "people",
        *("Sex", "billing_city", "customer_country_code", "year_of_birth INTEGER", "salary FLOAT"),
        *("account_age INTEGER", "order_state", "name", "zip"),
        field("age INTEGER", enrichment_rules=bands),
        field("email", mask=["TOKEN", "DOMAIN"]),
    )
    assert people.quasi_columns == [
        *("Sex", "billing_city", "customer_country_code", "year_of_birth", "salary_tier"),
        *("age", "email_domain", "age_bucket"),
    ]


def test_a_path_counts_as_a_name_does():
    paths = {"location": "billing_city", "place": "home.town", "stage": "order_state"}
    people = entity("people", "email", *(field(name, path=path) for name, path in paths.items()))
    assert people.quasi_columns == ["location", "place"]


def test_a_named_column_brings_those_that_show_as_much():
    fields = ("dob DATE", "gender", field("zip", mask="AREA"), "job")
    people = entity("people", *fields, quasi_identifiers=["age", "zip", "job"])
    assert people.quasi_columns == ["dob_masked", "age", "zip_area", "job"]


@pytest.mark.parametrize(
    ("keys", "problem"),
    [
        ({"quasi_identifiers": ["agee"]}, "names agee, which is no column"),
        ({"k_anonymity": 5}, "no column to blank"),
        ({"k_anonymity": 1}, "k_anonymity: it should be greater than or equal to 2"),
    ],
)
def test_wrong_keys_are_refused(keys, problem):
    with pytest.raises(UsageError, match=problem):
        entity("people", "email", **keys)
