"""`plan`: one pull request with many edits, judged before it is run and then by the run itself."""

import json
import socket
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from markdown_it import MarkdownIt

from tests.projects import MON, TUE, Project, cli, field
from tests.test_stored_formats import restored

TIERS = {"<30000": "Low", "30000-59999": "Middle", ">=60000": "High"}
MARKUP = "``` <img src=x> [a](b)\n# *c* @team `"
BY_REGION = """
    select region, count(distinct person_id) as group_size from {{ ref('people') }} group by region
"""


def git(folder, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True
    )
    return done.stdout.decode()


def commit(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "A commit")


def tiers(name, buckets):
    rules = [{"type": "BUCKET", "buckets": buckets, "target": f"{name}_band"}]
    return field(f"{name} INTEGER", pii_type="FINANCIAL", enrichment_rules=rules)


def config(**meta):
    return f"{{{{ config(meta={meta!r}) }}}}\n"


def plan_of(project, *arguments, status=1, **env):
    return json.loads(project.cli("plan", "--json", *arguments, status=status, **env).stdout)


def said(changes):
    found = {}
    for change in changes:
        place = ".".join(filter(None, [change["subject"], change["column"]]))
        found[place] = f"{found.get(place, '')}{change['message']} {change['detail']}"
    return found


def write_main(project):
    project.entity(
        "people",
        "person_id",
        "region",
        "gender",
        field("email", mask="TOKEN"),
        field("phone", mask="FULL"),
        field("ssn", mask="PARTIAL"),
        field("last_name", mask="FULL"),
        field("badge", is_pii=True),
        field("nickname", is_pii=True, mask="FULL"),
        field("notes", mask="SCRUB"),
        field("team", path="team"),
        field("colour"),
        "desk",
        "visits INTEGER",
        "fax_model",
        tiers("salary", TIERS),
        tiers("income", TIERS),
        primary_key=["person_id"],
        export=True,
        k_anonymity=3,
    )
    project.entity("orders", "order_id", "person_id", "total NUMERIC", primary_key=["order_id"])
    project.entity("parcels", "parcel_id", "person_id", primary_key=["parcel_id"])
    project.model("datamarts/by_region", BY_REGION)
    project.model("staging/contacts", "select person_id, phone_masked from {{ ref('people') }}")
    project.model("datapool/calls", config(export=True) + "select * from {{ ref('contacts') }}")
    project.model("datapool/relay", "select phone_masked as line from {{ ref('calls') }}")
    project.model("datapool/stale", "select person_id, fax_model from {{ ref('people') }}")
    project.model("datapool/after_stale", "select person_id from {{ ref('stale') }}")
    project.model("staging/letters", "select region as letter from {{ ref('people') }}")
    project.model("datapool/initials", "select letter from {{ ref('letters') }}")
    project.model("datamarts/moved", BY_REGION)
    project.model("datapool/unparsed", "select 1 as one")
    project.model("datapool/gone", "select region from {{ ref('people') }}")


