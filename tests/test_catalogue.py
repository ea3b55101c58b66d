import pytest

from pii_assets import catalogue
from pii_assets.macros import macros_for

NAMES = {
    "EMAIL": "email email_address E-Mail EMAILADDRESS workEmail email_2 correo_electrónico"
    " CUSTOMEREMAIL send_to_email",
    "PHONE": "phone mobile telephone phone_number homePhone fax phone_home Téléphone Telefonnummer"
    " Privattelefon telefono_fijo Phone__c",
    "NAME": "first_name last_name full_name FIRST LAST MAIDEN contactName surname Prénom Nachname"
    " apellido_paterno customer.firstName firstname",
    "DOB": "date_of_birth dob DateOfBirth BIRTHDATE customerDOB Geburtsdatum fecha_de_nacimiento",
    "ADDRESS": "address street postal_code billingAddress ZIP address_line_2 Straße dirección PLZ"
    " Lieferadresse adresse_de_livraison 住所 Адрес",
    "SSN": "ssn national_id tax_id SocialSecurityNumber TaxID numéro_sécurité_sociale",
    "ACCOUNT": "account_number iban sort_code payeeIBAN Kontonummer",
    "FINANCIAL": "credit_score income salary annual_income net_income salary_usd Gehalt",
    "PAYMENT": "card_number cvv CVV2 creditCardNumber",
    "IP": "ip_address clientIP IPAddress IPv4 ipv6_address last_login_ip adresse_ip",
    "ID": "passport drivers_license DRIVERS passport_no driver's_licence Führerschein",
    "SENSITIVE": "password ethnicity religion diagnosis race password_hash contraseña",
    None: "email_verified phone_model product_name first_order_date last_login address_type"
    " is_mobile hasEmail acid_level name id customer_id account_id company_name zipper hotel ship"
    " automobile race_id income_tier email_hash phone_masked web_address notify_by_email lat"
    " total_emails mobile_app_version contactTitle tax_amount strip _ 1",
}


@pytest.mark.parametrize("kind", NAMES)
def test_kind_of_name(kind):
    names = NAMES[kind].split()
    assert {name: catalogue.kind_of_name(name) for name in names} == dict.fromkeys(names, kind)


def test_every_kind_has_its_risk():
    by_risk = {
        "MEDIUM": ["NAME", "DOB", "ADDRESS", "IP"],
        "HIGH": ["EMAIL", "PHONE", "ACCOUNT", "FINANCIAL", "ID"],
        "CRITICAL": ["SSN", "PAYMENT", "SENSITIVE"],
    }
    expected = {kind: risk for risk, kinds in by_risk.items() for kind in kinds}
    assert {kind: catalogue.risk_of(kind) for kind in catalogue.kinds()} == expected


def test_every_listed_name_gives_its_own_kind():
    for kind, entry in macros_for("duckdb").pii_catalogue().items():
        for name in entry["names"] + entry.get("whole_names", []):
            assert catalogue.kind_of_name(name) == kind, name


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("homeIPAddress2", "home ip address 2"),
        ("Date of Birth", "date of birth"),
        ("NUMÉRO-de_Tél", "numero de tel"),
        ("Straße", "strasse"),
        ("", ""),
    ],
)
def test_words_of(name, words):
    assert catalogue.words_of(name) == words.split()


@pytest.mark.parametrize(
    ("name", "kind"),
    [("Name", "NAME"), ("LAT", "ADDRESS"), ("longitude", "ADDRESS"), ("product_name", None)],
)
def test_kind_in_table_of_people(name, kind):
    assert catalogue.kind_in_table_of_people(name) == kind


@pytest.mark.parametrize(
    ("kind", "name", "mask"),
    [
        ("EMAIL", "email", "TOKEN"),
        ("IP", "ip", "TOKEN"),
        ("DOB", "dob", "YEAR"),
        ("SSN", "tax_ref", "BY_ENVIRONMENT"),
        ("FINANCIAL", "salary", "INCOME_TIER"),
        ("FINANCIAL", "CreditScore", "CREDIT_TIER"),
        ("PAYMENT", "card_number", "BY_ENVIRONMENT"),
        ("PAYMENT", "card_security_code", "DROP"),
        ("PAYMENT", "CVV2", "DROP"),
        ("SENSITIVE", "religion", "DROP"),
    ],
)
def test_default_mask(kind, name, mask):
    assert catalogue.default_mask(kind, name) == mask


@pytest.mark.parametrize(
    "name",
    [
        "phone_home",
        "HOMEPHONE",
        "customerSSN2",
        "is_mobile",
        "num_phones",
        "phone_model",
        "zip",
        "",
    ],
)
def test_the_macros_read_a_name_as_python_does(name):
    kind = catalogue.kind_of_name(name)
    assert macros_for("duckdb").pii_kind_of_name(name, macros_for("duckdb").pii_catalogue()) == kind
