"""The report, read in a browser and on paper. One project has had every kind of trouble."""

import os
import re
import shutil
import subprocess
from unittest import mock

import pytest

from pii_assets import build_definitions
from pii_assets.ledger.uses import Use
from tests.projects import MON, THU, TUE, WED, Project, field

MARKUP = "<img src=x onerror=alert(1)> & {{ 7 * 7 }}"
LONG = "customer_loyalty_programme_memberships_"
HEADER = "person_id,full_name,email,ssn,birth_date,city,memo,mobile\n"
ANN = "P-1,Oyelaran Tsvetkova,ann@corp.example,536-22-1807,1980-02-03,Leeds,,\n"
BOB = "P-2,Bo Lee,bob@corp.example,536-22-1808,1971-04-05,York,,\n"
CY = "P-3,Cy Marsh,cy@corp.example,536-22-1809,1971-06-07,York,,\n"
TIME = r"20\d\d-\d\d-\d\d \d\d:\d\d:\d\d"


def people(project, ssn_mask, **keys):
    project.entity(
        "people", field("person_id", mask="TOKEN"), "full_name",
        field("email", description="Where invoices go"), field("ssn", mask=ssn_mask),
        "birth_date DATE", field("city", is_pii=False, reason=MARKUP),
        field("memo", allow={"IP": "our own servers"}), primary_key=["person_id"], export=True,
        description="Everybody who has an account.", owner="crm-team",
        purpose="Billing and support", lawful_basis="contract", **keys,
    )  # fmt: skip


def troubled(project):
    people(project, "PARTIAL")
    project.entity("parcels", "person_id", "depot", export=True)
    project.entity("invoices", "person_id", "total INTEGER", legal_hold="Kept ten years, by law.")
    project.entity("staff", "staff_no", "first_name", primary_key=["staff_no"])
    project.entity("shifts", "staff_no", "hours INTEGER")
    project.model(
        "datapool/rota", "{{ config(meta={'export': true}) }} select * from {{ ref('shifts') }}"
    )
    project.land("staff", MON, "staff_no,first_name\nS-1,Una\n")
    project.land("shifts", MON, "staff_no,hours\nS-1,8\n")
    for name in ("north", "south"):
        project.entity(LONG + name, "email")
        project.land(LONG + name, MON, "email\nzed@corp.example\n")
    project.model("datapool/bills", "select person_id_hash, total from {{ ref('invoices') }}")
    project.land(LONG + "south", TUE, "other\n1\n")
    project.land("people", MON, HEADER + ANN + BOB + CY, "Kowalski.csv")
    project.land("invoices", MON, "person_id,total\nP-1,5\nP-1,6\nP-2,7\n")
    project.land("parcels", TUE, "person_id,depot\nP-2,Great Yarmouth\nP-3,Little Snoring\n")
    project.land("people", WED, HEADER + BOB.replace(",,", ",call 415-555-0134,"))
    project.land("people", THU, "person_id\nP-1\n")
    project.run(status=1)
    # The people of that day arrive, and show that the depots were their names.
    named = BOB.replace("Bo Lee", "Great Yarmouth") + CY.replace("Cy Marsh", "Little Snoring")
    project.land("people", TUE, HEADER + named)
    project.land("people", THU, HEADER + ANN + BOB + CY)
    project.run(status=1)
    project.cli("erase", "email", "ann@corp.example", "--yes", "--reference", "DSR-1")
    project.cli("erase", "email", "ann@corp.example", "--yes", "--lift", "--reference", "DSR-2")
    answer = project.root.parent / "answer.json"
    project.cli("access", "email", "cy@corp.example", "--out", answer, "--reference", "DSR-3")
    project.cli("query", "select 1", "--pii")
    (project.root / f"dbt_project/entities/{LONG}south.yml").unlink()
    people(project, "DROP", retention={"landing": 1})


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reported") / "my project")
    troubled(project)
    assert project.cli("report").stdout.strip() == str(project.root / "report.html")
    (project.root / "report.html").rename(project.root / "prod.html")
    project.run("--select", "people", "--date", MON, status=None, PII_ASSETS_ENV="dev")
    project.cli("erase", "email", "no@corp.example", "--yes", "--reference", "DSR-4")
    project.cli("report")  # the erasure has applied the edit to ssn
    (project.root / "report.html").rename(project.root / "later.html")
    project.cli("report", PII_ASSETS_ENV="dev")
    return project


@pytest.fixture(scope="module")
def page(reported):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    from playwright.sync_api import sync_playwright

    offline = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, args=offline).new_page()
        page.requests = []
        page.on("request", lambda request: page.requests.append(request.url))
        page.goto((reported.root / "prod.html").as_uri())
        yield page


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def the(page, selector, start):
    [text] = [text for text in texts(page, selector) if text.startswith(start)]
    return text


def test_the_dagster_job_reports_on_a_project_that_never_ran(project):
    with mock.patch.dict(os.environ, project.env):
        build_definitions(project.root).resolve_job_def("write_report").execute_in_process()
    assert "Nothing has been run yet" in (project.root / "report.html").read_text()


def test_no_personal_value_and_no_markup(reported, page):
    html = (reported.root / "prod.html").read_text()
    hidden = ("corp.example", "Kowalski", "Yarmouth", "415-555", "mobile", "<img", "<script")
    assert [value for value in hidden if value in html] == [] and len(page.requests) == 1
    assert f"people.city Declared not personal {MARKUP}" in texts(page, "#exceptions tr")