def write_pull_request(project):
    project.entity(
        "people",
        "person_id",
        "region",
        "gender",
        field("email", mask=["TOKEN", "DOMAIN"]),
        field("phone", mask="PARTIAL"),
        field("ssn", mask="TOKEN"),
        field("last_name", mask="FULL"),
        field("badge", is_pii=False),
        field("nickname", is_pii=True),
        field("notes", mask="SCRUB", keep=["Mercedes"]),
        field("team", path="remark"),
        field("hue", path="colour"),
        field("desk", allow={"EMAIL": MARKUP}),
        "visits FLOAT",
        tiers(
            "salary", {"<30000": "Low", "30000-44999": "A", "45000-59999": "B", ">=60000": "High"}
        ),
        tiers("income", {"<30000": "Low", ">=30000": "High"}),
        primary_key=["person_id"],
        export=True,
        k_anonymity=2,
        quasi_identifiers=["region"],
    )
    half = [{"type": "EXPRESSION", "expression": "total / 2", "target": "half"}]
    total = field("total NUMERIC", scale=2, enrichment_rules=half)
    project.entity("orders", "order_id", "person_id", total, primary_key=["order_id"], export=True)
    project.entity("parcels", "parcel_id", "person_id", primary_key=["parcel_id"], belongs_to=[])
    wrong = [{"type": "EXPRESSION", "expression": "no_such + 1", "target": "more"}]
    project.entity("shops", field("shelves INTEGER", enrichment_rules=wrong))
    project.model("datamarts/by_region", config(min_group_size=2, reason="agreed") + BY_REGION)
    project.model(
        "staging/letters", "select left(last_name, 1) as letter from {{ ref('people_pii') }}"
    )
    (project.root / "dbt_project/models/datapool/gone.sql").unlink()
    (project.root / "dbt_project/models/datamarts/moved.sql").unlink()
    project.model("datapool/moved", config(export=True) + BY_REGION)
    project.write("dbt_project/seeds/sizes.csv", "region,size\nNorth,1\n")
    project.write(
        "dbt_project/tests/old_column.sql", "select * from {{ ref('relay') }} where no_such > 1"
    )
    for name, sql in {
        "datapool/sized": "select region, size from {{ ref('people') }} "
        "join {{ ref('sizes') }} using (region)",
        "datapool/copied": "select person_id, ssn from {{ ref('people_pii') }}",
        "datapool/side_door": "select * from datapool_pii.main.people",
        "datapool/unparsed": "select {{ ref('nothing') }}",
        "datamarts/keyed": "select email_hash, 9 as group_size from {{ ref('people') }}",
        "datamarts/rows": "select region, count(distinct gender) as group_size "
        "from {{ ref('people') }} group by region",
        "datamarts/raw": "select count(*) as group_size from {{ ref('people_pii') }}",
        "datamarts/by_gender": config(export=False) + BY_REGION.replace("region", "gender"),
    }.items():
        project.model(name, sql)


def land(project, day):
    header = "person_id region gender email phone ssn last_name badge nickname notes team remark"
    header += " colour desk visits fax_model salary income"
    rows = [
        [
            *(f"P{n}", "North", "FM"[n % 2], f"p{n}@example.com", f"415-555-01{n}0"),
            *(f"123-45-678{n}", f"Quist{'abcdefgh'[n]}", "blue", "Ace", "Fine", "red", "ok"),
            *("green", "front", 1, "X1", 40000, 100),
        ]
        for n in range(8)
    ]
    project.land("people", day, [header.split(), *rows])
    project.land("orders", day, [["order_id", "person_id", "total"], ["O1", "P1", "4.5"]])
    project.land("parcels", day, [["parcel_id", "person_id"], ["A1", "P1"]])


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    repository = tmp_path_factory.mktemp("repository")
    project = Project(repository / "data team" / "pipeline")
    write_main(project)
    commit(repository)
    land(project, MON)
    project.run()
    seen = SimpleNamespace(project=project, at_rest=plan_of(project, status=0))
    write_pull_request(project)
    git(repository, "checkout", "-q", "-b", "change")
    commit(repository)
    land(project, TUE)
    project.land("shops", TUE, "shelves\n3\n")
    seen.published = plan_of(project)
    seen.git_status = git(repository, "status", "--short")

    clone = tmp_path_factory.mktemp("clone")
    git(clone, "clone", "-q", repository, ".")
    result = cli("plan", "--against", "main", "--json", folder=clone / "data team/pipeline")
    assert result.status == 1, result.output
    seen.plan = json.loads(result.stdout)
    seen.written = git(clone, "status", "--short", "--ignored")
    project.run(status=1)
    seen.after_run = plan_of(project)
    return seen


EXPOSED = {
    "datapool.people.badge": "becomes readable (was FULL)",
    "datapool.people.phone_masked": "gets the weaker mask PARTIAL (was FULL)",
    "datapool.people.email_domain": "adds the mask DOMAIN to TOKEN",
    "datapool.people.nickname_masked": "in staging, gets the weaker mask PARTIAL (was FULL)",
    "datapool.people.notes": "SCRUB keeps `Mercedes`",
    "datapool.people.team": "becomes readable (the source's `remark`, which was not published)",
    "datapool.people.desk": "the scan now allows EMAIL",
    "datapool.people.salary_band": "gets finer tiers",
    "datapool.parcels": "`belongs_to: []` ends the search",
    "datapool.initials": "now reads `people_pii`",
    "datapool.initials.letter": "from the raw `people.last_name`",
    "datapool.copied": "now reads `people_pii`",
    "datapool.copied.ssn": "from the raw `people.ssn`",
    "datamarts.raw": "now reads `people_pii`",
    "datamarts.by_region": "`min_group_size` falls to 2 (was 5)",
    "datamarts.by_gender.gender": "newly shown in a mart",
    "export.moved": "is now made from `datapool.moved`",
    "export.people": "`k_anonymity` falls to 2 (was 3)",
    "export.people.gender": "no longer blanked",
    "export.people.salary_band": "no longer blanked",
    "export.people.income_band": "no longer blanked",
    **{f"export.orders.{c}": "newly exported" for c in ("order_id", "person_id", "total", "half")},
}


