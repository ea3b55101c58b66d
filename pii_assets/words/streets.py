"""Recognise a value that is a street address."""

import re
from functools import cache
from importlib import import_module

_SHORT = "st|str|ave|av|rd|blvd|dr|ln|ct|pl|hwy|pkwy|sq|ter|cir|close|crescent|broadway"
_OPENINGS = (
    r"rue|avenue|avenida|avda|av|boulevard|bd|chemin|impasse|all[ée]e|quai|route|place|calle|c/"
    r"|carrera|cra|carretera|paseo|plaza|camino|pasaje|ronda|jr|via|viale|piazza|corso|rua|ul|ulica"
)
_ENDINGS = (
    "stra(?:ß|ss)e|str|weg|platz|allee|gasse|ring|damm|ufer|straat|laan|gatan|vägen|veien|vej|gade"
)
_FLAT = "apt|apartment|suite|ste|unit|flat|studio"
# What follows a street in an address, and not in "6 Burner Garden Grill".
_AFTER = rf"\.?(?:$|[,\n#]| (?:[NSEW]{{1,2}}|north|south|east|west|in|{_FLAT})\b| .*\d{{4}})"
_UNITS = "[kmgt]b|inch|in|mm|cm|ft|minutes?|min|hours?|miles?|km|days?|wheel|speed|pack|piece|star"
_WORD, _NUMBER = r"(?:[\w.'-]+ )", r"\d{1,6}[a-z]?"
_OPENING = rf"(?:{_OPENINGS})(?:\. ?| )[^\W\d]"
_NO_STREET = "route|place|via (?-i:[a-z]{4}|[A-Z]{2})"  # route 66; via email 2 times
_HOUSE = re.compile(
    rf"(?i)(?:^|[,\n] ?|\b(?:at|to|{_FLAT}) ){_NUMBER},?\s(?!(?:{_UNITS})\b){_WORD}{{1,4}}(?=[a-z])"
)
_OTHER_FORMS = (
    rf"^{_NUMBER},? (?:bis |ter )?{_OPENING}",
    rf"^(?!{_NO_STREET}){_OPENING}[\w .'-]*,? [#nº°.]*{_NUMBER}\b",
    rf"^{_WORD}{{0,2}}[\w.-]*(?:{_ENDINGS})(?<![aeiot]ring)\.? {_NUMBER}(?:$|[,\n/-]| \d)",
    r"^p\.? ?o\.? box \d",
)
_NOT_ENGLISH = re.compile("|".join(_OTHER_FORMS), re.IGNORECASE)


def is_street(value: str) -> bool:
    if len(value := value.strip()) >= 150 or " " not in value:
        return False
    # Faker takes a tenth of a second to load, which most values do without.
    return bool(_NOT_ENGLISH.search(value) or (_HOUSE.search(value) and _english().search(value)))


@cache
def _english() -> re.Pattern[str]:
    import_module("faker")  # first, or two threads that import its parts can deadlock
    from faker.providers.address.en_US import Provider

    return re.compile(
        f"{_HOUSE.pattern}(?:{'|'.join([*Provider.street_suffixes, _SHORT])}){_AFTER}"
    )
