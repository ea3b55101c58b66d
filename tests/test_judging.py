"""What `scan`, and so `add`, makes of the columns in a table of people."""

import base64
import json

import pytest

from pii_assets.discovery.findings import scan_file
from tests.test_scan_command import BIRTHS, EMAILS, NAMES, table

STAMPS = [f"2026-03-0{day} 10:15:00" for day in range(1, 6)]
ODD_WORDS = ["zorblat", "qwerk", "vrkt", "plokk", "xylo"]
LONG_CODES = ["K4081720", "K9381755", "K1181203", "K7721904", "K5510387"]
REVIEW = "review"


def outcomes(file):
    """By column: its kind, REVIEW, or why it is readable."""
    return {
        c.name: c.verdict.kind or (REVIEW if c.mask else c.verdict.evidence)
        for c in scan_file(file).columns
    }


def lines(folder, records):
    (folder / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder / "a.jsonl"


def check(folder, cases):
    columns = {"email": EMAILS} | {name: values for name, (values, _) in cases.items()}
    expected = {"email": "EMAIL"} | {name: outcome for name, (_, outcome) in cases.items()}
    assert outcomes(table(folder, columns)) == expected


def test_a_column_is_readable_only_for_a_reason(tmp_path):
    cases = {
        "opted": (["yes", "no", "no", "N/A", "yes"], "a flag"),
        "score": (["1.5", "20", "-3", "1,200", "14%"], "a measure"),
        "invoice_no": (LONG_CODES, "a key"),
        "Rechnungsnummer": (LONG_CODES, "a key"),
        "parent": ([f"cus_9s6XKzkNRiz8i{n}" for n in range(5)], "a key"),
        "zq": (["blorp", "blorp", "snark", "snark", "blorp"], "a category"),
        "lead_source": (["ads", "fair", "seo", "tv", "radio"], "a category"),
        "zr": (["Peru", "New Zealand", "Norway", "Ghana", "Japan"], "a category"),
        "facility_name": ([f"{word} Clinic" for word in ODD_WORDS], "a category"),
        "seen": (STAMPS, "an event's date"),
        "client": ([f"Mozilla/5.0 (X11) Firefox/12{n}.0" for n in range(5)], "user agents"),
        "handle": (ODD_WORDS, REVIEW),
        "venue_type": (["hall", "hall", "barn", "barn", "493 Washington Ave, Albany"], REVIEW),
        "assigned_by": (["zorblat", "zorblat", "qwerk", "qwerk", "qwerk"], REVIEW),
        "policy_no": (LONG_CODES, REVIEW),
        "extra": (["40817201", "93817552", "11812033", "77219044", "55103875"], REVIEW),
        "col9": ([f"2019-0{n}-11" for n in range(1, 6)], REVIEW),
        "profile": ([f"https://example.com/{word}" for word in ODD_WORDS], REVIEW),
        "unused": ([""] * 5, REVIEW),
        "cancelled_at": ([""] * 5, "an event's date"),
    }
    check(tmp_path, cases)


def test_beside_a_persons_key_an_empty_column_or_one_named_for_someone_is_masked(tmp_path):
    columns = {
        "user_id": list("12345"),
        "owner_display_name": [""] * 5,
        "last_editor_display_name": ODD_WORDS,
        "unused": [""] * 5,
    }
    assert list(outcomes(table(tmp_path, columns)).values()) == ["a key", REVIEW, REVIEW, REVIEW]


def test_a_table_of_things_needs_no_reasons(tmp_path):
    assert set(outcomes(table(tmp_path, {"handle": ODD_WORDS, "no": LONG_CODES})).values()) == {""}


@pytest.mark.parametrize(
    "record", ["MSH|^~\\&|LAB\rPID|1||77||Zorblat^Qwerk", "BEGIN:VCARD\nN:Zorblat;Qwerk\nEND:VCARD"]
)
def test_a_cell_that_holds_a_persons_whole_record_is_pii_in_any_table(tmp_path, record):
    assert outcomes(lines(tmp_path, [{"queued": record}])) == {"queued": "PII"}


def test_values_that_repeat_only_with_their_person_are_no_category(tmp_path):
    columns = {"email": EMAILS * 4, "handle": ODD_WORDS * 4, "zq": ["blorp", "snark"] * 10}
    assert list(outcomes(table(tmp_path, columns)).values()) == ["EMAIL", REVIEW, "a category"]


def test_a_telling_word_counts_anywhere_if_the_values_fit(tmp_path):
    cases = {
        "In which year and month were you born, exactly?": (BIRTHS, "DOB"),
        "Phone (where we can leave a message)": ([f"555010{n}" for n in range(5)], "PHONE"),
        "passport_scan_ref": (LONG_CODES, "ID"),
        "SalaryBeforeRaise": (["51000", "62000", "48000", "90500", "71000"], "FINANCIAL"),
        "ethnicity_code": ("12312", "SENSITIVE"),
        "Are you pregnant?": ("YNNNY", "SENSITIVE"),
        "reset_token": (LONG_CODES, "SENSITIVE"),
        "city_of_birth": (["Lyon", "Graz", "Cork", "Bern", "Oslo"], "ADDRESS"),
        "month_of_birth": ("37214", "DOB"),
        "phone_model": (["A52", "Pixel 8", "A52", "S21", "XR"], "a category"),
        "phone_calls": ("37204", "a measure"),
        "password_changed_at": (STAMPS, "an event's date"),
        "password_expired": ("YNNNY", "a flag"),
        "address_id": (["50021", "50022", "50023", "50024", "50025"], "a key"),
        "birth_year": (["1961", "1975", "1988", "1994", "1957"], "a measure"),
    }
    check(tmp_path, cases)


def test_special_categories_and_positions_are_known_by_their_values(tmp_path):
    cases = {
        "q1": (["White", "Asian", "Black", "White", "Other"], "SENSITIVE"),
        "q2": (["Catholic", "None", "Muslim", "Hindu", "None"], "SENSITIVE"),
        "cause_text": (["Asthma", "Acute bronchitis", "Flu", "Asthma", "Gout"], "SENSITIVE"),
        "cause_code": ("12314", "SENSITIVE"),
        "y": ([f"48.1371{n}" for n in range(5)], "ADDRESS"),
        "x": ([f"11.5754{n}" for n in range(5)], "ADDRESS"),
        "paint": (["White", "Black", "White", "Black", "White"], "a category"),
        "spot": ([f"POINT(11.575{n} 48.137{n})" for n in range(5)], "ADDRESS"),
        "cuisine": (["Asian", "Greek", "Greek", "Asian", "Greek"], "a category"),
        "p1": ([f"0.8371{n}" for n in range(5)], "a measure"),
        "p2": ([f"0.1754{n}" for n in range(5)], "a measure"),
    }
    check(tmp_path, cases)


def test_flags_counts_and_order_names_belie_their_headers(tmp_path):
    cases = {
        "verified_email": (["true"] * 5, "it holds only yes and no"),
        "opened_email": ("37204", "it holds only figures"),
        "name": ([f"SO-104{n}" for n in range(5)], "it holds serial numbers"),
        "allow_comments": (["true", "false"] * 2 + ["true"], "a flag"),
    }
    check(tmp_path, cases)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda value: {"$date": {"$numberLong": value}},
        lambda value: {"N": value},
        lambda value: {"integerValue": value},
    ],
)
def test_type_wrappers_hide_no_name(tmp_path, wrap):
    file = lines(tmp_path, [{"dob": wrap("326160000000"), "visits": wrap("3")}])
    assert list(outcomes(file).values()) == ["DOB", "a measure"]