def test_it_lists_all_that_exposes_more_and_nothing_else(seen):
    found = said(seen.plan["exposes"])
    assert found.keys() == EXPOSED.keys()
    for place, words in EXPOSED.items():
        assert words in found[place]
    assert "loses the link from `person_id` to `people`" in found["datapool.parcels"]


def test_a_column_is_followed_through_steps_and_models_to_the_exports(seen):
    reaches = {change["column"]: set(change["reaches"]) for change in seen.plan["exposes"]}
    assert reaches["phone_masked"] == {
        *("datapool.calls", "datapool.relay", "export.calls", "export.people")
    }
    assert reaches["badge"] == {"export.people"}


def test_it_lists_what_is_dropped_added_or_retyped(seen):
    other = said(seen.plan["other"])
    assert "dropped" in other["datapool.people.fax_model"]
    assert "becomes `FLOAT` (was `INTEGER`)" in other["datapool.people.visits"]
    assert "no longer built" in other["datapool.gone"]
    assert "added" in other["datapool.people.ssn_hash"]
    assert "scale 2" in other["datapool.orders.total"]
    assert "datapool.unparsed" not in other
    assert "new table" in other["datapool.sized"]


def test_the_run_refuses_the_same_models_for_the_same_causes(seen):
    refused = {change["subject"]: change for change in seen.plan["refused"]}
    assert "datapool.after_stale" in refused["datapool.stale"]["reaches"]
    stopped = seen.project.rows(
        "select layer || '.' || table_name, details from datalake._ledger "
        f"where status in ('blocked', 'failed') and ingest_date = '{TUE}'"
    )
    assert "nothing" in refused.pop("unparsed")["detail"]
    assert refused.keys() == dict(stopped).keys()
    assert len(refused) == 8
    for table, details in stopped:
        messages = [check.get("message") for check in json.loads(details).get("checks", [])]
        if table not in ("datapool.copied", "datapool.relay", "datapool.shops"):
            assert refused[table]["detail"] in messages


def test_against_what_is_published_it_finds_the_same(seen):
    for part in ("exposes", "refused", "other"):
        assert said(seen.published[part]) == said(seen.plan[part])


def test_once_it_has_run_the_plan_and_the_warehouse_agree(seen):
    assert [seen.at_rest[part] for part in ("exposes", "refused", "other", "due")] == [[]] * 4
    refused = {change["subject"] for change in seen.after_run["refused"]}
    assert {change["subject"] for change in seen.after_run["exposes"]} <= refused
    assert not [c for c in seen.after_run["other"] if c["column"] and c["subject"] not in refused]


def test_it_says_which_days_are_due_and_why(seen):
    def due(plan):
        return {
            (d["table"], day): (d["input"], d["reason"]) for d in plan["due"] for day in d["days"]
        }

    days = due(seen.published)
    assert days["datalake.people", TUE] == (None, "it has a new delivery")
    assert days["datapool.people", TUE] == (None, "it has not been built yet")
    assert "its definition" in days["datapool_pii.orders", MON][1]
    assert days["export.people", MON] == ("datapool.people", "is due")
    assert ("datalake.parcels", MON) not in days
    assert due(seen.after_run)["datapool.stale", TUE] == (None, "its last attempt ended as blocked")


def test_it_writes_nothing_in_a_fresh_clone_and_nothing_for_git_elsewhere(seen):
    assert (seen.written, seen.git_status) == ("", "")


def test_what_users_wrote_stays_text_in_markdown(project):
    commit(project.root)
    wrong = [{"type": "EXPRESSION", "expression": '"```<b>"', "target": "more"}]
    project.entity("desks", field("<i>*desk*`", allow={"EMAIL": MARKUP}))
    project.entity("shops", field("shelves", enrichment_rules=wrong))
    html = MarkdownIt().render(project.cli("plan", "--against", "main", status=1).stdout)
    assert "<code>&lt;i&gt;*desk*`</code>" in html
    assert "<code>``` &lt;img src=x&gt; [a](b)\\n# *c* @team `</code>" in html
    assert "&quot;```&lt;b&gt;&quot;" in html.partition("<pre>")[2]
    assert not any(tag in html for tag in ("<img", "<a ", "<h1", "<em", "<i>", "<b>"))


