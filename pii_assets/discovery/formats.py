"""Values that mean little alone, but much when most of a column has their form."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from importlib import import_module
from itertools import pairwise
from statistics import median

from pii_assets.words.streets import is_street

_DISTINCT_POSTCODE = re.compile(
    r"[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}|[A-Z]\d[A-Z] \d[A-Z]\d|\d{5}-\d{4}|[1-9]\d{3} [A-Z]{2}"
)
_DATE = re.compile(
    r"((?:18|19|20)\d\d)(?:[-/.]\d\d?[-/.]\d\d?(?:[ T][0:.Z]+)?|(?:0\d|1[0-2])[0-3]\d)"
    r"|(?:\d\d?[-/. ]+\w+|[A-Za-z]+\.? \d\d?)[-/., ]+((?:18|19|20)\d\d)(?: [0:]+)?"
)
_PHONE_SHAPED = re.compile(r"\+?\(?\d(?:[ ()/-]{0,2}\d){6,13}")
_WITH_TRUNK_ZERO = ("GB", "FR", "DE", "NL", "AU", "CH")
_WITHOUT_TRUNK_ZERO = ("US", "CA", "ES", "IN", "BR", "IT")
_CHECKED_IDS = (
    *("es.dni", "es.nie", "fr.nir", "de.idnr", "it.codicefiscale", "br.cpf", "mx.curp", "cl.rut"),
    *("ar.cuit", "ca.sin", "fi.hetu", "no.fodselsnummer", "cn.ric", "tr.tckimlik", "za.idnr"),
    *("nl.bsn", "be.nn", "pl.pesel", "se.personnummer", "ch.ssn", "gb.nhs", "in_.aadhaar"),
)


def share(test: Callable[[str], object], sample: Sequence[str]) -> float:
    return sum(bool(test(value)) for value in sample) / len(sample) if sample else 0


def share_like(pattern: str, sample: Sequence[str]) -> float:
    return share(re.compile(pattern, re.IGNORECASE).fullmatch, sample)


def has_records_of_people(sample: Sequence[str]) -> bool:
    """Whether a cell holds a whole record: an HL7 message about a patient, or a vCard."""
    return share_like(r"(?s).*(?:PID\|\d*\||BEGIN:VCARD).*", sample) > 0


def are_street_names(sample: Sequence[str]) -> bool:
    """Whether most are streets whose house numbers are in another column."""
    return share(lambda value: is_street(f"1 {value}") or is_street(f"{value} 1"), sample) >= 0.7


def are_postcodes(sample: Sequence[str], *, or_five_digits: bool) -> bool:
    if or_five_digits and share_like(r"\d{5}(-\d{4})?", sample) >= 0.9:
        return are_scattered(sample, gap=1)
    return share(_DISTINCT_POSTCODE.fullmatch, sample) >= 0.8


def is_date(value: str) -> bool:
    return bool(_DATE.fullmatch(value))


def are_birth_dates(sample: Sequence[str]) -> bool:
    """Whether they are bare days over many years, mostly long enough ago for an adult."""
    years = [int(found[1] or found[2]) for found in map(_DATE.fullmatch, sample) if found]
    if len(years) < max(2, 0.9 * len(sample)):
        return False
    now = datetime.now(UTC).year
    return max(years) - min(years) >= 10 and now >= max(years) and now - median(years) > 20


def are_phone_shaped(sample: Sequence[str]) -> bool:
    return share(lambda value: _PHONE_SHAPED.fullmatch(value) and not is_date(value), sample) >= 0.8


def are_national_phones(sample: Sequence[str]) -> bool:
    """Whether nearly all are valid phone numbers, of one country or with a country code."""
    if not (are_phone_shaped(sample) and are_scattered(sample)):
        return False
    import phonenumbers

    def is_valid(value: str, region: str) -> bool:
        try:
            return phonenumbers.is_valid_number(phonenumbers.parse(value, region))
        except phonenumbers.NumberParseException:
            return False

    few = sample[:40]
    if (
        share_like(r"[1-9]\d{10,13}", few) >= 0.8
        and share(lambda v: is_valid(f"+{v}", "US"), few) >= 0.8
    ):
        return True  # as SMS gateways write them: with the country's code, and no plus
    regions = _WITH_TRUNK_ZERO if share_like(r"\(?0[1-9].*", few) >= 0.8 else _WITHOUT_TRUNK_ZERO
    return any(sum(is_valid(v, region) for v in few) >= 0.8 * len(few) for region in regions)


def are_national_ids(sample: Sequence[str]) -> bool:
    """Whether nearly all have the check digit of one country's personal number."""
    few = sample[:40]
    if len(few) < 3 or share_like(r"(?=(?:\D*\d){6})[A-Z\d][A-Z\d .-]{7,20}", few) < 0.9:
        return False
    if share(is_date, few) > 0.5 or share_like(r"\d+\.\d+", few) > 0.5:
        return False
    checks = (import_module(f"stdnum.{name}").is_valid for name in _CHECKED_IDS)
    return any(share(is_valid, few) >= 0.9 for is_valid in checks)


def are_bare_ssns(sample: Sequence[str]) -> bool:
    """Whether nearly all could be SSNs. One run of nine digits in nine cannot be one."""
    possible = share_like(r"(?!000|666|9)\d{3}(?!00)\d\d(?!0000)\d{4}", sample)
    return possible >= 0.97 and are_scattered(sample)


def are_scattered(sample: Sequence[str], gap: int = 1000) -> bool:
    """Whether the numbers lie far apart, unlike those from a counter."""
    numbers = sorted(int(re.sub(r"\D", "", value) or 0) for value in sample)
    return len(numbers) > 1 and median(b - a for a, b in pairwise(numbers)) > gap
