"""DOMAIN, AREA, SHIFT, FAKE and several masks on one field, through whole runs."""

from datetime import date, datetime, timedelta

import pytest

from pii_assets.errors import UsageError
from pii_assets.modelling.facts import masked_facts
from pii_assets.schema.entity import EntitySchema
from pii_assets.schema.files import validated
from pii_assets.subjects.links import Links
from pii_assets.subjects.shifts import shift_route
from tests.projects import MON, TUE, WED, Project, field

PATIENTS = [
    ["patient_id", "first_name", "email", "phone", "zip", "lat", "dob"],
    ["P1", "Morgan", "Morgan@Clinic.org", "(415) 867-5309", "94110-1234", "37.7", "1990-05-15"],
    ["P2", "Taylor", "taylor@mail.com", "+44 20 7946 0958", "SW1A 1AA", "51.5", "1984-02-29"],
    ["P3", "Riley", "riley", "12", "750", "-33.9", "1971-11-03"],
]
VISITS = ["visit_id", "doctor_id", "patient_id", "began"]
TESTS = ["test_id", "visit_id", "taken_on"]


def shifted(text, **keys):
    return field(text, mask="SHIFT", **keys)


def describe_clinic(project):
    project.entity(
        "patients",
        field("patient_id", mask="TOKEN"),
        field("first_name", mask="FAKE"),
        field("email", mask=["DOMAIN", "TOKEN", "FAKE"]),
        field("phone", mask=["FAKE", "PARTIAL"], publish_as="phone"),
        field("zip", mask="AREA"),
        field("lat FLOAT", mask="AREA"),
        shifted("dob DATE"),
        primary_key=["patient_id"],
        delivery="snapshot",
    )
    project.entity("doctors", "doctor_id", "last_name", primary_key=["doctor_id"])
    project.entity("visits", *VISITS[:3], shifted("began TIMESTAMP"), primary_key=["visit_id"])
    taken_on = shifted("taken_on DATE", enrichment_rules=[{"type": "DATE_PARTS"}])
    project.entity("tests", *TESTS[:2], taken_on, primary_key=["test_id"])
    cards = {"primary_key": ["card_id"], "delivery": "snapshot"}
    project.entity("bank_cards", "card_id", "patient_id", **cards)
    for name in ("payments", "refunds"):
        project.entity(name, "card_id", shifted("paid_on DATE"))
    both = "{{ ref('payments') }} left join {{ ref('refunds') }} using (card_id)"
    project.model("datapool/card_uses", f"select card_id from {both}")
    project.land("patients", MON, PATIENTS)
    project.land("bank_cards", MON, "card_id,patient_id\nK1,P1\n")
    project.land("bank_cards", WED, "card_id,patient_id\nK1,P3\n")
    for day in (TUE, WED):
        project.land("payments", day, "card_id,paid_on\nK1,2026-06-01\n")
    project.land(
        "visits",
        MON,
        [
            VISITS,
            ["V1", "D1", "P1", "2026-03-01 09:30:00"],
            ["V2", "D1", "P2", "2026-03-01 10:00:00"],
            ["V3", "D1", "P9", "2026-04-01 10:00:00"],
        ],
    )
    tests = [["T1", "V1", "2026-03-04"], ["T2", "V2", "2026-03-11"], ["T3", "V4", "2026-05-02"]]
    project.land("tests", TUE, [TESTS, *tests])


def assert_spans_are_kept(project):
    born = dict(project.rows("select email_domain, dob_shifted from datapool.patients"))
    offset = date.fromisoformat(born["clinic.org"]) - date(1990, 5, 15)
    other = date.fromisoformat(born["mail.com"]) - date(1984, 2, 29)
    assert offset != other and timedelta(0) < abs(offset) <= timedelta(365)
    began = dict(project.rows("select visit_id, began_shifted from datapool.visits"))
    moment = datetime.fromisoformat(began["V1"]).replace(tzinfo=None)
    assert moment == datetime.fromisoformat("2026-03-01 09:30") + offset
    assert began["V3"], "a row that has the person's key needs no record of the person"
    taken = dict(project.rows("select test_id, taken_on_shifted from datapool.tests"))
    assert taken["T1"] == str(date(2026, 3, 4) + offset)
    assert taken["T2"] == str(date(2026, 3, 11) + other)
    day = date(2026, 3, 4) + offset
    parts = ", ".join(f"taken_on_shifted_{part}" for part in ("year", "month", "day", "day_name"))
    found = project.rows(f"select {parts} from datapool.tests where test_id = 'T1'")
    assert list(map(tuple, found)) == [(day.year, day.month, day.day, f"{day:%A}")]
    paid = project.values("select paid_on_shifted from datapool.payments order by ingest_date")
    third = date.fromisoformat(born["*****"]) - date(1971, 11, 3)
    assert paid == [str(date(2026, 6, 1) + days) for days in (offset, third)], "K1 changed hands"
    assert project.values("select count(*) from datapool.refunds") == [0]
    return offset, taken


