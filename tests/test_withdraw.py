"""Withdrawing takes the wrong delivery and no other, everywhere, also from what is left over."""

import shutil
from datetime import timedelta

import pytest

from pii_assets.ingest.landing import today
from tests.projects import Project

OLD, DAMAGED, REPLACED, DOUBLED, WRONG = (str(today() - timedelta(age)) for age in (30, 4, 3, 2, 1))


def describe(project, **keys):
    project.entity("people", "person_id", "email", primary_key=["person_id"], **keys)


def person(name):
    return f"person_id,email\n{name},{name}@example.com\n"


def ids(project, table="datapool.people", **env):
    return project.values(f"select person_id from {table} order by 1", **env)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("shop") / "my project")
    describe(project, export=True)
    project.entity("former", "person_id", "email", export=True, delivery="snapshot")
    project.model("datapool/copy", "select person_id, AUDIT from {{ ref('people') }}")
    for day, name in ((OLD, "olga"), (DAMAGED, "dora"), (REPLACED, "rita"), (DOUBLED, "tina")):
        project.land("people", day, person(name), "a.csv")
    project.land("people", DOUBLED, person("tina"), "a (1).csv")
    project.land("people", WRONG, person("wanda"), "a.csv")
    project.land("former", WRONG, person("fern"))
    project.run()
    project.run(PII_ASSETS_ENV="staging")
    return project


def test_a_damaged_file_goes_and_the_good_one_that_it_overwrote_stays(shop):
    file = shop.land("people", DAMAGED, b"\x1f\x8b\0\0\0", "a.csv")
    assert "changed since" in shop.cli("withdraw", file, status=2).stderr
    shop.run(status=1)
    for _ in range(2):
        assert "earlier file of this name stays" in shop.cli("withdraw", file).stdout
    assert "dora" in ids(shop)
    assert "Nothing is due" in shop.cli("status").stdout

    # Other reading options do not make the withdrawn content take the good one's place.
    describe(shop, export=True, delimiter=",")
    shop.run()
    assert "dora" in ids(shop)


def test_a_last_good_version_that_cannot_be_made_again_is_not_given_up(shop):
    file = shop.land("people", REPLACED, "person_id\nrita\n", "a.csv")
    shop.run(status=1)
    assert "last good version" in shop.cli("withdraw", file, status=2).stderr
    assert "rita" in ids(shop)
    file.write_text(person("rita"))


def test_a_duplicate_takes_the_content_along_only_on_purpose(shop):
    for name, other in (("a.csv", "a (1).csv"), ("a (1).csv", "a.csv")):
        refusal = shop.cli("withdraw", f"{DOUBLED}/{name}", status=2).stderr
        assert f"same content as {other}" in refusal
    assert "tina" in ids(shop)
    output = shop.cli("withdraw", f"{DOUBLED}/a.csv", "--force").stdout
    assert "All that was delivered for this day has been withdrawn." in output
    assert "tina" not in ids(shop)


@pytest.fixture(scope="module")
def changed(shop):
    """An export is switched off, and a model and an entity are deleted."""
    describe(shop)
    for file in ("models/datapool/copy.sql", "entities/former.yml"):
        (shop.root / "dbt_project" / file).unlink()
    return shop


def test_a_withdrawn_file_leaves_old_exports_and_models_and_every_environment(changed):
    assert "staging" in changed.cli("withdraw", f"people/{WRONG}/a.csv").stdout
    changed.run(PII_ASSETS_ENV="staging")
    assert changed.files_holding("wanda", restricted=True) == []
    assert changed.export("people", OLD).exists()
    assert "olga" in ids(changed, "datapool.copy")

    shutil.rmtree(changed.root / "warehouse/staging")
    shutil.rmtree(changed.root / "exports/staging")
    changed.run(PII_ASSETS_ENV="staging")
    assert ids(changed, PII_ASSETS_ENV="staging") == ["olga", "rita"]


def test_a_trial_in_staging_costs_prod_nothing(changed):
    output = changed.cli("withdraw", f"people/{OLD}/a.csv", PII_ASSETS_ENV="staging").stdout
    assert "in staging only" in output
    assert ids(changed, PII_ASSETS_ENV="staging") == ["rita"]
    assert "Nothing is due" in changed.run().stdout
    assert "olga" in ids(changed)


def test_old_exports_and_models_expire(changed):
    describe(changed, retention={"published": 20})
    changed.cli("expire")
    assert not changed.export("people", OLD).exists()
    assert "olga" not in ids(changed, "datapool.copy")
    assert "dora" in ids(changed, "datapool.copy")


def test_leftovers_are_named_until_they_are_pruned(changed):
    tables = "datalake.former, datapool.copy, datapool.former, datapool_pii.former, export.former"
    erase = ("erase", "email", "fern@example.com")
    for call in (["status"], [*erase, "--dry-run"], [*erase, "--yes"]):
        output = changed.cli(*call).stdout
        assert tables in output
        assert "`pii-assets prune`" in output
    changed.cli("prune", stdin="n\n", status=1)
    assert ids(changed, "datapool.former") == ["fern"]

    changed.cli("prune", "--yes")
    assert changed.files_holding("fern@", restricted=True) == []
    assert not list((changed.root / "exports/prod").iterdir())
    assert "prune" not in changed.cli("status").stdout
    assert ids(changed) == ["dora", "rita"]

    # What is described again is built again.
    changed.entity("former", "person_id", "email", export=True, delivery="snapshot")
    changed.run()
    assert changed.values("select reason from datapool_pii.former_rejects") == ["erased"]
