"""What each name is besides, so that the gate does not take Austin or Amber for a person."""

from collections.abc import Sequence

import numpy as np

from training.word_lists import census_names, dictionary, faker_names, frequencies, places
from training.word_table import FAMILY, GIVEN, PLACE, Word


def roles_of(words: Sequence[Word]) -> dict[str, str]:
    """For names and common English words, in the letters of `pii_assets.words.roles`."""
    roles = {word.word: role for word in words if (role := _role_of(word))}
    of_several_words = (place for place in places() if " " in place and place.count(" ") < 3)
    towns = {p: "p" for p in of_several_words if all(word in roles for word in p.split())}
    common = (w for w in words if w.odds < -2 and frequencies("en").get(w.word, 0) > 2.5)
    ordinary = {word.word: "w" for word in common}
    return ordinary | towns | roles


def _role_of(word: Word) -> str:
    text, meaning = word.word, np.nan_to_num(word.meaning)
    is_like_a_name = word.odds > 1 and meaning[GIVEN] + meaning[FAMILY] > 0.8
    is_in_the_census = census_names("last").get(text, 0) > 0.001
    is_common = text in dictionary("en")[0] and frequencies("en").get(text, 0) > 3
    share = max(census_names(part).get(text, 0) for part in ("first", "last"))
    # A foreign name that is well known in English is so for a brand.
    is_listed = faker_names("first")[text] or faker_names("last")[text]
    roles = {
        "c": share >= 0.01 or (is_listed and frequencies("en").get(text, 0) < 3),
        "g": text in census_names("first") or faker_names("first")[text],
        "f": is_in_the_census or faker_names("last")[text] or is_like_a_name,
        "p": text in places() or meaning[PLACE] > 0.6,
        "w": word.odds < -1.5 or (is_common and word.odds < 1.6),
    }
    is_a_name = roles["g"] or roles["f"]
    return "".join(role for role, has in roles.items() if has and is_a_name)
