"""`dagster dev` itself: the real daemon, a local webhook and a real browser."""

import re
import shutil
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.projects import MON, THU, TUE, WED
from tests.servers import DagsterDev, Webhook, eventually

BACKFILL = """
mutation($days: [String!], $assets: [AssetKeyInput!]) {
  launchPartitionBackfill(backfillParams: {partitionNames: $days, assetSelection: $assets}) {
    __typename
  }
}"""


@pytest.fixture(scope="module")
def dev(shared_project):
    project, webhook = shared_project, Webhook()
    project.env |= {"PII_ASSETS_ALERTS": webhook.url, "PII_ASSETS_SETTLE_SECONDS": "2"}
    project.write("pii-assets.yml", "schedule: 0 0 29 2 *\n")
    project.entity("people", "id", "email", "remark", export=True)
    with webhook.listening(), DagsterDev(project).running() as server:
        server.webhook = webhook
        yield server


def idle(dev):
    runs = dev.runs()
    return all(run["status"] in ("SUCCESS", "FAILURE") for run in runs) and runs


def test_dropped_files_reach_the_export_and_a_leak_is_told_once(dev):
    project = dev.project
    project.land("people", MON, "id,email,remark\n1,a@example.com,call 415-555-0134\n")
    project.land("people", TUE, "id,email,remark\n1,a@example.com,fine\n")
    eventually(project.export("people", TUE).exists)
    eventually(lambda: dev.webhook.bodies and idle(dev))
    assert project.manifest("people", TUE)["rows"] == 1
    assert not project.export("people", MON).exists()
    assert (
        dev.webhook.count(f"datapool.people {MON}: validate_no_pii_in_export blocked: PHONE") == 1
    )
    assert project.files_holding("555-0134") == []


def test_a_backfill_of_a_range_is_one_run(dev):
    before = len(dev.runs())
    assets = [
        node["assetKey"]
        for node in dev.graphql("{ assetNodes { assetKey { path } } }")["assetNodes"]
    ]
    dev.graphql(BACKFILL, days=[TUE, WED, THU], assets=assets)
    runs = eventually(lambda: len(dev.runs()) > before and idle(dev))
    assert [run["status"] for run in runs[:-before]] == ["SUCCESS"]
    assert dev.project.manifest("people", THU)["run_id"] == runs[0]["id"]
    assert dev.webhook.count("file_arrived warns") == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_partition_is_materialized_from_the_browser(dev):
    before, today = len(dev.runs()), str(datetime.now(UTC).date())
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(dev.url), lambda route: route.abort())
        page.add_init_script("localStorage.setItem('communityNux', '1')")
        page.goto(f"{dev.url}/asset-groups")
        for layer in ("datalake", "datapool_pii", "datapool", "export"):
            expect(page.get_by_text(layer, exact=True).first).to_be_visible(timeout=120_000)
        page.get_by_role("button", name="Materialize all").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_role("button", name="Latest").click()
        dialog.get_by_role("button", name="Launch").click()
        expect(dialog).to_be_hidden(timeout=120_000)
        runs = eventually(lambda: len(dev.runs()) > before and idle(dev))
        page.goto(f"{dev.url}/assets/datapool/people?view=checks")
        expect(page.get_by_text("Succeeded", exact=True)).to_have_count(1, timeout=60_000)
        # Today's green scan does not paint over Monday's red one.
        page.get_by_text("validate_no_pii_in_export").first.click()
        expect(page.get_by_text(re.compile("failed", re.I)).first).to_be_visible(timeout=30_000)
    assert runs[0]["status"] == "SUCCESS"
    assert dev.project.manifest("people", today)["run_id"] == runs[0]["id"]


def test_a_run_that_dies_is_told_too(dev):
    dev.project.write("dbt_project/entities/broken.yml", "fields: [")
    dev.project.land("people", WED, "id,email,remark\n2,b@example.com,fine\n")
    eventually(lambda: dev.webhook.count("failed. See its log in Dagster"))
    assert dev.webhook.count("validate_no_pii_in_export blocked") == 1
