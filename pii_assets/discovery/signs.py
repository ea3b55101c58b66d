"""The signs that a column holds PII: those that count anywhere, and those among people."""

from collections.abc import Sequence

from pii_assets import catalogue
from pii_assets.discovery import formats, plain_values
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share, share_like
from pii_assets.discovery.free_text import is_prose
from pii_assets.discovery.special_categories import names_a_special_category, special_category_in
from pii_assets.discovery.telling_words import judge_by_words
from pii_assets.discovery.verdicts import BY_MATCHES, BY_NAME, Verdict, misnamed, mixed
from pii_assets.schema.headings import (
    CATEGORIES,
    FIGURES,
    NAME_WORDS,
    PICTURES,
    ROLES,
    THINGS,
    Heading,
)
from pii_assets.schema.paths import path_of
from pii_assets.words.name_scores import full_names_in, is_business, mean_name_score
from pii_assets.words.streets import is_street

_DEATH = ("death", "died", "deceased", "deces", "sterbe", "defuncion")
_ENDS_OF_A_CALL = ("from", "to", "sender", "recipient", "caller", "callee", "destination")
LIKE_BIRTH_DATES = "values like birth dates"


def judge_alone(cells: Cells) -> Verdict:
    sample, heading = cells.sample, cells.heading
    if named := next((h for h in cells.headings if h.kind), None):
        excuse = not cells.matches and _belies_its_name(cells.values, named, named.kind)
        return misnamed(excuse) if excuse else Verdict(named.kind, BY_NAME)
    if formats.has_records_of_people(sample):
        return mixed("whole records of people")
    if cells.matches:
        kind = max(cells.matches, key=cells.matches.__getitem__)
        is_mixed = 2 * sum(cells.matches.values()) < cells.filled or is_prose(sample)
        return Verdict(kind, BY_MATCHES, is_mixed or bool(cells.contents))
    if share(is_street, sample) >= 0.4:
        return Verdict("ADDRESS", "values like street addresses")
    if _are_names(sample, heading, 0.5):
        return Verdict("NAME", "values like people's names")
    if heading.is_a_persons_name and share(is_business, sample) < 0.3:
        return Verdict("NAME", BY_NAME)
    if told := judge_by_words(cells, of_people=False):
        return told
    is_special = any(names_a_special_category(h.words) for h in cells.headings)
    if is_special and (evidence := special_category_in(cells.values)):
        return Verdict("SENSITIVE", evidence)
    if formats.are_national_ids(sample):
        return Verdict("SSN", "the check digits of a national number")
    is_contact = heading.words[-1:] in (["contact"], ["kontakt"], ["contacto"])
    if is_contact and formats.are_phone_shaped(sample):
        return Verdict("PHONE", "values like phone numbers")
    is_long = share_like(r"\d{10,15}", sample) >= 0.8 and not plain_values.are_epoch_times(sample)
    if heading.own.lower() in _ENDS_OF_A_CALL and is_long:
        return Verdict("PHONE", "values like phone numbers")
    if heading.is_blind and len(sample) >= 5 and formats.are_national_phones(sample):
        return Verdict("PHONE", "values like phone numbers")
    if heading.is_blind and formats.are_postcodes(sample, or_five_digits=False):
        return Verdict("ADDRESS", "values like postcodes")
    return Verdict()


def _belies_its_name(values: Sequence[str], heading: Heading, kind: str | None) -> str | None:
    """Why a column's values contradict its PII name, if its type will keep them that way."""
    if kind in ("SENSITIVE", "FINANCIAL"):
        return None
    is_both = len(values) == 2 and plain_values.are_flags(values)
    if is_both or share_like("true|false", values) == 1:
        return "it holds only yes and no"
    is_vague = heading.words in (["first"], ["last"], ["drivers"])
    if (is_vague or kind == "EMAIL") and share_like(r"-?\d{1,5}(\.\d+)?", values) == 1:
        return "it holds only figures"
    if kind == "EMAIL" and plain_values.are_moments(values):
        return "it holds only dates"
    return None


def judge_among_people(cells: Cells) -> Verdict:
    sample, heading = cells.sample, cells.heading
    if catalogue.kind_in_table_of_people(heading.own) == "NAME" and (why := _no_names(cells)):
        return misnamed(why)
    if kind := next(filter(None, (h.kind_among_people for h in cells.headings)), None):
        return Verdict(kind, "its name, in a table of people")
    if told := judge_by_words(cells, of_people=True):
        return told
    if evidence := special_category_in(cells.values):
        return Verdict("SENSITIVE", evidence)
    if not heading.says(THINGS) and len(sample) >= 5 and formats.are_street_names(sample):
        return Verdict("ADDRESS", "values like street names")
    if _are_names(sample, heading, 0.2 if heading.is_blind else 0.35):
        return Verdict("NAME", "values like people's names")
    if share(_has_a_name_within, sample) >= 0.3:
        return Verdict("NAME", "people's names within its values", is_mixed=True)
    is_a_picture = Heading.of((path_of(heading.path[-2:]),)).says(PICTURES)
    if is_a_picture and not heading.is_id and share(lambda v: len(v) > 12, sample):
        return mixed("pictures, in a table of people")
    if heading.has_stem(*_DEATH) and not plain_values.are_flags(cells.values):
        return mixed("details of a death")
    return Verdict() if heading.is_id or heading.says(FIGURES) else _judge_digits(sample, heading)


def _has_a_name_within(text: str) -> bool:
    """Whether a text without spaces has a name in it, as `people/ann_lee.jpg` has."""
    return " " not in text and bool(full_names_in(" ".join(catalogue.words_of(text))))


def _no_names(cells: Cells) -> str | None:
    values = cells.values
    if share(is_business, values) >= 0.3 and mean_name_score(values) < 0.25:
        return "it holds the names of organisations"
    if cells.heading.is_about(CATEGORIES - {"source"} | {"line"}) and not mean_name_score(values):
        return "it holds the names of things" if values else None
    is_numbered = plain_values.are_generated_keys(values) and not mean_name_score(values)
    return "it holds serial numbers" if is_numbered else None


def _judge_digits(sample: Sequence[str], heading: Heading) -> Verdict:
    if heading.may_be_a_birth and formats.are_birth_dates(sample):
        return Verdict("DOB", LIKE_BIRTH_DATES)
    if formats.are_national_phones(sample):
        return Verdict("PHONE", "values like phone numbers")
    if not heading.says(ROLES) and formats.are_bare_ssns(sample):
        return Verdict("SSN", "values like SSNs")
    may_be_postal = heading.is_blind or heading.has_stem("postz", "postal", "postc", "zip", "plz")
    if formats.are_postcodes(sample, or_five_digits=may_be_postal):
        return Verdict("ADDRESS", "values like postcodes")
    return Verdict()


def _are_names(sample: Sequence[str], heading: Heading, needed: float) -> bool:
    """Whether the values are people's names. A header about towns, brands or teams says no."""
    topic = [word for word in heading.words if word not in NAME_WORDS and not word.isdigit()]
    if topic and Heading.of((topic[-1],)).says(ROLES):
        needed = 0.25
    elif heading.says(THINGS):
        return False
    elif heading.is_about(CATEGORIES):
        needed = 0.8  # more than single words can score
    elif heading.says(NAME_WORDS):
        needed = min(needed, 0.4)
    elif len(sample) < 5:
        needed = 0.8 if len(sample) > 1 else 1
    return mean_name_score(sample) >= needed
