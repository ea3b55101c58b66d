"""Whether two records look like one person, going by their names, emails and the like."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import combinations

from pii_assets.catalogue import words_of
from pii_assets.subjects.identifiers import Part
from pii_assets.subjects.spellings import Value

OWNER = "OWNER"
WEIGHTS = {"NAME": 2, "SSN": 2, "DOB": 2, OWNER: 2, "ID": 1, "EMAIL": 1, "PHONE": 1}
"""People change an email or a phone, so one difference of weight 1 does not make two people."""
DIFFERENT = -2

Profile = frozenset[tuple[str, str]]
"""Pairs of a kind and the token of a value or, for a name, of one of its words."""


def profile_of(
    values: Mapping[Part, Value], kinds: Mapping[Part, str], token: Callable[[str], str]
) -> Profile:
    return frozenset(
        (kind, token(text))
        for part, kind in kinds.items()
        if (value := values.get(part))
        for text in (words_of(value.canonical) if kind == "NAME" else [value.canonical])
    )


def look_different(profiles: Collection[Profile]) -> bool:
    """Whether two of the records differ, and no chain of alike records leads between them."""
    scores = {pair: _likeness(*pair) for pair in combinations(set(profiles), 2)}
    group = {profile: {profile} for profile in profiles}
    for (one, other), score in scores.items():
        if score > 0:
            group.update(dict.fromkeys(joined := group[one] | group[other], joined))
    return any(score <= DIFFERENT and b not in group[a] for (a, b), score in scores.items())


def _likeness(one: Profile, other: Profile) -> int:
    first, second, score = _by_kind(one), _by_kind(other), 0
    for kind in first.keys() & second.keys():
        ours, theirs = first[kind], second[kind]
        if ours.isdisjoint(theirs):
            score -= WEIGHTS[kind]
        elif kind != "NAME" or ours <= theirs or theirs <= ours:
            score += WEIGHTS[kind]
        else:  # a new surname, or a relative
            score -= 1
    return score


def _by_kind(pairs: Iterable[tuple[str, str]]) -> dict[str, set[str]]:
    found = defaultdict(set)
    for kind, token in pairs:
        found[kind].add(token)
    return found
