"""Turn the labelled text into many more examples: other names, other cases, other languages."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from random import Random

from faker import Faker
from faker.providers import address, person

from training.labelled import ADDRESS, HARMLESS, NAME, OTHER, Piece, Text
from training.word_lists import census_names, dictionary, frequencies, is_word, locales

_NOTES = Path(__file__).with_name("notes.txt")
# Text in a language whose words the table lacks must not be all names.
_LANGUAGES = {"de": "de_DE", "it": "it_IT", "pl": "pl_PL", "ru": "ru_RU", "sv": "sv_SE"}
_LANGUAGES |= {"fr": "fr_FR", "es": "es_ES", "nl": "nl_NL", "tr": "tr_TR", "el": "el_GR"}
_COMMON_LOCALES = ["en_US", "en_US", "en_GB", "en_GB", "en_CA", "en_AU", "de_DE", "fr_FR", "es_ES"]
_CODES = ["??-#####", "?###?#", "##.##", "###-###-####", "##/##/####", "##:##"]
_WAYS = "mail post phone email card cash check cheque text chat courier bank link support sales"
_PLAIN_STREETS = "Street St Road Rd Avenue Ave Lane Drive Dr Way Court Close Place Blvd Terrace"


class Examples:
    def __init__(self) -> None:
        self._random = Random(0)
        Faker.seed(0)
        self._people = [code for code in locales(person) if _is_latin(_faker(code).name())]
        self._homes = [code for code in locales(address) if _is_latin(_faker(code).address())]

    def grown_from(self, texts: Sequence[Text]) -> Iterator[Text]:
        """Each example comes as it is, and some in another case as well."""
        for text in self._made(texts):
            yield text
            case = self._random.choice([str.lower] * 4 + [str.upper] * 3 + [str.title] + [None] * 6)
            if case:
                yield [Piece(_in_case(piece.text, case), piece.kind) for piece in text]

    def _made(self, texts: Sequence[Text]) -> Iterator[Text]:
        for text in texts:
            yield text
            if any(piece.kind in (NAME, ADDRESS) for piece in text):
                yield list(map(self._swapped, text))
            if self._random.random() < 0.3:
                yield self._terse(text)
        for note in _NOTES.read_text(encoding="utf-8").splitlines()[1:]:
            for _ in range(300 if "{address}" in note else 50 if "{" in note else 10):
                yield list(map(self._filled, re.split(r"({\w+})", note.replace(r"\n", "\n"))))
        for language in [*_LANGUAGES] * 300 + ["de"] * 1000:
            yield self._word_salad(language)

    def _swapped(self, piece: Piece) -> Piece:
        slot = "name" if " " in piece.text else self._random.choice(["first", "first", "last"])
        slots = {NAME: f"{{{slot}}}", ADDRESS: "{address}"}
        return self._filled(slots[piece.kind]) if piece.kind in slots else piece

    def _terse(self, text: Text) -> Text:
        """A few of its harmless words, as in "Refund sent"."""
        words = max((p.text.split() for p in text if p.kind == HARMLESS), key=len, default=["ok"])
        start = self._random.randrange(len(words) or 1)
        note = " ".join(words[start : start + self._random.randint(1, 4)])
        return [Piece(note[:1].upper() + note[1:], HARMLESS)]

    def _word_salad(self, language: str) -> Text:
        words = [self._word(language) for _ in range(self._random.randint(2, 16))]
        if language == "de":
            words = [w if w in dictionary("de")[0] else w.title() for w in words]
        text = [Piece(f"{word} ", HARMLESS) for word in [words[0].title(), *words[1:]]]
        if self._random.random() < 0.3:
            faker, place = _faker(_LANGUAGES[language]), self._random.randrange(len(text))
            name = f"{faker.first_name()} {faker.last_name()}"
            text[place:place] = [Piece(name, NAME), Piece(" ", HARMLESS)]
        return text

    def _word(self, language: str) -> str:
        words, weights = _ordinary_words(language)
        return self._random.choices(words, cum_weights=weights)[0]

    def _filled(self, part: str) -> Piece:
        match part:
            case "{first}" | "{last}":
                return Piece(self._name(part[1:-1]), NAME)
            case "{name}":
                middle = self._random.choice(
                    [*[" "] * 16, "_", ".", "", " J. ", f" {self._name('first')} "]
                )
                return Piece(self._name("first") + middle + self._name("last"), NAME)
            case "{address}":
                return Piece(self._address(), ADDRESS)
            case "{thing}":
                case = self._random.choice([str, str, str.title])  # as a product's name is
                return Piece(case(self._random.choice(_things())), HARMLESS)
            case "{way}":
                return Piece(self._random.choice(_WAYS.split()), HARMLESS)
            case "{number}":
                form = self._random.choice(["#" * self._random.randint(1, 8)] * 3 + _CODES)
                return Piece(_faker("en_US").bothify(form).upper(), HARMLESS)
        return Piece(part, OTHER if part.isspace() else HARMLESS)

    def _name(self, part: str) -> str:
        if self._random.random() < 0.08:
            return self._random.choice(_names_that_are_words(part)).title()
        if self._random.random() < 0.2:  # the lists lack many real names
            start, end = (self._name(part) for _ in range(2))
            return (start[: len(start) // 2 + 1] + end[len(end) // 2 :]).title()
        if self._random.random() < 0.45:
            names, weights = _americans(part)
            return self._random.choices(names, cum_weights=weights)[0].title()
        return getattr(_faker(self._random.choice(self._people)), f"{part}_name")()

    def _address(self) -> str:
        pick = self._random.choice
        faker = _faker(pick(pick([self._homes, _COMMON_LOCALES])))
        number = str(int(10 ** self._random.uniform(0, 4))) + pick(["", "", "", "", "", "a", "B"])
        named = pick([self._name("last"), self._word("en").title(), pick(_things()).title()])
        plain = f"{number} {named} {pick(_PLAIN_STREETS.split())}"
        town = f"{faker.city()} {faker.postcode()}"
        whole = [
            faker.street_address(),
            faker.address(),
            faker.address(),
            plain,
            f"{plain}\n{town}",
        ]
        return pick(whole).strip().replace("\n", pick(["\n", ", ", ", ", " "]))


@cache
def _faker(locale: str) -> Faker:
    return Faker(locale)


@cache
def _americans(part: str) -> tuple[list[str], list[float]]:
    names = census_names(part)
    return list(names), list(accumulate(names.values()))


@cache
def _names_that_are_words(part: str) -> list[str]:
    common = dictionary("en")[0]
    return [name for name, share in census_names(part).items() if share > 0.01 and name in common]


@cache
def _ordinary_words(language: str) -> tuple[list[str], list[float]]:
    """With weights that favour rare words a little, and without the commoner names."""
    names = census_names("first").keys() | census_names("last").keys()
    found = {w: f for w, f in frequencies(language).items() if f > 5 or w not in names}
    return list(found), list(accumulate(10 ** (0.9 * zipf) for zipf in found.values()))


@cache
def _things() -> list[str]:
    common, proper = dictionary("en")
    return [
        w for w, zipf in frequencies("en").items() if zipf > 2.5 and w in common and w not in proper
    ]


def _is_latin(text: str) -> bool:
    return all(letter < "\u0250" for letter in text if is_word(letter)) and max(text) < "\u2000"


def _in_case(text: str, case) -> str:
    return re.sub(r"(\[[A-Z]+\])|[^\[]+", lambda found: found[1] or case(found[0]), text)
