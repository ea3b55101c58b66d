"""Decide which columns hold PII, from their headers, their values and the table around them."""

from collections.abc import Sequence
from dataclasses import dataclass

from pii_assets import catalogue
from pii_assets.discovery import formats
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.file_names import entity_name_for
from pii_assets.discovery.formats import share, share_like
from pii_assets.discovery.free_text import is_prose, is_text_about_people
from pii_assets.person_names import full_names_in, is_business, mean_name_score
from pii_assets.schema.headings import (
    FIGURES,
    NAME_WORDS,
    PICTURES,
    ROLES,
    THINGS,
    TRAITS,
    Heading,
    topic_of,
)
from pii_assets.schema.treatment import UNNAMED_KIND

BY_NAME = "its name"
BY_MATCHES = "its values"
FREE_TEXT = "free text about people"
_DEATH = ("death", "died", "deceased", "deces", "sterbe", "defuncion")
_FLAG = "true|false|yes|no|[01tfyn]"


@dataclass(frozen=True)
class Verdict:
    kind: str | None = None
    evidence: str = ""
    """Why it is PII, or why it is not though its name says so. Never a value."""
    is_mixed: bool = False
    """It holds more than values of its kind, so that the kind's own mask does not suit it."""


def judge(columns: Sequence[Cells], file_name: str) -> list[Verdict]:
    alone = [_judge_alone(cells, Heading.of(cells.path)) for cells in columns]
    of_people = any(verdict.kind and not verdict.is_mixed for verdict in alone)
    of_people |= any(Heading.of(cells.path).own.lower() in TRAITS for cells in columns)
    of_people |= Heading.of((topic_of(entity_name_for(file_name)),)).says(ROLES)
    # `customer_id` or `patient` shows whom a table without PII is about.
    about_people = of_people or any(Heading.of(cells.path).says(ROLES) for cells in columns)
    verdicts = []
    for cells, verdict in zip(columns, alone, strict=True):
        heading = Heading.of(cells.path)
        if of_people and not verdict.evidence:
            verdict = _judge_among_people(cells, heading)
        if not verdict.evidence and is_text_about_people(cells, heading, about_people):
            verdict = Verdict(UNNAMED_KIND, FREE_TEXT, is_mixed=True)
        verdicts.append(verdict)
    return verdicts


def _judge_alone(cells: Cells, heading: Heading) -> Verdict:
    sample = cells.sample
    if heading.kind:
        excuse = not cells.matches and _belies_its_name(sample, heading)
        return Verdict(None, excuse) if excuse else Verdict(heading.kind, BY_NAME)
    if cells.matches:
        kind = max(cells.matches, key=cells.matches.__getitem__)
        is_mixed = 2 * sum(cells.matches.values()) < cells.filled or is_prose(sample)
        return Verdict(kind, BY_MATCHES, is_mixed)
    if share(formats.is_street, sample) >= 0.4:
        return Verdict("ADDRESS", "values like street addresses")
    if _are_names(sample, heading, 0.5):
        return Verdict("NAME", "values like people's names")
    if heading.is_a_persons_name and share(is_business, sample) < 0.3:
        return Verdict("NAME", BY_NAME)
    if formats.are_national_ids(sample):
        return Verdict("SSN", "the check digits of a national number")
    is_contact = heading.words[-1:] in (["contact"], ["kontakt"], ["contacto"])
    if is_contact and formats.are_phone_shaped(sample):
        return Verdict("PHONE", "values like phone numbers")
    if heading.is_blind and len(sample) >= 5 and formats.are_national_phones(sample):
        return Verdict("PHONE", "values like phone numbers")
    if heading.is_blind and formats.are_postcodes(sample, or_five_digits=False):
        return Verdict("ADDRESS", "values like postcodes")
    return Verdict()


def _belies_its_name(sample: Sequence[str], heading: Heading) -> str | None:
    """Only where the field's type will keep later deliveries to what is seen here."""
    if heading.kind not in ("SENSITIVE", "FINANCIAL"):
        if len(sample) == 2 and share_like(_FLAG, sample) == 1:
            return "it holds only yes and no"
        is_vague = heading.words in (["first"], ["last"], ["drivers"])
        if is_vague and share_like(r"-?\d{1,5}(\.\d+)?", sample) == 1:
            return "it holds only figures"
    return None


def _judge_among_people(cells: Cells, heading: Heading) -> Verdict:
    sample = cells.sample
    kind = catalogue.kind_in_table_of_people(heading.own)
    if kind == "NAME" and share(is_business, sample) >= 0.3 and mean_name_score(sample) < 0.25:
        return Verdict(None, "it holds the names of organisations")
    if kind := heading.kind_among_people:
        return Verdict(kind, "its name, in a table of people")
    if not heading.says(THINGS) and len(sample) >= 5 and formats.are_street_names(sample):
        return Verdict("ADDRESS", "values like street names")
    if _are_names(sample, heading, 0.2 if heading.is_blind else 0.35):
        return Verdict("NAME", "values like people's names")
    if share(lambda text: " " not in text and full_names_in(text), sample) >= 0.3:
        return Verdict("NAME", "people's names within its values", is_mixed=True)
    if heading.says(PICTURES) and not heading.is_id and share(lambda v: len(v) > 12, sample):
        return Verdict(UNNAMED_KIND, "pictures, in a table of people", is_mixed=True)
    if heading.has_stem(*_DEATH) and share(formats.is_date, sample) > 0.5:
        return Verdict(UNNAMED_KIND, "dates of death", is_mixed=True)
    if heading.is_id or heading.says(FIGURES):
        return Verdict()
    if heading.may_be_a_birth and formats.are_birth_dates(sample):
        return Verdict("DOB", "values like birth dates")
    if formats.are_national_phones(sample):
        return Verdict("PHONE", "values like phone numbers")
    if not heading.says(ROLES) and formats.are_bare_ssns(sample):
        return Verdict("SSN", "values like SSNs")
    may_be_postal = heading.is_blind or heading.has_stem("postz", "postal", "postc", "zip", "plz")
    if formats.are_postcodes(sample, or_five_digits=may_be_postal):
        return Verdict("ADDRESS", "values like postcodes")
    return Verdict()


def _are_names(sample: Sequence[str], heading: Heading, needed: float) -> bool:
    """Towns, brands and teams are often named after people, so their headers rule them out."""
    topic = [word for word in heading.words if word not in NAME_WORDS and not word.isdigit()]
    if topic and Heading.of((topic[-1],)).says(ROLES):
        needed = 0.25
    elif heading.says(THINGS):
        return False
    elif heading.says(NAME_WORDS):
        needed = min(needed, 0.4)
    elif len(sample) < 5:
        needed = 0.8 if len(sample) > 1 else 1
    return mean_name_score(sample) >= needed