def test_settings_and_overriding_macros_are_compared(project):
    project.entity("people", field("street_address"), "region")
    project.write("dbt_project/macros/own.sql", "{% macro cents(x) %}{{ x }} * 100{% endmacro %}")
    commit(project.root)
    project.write(".env", "PII_ASSETS_EXPORT_FORMAT=csv\n")
    assert "Nothing becomes more readable" in project.cli("plan", "--against", "main").stdout
    project.entity("people", field("street_address"), "region", retention={"published": 9})
    project.write("pii-assets.yml", "env: dev\nexports: sftp://me:secret@example.com/out\n")
    project.write(
        "dbt_project/macros/dialect.sql",
        "{% macro duckdb__current_timestamp() %}now(){% endmacro %}",
    )
    plan = plan_of(project, "--against", "main")
    found = said(plan["exposes"])
    assert "becomes readable (was FULL)" in found["datapool.people.street_address_masked"]
    assert "`exports` moves to `sftp://me@example.com/out`" in found["pii-assets.yml"]
    assert "duckdb__current_timestamp" in found["dbt_project"]
    assert "cents" not in found["dbt_project"]
    assert "`retention` has changed" in said(plan["other"])["dbt_project/entities/people.yml"]
    assert "secret" not in json.dumps(plan)


def test_a_value_that_is_no_longer_blanked_is_listed_under_any_name(project):
    def people(*fields, **keys):
        project.entity(
            "people", "person_id", *fields, primary_key=["person_id"], export=True, **keys
        )

    masks = ["TOKEN", "DOMAIN"]
    people("city", "gender", "country", field("email", mask=masks), k_anonymity=3)
    commit(project.root)
    people(
        field("location", path="city"),
        field("sex", path="gender"),
        field("country", path="Country"),
        field("contact", path="EMail", mask=masks),
        k_anonymity=3,
        quasi_identifiers=["sex", "country", "contact_domain"],
    )
    assert said(plan_of(project, "--against", "main")["exposes"]) == {
        "export.people.location": "no longer blanked by `k_anonymity` "
    }


def test_columns_that_differ_only_in_spelling_are_two_values(project):
    plain = field("ours", path="Ref")
    project.entity("cases", plain, field("theirs", path="ref", is_pii=True, mask="FULL"))
    commit(project.root)
    project.entity("cases", plain, field("theirs", path="ref"))
    assert list(said(plan_of(project, "--against", "main")["exposes"])) == ["datapool.cases.theirs"]


def test_a_project_that_is_missing_or_wrong_at_the_ref_is_all_new(tmp_path):
    commit(tmp_path)
    project = Project(tmp_path / "new")
    project.write("dbt_project/entities/people.yml", "entity_name: people\n")
    commit(tmp_path)
    project.entity("people", "email", connection="app", source_table="public.people")
    for ref, unchecked in (("HEAD~1", ""), ("HEAD", "entities/people.yml")):
        plan = plan_of(project, "--against", ref)
        assert list(said(plan["exposes"])) == ["datapool.people.email_hash"]
        assert unchecked in str(plan["unchecked"])
        assert bool(unchecked) == bool(plan["unchecked"])


def test_a_linked_folder_is_read_as_it_was_at_the_ref(tmp_path):
    project = Project(tmp_path / "pipeline")
    (tmp_path / "shared").mkdir()
    (project.root / "dbt_project/entities").rmdir()
    (project.root / "dbt_project/entities").symlink_to("../../shared")
    project.entity("people", field("email", mask="FULL"))
    commit(tmp_path)
    project.entity("people", field("email", mask="PARTIAL"))
    [change] = plan_of(project, "--against", "main")["exposes"]
    assert change["message"] == "gets the weaker mask PARTIAL (was FULL)"


def test_a_ref_that_cannot_be_had_is_a_clear_error(project, tmp_path):
    assert "needs a git repository" in project.cli("plan", "--against", "main", status=2).stderr
    commit(project.root)
    git(project.root, "checkout", "-q", "-b", "change")
    commit(project.root)
    git(tmp_path, "clone", "-q", "--depth", "1", project.root.as_uri(), "shallow")
    result = cli("plan", "--against", "main", folder=tmp_path / "shallow")
    assert result.status == 2
    assert "shallow clone has no commit main" in result.stderr
    assert "git fetch" in result.stderr


