import pytest

from pii_assets.redaction import redact, redact_error, redact_path
from tests.macros.pii_cases import CLEAN, SCRUBBED

MISTYPED = {
    "4111111111111112": "[PAYMENT]",
    "4111 1111 1111 1112": "[PAYMENT]",
    "GB24ZZZZ40271355501929": "[ACCOUNT]",
    "DE39 9901 7455 0283 9100 47": "[ACCOUNT]",
}


def test_blanks_what_scrub_does() -> None:
    assert {text: redact(text) for text in SCRUBBED} == SCRUBBED


def test_blanks_mistyped_cards_and_accounts_too() -> None:
    assert {text: redact(text) for text in MISTYPED} == MISTYPED


def test_keeps_ordinary_text() -> None:
    texts = [text for text in CLEAN if text not in MISTYPED]
    assert [redact(text) for text in texts] == texts


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("in/Maria_Garcia.csv", "in/[NAME].csv"),
        ("payslip-maria.garcia-2026.csv", "payslip-[NAME]-2026.csv"),
        ("MariaGarciaPayslip.csv", "[NAME]Payslip.csv"),
        ("GARCIA, María.xlsx", "[NAME].xlsx"),
        ("maria/garcia.csv", "[NAME]/[NAME].csv"),
        ("cv_mkowalski.csv", "cv_[NAME].csv"),
        ("export for Dave/jsmith.csv", "export for [NAME]/[NAME].csv"),
        ("14_Alder_Road.csv", "[ADDRESS].csv"),
        ("john_brown/mary_white/tom_baker.csv", "[NAME]/[NAME]/[NAME].csv"),
        ("anna_cook/paul_green.csv", "[NAME]/[NAME].csv"),
        ("Mary J. Smith/a.csv", "[NAME]/a.csv"),
        ("Mary_Ann_Garcia_Lopez.csv", "[NAME].csv"),
        ("Jan_Kowalski 415-555-0134.csv", "[NAME] [PHONE].csv"),
    ],
)
def test_blanks_a_person_in_a_path(path, shown):
    assert redact_path(path) == shown
    assert redact_error(PermissionError(13, "Denied", path)) == f"{shown}: Denied."


def test_keeps_ordinary_paths():
    names = """customers_2026-01-04 jan_sales sales_mar max_price austin_sales dev_stock_list
        CustomerList orders(1) listings_stockholm 2026_sales_view"""
    paths = [f"landing/shop/2026-01-04/{name}.csv" for name in names.split()]
    assert list(map(redact_path, paths)) == paths
