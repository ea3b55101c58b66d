"""SCRUB in a run: anybody's name and address, a birth date, and the values of the row's owner."""

import pytest

from tests.projects import MON, TUE, field

HIDDEN = {
    "Left it with Dariusz Nowicki at 14 Alder Road": "Left it with [NAME] [NAME] at [ADDRESS]",
    "spoke to priya raman about the refund": "spoke to [NAME] [NAME] about the refund",
    "PARCEL SIGNED FOR BY OKONKWO": "PARCEL SIGNED FOR BY [NAME]",
    "Thanks, Jean-Luc O'Neil": "Thanks, [NAME] [NAME]",
    "uploaded maria_garcia.pdf": "uploaded [NAME]_[NAME].pdf",
    "Die Rechnung ging an Jan Wiśniewski.": "Die Rechnung ging an [NAME] [NAME].",
    "Bitte in die Lindenstraße 12a liefern": "Bitte in die [ADDRESS] liefern",
    "DOB 14/03/1985 confirmed on 15/03/2026": "DOB [DOB] confirmed on 15/03/2026",
    "she was born on the 3rd of March 1985": "she was born on the [DOB]",
    "@blue_fox84, see (@żółw.x) too.": "@[NAME], see (@[NAME]) too.",
    "phone call @90050739 and 86064684": "phone call @[PHONE]",
    "Call +65 6123 4567 / 98196486 or 98196487 today": "Call [PHONE] today",
    "née le 3 février 1985": "née le [DOB]",
    "The number is +33 1 42 61 70 41 1532 20th street": "The number is [PHONE] [ADDRESS]",
    "write to ann@example.com\ntoday": "write to [EMAIL]\ntoday",
}
KEPT = [
    "Refund sent",
    "Quiet flat.<br /><br /><b>The space</b><br />Two rooms",
    "Will call back tomorrow",
    "Order ORD-48213 shipped on 2026-01-04 for $49.99",
    "Die Lieferung wurde wegen einer fehlenden Unterschrift zurückgeschickt.",
    "Le colis est arrivé cassé et le client demande un remboursement.",
    "El pedido llegó tarde y el cliente quiere la devolución.",
    "it\u2019s 50%25 off \u2013 today",
    "12",
    "3 boxes @ 4.50, due @10am",
]


def bodies(project, table="tickets"):
    return project.values(f"select body from datapool.{table} order by n")


def land_texts(project, texts, **more):
    rows = [[n, text, *more.values()] for n, text in enumerate(texts)]
    project.land("tickets", MON, [["n", "body", *more], *rows])


def test_names_addresses_and_birth_dates_go_and_the_rest_stays(project):
    project.entity("tickets", "n INTEGER", field("body", mask="SCRUB"))
    texts = [*HIDDEN, *KEPT, *HIDDEN, None]
    land_texts(project, texts)
    project.run()
    assert bodies(project) == [HIDDEN.get(text, text) for text in texts]


def test_each_field_keeps_its_own_words(project):
    keeping = field("body", mask="SCRUB", keep=["Alexa", "it's {{ Hugo }}"])
    project.entity("tickets", "n INTEGER", keeping, field("title", mask="SCRUB"), "first_name")
    text = "Dariusz asked ALEXA and Hugo"
    land_texts(project, [text], title=text, first_name="Hugo")
    project.run()
    assert project.rows("select body, title from datapool.tickets") == [
        ("[NAME] asked ALEXA and [NAME]", "[NAME] asked [NAME] and [NAME]")
    ]


def test_keep_needs_scrub(project):
    project.entity("tickets", field("body", keep=["Alexa"]))
    assert "`keep` is for `mask: SCRUB`" in project.run(status=2).output


@pytest.mark.parametrize("owner_comes_late", [False, True])
def test_the_values_of_an_owner_go_along_a_chain_and_from_earlier_days(project, owner_comes_late):
    def to(entity):
        return [{"entity": entity, "fields": ["of"]}]

    project.entity("users", "id", "full_name", "passport", primary_key=["id"])
    project.entity("orders", "id", "of", primary_key=["id"], belongs_to=to("users"))
    project.entity(
        "tickets", "n INTEGER", "of", field("body", mask="SCRUB"), belongs_to=to("orders")
    )
    project.land("users", TUE, "id,full_name,passport\nU2,Ann Lee,K7730012\n")
    project.land("orders", TUE, "id,of\nO1,U1\nO2,U2\n")
    text = "we hope the summer offer covers x4081720"
    project.land("tickets", TUE, f"n,of,body\n1,O1,{text}\n2,O2,{text}\n3,,{text}\n")
    if owner_comes_late:
        project.run()
    project.land("users", MON, "id,full_name,passport\nU1,Hope Summer,X4081720\n")
    project.run()
    assert bodies(project) == ["we [NAME] the [NAME] offer covers [ID]", text, text]


def test_a_long_text_beside_a_long_name_fits_in_little_memory(project, monkeypatch):
    monkeypatch.setenv("PII_ASSETS_MEMORY_LIMIT", "500MB")
    project.entity("tickets", "n INTEGER", "first_name", field("body", mask="SCRUB"))
    land_texts(project, ["we hope that it works." * 5000], first_name="Hope " * 5000)
    project.run()
    assert bodies(project) == ["we [NAME] that it works." * 5000]


def test_mask_scrub_in_a_hand_written_model_hides_anybodys_name(project):
    project.entity("tickets", "n INTEGER", field("body", mask="REDACTED"), "city")
    text = "Dariusz Nowicki wrote from ann@example.com"
    land_texts(project, [text], city="Charlotte")
    select = "select city, {{ mask_scrub('body') }} as body, AUDIT from {{ ref('tickets_pii') }}"
    project.model("datapool/letters", select)
    project.run()
    assert project.rows("select city, body from datapool.letters") == [
        ("Charlotte", "[NAME] [NAME] wrote from [EMAIL]")
    ]


def test_a_redacted_title_is_no_identifier_but_its_code_is(project):
    project.entity(
        "tickets", "n INTEGER", field("title", mask="REDACTED"), field("body", mask="SCRUB")
    )
    land_texts(project, ["it doesn't fit, see k-7730012"], title="doesn't fit, K-7730012")
    project.run()
    assert bodies(project) == ["it doesn't fit, see [ID]"]
