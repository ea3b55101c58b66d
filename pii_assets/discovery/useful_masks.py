"""The mask that `add` mentions beside a field, which would keep more of its use."""

from pii_assets.catalogue import words_of
from pii_assets.schema.headings import ROLES, vocabulary

_PLACES = vocabulary("""
    zip zipcode postal postcode post plz postleitzahl cp cep
    lat latitude lon lng long longitude coordinates geolocation
""")
_BY_KIND = {
    "EMAIL": "`mask: [TOKEN, DOMAIN]` also keeps the domain",
    "NAME": "`mask: FAKE` gives an invented one",
    "PHONE": "`mask: FAKE` gives an invented one",
}


def useful_mask(name: str, field_type: str, kind: str | None, among_people: bool) -> str:
    if field_type in ("DATE", "TIMESTAMP"):
        return "`mask: SHIFT` hides the day, but keeps intervals" * bool(kind or among_people)
    if kind == "ADDRESS" and not _PLACES.isdisjoint(words_of(name)):
        return "`mask: AREA` keeps the district"
    return _BY_KIND.get(kind or "", "") if field_type in ("STRING", "INTEGER") else ""


def names_a_person(column: str) -> bool:
    """Whether a column's name is a role, as `patient` and `customer_id` are."""
    return not ROLES.isdisjoint(words_of(column))