def test_folders_that_a_copy_would_lack_are_refused(project):
    commit(project.root)
    project.write("elsewhere/datapool/one.sql", "select 1 as one")
    with (project.root / "dbt_project/dbt_project.yml").open("a") as file:
        file.write("model-paths: [models, ../elsewhere]\n")
    assert "outside dbt_project/" in project.cli("plan", "--against", "main", status=2).stderr


def test_what_format_1_has_published_is_compared_too(project):
    restored(project, "format-1.tar.xz")
    file = project.root / "dbt_project/entities/people.yml"
    entity = yaml.safe_load(file.read_text())
    next(item for item in entity["fields"] if item["name"] == "email")["mask"] = "SHA256"
    file.write_text(yaml.safe_dump(entity))
    assert said(plan_of(project)["exposes"]) == {
        "datapool.people.email_hash": "gets the weaker mask SHA256 (was TOKEN) "
    }


PIVOT = """
    select person_id
    {% if execute %}{% for row in run_query('select distinct region from ' ~ ref('people')) %}
        , region = '{{ row[0] }}' as in_{{ row[0] }}
    {% endfor %}{% endif %}
    from {{ ref('people') }}
"""


def test_a_model_that_is_shaped_by_rows_is_not_called_refused(project):
    project.entity("people", "person_id", "region", "email", primary_key=["person_id"])
    commit(project.root)
    project.model("datapool/pivoted", PIVOT)
    project.model("datapool/northern", "select in_north from {{ ref('pivoted') }}")
    plan = plan_of(project, "--against", "main")
    assert plan["refused"] == []
    both = {"datapool.pivoted", "datapool.northern"}
    assert said(plan["unchecked"]).keys() == said(plan["exposes"]).keys() == both


def test_a_bigquery_project_is_planned_with_no_connection(project, monkeypatch):
    def settings(*readers):
        bigquery = {"projects": {"prod": "acme-prod"}, "location": "EU"}
        bigquery["readers"] = {"datapool_pii": readers}
        project.write("pii-assets.yml", json.dumps({"warehouse": "bigquery", "bigquery": bigquery}))

    def people(mask):
        rules = [{"type": "DATE_PARTS"}]
        fields = ("person_id", "region", "notes", field("joined DATE", enrichment_rules=rules))
        project.entity("people", *fields, field("email", mask=mask), primary_key=["person_id"])

    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: attempts.append(address))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: attempts.append(address))
    settings("group:privacy@example.com")
    people("FULL")
    project.write("dbt_project/seeds/sizes.csv", "region,size\nNorth,1\n")
    project.model("datamarts/by_region", BY_REGION)
    project.model(
        "datapool/contacts",
        "select email_masked as Contact, size, date_diff(ingest_date, joined, day) as days, AUDIT "
        "from {{ ref('people') }} join {{ ref('sizes') }} using (region)",
    )
    project.model(
        "datapool/by_hand",
        "select {{ mask_token('email') }} as token, {{ mask_scrub('notes') }} as clean, "
        "{{ mask_fake('email', 'EMAIL') }} as fake, {{ mask_domain('email') }} as domain "
        "from {{ ref('people_pii') }}",
    )
    commit(project.root)
    settings("group:privacy@example.com", "domain:example.com")
    people("PARTIAL")
    project.model("datapool/typo", "select regoin from {{ ref('people') }}")
    project.model("datamarts/sizeless", "select distinct region from {{ ref('people') }}")
    project.model("datapool/pivoted", PIVOT)
    plan = plan_of(project, "--against", "main")
    assert attempts == []
    exposes, refused = said(plan["exposes"]), said(plan["refused"])
    assert exposes.keys() == {"datapool.people.email_masked", "pii-assets.yml", "datapool.pivoted"}
    assert "`domain:example.com` may now read `datapool_pii`" in exposes["pii-assets.yml"]
    assert plan["exposes"][0]["reaches"] == ["datapool.contacts", "datapool.pivoted"]
    assert refused.keys() == {"datapool.typo", "datamarts.sizeless"}
    assert "regoin" in refused["datapool.typo"]
    assert list(said(plan["unchecked"])) == ["datapool.pivoted"]