def test_pairs_are_judged_by_their_names(tmp_path):
    pairs = {"user_id": "11223", "meta_key": ["dob", "plan"] * 2 + ["plan"], "meta_value": "12121"}
    assert list(outcomes(table(tmp_path, pairs)).values()) == ["a key", "the names of pairs", "PII"]
    harmless = pairs | {"meta_key": ["size", "plan"] * 2 + ["plan"]}
    assert outcomes(table(tmp_path, harmless))["meta_value"] == "a measure"
    channels = {"user_id": "1234", "type": ["email", "phone"] * 2, "value": ["1.5", "9"] * 2}
    assert outcomes(table(tmp_path, channels))["value"] == "a measure"
    assert outcomes(table(tmp_path, {"name": NAMES, "value": "12345"}))["name"] == "NAME"


@pytest.mark.parametrize(
    "pack",
    [
        json.dumps,
        repr,
        lambda content: json.dumps({"body": json.dumps(content)}),
        lambda content: base64.b64encode(json.dumps(content).encode()).decode(),
    ],
)
def test_packed_text_is_judged_by_what_is_in_it(tmp_path, pack):
    plain = [pack({"size": n, "state": "open"}) for n in range(1000)]
    columns = {"item": plain, "data": [*plain[1:], pack({"size": 1, "surname": "Zorblat"})]}
    if pack is not json.dumps:  # only plain JSON is searched for rare keys
        columns = {name: values[-5:] for name, values in columns.items()}
    file = table(tmp_path, columns)
    assert outcomes(file) == {"item": "JSON of harmless values", "data": "NAME"}
    assert [column.mask for column in scan_file(file).columns] == [None, "REDACTED"]


