"""Free text can hold anything, so it counts as PII wherever it seems to be about people."""

import re
from collections.abc import Sequence

from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share, share_like
from pii_assets.schema.headings import DESCRIPTIONS, NOTES, ROLES, THINGS, Heading
from pii_assets.words.name_scores import full_names_in
from pii_assets.words.streets import is_street

_PRONOUNS = "i me my he him his she her mr mrs ms ich mein herr frau je mon elle yo mi ella"
_OF_A_PERSON = ROLES - {"by", "who", "contact", "lead"} | set(_PRONOUNS.split())


def is_prose(sample: Sequence[str]) -> bool:
    return share(lambda text: len(text.split()) >= 6 and not is_street(text), sample) >= 0.3


def is_text_about_people(cells: Cells, heading: Heading, about_people: bool) -> bool:
    sample = cells.sample
    has_words = share_like(r"(?s).*[^\W\d]{2}.*", sample) > 0 or not sample
    if about_people and heading.says(NOTES) and not heading.is_id and has_words:
        return Heading.of((heading.words[-1],)).says(NOTES) or is_prose(sample)
    is_description = heading.says(DESCRIPTIONS)
    if heading.says(THINGS) or not (is_description or is_prose(sample)):
        return False
    if share(names_someone, sample) >= (0.05 if about_people else 0.2):
        return True
    # A few texts that many rows share are labels from a list.
    is_free = about_people and is_prose(sample) and 2 * cells.distinct > cells.filled
    return is_free and (not is_description or share(_speaks_of_someone, sample) >= 0.1)


def names_someone(text: str) -> bool:
    return any(first[0].isupper() and last[0].isupper() for first, last in full_names_in(text))


def _speaks_of_someone(text: str) -> bool:
    return not _OF_A_PERSON.isdisjoint(re.findall(r"\w+", text.lower()))
