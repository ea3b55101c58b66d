"""Blank personal values in a message, with the scan's own patterns."""

import html
import os
import re
import unicodedata
from base64 import urlsafe_b64decode
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any
from urllib.parse import unquote

from pii_assets.macros import macros_for
from pii_assets.words.roles import is_full_name, is_only_a_name, role_of
from pii_assets.words.streets import is_street

Step = tuple[re.Pattern[str], str]
# Two letters or more, so that an initial is passed over. A capital after a small one starts anew.
_WORD = re.compile(r"[^\W\d_](?:(?!(?<=[a-z])[A-Z])[^\W\d_])+")
_IN_FILE_NAMES = {"jan", "mar", "may", "jun", "max", "min", "dev"}


@cache
def _steps() -> list[Step]:
    patterns = macros_for("duckdb").pii_patterns()
    steps = []
    for pattern, replacement in patterns["email_steps"] + patterns["steps"]:
        labelled = re.sub("\x1f([A-Z]+)\x1f", r"[\1]", replacement)
        steps.append((pattern, labelled.replace(r"\0", r"\g<0>")))
    # In place of the checksums: a mistyped card or IBAN has no place in a message either.
    issuer = patterns["issuer"].strip("^$")
    steps += [
        (rf"\x1e\x1f(?:c[^\x1e]*|r{issuer}(?:\.0+)?)\x1e", "[PAYMENT]"),
        (r"\x1e\x1fa[^\x1e]*\x1e", "[ACCOUNT]"),
        (r"\x1e(?:\x1fr)?", ""),
    ]
    return [(re.compile(pattern, re.ASCII), replacement) for pattern, replacement in steps]


def redact(text: str) -> str:
    """Replace each email, phone, SSN, card, IBAN and IP address by a label such as `[EMAIL]`."""
    labelled = plain = normalized(text)
    for pattern, replacement in _steps():
        labelled = pattern.sub(replacement, labelled)
    return text if labelled == plain else labelled


def normalized(text: str) -> str:
    """Decode escapes and give each character its plain form, as the macro `pii_normalized` does."""
    spellings = _spellings()
    text = _unescaped(text)
    for run in spellings["base64_runs"]:
        text = re.sub(run, _from_base64, text)
    text = _unescaped(text)
    text = re.sub(spellings["wide"], lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    for pattern, replacement in spellings["steps"]:
        text = re.sub(pattern, replacement, text)
    return unicodedata.normalize("NFC", text)


@cache
def _spellings() -> Any:
    return macros_for("duckdb").pii_spellings()


def _from_base64(run: re.Match[str]) -> str:
    if re.search(_spellings()["base64"], run[0]):
        with suppress(ValueError):
            text = urlsafe_b64decode(run[0] + "==").decode()
            if not re.search(_spellings()["binary"], text):
                return text
    return run[0]


def _unescaped(text: str) -> str:
    for pattern, replacement in _spellings()["unnest"]:
        text = re.sub(pattern, replacement, text)
    return re.sub(_spellings()["escape"], _character, text)


def _character(escape: re.Match[str]) -> str:
    if escape[0].startswith("\\"):
        return chr(int(escape[0][-4:], 16))
    return html.unescape(unquote(escape[0]))


def redact_path(path: str) -> str:
    """A file may also be named after a person: `Maria_Garcia.csv` gives `[NAME].csv`."""
    return "/".join(map(_without_names, redact(path).split("/")))


def redact_error(error: Exception) -> str:
    """Our own errors are safe as they are; the system's quote a path."""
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
    """`Dave`, `kowalski`, `jsmith` or `mariagarcia`. Shorter words are mostly abbreviations."""
    if role := role_of(word):
        return is_only_a_name(word) and len(word) > 4 - (word.istitle() and "c" in role)
    halves = ((word[:place], word[place:]) for place in range(3, len(word) - 3))
    is_glued = any(is_full_name(pair) and "w" not in "".join(map(role_of, pair)) for pair in halves)
    return is_glued or (len(word) > 5 and {"c", "f"} <= set(role_of(word[1:])))


def _are_a_name(first: str, second: str) -> bool:
    """`Jan_Kowalski` and `Kowalski_Anna` are people; `jan_sales` and `max_price` are not."""
    are_titled = first.istitle() and second.istitle()
    are_common = "c" in role_of(first) and "c" in role_of(second)  # as in `john_brown`
    is_a_word = "w" in role_of(second) and not are_common
    is_wordy = is_a_word or {first.lower(), second.lower()} & _IN_FILE_NAMES
    return is_full_name([first, second]) and (are_titled or not is_wordy or _is_a_name(first))
