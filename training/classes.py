"""Each word's class, under which SCRUB looks up its weights."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from training.labelled import HARMLESS, OTHER, Text
from training.word_lists import (
    LANGUAGES,
    STREET_ENDINGS,
    census_names,
    faker_names,
    frequencies,
    is_street_word,
    is_word,
    key,
    places,
)
from training.word_table import PLACE, Word

OWN_CLASSES = 700
"""So many of the commonest tokens are a class by themselves, since they say much of a neighbour."""
NO_HINT, GERMAN, FOREIGN, STREET, SURE_NAME = range(5)
_TOKEN = re.compile(r"(?s)\[[A-Z]+\]|[^\W_]+(?:'[tT])?|[^ ]")


class Class(NamedTuple):
    kind: str
    level: int = 0
    """How like a name its words are."""
    hint: int = NO_HINT
    group: int = 0
    word: str = ""
    """Set if the class has only this token."""

    @property
    def is_plain(self) -> bool:
        """Whether it is a common sign or word that is nobody's name."""
        is_harmless = self.kind in ("sign", "word") and self.level < 3
        return is_harmless and bool(self.word) and "0" not in self.word


UNKNOWN_SIGN, UNKNOWN_WORD = Class("sign"), Class("unknown", 0, FOREIGN)
_ANY_STREET = Class("street", 0, STREET)


def word_classes(words: Sequence[Word], examples: Iterable[Text]) -> dict[str, Class]:
    classes = {word.word: _class_of(word) for word in words}
    counts: Counter[str] = Counter()
    for piece in (piece for text in examples for piece in text if piece.kind != OTHER):
        tokens = map(key, _TOKEN.findall(piece.text))
        counts.update(
            t for t in tokens if piece.kind == HARMLESS or not is_word(t) or is_street_word(t)
        )
    for token, _ in counts.most_common(OWN_CLASSES):
        classes[token] = classes.get(token, UNKNOWN_SIGN)._replace(word=token)
    return classes


def ending_classes(classes: dict[str, Class]) -> dict[str, Class]:
    """A word that the table lacks is judged by the rare words that end as it does."""
    by_ending: dict[str, list[Class]] = defaultdict(list)
    for word, found in classes.items():
        if len(word) > 6 and _zipf(word) < 3:
            by_ending[word[-4:]].append(found)
    endings = {"0": Class("code")}
    for ending, found in by_ending.items():
        if len(found) >= 8:
            named = np.mean([one.level > 4 for one in found])
            hint = GERMAN if np.mean([one.hint == GERMAN for one in found]) > 0.5 else FOREIGN
            endings[ending] = Class("ending", int(np.digitize(named, [0.02, 0.1, 0.3, 0.6])), hint)
    for ending in STREET_ENDINGS.split():
        before = "abcdefghijklmnopqrstuvwxyz" if len(ending) < 4 else [""]
        endings |= {(letter + ending)[-4:]: _ANY_STREET for letter in before}
    return endings


def is_needless(word: str, found: Class, endings: dict[str, Class]) -> bool:
    """Whether a word is rare and harmless, and its ending says so already."""
    by_ending = endings.get(word[-4:]) if len(word) > 6 else None
    says_the_same = by_ending and by_ending.level == 0 and by_ending.hint != STREET
    return bool(says_the_same) and found.level < 3 and not found.word and _zipf(word) < 3


def _zipf(word: str) -> float:
    return max(frequencies(code).get(word, 0) for code in LANGUAGES)


def _class_of(word: Word) -> Class:
    text = word.word
    home = max(LANGUAGES, key=lambda code: frequencies(code).get(text, 0) + 0.3 * (code == "en"))
    hint = NO_HINT if home == "en" or word.odds > -1 else GERMAN if home == "de" else FOREIGN
    if word.meaning[PLACE] > 0.6 or places().get(text, 0) > 200_000:
        kind = "place"
    elif text in census_names("first") or faker_names("first")[text]:
        kind = "given"
    elif census_names("last").get(text, 0) > 0.001 or faker_names("last")[text]:
        kind = "family"
    else:
        kind = "word"
    level = int(np.digitize(word.odds, range(-6, 3)))
    is_street = is_street_word(text) and (len(text) < 10 or word.odds > -5 or "strasse" in text)
    if is_street:
        return _ANY_STREET
    is_surely_a_name = level == 9 and kind in ("given", "family")
    return Class(
        kind, level, SURE_NAME if is_surely_a_name else hint, word.group * (hint == NO_HINT)
    )
