"""Blank personal values in a file's path, where there may also be a name or an address."""

import os
import re
from itertools import pairwise

from pii_assets.redaction.values import redact
from pii_assets.words.roles import is_full_name, is_only_a_name, role_of
from pii_assets.words.streets import is_street

# Two letters or more, so that an initial is passed over. A capital after a small one starts anew.
_WORD = re.compile(r"[^\W\d_](?:(?!(?<=[a-z])[A-Z])[^\W\d_])+")
_IN_FILE_NAMES = {"jan", "mar", "may", "jun", "max", "min", "dev"}


def redact_path(path: str) -> str:
    """Like `redact`, and for names too: `Maria_Garcia.csv` gives `[NAME].csv`."""
    return "/".join(map(_without_names, redact(path).split("/")))


def redact_error(error: Exception) -> str:
    """An error's message, with the path of an OSError redacted. Our own errors are safe."""
    if not isinstance(error, OSError):
        return str(error)
    place = f"{redact_path(os.fsdecode(error.filename))}: " if error.filename else ""
    return f"{place}{error.strerror or error}."


def _without_names(text: str) -> str:
    stem, dot, ending = text.rpartition(".") if "." in text else (text, "", "")
    if stem.istitle() and is_street(re.sub("[_-]", " ", stem)):  # not `01_sales_view`
        return f"[ADDRESS]{dot}{ending}"
    words, hidden = list(_WORD.finditer(text)), set[int]()
    for word in words:
        if _is_a_name(word[0]):
            hidden.update(range(*word.span()))
    for first, second in pairwise(words):
        is_an_ending = text[first.end() : second.start()] == "." and second.end() == len(text)
        goes_on = (
            first.start() in hidden and "f" in role_of(second[0]) and "w" not in role_of(second[0])
        )
        if not is_an_ending and (goes_on or _are_a_name(first[0], second[0])):
            hidden.update(range(first.start(), second.end()))
    marked = "".join("\0" if place in hidden else letter for place, letter in enumerate(text))
    return re.sub("\0+", "[NAME]", marked)


def _is_a_name(word: str) -> bool:
    """Whether a word is a name, as `Dave`, `jsmith` or `mariagarcia` are.

    Short words rarely count.
    """
    if role := role_of(word):
        return is_only_a_name(word) and len(word) > 4 - (word.istitle() and "c" in role)
    halves = ((word[:place], word[place:]) for place in range(3, len(word) - 3))
    is_glued = any(is_full_name(pair) and "w" not in "".join(map(role_of, pair)) for pair in halves)
    return is_glued or (len(word) > 5 and {"c", "f"} <= set(role_of(word[1:])))


def _are_a_name(first: str, second: str) -> bool:
    """Whether two words are a name, as `Jan_Kowalski` is and `jan_sales` or `max_price` is not."""
    are_titled = first.istitle() and second.istitle()
    are_common = "c" in role_of(first) and "c" in role_of(second)  # as in `john_brown`
    is_a_word = "w" in role_of(second) and not are_common
    is_wordy = is_a_word or {first.lower(), second.lower()} & _IN_FILE_NAMES
    return is_full_name([first, second]) and (are_titled or not is_wordy or _is_a_name(first))