MODELS = {
    "datapool/letters": """
        select patient_id_hash, upper(first_name_fake) as who, lat_area, dob_shifted,
            first_name_fake || ' <' || email_fake || '>' as recipient, 'Call ' || phone as note
        from {{ ref('patients') }}""",
    "datapool/own_fakes": """
        select {{ mask_fake('first_name') }} as who, {{ mask_fake('email') }} as sent_to,
            {{ mask_domain('email') }} as provider, {{ mask_area('zip') }} as district,
            {{ mask_shift('dob', 'patient_id', 'patients') }} as moved
        from {{ ref('patients_pii') }}""",
    "datamarts/by_provider": """
        select email_domain, zip_area, count(distinct patient_id_hash) as group_size
        from {{ ref('patients') }} group by 1, 2""",
    "datamarts/by_name": """
        select first_name_fake, count(distinct patient_id_hash) as group_size
        from {{ ref('patients') }} group by 1""",
    "datapool/mixed": """
        select patient_id_hash, email_fake || ' bo@corp.com' as sent_to,
            if(lat_area > 37, if(lat_area > 50, 'x', first_name_fake), 'y') as harmless
        from {{ ref('patients') }}""",
    "datapool/fallback": """
        select coalesce({{ mask_fake('first_name') }}, first_name) as who
        from {{ ref('patients_pii') }}""",
}


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("clinic"))
    describe_clinic(project)
    project.entity("calls", "patient_id", shifted("called_on DATE"))
    project.land("calls", MON, [["patient_id", "called_on"], ["P1", "2026-12-06"]])
    project.entity("claims", "patient_id", shifted("made_on DATE"), shifted("due_on DATE"))
    claims = ("P1,2026-07-01,2026-08-01", "P2,2026-09-01,2026-12-06", "P1,2026-12-05,2027-02-01")
    project.land("claims", MON, "\n".join(["patient_id,made_on,due_on", *claims]))
    project.entity("stays", "patient_id", shifted("came_on DATE"), "billed_on DATE")
    project.land("stays", MON, "patient_id,came_on,billed_on\nP1,2026-03-02,2026-03-02\n")
    for name, sql in MODELS.items():
        project.model(name, sql)
    project.first_run = " ".join(project.run(status=1).output.split())
    return project


def test_each_mask_makes_its_column(clinic):
    rows = clinic.query("select * from datapool.patients order by lat_area")
    assert list(rows[0])[:10] == [
        *("patient_id_hash", "first_name_fake", "email_domain", "email_hash", "email_fake"),
        *("phone", "phone_masked", "zip_area", "lat_area", "dob_shifted"),
    ]
    assert [(r["email_domain"], r["zip_area"], float(r["lat_area"])) for r in rows] == [
        ("*****", "***", -33.9),
        ("clinic.org", "941", 37.7),
        ("mail.com", "SW1A", 51.5),
    ]
    assert all(r["email_fake"].endswith("@example.net") and "555-01" in r["phone"] for r in rows)


def test_a_shift_keeps_spans_across_tables_and_waits_for_a_late_owner(clinic):
    offset, taken = assert_spans_are_kept(clinic)
    assert taken["T3"] is None
    assert "taken_on is left empty in 1 row whose person is not known" in clinic.first_run
    clinic.land("visits", TUE, [VISITS, ["V4", "D2", "P1", "2026-05-01 08:00:00"]])
    clinic.run(status=1)
    assert assert_spans_are_kept(clinic)[1]["T3"] == str(date(2026, 5, 2) + offset)


def test_a_readable_date_that_gives_the_offset_away(clinic):
    assert "Most values of called_on are within 7 days of ingest_date" in clinic.first_run
    assert "values of made_on end at ingest_date, with 1 in the last 7 days" in clinic.first_run
    assert "values of began" not in clinic.first_run and "values of due_on" not in clinic.first_run
    assert "(raw stays.came_on) in 1 cell of column billed_on" in clinic.first_run
    assert "That gives the shift away" in clinic.first_run
    assert clinic.values("select count(*) from datapool.stays") == [0]


def test_models_may_use_the_new_columns(clinic):
    assert clinic.values("select count(*) from datapool.letters") == [3]
    own = clinic.rows("select who, sent_to, provider, district, moved from datapool.own_fakes")
    columns = "first_name_fake, email_fake, email_domain, zip_area, dob_shifted"
    assert sorted(own) == sorted(clinic.rows(f"select {columns} from datapool.patients"))
    assert "by_provider.sql" not in clinic.first_run
    assert "but first_name_fake is made from one" in clinic.first_run


def test_a_real_value_among_fakes_is_blocked(clinic):
    assert "EMAIL in 3 cells of column sent_to" in clinic.first_run
    assert "column harmless" not in clinic.first_run
    assert "NAME (raw patients.first_name) in 3 cells of column who" in clinic.first_run


def test_erase_finds_a_person_by_a_field_with_several_masks(clinic):
    clinic.cli("erase", "email", "taylor@mail.com", "--yes", status=None)
    assert sorted(clinic.values("select zip_area from datapool.patients")) == ["***", "941"]
    assert clinic.values("select count(*) from datapool.letters") == [2]
    assert "T2" not in clinic.values("select test_id from datapool.tests")