def test_the_top_gives_a_verdict_and_a_line_for_each_trouble(page):
    assert texts(page, "#verdict > p")[0].startswith("Not in order.")
    concerns = " | ".join(texts(page, ".concern"))
    for expected in (
        f"2 days stopped by a check .*people .datapool.: {WED}",
        f"4 days kept past retention people .landing.: {MON} to {THU}",
        "people.ssn is still published masked as PARTIAL. The project now has it left out.",
        f"1 leftover {LONG}south is still stored",
        "days published with a warning .*people who stand out",
        "1 undeclared column people has 1, .* phone numbers",
        "1 leak on record",
    ):
        assert re.search(expected, concerns), (expected, concerns)


def test_it_describes_what_is_stored_and_not_the_files(page):
    ssn = the(page, "#fields tr", "ssn")
    assert "ssn_masked PARTIAL" in ssn and ssn.endswith("people")
    assert the(page, ".flow tr", f"{LONG}south leftover Raw 2 files 2 days Raw 2 rows")
    assert "Email addresses" in the(page, "#processing article", f"{LONG}south")


def test_rows_that_only_link_to_people_are_personal_and_their_exports_are_named(page):
    assert the(page, ".flow tr", "shifts").endswith("Linked 1 row 1 day Linked 1 row 1 day")
    assert "hours (exported in rota)" in the(page, "#fields article", "shifts")


def test_a_leak_and_a_block_read_differently(page):
    [leak] = texts(page, ".taken-back")
    assert f"parcels (datapool), {TUE} The column depot held names in 2 cells." in leak
    since, until, found = re.findall(TIME, leak)
    assert since < found <= until and "was published from" in leak and "also exported" in leak
    block = the(page, "#blocks tr", f"people (datapool) {WED}")
    assert "memo held phone numbers in 1 cell. Nothing of this version was published." in block
    assert re.search(TIME, block)[0] < found and block.endswith("Still blocked.")
    mended = the(page, "#blocks tr", f"people (restricted) {THU}")
    assert "A declared field did not arrive." in mended and "later version passed" in mended
    assert "parcels" not in page.inner_text("#blocks")
    assert the(page, "#blocks tr", LONG + "south").endswith("no longer has this table.")


def test_masks_fields_and_terms_are_explained(page):
    assert "************1111 The last four" in the(page, "#masks tr", "PARTIAL")
    assert the(page, "#fields tr", "email Where invoices go email addresses")
    assert the(page, ".terms div", "Quarantine A restricted copy")
    assert the(page, "#singling-out tr", f"people (datapool) {THU}").endswith("2 people 0 2")
    links = page.eval_on_selector_all("a", "links => links.map(link => link.hash)")
    assert [link for link in set(links) if not page.locator(link).count()] == []


def test_receipts_are_true(page):
    receipt = the(page, ".receipt", "Erase 1 value of email (reference DSR-1) lifted")
    assert re.search(f"Lifted for 1 value at {TIME}", receipt)
    assert "Kept: 2 rows of datapool.bills, made from invoices" in receipt
    assert "people (exports) 2 2 days made again" in receipt
    assert "lifted" not in the(page, ".receipt", "Lift 1 value of email (reference DSR-2)")
    query, access = texts(page, "#uses tbody tr")
    assert access.endswith("DSR-3") and f"{Use(command='access').login} Made a query" in query


def test_an_access_request_finds_the_persons_row_in_a_quarantine(reported):
    answer = (reported.root.parent / "answer.json").read_text()
    assert "_quarantine_datapool_parcels" in answer and "Yarmouth" not in answer


def test_the_record_of_processing(page):
    entry = the(page, "#processing article", "people")
    assert "Owner crm-team Purpose Billing and support Lawful basis contract" in entry
    assert "social security numbers" in entry and "1 day 4 days overdue" in entry
    assert f"Datapool analysts {MON} to {TUE}, {THU} no limit" in entry
    assert the(page, "#processing article", "invoices").endswith("Also used in: bills (datapool).")


def test_on_paper_nothing_is_lost(page, tmp_path):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext on PATH")
    page.pdf(path=tmp_path / "report.pdf", prefer_css_page_size=True)
    command = ["pdftotext", "-raw", tmp_path / "report.pdf", "-"]
    paper = "".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    assert [word for word in page.inner_text("body").split() if word not in paper] == []
    assert "Inexports" in paper and f"{LONG}north" in paper and f"{LONG}south" in paper
    assert texts(page, ".axis span")[0] == MON


@pytest.mark.parametrize("width", [360, 900, 1400])
def test_it_fits_the_window(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_column_that_an_edit_took_back_is_on_record(reported, page):
    page.goto((reported.root / "later.html").as_uri())
    taken = the(page, ".taken-back", f"Taken back people (datapool), {MON}")
    assert "what it showed in ssn_masked. This was published from" in taken
    assert the(page, "#fields tr", "ssn").endswith("left out none none")


def test_dev_shows_no_export_that_it_lacks_nor_an_erasure_as_done(reported, page):
    page.goto((reported.root / "report.html").as_uri())
    assert the(page, ".flow tr", "people").endswith("Not written: it would be readable")
    assert the(page, "#fields tr", "full_name").endswith("none")
    assert "reference DSR-4" in the(page, ".concern", "1 request not carried out")
