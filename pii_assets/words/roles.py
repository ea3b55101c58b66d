"""Look up which words are names.

A word's role has `g` for a given name and `f` for a family name, `c` if it is a common one, and
`p` or `w` if it is a place or an ordinary word as well.
A common word that is no name has `w` alone.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache

from pii_assets.words import FILES

_WORD = re.compile(r"[^\W\d_]+")


def key_of(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower().replace("ß", "ss")


def words_in(text: str) -> list[str]:
    return _WORD.findall(key_of(text))


def role_of(word: str) -> str:
    """A word's role, or "" if it is unknown. A place may have several words."""
    return _roles().get(key_of(word), "")


def is_only_a_name(word: str) -> bool:
    return len(word) > 2 and role_of(word).replace("c", "") in ("g", "f", "gf")


def is_full_name(words: Iterable[str]) -> bool:
    """Whether one end is a given name and the other a family name, and not both are plain words."""
    words = list(words)
    first, last = role_of(words[0]), role_of(words[-1])
    in_order = "g" in first and "f" in last and not ("w" in first and "w" in last)
    backwards = "f" in first and "g" in last and "w" not in first + last
    return len(words) > 1 and (in_order or backwards) and not role_of(" ".join(words))


def may_be_a_name(words: Iterable[str]) -> bool:
    """Whether at least one word is known as a name, and none is only an ordinary word."""
    roles = list(map(role_of, words))
    return "w" not in roles and any(roles)


@cache
def _roles() -> dict[str, str]:
    import duckdb

    with duckdb.connect() as db:
        # Two long texts are handed over far quicker than a hundred thousand rows.
        texts = "string_agg(word, '|'), string_agg(role, '|')"
        [row] = db.execute(f"select {texts} from read_parquet(?)", [str(FILES["roles"])]).fetchall()
    return dict(zip(*(text.split("|") for text in row), strict=True))