def test_offsets_differ_between_entities_of_people_and_outlive_a_rename(project):
    rows = [["id", "seen_on"], *([number, "2020-06-01"] for number in range(20))]
    for name in ("customers", "employees"):
        project.entity(name, "id", shifted("seen_on DATE"), primary_key=["id"])
        project.land(name, MON, rows)
    link = {"entity": "customers", "fields": ["id"]}
    project.entity("orders", "id", shifted("seen_on DATE"), belongs_to=[link])
    project.land("orders", MON, rows)
    project.run()

    def dates(table):
        return project.values(f"select seen_on_shifted from datapool.{table} order by id")

    before = dates("customers")
    assert len(before) == 20 and dates("orders") == before
    assert sum(map(str.__eq__, before, dates("employees"))) < 5, "1 in 730 agrees by chance"
    project.cli("rename", "customers", "clients")
    renamed = project.root / "dbt_project/entities/clients.yml"
    assert 'shift_name: "customers"\n' in renamed.read_text()
    assert dates("clients") == dates("orders") == before


def entity(name, *fields, **keys):
    fields = [field(item) if isinstance(item, str) else item for item in fields]
    return validated(EntitySchema, {"entity_name": name, "fields": fields, **keys}, f"{name}.yml")


@pytest.mark.parametrize(
    ("item", "problem"),
    [
        (field("email", mask=["TOKEN", "sha256"]), "TOKEN and SHA256 both make the column"),
        (field("email", mask=["TOKEN", "DROP"]), "DROP cannot be one of several"),
        (field("email", mask=[]), "the list is empty"),
        (field("email", mask="DOMIAN"), "field email: mask: DOMIAN is unknown; use .*DOMAIN"),
        (field("phone", mask="DOMAIN"), "DOMAIN takes a field of kind EMAIL"),
        (field("notes", mask="FAKE"), "FAKE takes a field of kind NAME, .*set `pii_type`"),
        (shifted("seen"), "SHIFT takes a field of type DATE or TIMESTAMP, not STRING"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused(item, problem):
    with pytest.raises(UsageError, match=problem):
        entity("people", item)


@pytest.mark.parametrize("keys", [{}, {"belongs_to": []}])
def test_a_table_that_links_to_nobody_refuses_a_shift(keys):
    events = entity("events", "event_id", shifted("at DATE"), primary_key=["event_id"], **keys)
    with pytest.raises(UsageError, match=r"events.yml: field at: .* link to nobody"):
        shift_route(Links({"events": events}), "events")


def test_a_link_by_email_looks_up_the_persons_key():
    email = field("email", mask=["DOMAIN", "TOKEN"])
    users = entity("users", "user_id", email, primary_key=["user_id"])
    link = {"entity": "users", "fields": ["sent_to"], "to": ["email"]}
    mails = entity("mails", "sent_to", shifted("at DATE"), belongs_to=[link])
    links = Links({"users": users, "mails": mails})
    assert [c.name for c in links.entities["mails"].published] == ["sent_to_hash", "at_shifted"]
    route = shift_route(links, "mails")
    assert (route.key, route.lookups[0].gives) == ({"sent_to": "EMAIL"}, {"user_id": "PII"})


def test_the_parts_of_a_shifted_date_count_as_shifted():
    users = entity("users", shifted("at DATE", enrichment_rules=[{"type": "DATE_PARTS"}]))
    facts = masked_facts(users, set(), "prod")
    assert [column.type for column in facts] == ["DATE", "INTEGER", "INTEGER", "INTEGER", "STRING"]
    assert {column.mask for column in facts} == {"SHIFT"}


def test_a_second_table_about_a_person_has_their_offset():
    users = entity("users", "user_id", "email", primary_key=["user_id"])
    link = {"entity": "users", "fields": ["user_id"]}
    fields = ("user_id", "email", shifted("at DATE"))
    profiles = entity("profiles", *fields, primary_key=["user_id"], belongs_to=[link])
    links = Links({"users": users, "profiles": profiles})
    assert shift_route(links, "profiles").shift_name == "users"


def test_new_people_cannot_take_the_offsets_of_renamed_ones():
    users = entity("users", "id", shifted("at DATE"), primary_key=["id"])
    clients = entity("clients", "id", "email", primary_key=["id"], shift_name="users")
    with pytest.raises(UsageError, match="strangers would share one"):
        shift_route(Links({"users": users, "clients": clients}), "users")


def test_add_mentions_the_useful_masks(project):
    rows = "email,zip,seen_on,plan\nann@corp.com,94110,2026-03-02,a\nbo@corp.com,10001,2026-04-13,b"
    project.cli("add", project.write("users.csv", rows))
    lines = (project.root / "dbt_project/entities/users.yml").read_text().splitlines()[-4:]
    hints = [line.partition("# ")[2].split("`")[1:2] for line in lines]
    assert hints == [["mask: [TOKEN, DOMAIN]"], ["mask: AREA"], ["mask: SHIFT"], []]
