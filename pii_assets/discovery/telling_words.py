"""Find a word for PII anywhere in a header, path or label, and check it against the values."""

import re
from collections.abc import Iterator

from pii_assets import catalogue
from pii_assets.discovery import plain_values
from pii_assets.discovery.cells import Cells
from pii_assets.discovery.formats import share, share_like
from pii_assets.discovery.special_categories import names_a_special_category
from pii_assets.discovery.verdicts import Verdict
from pii_assets.schema.headings import CATEGORIES, FIGURES, THINGS, TIMES, Heading
from pii_assets.schema.paths import path_of
from pii_assets.words.name_scores import mean_name_score

_BY_A_WORD = "a word in its name"
_FEWEST_DIGITS = {"PHONE": 7, "SSN": 7, "ACCOUNT": 6, "PAYMENT": 7, "ID": 4}
# Firms and regions have incomes, races and addresses too.
_ONLY_AMONG_PEOPLE = ("FINANCIAL", "SENSITIVE", "ADDRESS")
_NO_AMOUNTS = frozenset({"percent", "pct", "count", "year", "id", "code", "period"})
_PLACES = frozenset({"city", "town", "place", "location"})


def kinds_told_by(text: str, of_people: bool = True) -> Iterator[str]:
    """The kinds that a text's words imply, the last word first."""
    words = catalogue.words_of(text)
    for kind in catalogue.kinds_within(words, of_people):
        if of_people or kind not in _ONLY_AMONG_PEOPLE:
            yield kind
    if of_people and names_a_special_category(words):
        yield "SENSITIVE"


def judge_by_words(cells: Cells, of_people: bool) -> Verdict | None:
    for heading in cells.headings:
        for kind in kinds_told_by(path_of(heading.path), of_people):
            if kind == "DOB" and of_people and heading.says(_PLACES):
                return Verdict("ADDRESS", _BY_A_WORD)
            if _fits(kind, cells, heading):
                return Verdict(kind, _BY_A_WORD)
    return None


def _fits(kind: str, cells: Cells, heading: Heading) -> bool:
    """Whether the values bear the kind out. `phone_model` only says something about a phone."""
    values = cells.values
    if not values:
        return False
    if plain_values.are_moments(values) or plain_values.are_times(values):
        is_about_it = plain_values.are_times(values) and heading.is_about({"at"})
        return kind == "DOB" and not is_about_it
    if kind == "SENSITIVE":
        return _is_sensitive(cells, heading)
    if plain_values.are_flags(values) or plain_values.are_generated_keys(values):
        return False
    if heading.words[-1:] == ["id"] and kind not in ("ID", "SSN"):
        return False
    if kind in _FEWEST_DIGITS:
        pattern = rf"(?=(?:\D*\d){{{_FEWEST_DIGITS[kind]}}})(?!\d+\.\d+$)[\w ()+./*-]{{4,34}}"
        return share_like(pattern, values) >= 0.6 and not heading.is_about(FIGURES | TIMES)
    if kind == "FINANCIAL":
        return plain_values.are_numbers(values) and not heading.says(_NO_AMOUNTS)
    if kind == "DOB":
        return heading.says({"day", "month"}) or share_like(r"-?\d{5,}", values) >= 0.6
    if heading.is_about(THINGS | CATEGORIES | FIGURES):
        return False
    if kind == "NAME":
        return mean_name_score(values) >= 0.3
    return kind == "ADDRESS" and share(_is_part_of_an_address, values) >= 0.6


def _is_part_of_an_address(value: str) -> bool:
    is_text = re.search(r"\d", value) and re.search(r"[^\W\d]", value)
    return bool(is_text or re.fullmatch(r"\d{4,5}(-\d+)?", value))


def _is_sensitive(cells: Cells, heading: Heading) -> bool:
    """Whether the values reveal something. A flag can reveal a religion, but not a password."""
    values = cells.values
    if cells.is_own_id:
        return False
    if plain_values.are_numbers(values) and cells.distinct > 20:
        return share_like(r"\d{4,}", values) == 1 and not heading.is_about(FIGURES | {"id"})
    if names_a_special_category(catalogue.words_of(path_of(heading.path))):
        return not heading.is_about(FIGURES) and not plain_values.are_generated_keys(values)
    is_about_it = heading.is_about(THINGS | CATEGORIES | FIGURES | TIMES | {"id"})
    return not (is_about_it or plain_values.are_flags(values) or max(map(len, values)) < 4)
