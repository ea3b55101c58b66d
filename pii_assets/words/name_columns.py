"""Judge by its distinct values whether a column holds people's names or street addresses."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from pii_assets.words.name_scores import TITLES_AND_PARTICLES, is_business
from pii_assets.words.roles import is_full_name, may_be_a_name, role_of, words_in
from pii_assets.words.streets import is_street

Test = Callable[[str], bool]
LEAST_SHARE = 1 / 3
MANY = 50
"""From this many values on, a smaller share of common names is enough."""


def personal_kinds(values: Sequence[str]) -> dict[str, Test]:
    """NAME and ADDRESS, if the column holds them, each with the test for such a cell."""
    kinds: dict[str, Test] = {}
    if _are_single_names(values):
        kinds["NAME"] = lambda value: _has_a_full_name(value) or bool(_single_role(value))
    elif sum(map(_is_like_a_full_name, values)) >= max(3, 0.7 * len(values)):
        kinds["NAME"] = lambda value: _has_a_full_name(value) or _is_like_a_full_name(value)
    elif _are_many(_has_a_full_name, values):
        kinds["NAME"] = _has_a_full_name
    if _are_many(is_street, values):
        kinds["ADDRESS"] = is_street
    return kinds


def _are_many(test: Test, values: Sequence[str]) -> bool:
    """Whether enough values pass the test. A single shop may well be named after a person."""
    found = sum(map(test, values))
    return found == len(values) or found >= max(2, LEAST_SHARE * len(values))


def _name_words(value: str) -> list[str]:
    return [word for word in words_in(value) if len(word) > 1 and word not in TITLES_AND_PARTICLES]


def _has_a_full_name(value: str) -> bool:
    words = _name_words(value)
    if len(words) <= 4 and not re.search(r"\d", value) and _is_a_name(value, words):
        return True
    # In a sentence, unlike in the title of a product, a name stands out by its capitals.
    written = re.findall(r"[^\W\d_]{2,}", value)
    is_sentence = 2 * sum(map(str.islower, written)) >= len(written) - 1
    pairs = (pair for pair in pairwise(written) if all(map(str.istitle, pair)))
    return is_sentence and any(is_full_name(p) and "w" not in role_of(p[0]) for p in pairs)


def _is_like_a_full_name(value: str) -> bool:
    """Whether a value looks like a name of which the lists lack a part, such as `N. Gibbs`."""
    words, has_an_initial = _name_words(value), re.search(r"\b[A-Z]\. ?\w\w|\w\w,? [A-Z]\.", value)
    is_shaped = bool(words) and 2 <= len(words) + bool(has_an_initial) <= 4 and " " in value
    if not is_shaped or re.search(r"\d", value) or is_business(value.replace(".", "")):
        return False
    known = (role for word in words if (role := role_of(word)))
    is_telling = any("w" not in role and ("c" in role or "p" not in role) for role in known)
    is_abbreviated = re.fullmatch(r"[A-Z]\. [A-Z]\w+", value) and role_of(words[0]) != "w"
    return bool(is_abbreviated) or (is_telling and may_be_a_name(words) and not role_of(value))


def _is_a_name(value: str, words: Sequence[str]) -> bool:
    # Smith-Jones is a firm, or a family name alone.
    if len(words) < 2 or re.fullmatch(r"\w+-\w+", value):
        return False
    if is_business(value.replace(".", "")) or role_of(value):
        return False
    last, comma, first = value.partition(",")
    ordered = _name_words(f"{first} {last}") if comma else words
    if all("p" in role_of(part.strip()) for part in (last, first)):  # Austin, Georgia
        return False
    return is_full_name(ordered)


def _single_role(value: str) -> str:
    words = _name_words(value)
    role = role_of(words[0]) if len(words) == 1 and not re.search(r"\d", value) else ""
    return "" if role == "w" else role


def _are_single_names(values: Sequence[str]) -> bool:
    """Whether most values are names and many are common ones, which rules out brands and places."""
    roles = [role for value in values if (role := _single_role(value))]
    common = sum("c" in role and "w" not in role for role in roles)
    places = sum("p" in role for role in roles)
    if len(values) >= MANY and places <= len(roles) / 3:
        return common >= 0.15 * len(values) and len(roles) >= 0.5 * len(values)
    is_enough = common >= max(3, 0.4 * len(values)) and len(roles) >= 0.55 * len(values)
    return is_enough and places <= 0.85 * len(roles)
