"""The kinds of PII, and the kind that a column's name implies. `pii_catalogue.sql` has the data."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from pii_assets.macros import macros_for

_MOST_WORDS = 4


@cache
def _name_rules() -> dict[str, re.Pattern[str]]:
    return {name: re.compile(rule) for name, rule in macros_for("duckdb").pii_name_rules().items()}


@cache
def _catalogue() -> dict[str, dict[str, Any]]:
    return dict(macros_for("duckdb").pii_catalogue())


@cache
def _kinds_by_name(group: str) -> dict[str, str]:
    return {
        "".join(words_of(name)): kind
        for kind, entry in _catalogue().items()
        for name in entry.get(group, [])
    }


def kinds() -> list[str]:
    return list(_catalogue())


def risk_of(kind: str) -> str:
    return str(_catalogue()[kind]["risk"])


def words_of(name: str) -> list[str]:
    """Lower-case words with no accents: `homeIPAddress2` gives home, ip, address, 2."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    plain = re.sub(r"['\u2019]", "", plain)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def _readings(name: str) -> Iterator[list[str]]:
    """The name's words, then the same without each qualifier at their end."""
    words, rules = words_of(name), _name_rules()
    if len(words) > 1 and rules["about"].fullmatch(words[0]):
        return
    while words and not rules["lookalikes"].search(" ".join(words)):
        yield words
        if not rules["qualifiers"].fullmatch(words[-1]):
            return
        words = words[:-1]


def _kind_by_ending(name: str) -> str | None:
    known = _kinds_by_name("names")
    # The longest ending wins, so that `ip_address` is no ADDRESS.
    for words in _readings(name):
        for start in range(len(words)):
            ending = "".join(words[start:])
            if kind := known.get(ending) or known.get(_name_rules()["owner"].sub("", ending)):
                return kind
    return None


def kind_of_name(name: str) -> str | None:
    """The kind that a column of this name holds in any table."""
    return _kinds_by_name("whole_names").get("".join(words_of(name))) or _kind_by_ending(name)


def kind_in_table_of_people(name: str) -> str | None:
    """The kind of a name that is PII only when each row is a person, such as `name` or `lat`."""
    return _kinds_by_name("people_names").get("".join(words_of(name)))


def kinds_within(words: Sequence[str], of_people: bool) -> Iterator[str]:
    """The kind of each known name among the words, the last and longest first."""
    groups = [_kinds_by_name(group) for group in ("names", "hints")[: 1 + of_people]]
    if _name_rules()["lookalikes"].search(" ".join(words)):
        return
    for end in range(len(words), 0, -1):
        for start in range(max(0, end - _MOST_WORDS), end):
            name = "".join(words[start:end])
            yield from (known[name] for known in groups if name in known)


def default_mask(kind: str, name: str) -> str:
    """TOKEN, BY_ENVIRONMENT, YEAR, INCOME_TIER, CREDIT_TIER or DROP."""
    return str(macros_for("duckdb").pii_default_mask(kind, name))


def default_buckets(mask: str) -> dict[str, str]:
    """The tiers of INCOME_TIER or CREDIT_TIER, as a BUCKET rule's `buckets`."""
    return dict(macros_for("duckdb").pii_tiers()[mask])
