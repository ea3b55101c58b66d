"""Decide which columns hold PII, from their headers, their values and the table around them.

Among people the burden of proof is the other way round: a column must be shown to be harmless.
"""

import re
from collections.abc import Collection, Sequence
from itertools import islice

from pii_assets.discovery.cells import Cells
from pii_assets.discovery.file_names import entity_name_for
from pii_assets.discovery.first_line import personal_kind
from pii_assets.discovery.formats import share_like
from pii_assets.discovery.free_text import is_text_about_people
from pii_assets.discovery.harmless import CATEGORY, why_harmless
from pii_assets.discovery.keyed_objects import MANY_KEYS
from pii_assets.discovery.pairs import judge_pairs
from pii_assets.discovery.plain_values import are_flags
from pii_assets.discovery.positions import places_of_positions
from pii_assets.discovery.signs import LIKE_BIRTH_DATES, judge_alone, judge_among_people
from pii_assets.discovery.telling_words import judge_by_words
from pii_assets.discovery.verdicts import FREE_TEXT, MAY_FILL_WITH_TEXT, Verdict, for_review, mixed
from pii_assets.schema.headings import FIGURES, ROLES, TRAITS, Heading, vocabulary
from pii_assets.schema.paths import folded
from pii_assets.subjects.people import ONE_A_PERSON
from pii_assets.words.streets import is_street

_PARTS_OF_A_PERSON = vocabulary("attribute identifier profile detail info meta metadata")
_SOME_STREETS = "some values are street addresses"
_IDENTIFYING = ("NAME", *ONE_A_PERSON)
_CODE_OR_TEXT = r"(?:code|id|display|text|desc|description|name|label)$"


def judge(columns: Sequence[Cells], file_name: str) -> list[Verdict]:
    """Give each column a verdict. The contents of its JSON are judged as columns too."""
    verdicts = iter(_judge([c for cells in columns for c in (cells, *cells.contents)], file_name))
    return [
        _with_contents(cells, next(verdicts), list(islice(verdicts, len(cells.contents))))
        for cells in columns
    ]


def _with_contents(cells: Cells, own: Verdict, inner: list[Verdict]) -> Verdict:
    if not inner or (own.kind and not own.is_mixed) or cells.matches:
        return own
    keys = {key for leaf in cells.contents for key in leaf.path[len(cells.path) :]}
    return as_a_whole(inner, keys, "JSON" if keys else "base64 text")


def as_a_whole(verdicts: Sequence[Verdict], keys: Collection[str], form: str = "JSON") -> Verdict:
    """One verdict for something kept in one piece: it is as personal as anything within it."""
    if any(verdict.kind for verdict in verdicts) or any(map(personal_kind, keys)):
        return mixed(f"{form} with PII in it")
    if any(verdict.review_mask for verdict in verdicts):
        return for_review(f"{form} that is not shown to be harmless")
    is_explained = all(verdict.evidence for verdict in verdicts)
    if is_explained and len(keys) >= MANY_KEYS:
        return for_review(f"{form} whose keys may be data")
    return Verdict(None, f"{form} of harmless values" * is_explained)


def _judge(columns: Sequence[Cells], file_name: str) -> list[Verdict]:
    pairs = judge_pairs(columns)
    verdicts = [pairs.get(place) or judge_alone(cells) for place, cells in enumerate(columns)]
    kinds = [None if verdict.is_mixed else verdict.kind for verdict in verdicts]
    of_people = any(kinds) or any(verdict.kind for verdict in pairs.values())
    of_people |= _is_of_people(columns, file_name)
    pointers = [cells.heading for cells in columns if _points_at_a_person(cells)]
    about_people = of_people or bool(pointers)
    has_an_owner = any(not heading.says({"by"}) for heading in pointers)
    counts = (c.distinct for c, kind in zip(columns, kinds, strict=True) if kind in _IDENTIFYING)
    people = max(counts, default=0)
    positions = places_of_positions(columns) if about_people else set()
    for place, cells in enumerate(columns):
        verdict = verdicts[place]
        if cells.contents and not verdict.evidence:
            continue
        if of_people and not verdict.evidence:
            verdict = judge_among_people(cells)
            if verdict.evidence == LIKE_BIRTH_DATES and "DOB" in kinds:
                verdict = for_review()  # the birth date is another column
        elif about_people and not verdict.evidence:
            verdict = judge_by_words(cells, of_people=True) or verdict
        if place in positions and not verdict.evidence:
            verdict = Verdict("ADDRESS", "precise coordinates")
        if not verdict.evidence:
            verdict = _judge_the_rest(cells, people, of_people, about_people)
        if has_an_owner and not (verdict.evidence or cells.values):
            verdict = for_review(MAY_FILL_WITH_TEXT)
        is_readable = not (verdict.kind or verdict.review_mask)
        if about_people and is_readable and any(map(is_street, cells.values)):
            verdict = for_review(_SOME_STREETS)
        verdicts[place] = verdict
    return _with_codes(columns, verdicts)


def _with_codes(columns: Sequence[Cells], verdicts: list[Verdict]) -> list[Verdict]:
    """Mark the code of a sensitive column too: `reason_code` reveals what `reason_text` does."""
    judged = list(zip(columns, verdicts, strict=True))
    sensitive = {_subject(cells) for cells, v in judged if v.kind == "SENSITIVE"} - {""}
    code = Verdict("SENSITIVE", "it stands for a sensitive column")
    return [
        code if _subject(cells) in sensitive and not (v.kind or cells.is_own_id) else v
        for cells, v in judged
    ]


def _subject(cells: Cells) -> str:
    return re.sub(_CODE_OR_TEXT, "", folded(cells.headings[0].path))


def _is_of_people(columns: Sequence[Cells], file_name: str) -> bool:
    """Whether the table has personal traits, asks someone questions, or is named for people."""
    headings = [heading for cells in columns for heading in cells.headings]
    if any(h.own.lower() in TRAITS or h.says({"gender", "you", "your"}) for h in headings):
        return True
    name = entity_name_for(file_name)
    topic = Heading.of_topic(name)
    return topic.says(ROLES) or (topic.says(_PARTS_OF_A_PERSON) and Heading.of((name,)).says(ROLES))


def _points_at_a_person(cells: Cells) -> bool:
    """Whether a column points at a person, as `customer_id` does, but not `user_agent`."""
    heading = cells.heading
    if not heading.says(ROLES) or heading.says(FIGURES) or heading.is_a_user_agent:
        return False
    return heading.is_id or not are_flags(cells.values)


def _may_name_someone(cells: Cells) -> bool:
    """Whether it is typed text, or a column such as `assignee`, even if empty here."""
    is_typed = share_like(r"(?s).*\s.*", cells.values) > 0.2
    return is_typed or cells.heading.is_about(ROLES)


def _judge_the_rest(cells: Cells, people: int, of_people: bool, about_people: bool) -> Verdict:
    why = why_harmless(cells, people) if about_people else None
    may_be_text = why in (None, CATEGORY) or not cells.values
    if may_be_text and is_text_about_people(cells, cells.heading, about_people):
        return mixed(FREE_TEXT)
    if why:
        return Verdict(None, why)
    if not (of_people or (about_people and _may_name_someone(cells))):
        return Verdict()
    if not cells.values:
        return for_review("empty, so not shown to be harmless")
    # A code may be a key, and its token still joins.
    is_code = share_like(r"[\w#:|-]+", cells.values) == 1 and 2 * cells.distinct > cells.filled
    return for_review(mask="TOKEN") if is_code else for_review()
