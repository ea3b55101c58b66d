"""Sort words into classes, by how like a name each one is when seen without its sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize
from spacy.vocab import Vocab

from training.labelled import HARMLESS, NAME, OTHER, Text
from training.word_lists import (
    DICTIONARIES,
    LANGUAGES,
    census_names,
    dictionary,
    faker_names,
    frequencies,
    is_word,
    key,
    places,
)

# A name is about as common in these as at home; an ordinary word is not.
_FOREIGN = ("cs", "fi", "hu", "id", "pl", "ro", "sv", "tr")
GIVEN, FAMILY, PLACE, THING = range(4)
GROUPS = 40


class Word(NamedTuple):
    word: str
    odds: float
    """The log odds that it stands for a person's name, and not for a harmless word."""
    meaning: np.ndarray
    """By its vector: the chances of GIVEN, FAMILY, PLACE and THING."""
    group: int
    """Words of one group have similar vectors, as verbs or foods do. 0 if it has no vector."""


def judge_words(texts: Sequence[Text], vectors: Vocab) -> list[Word]:
    known = {
        w for code, least in LANGUAGES.items() for w, f in frequencies(code).items() if f >= least
    }
    known |= {*faker_names("first"), *faker_names("last"), *census_names("first")}
    known |= {word for word, share in census_names("last").items() if share > 0.001}
    seen = _counts(texts)
    words = sorted(known | seen[NAME].keys() | seen[HARMLESS].keys())
    meanings = _meanings(words, vectors, seen[OTHER])
    features = np.hstack([[_facts(word, vectors) for word in words], *meanings])
    weights = [np.array([seen[kind][word] for word in words]) ** 0.7 for kind in (HARMLESS, NAME)]
    rows = [np.flatnonzero(weight) for weight in weights]
    model = HistGradientBoostingClassifier(
        max_iter=250, learning_rate=0.04, min_samples_leaf=50, l2_regularization=5, random_state=0
    ).fit(
        features[np.concatenate(rows)],
        np.repeat([0, 1], list(map(len, rows))),
        np.concatenate([weight[row] for weight, row in zip(weights, rows, strict=True)]),
    )
    judged = map(
        Word, words, model.decision_function(features), meanings[0], _groups(words, vectors)
    )
    return [word for word in judged if word.word in known]


def _counts(texts: Sequence[Text]) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for piece in (piece for text in texts for piece in text):
        counts[piece.kind].update(key(w) for w in re.findall(r"\w+", piece.text) if is_word(w))
    return counts


def _facts(word: str, vectors: Vocab) -> list[float]:
    own = [frequencies(code).get(word, 0) for code in LANGUAGES]
    abroad = float(np.median([frequencies(code).get(word, 0) for code in _FOREIGN]))
    # The vectors are in the order of their words' frequency, and keep capitals apart.
    ranks = [np.log(vectors.vectors.find(key=form) % 10**6 + 1) for form in (word, word.title())]
    return [
        *own,
        max(own),
        max(own) - min(own),
        max(own) - abroad,
        *(word in entries for code in DICTIONARIES for entries in dictionary(code)),
        *(faker_names(part)[word] for part in ("first", "last")),
        *(
            np.log10(census_names(part).get(word, 1e-5)) + 7 - max(own)
            for part in ("first", "last")
        ),
        np.log1p(places().get(word, 0)),
        *ranks,
        ranks[0] - ranks[1],
        len(word),
    ]


def _meanings(words: Sequence[str], vectors: Vocab, others: Counter[str]) -> list[np.ndarray]:
    """What the vectors say of each word, with a capital and without. NaN where it has none."""
    found = []
    labels = np.array([_listed_as(word, others) for word in words])
    for spelt in (str.title, str.lower):
        rows = vectors.vectors.find(keys=list(map(spelt, words)))
        data, has_vector = vectors.vectors.data[rows], rows >= 0
        data /= np.linalg.norm(data, axis=1, keepdims=True) + 1e-9
        listed = has_vector & (labels >= 0)
        model = LogisticRegression(C=3, max_iter=200, class_weight="balanced")
        chances = model.fit(data[listed], labels[listed]).predict_proba(data)
        found.append(np.where(has_vector[:, None], chances, np.nan))
    return found


def _groups(words: Sequence[str], vectors: Vocab) -> np.ndarray:
    rows = vectors.vectors.find(keys=words)
    data = normalize(vectors.vectors.data[rows])
    is_common = np.array([frequencies("en").get(word, 0) > 3 for word in words])
    model = KMeans(GROUPS, random_state=0).fit(data[is_common & (rows >= 0)])
    return np.where(rows >= 0, model.predict(data) + 1, 0)


def _listed_as(word: str, others: Counter[str]) -> int:
    """The one meaning that the lists give a word; -1 if they give none or several."""
    is_given = word in census_names("first") or faker_names("first")[word] > 0
    is_family = word in census_names("last") or faker_names("last")[word] > 0
    is_common = word in dictionary("en")[0]
    is_brand = others[word] > 1 and not (is_given or is_family or word in places())
    meanings = [is_given, is_family and not is_given, word in places(), is_common or is_brand]
    return meanings.index(True) if sum(meanings) == 1 else -1
