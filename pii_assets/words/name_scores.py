"""Score how much a text looks like a person's name, for the guesses of `add` and `scan`.

This uses Faker's lists for all its locales. The gate's table in `roles` is stricter, and knows far
fewer Japanese, Arabic and Hebrew names.
"""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from itertools import pairwise
from pkgutil import iter_modules
from statistics import fmean

_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
_NAME_SHAPED = re.compile(r"""(?:[^\W\d_]{2}\d{1,3}\b|[^\W\d_]|[\s.,'\u2019"()_-]){2,70}+""")
_UNSPACED = re.compile("[\u3040-\u9fff\uac00-\ud7af]{2,5}")
# Among all the world's given names, too many are also words.
_IN_SENTENCES = ("en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "es_ES", "it_IT", "pt_BR")
_TITLES = """
    mr mrs ms miss mx dr prof sir rev jr sr ii iii iv md phd dds dvm herr frau mme mlle sra srta
    de del della di da do dos du la le van von der den ten bin al el
"""
_BUSINESS = """
    inc llc ltd plc corp corporation co company gmbh ag kg sa sl sarl sas bv group holdings sons and
    the of partners associates industries international services solutions systems technologies bank
    hotel restaurant cafe bar grill pizza market store shop school college university academy
    institute hospital clinic center centre church museum library airport airlines station county
    city club foods motors street avenue road
"""
TITLES_AND_PARTICLES = frozenset(_TITLES.split())
_NOT_A_PERSON = frozenset(_BUSINESS.split())


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text)).casefold()


def _all_words(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(_plain(" ".join(texts)).replace("-", " ").split())


@cache
def _names(locales: tuple[str, ...] = ()) -> tuple[frozenset[str], frozenset[str]]:
    """Given names and surnames, by default of every locale."""
    import_module("faker")  # first, or two threads that import its parts can deadlock
    from faker.providers import person

    given: set[str] = set()
    family: set[str] = set()
    for locale in locales or [module.name for module in iter_modules(person.__path__)]:
        provider = import_module(f"{person.__name__}.{locale}").Provider
        for attribute, names in vars(provider).items():
            if isinstance(names, tuple | list | dict) and "_names" in attribute:
                (given if "first" in attribute else family).update(map(str, names))
    return _all_words(given), _all_words(family)


@cache
def _places_and_words() -> frozenset[str]:
    """Names that are more often places or words, such as Georgia, Chad, Brown and May."""
    import_module("faker")  # first, or two threads that import its parts can deadlock
    from faker.providers.address.en_US import Provider as Places
    from faker.providers.lorem.en_US import Provider as Prose

    others = """april june august january july autumn winter gray grey silver gold violet olive
        rose ivory amber basic standard premium normal male female none unknown"""
    return frozenset(
        map(_plain, [*Places.countries, *Places.states, *Prose.word_list, *others.split()])
    )


def name_score(text: str) -> float:
    """1 for a known given name with a known surname, less for one of them, 0 for neither."""
    several = re.split(" and | & ", text)
    if len(several) > 1 and all(" " in name for name in several):
        return fmean(map(name_score, several))
    if not _NAME_SHAPED.fullmatch(text) or is_business(text):
        return 0
    given, family = _names()
    if _UNSPACED.fullmatch(text):
        return 0.7 * any(_plain(text[:length]) in family for length in (1, 2))
    last, comma, first = _plain(re.sub(r"\(.*\)", "", text)).partition(",")
    parts = _WORD.findall(f"{first} {last}" if comma else last)
    words = [word for word in parts if len(word) > 1 and word not in TITLES_AND_PARTICLES]
    if not 1 <= len(words) <= 5 or set(words) <= _places_and_words():
        return 0
    if _plain(text) in _places_and_words():
        return 0
    if len(words) == 1:
        return 0.75 * (len(words[0]) > 2 and (words[0] in given or words[0] in family))
    if words[-1] in given and words[0] in family and words[0] not in given:
        return 0.8
    return 0.6 * (words[0] in given) + 0.4 * any(word in family for word in words[1:])


def mean_name_score(sample: Sequence[str]) -> float:
    # The lists take a tenth of a second to load, which a column of codes does without.
    if 2 * sum(bool(_NAME_SHAPED.fullmatch(text)) for text in sample) <= len(sample):
        return 0
    return fmean(map(name_score, sample))


def is_business(text: str) -> bool:
    return "&" in text or not _NOT_A_PERSON.isdisjoint(_WORD.findall(_plain(text)))


def full_names_in(text: str) -> list[tuple[str, str]]:
    """Each given name with a surname right after it."""
    pairs = list(pairwise(_WORD.findall(text)))
    return [pair for pair in pairs if _is_full_name(*map(_plain, pair))]


def is_surely_a_name(text: str) -> bool:
    """Whether a text is a full name and no likely header, as `Max Speed` and `Mark Price` are."""
    words = _WORD.findall(_plain(text))
    is_ordinary = _places_and_words().intersection(words) or {"max", "mark", "bill"} & set(words)
    return len(words) <= 3 and not is_ordinary and bool(full_names_in(text))


def _is_full_name(first: str, last: str) -> bool:
    given, family = _names(_IN_SENTENCES)[0], _names()[1]
    is_known = first in given and last in family and min(len(first), len(last)) > 2
    return is_known and first not in _places_and_words() and not is_business(f"{first} {last}")