def test_base64_prose_is_free_text(tmp_path):
    texts = [f"{name} asked us to call back after the operation." for name in NAMES]
    file = table(tmp_path, {"blob": [base64.b64encode(text.encode()).decode() for text in texts]})
    assert outcomes(file) == {"blob": "PII"}


@pytest.mark.parametrize(
    "key", ["{0:08x}-{0:04}".format, lambda n: chr(97 + n % 26) * (1 + n // 26)]
)
def test_an_object_keyed_by_data_is_one_column(tmp_path, key):
    records = [
        {"seats": {key(n): {"row": 1}}, "guests": {key(n): {"surname": "Zorblat"}}}
        for n in range(60)
    ]
    masks = {column.name: column.mask for column in scan_file(lines(tmp_path, records)).columns}
    assert list(masks) == ["seats", "guests"] and masks["guests"] == "REDACTED"


def test_an_object_may_have_more_ids_than_a_file_may_have_columns(tmp_path):
    records = [{"seats": {f"k{n:06}": {"row": 1, "deck": 2}}, "n": n} for n in range(3000)]
    assert sorted(outcomes(lines(tmp_path, records))) == ["n", "seats"]


def test_numbered_keys_stay_columns(tmp_path):
    file = lines(tmp_path, [{"marks": {f"q{n}": n for n in range(60)}}])
    assert len(outcomes(file)) == 60


def test_phones_with_a_country_code_and_no_plus_are_found(tmp_path):
    numbers = ["14152345678", "447911123456", "4915112345678", "14156726149", "33612345678"]
    assert outcomes(table(tmp_path, {"to": numbers, "c1": numbers})) == {
        "to": "PHONE",
        "c1": "PHONE",
    }


def test_the_parts_of_a_picture_and_of_a_document_are_not_readable(tmp_path):
    record = {"email": EMAILS[0], "id": {"value": "756.4218.2233.08"}}
    record["picture"] = {"medium": "https://example.com/med/7.jpg"}
    found = outcomes(lines(tmp_path, [record]))
    assert (found["id.value"], found["picture.medium"]) == (REVIEW, "PII")


def test_old_dates_beside_a_birth_date_are_not_a_second_one(tmp_path):
    check(tmp_path, {"birth_date": (BIRTHS, "DOB"), "final_game": (BIRTHS[::-1], REVIEW)})
