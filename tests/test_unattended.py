"""`dagster dev` itself: the real daemon, a local webhook and a real browser."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.projects import MON, THU, TUE, WED, field
from tests.servers import DagsterDev, Webhook, eventually

OF_DAY = """
query($key: AssetKeyInput!, $day: String!) {
  assetNodeOrError(assetKey: $key) { ... on AssetNode { staleStatus(partition: $day) } }
}"""
FOLLOWER = f"""
@dg.asset(
    deps=[["datapool", "people"]],
    partitions_def=dg.DailyPartitionsDefinition(start_date="{MON}", end_offset=1),
    automation_condition=dg.AutomationCondition.eager(),
)
def follower(context: dg.AssetExecutionContext):
    Path(__file__).with_name("followed").write_text(context.partition_key)

follow = dg.AutomationConditionSensorDefinition(
    "follow",
    target=[follower],
    default_status=dg.DefaultSensorStatus.RUNNING,
    minimum_interval_seconds=3,
)
defs = dg.Definitions.merge(defs, dg.Definitions([follower], sensors=[follow]))
"""
EVALUATIONS = """{
  assetConditionEvaluationRecordsOrError(assetKey: {path: ["follower"]}, limit: 1) {
    ... on AssetConditionEvaluationRecords { records { id } }
  }
}"""
GOOD = "id,email,remark\n1,a@example.com,fine\n"
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def dev(shared_project):
    project, webhook = shared_project, Webhook()
    project.env |= {"PII_ASSETS_ALERTS": webhook.url, "PII_ASSETS_SETTLE_SECONDS": "3"}
    project.write("pii-assets.yml", f"schedule: 0 0 29 2 *\nfirst_day: {MON}\n")
    project.entity("people", "id", "email", "remark", export=True)
    with webhook.listening(), DagsterDev(project).running() as server:
        server.webhook = webhook
        yield server


@pytest.fixture(scope="module")
def page(dev):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 900}, base_url=dev.url)
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(dev.url), lambda route: route.abort())
        page.add_init_script("localStorage.setItem('communityNux', '1')")
        yield page


def runs_after(dev, count):
    """The runs beyond the first `count`, newest first, once there are some and all have ended."""

    def ended():
        runs = dev.runs()
        is_idle = all(run["status"] in ("SUCCESS", "FAILURE") for run in runs)
        return is_idle and runs[: len(runs) - count]

    return eventually(ended)


def staleness(dev, layer, day):
    node = dev.graphql(OF_DAY, key={"path": [layer, "people"]}, day=day)["assetNodeOrError"]
    return node["staleStatus"]


def test_the_sensor_publishes_a_good_day_after_a_bad_one_and_tells_once(dev):
    project = dev.project
    project.land("people", MON, "id,email,remark\n1,a@example.com,call 415-555-0134\n")
    project.land("people", TUE, GOOD)
    eventually(project.export("people", TUE).exists)
    run = runs_after(dev, 0)[0]
    assert (run["jobName"], run["status"]) == ("update_tables", "FAILURE")
    assert {"key": "dagster/asset_partition_range_start", "value": MON} in run["tags"]
    assert not project.export("people", MON).exists()
    assert dev.webhook.count(f"people {MON}: validate_no_pii_in_export blocked: PHONE") == 1
    assert project.files_holding("555-0134") == []


def test_the_bad_day_shows_as_failed_with_its_reason(dev, page):
    for asset, reason in (
        ("datapool/people", "validate_no_pii_in_export blocked: PHONE in 1 cell"),
        ("export/people", "held: datapool.people is not published for that day"),
    ):
        page.goto(f"/assets/{asset}?view=partitions&partition={MON}")
        expect(page.get_by_text("Failed (1)")).to_be_visible()
        page.get_by_role("button", name="View all historical events").click()
        page.get_by_role("dialog").get_by_text(MON, exact=True).click()
        expect(page.get_by_text(reason).first).to_be_visible()
    page.goto("/assets/datapool/people")
    for automation in ("landed_files", "At 12:00 AM UTC"):
        expect(page.get_by_text(automation).first).to_be_visible()
    # Tuesday's green scan does not paint over Monday's red one.
    page.goto("/assets/datapool/people?view=checks")
    page.get_by_text("validate_no_pii_in_export").first.click()
    expect(page.get_by_text(re.compile("failed", re.I)).first).to_be_visible()


def test_a_new_mask_makes_days_stale_until_the_sensor_has_built_them(dev):
    before = len(dev.runs())
    assert staleness(dev, "datapool", TUE) == "FRESH"
    with dev.sensor_stopped("landed_files"):
        dev.project.entity("people", "id", "email", field("remark", mask="SCRUB"), export=True)
        dev.reload()
        assert staleness(dev, "datapool", TUE) == "STALE"
    assert [run["status"] for run in runs_after(dev, before)] == ["SUCCESS"]
    for layer in ("datalake", "datapool_pii", "datapool", "export"):
        assert [staleness(dev, layer, day) for day in (MON, TUE)] == ["FRESH", "FRESH"]
    assert dev.project.manifest("people", MON)["rows"] == 1


def test_materializing_all_partitions_is_one_run_that_exports_only_deliveries(dev, page):
    before = len(dev.runs())
    page.goto("/asset-groups")
    page.get_by_role("button", name="Materialize all").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="All", exact=True).click()
    dialog.get_by_role("button", name="Launch").click()
    expect(dialog).to_be_hidden()
    eventually(lambda: "__ASSET_JOB" in [run["jobName"] for run in dev.runs()[:-before]])
    assert {run["status"] for run in runs_after(dev, before)} == {"SUCCESS"}
    exports = dev.project.export("people", MON).parent
    assert sorted(day.name for day in exports.glob("2*")) == [MON, TUE]
    page.goto("/assets/export/people?view=partitions")
    expect(page.get_by_text("Materialized (2)")).to_be_visible()


def test_a_backfill_that_dies_on_a_typo_is_told_and_mending_it_runs_what_is_due(dev):
    project, before = dev.project, len(dev.runs())
    project.write("dbt_project/entities/shops.yml", "fields: [")
    project.land("people", WED, GOOD)
    dev.backfill([TUE, WED], [{"path": ["datalake", "people"]}])
    eventually(lambda: dev.webhook.count("failed. See its log in Dagster"))
    eventually(lambda: dev.webhook.count("No run can start: dbt_project/entities/shops.yml"))

    # The new entity is built too, though the definitions have not been reloaded.
    project.land("shops", THU, "shop\nnorth\n")
    project.entity("shops", "shop", export=True)
    eventually(project.export("people", WED).exists)
    eventually(project.export("shops", THU).exists)
    statuses = [run["status"] for run in runs_after(dev, before)]
    assert statuses[-1] == "FAILURE"
    assert set(statuses[:-1]) == {"SUCCESS"}


def test_an_eager_asset_follows_todays_delivery(dev):
    project, today = dev.project, str(datetime.now(UTC).date())
    project.write("definitions.py", (project.root / "definitions.py").read_text() + FOLLOWER)
    dev.reload()
    # Its first evaluation only notes how things stand.
    eventually(
        lambda: dev.graphql(EVALUATIONS)["assetConditionEvaluationRecordsOrError"]["records"]
    )
    followed = project.root / "followed"
    assert not followed.exists()
    project.land("people", today, GOOD)
    assert eventually(lambda: followed.exists() and followed.read_text()) == today
    runs_after(dev, 0)


def test_a_page_shows_sql_file_lineage_and_where_the_export_is(dev, page):
    for asset, texts in {
        "datapool/people": (
            "Generated from the entity people",
            "dbt_project/entities/people.yml",
            "in editor",
            "datapool_pii.people.email",
            "dropped_fields",
            "dagster/partition_row_count",
        ),
        "export/people": ("datapool.people.email_hash", "exports/prod/people/2"),
    }.items():
        page.goto(f"/assets/{asset}")
        for text in texts:
            expect(page.get_by_text(text).first).to_be_attached()


def test_erase_from_the_launchpad_says_that_nobody_matched(dev, page):
    dev.project.write("leavers.txt", "a@exmaple.com\n")
    page.goto("/locations/pii_assets/jobs/erase/playground")
    editor = page.locator(".CodeMirror").first
    expect(editor).to_contain_text("values_file: ''")
    filled = editor.evaluate("it => it.CodeMirror.getValue()")
    filled = filled.replace("field: ''", "field: email").replace("''", "leavers.txt")
    editor.evaluate("(it, text) => it.CodeMirror.setValue(text)", filled)
    page.wait_for_function("() => JSON.stringify(localStorage).includes('leavers.txt')")
    page.get_by_role("button", name="Launch Run").click()
    expect(page.get_by_text("Failure", exact=True).first).to_be_visible()
    page.goto("/assets/privacy/erasure_receipts")
    expect(page.get_by_text("NOBODY WAS FOUND for 1 value").first).to_be_visible()


def test_the_reports_verdict_is_on_its_page(dev, page):
    before = len(dev.runs())
    page.goto("/assets/privacy/report")
    page.get_by_role("button", name="Materialize").first.click()
    # The page's requests go on only while Playwright waits.
    eventually(lambda: page.wait_for_timeout(500) or len(dev.runs()) > before)
    assert [run["status"] for run in runs_after(dev, before)] == ["SUCCESS"]
    page.reload()
    for text in (re.compile("^(In order|Nothing has been run)"), "people.email"):
        expect(page.get_by_text(text).first).to_be_visible()
