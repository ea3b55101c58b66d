"""The forms of values that are harmless in themselves: flags, figures, times and generated keys."""

import re
from collections.abc import Sequence
from functools import cache

from pii_assets.catalogue import words_of
from pii_assets.discovery.formats import are_scattered, share, share_like

_FLAG = "true|false|yes|no|ja|nein|oui|non|s[ií]|[01tfyn]"
_MONEY = r"(?:[$€£¥₹] ?|(?-i:[A-Z]{3}) (?=[\d,]+\.))?"
_UNIT = r"(?: ?(?:[%$€£+)]|[a-z]{1,3}|(?:second|minute|hour|day|week|month|year|star)s?))?"
_SHORT = r"(?:0|[1-9]\d{0,5}|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d{0,2}(?:[. ']\d{3})+(?=,))"
_NUMBER = (
    rf"(?:[-+(]|[<>]=? ?)?{_MONEY}-?(?:{_SHORT}(?:[.,]\d+)?|\d*\.\d*[1-9]\d*)(?:e[-+]?\d+)?{_UNIT}"
)
_MEASURE = rf"{_NUMBER}|{_MONEY}\d\d? ?(?:-|\u2013|to) ?\d\d?\d?{_UNIT}|\d\d?(?:\.\d\d?){{2}}"
_MARKED = r"[$€£¥₹] ?[\d,. ]+|[a-z] ?[-+]\d\d?(?:\.\d+)?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?\s?(?:[ap]m)? ?[a-z]{0,4} ?(?:[-+][\d:]{1,5})?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|(?:\d\d?(?:st|nd|rd|th)?[-/. ]*{_MONTH}|{_MONTH} \d\d?(?:st|nd|rd|th)?)[-/, ]+\d{{2,4}}"
)
_MOMENT = rf"(?:[a-z]{{3,9}},? )?(?:{_DAY})(?:(?:[T ,]+| at ){_CLOCK})?"
_LOG_TIME = rf"[a-z]{{3}} {_MONTH} +\d\d? {_CLOCK} \d{{4}}"
_PERIOD = rf"{_CLOCK}|\d{{4}}-(?:[01]\d|Q[1-4]|W\d\d)|{_MONTH}[- ]\d{{2,4}}"
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# An ObjectId, or a key after its type, as in `cus_9s6XKzkNRiz8i3` or `Patient/123`.
_GENERATED = (
    rf"(?:[a-z:]+[/:]|\{{)?{_UUID}\}}?|[\da-f]{{24}}|[a-z]{{0,12}}#[\d-]{{1,12}}"
    r"|[a-z]{1,8}_(?-i:(?=[a-z]*[A-Z\d]))[a-z\d]{14,27}|(?:gid://\w+/)?[a-z]+/\d+"
)


def _are_all(pattern: str, sample: Sequence[str]) -> bool:
    return share_like(pattern, sample) >= 0.97


def are_flags(sample: Sequence[str]) -> bool:
    return share_like(_FLAG, sample) == 1


def are_measures(sample: Sequence[str]) -> bool:
    """Whether all are short numbers, decimals, amounts or ranges. Long integers may be ids."""
    if _are_all(f"{_MEASURE}|{_MARKED}|{_FLAG}", sample):
        return True
    # Identifiers have one length, where totals have many.
    lengths = {len(value) for value in sample}
    return _are_all(rf"{_MEASURE}|-?[1-9]\d+", sample) and len(lengths) > 3 and min(lengths) < 6


def are_numbers(sample: Sequence[str]) -> bool:
    return _are_all(rf"{_NUMBER}|-?\d+(?:\.\d+)?", sample)


def are_moments(sample: Sequence[str]) -> bool:
    """Whether nearly all are days, with or without a time."""
    return share_like(f"{_MOMENT}|{_LOG_TIME}", sample) >= 0.9


def are_times(sample: Sequence[str]) -> bool:
    """Whether they are times of day, months or the like: anything but a bare day."""
    has_clock = share_like(r".*\d:\d\d.*", sample) > share_like(r".*[ T]0?0:00.*", sample)
    return _are_all(_PERIOD, sample) or (has_clock and are_moments(sample))


def are_epoch_times(sample: Sequence[str]) -> bool:
    return _are_all(r"0|[12]\d{9}(?:\d{3}){0,3}(?:\.\d+)?", sample)


def are_generated_keys(sample: Sequence[str]) -> bool:
    return _are_all(_GENERATED, sample) or are_serial_numbers(sample)


def are_serial_numbers(sample: Sequence[str]) -> bool:
    """Whether they are a counter's numbers in one frame, as in `SO-1041` or `/tickets/7.json`."""
    frames = {re.sub(r"(?<!\d)\d{1,6}(?=\D*$)", "0", value) for value in sample}
    is_framed = len(frames) == 1 < len(sample) and _are_all(r"(?=.*[a-z#])[\w#:/.-]+", sample)
    return is_framed and not are_scattered(sample)


def are_user_agents(sample: Sequence[str]) -> bool:
    return share_like(r"[a-z][\w.-]*/v?\d+\.\d.*", sample) >= 0.8


def are_ordinary_words(sample: Sequence[str]) -> bool:
    def is_ordinary(value: str) -> bool:
        words = words_of(value)
        is_label = len(words) <= 3 and re.fullmatch(r"[A-Za-z_ -]+", value)
        return bool(is_label) and all(map(_is_ordinary, words))

    return share(is_ordinary, sample) == 1


def _is_ordinary(word: str) -> bool:
    stems = (word.removesuffix(ending) for ending in ("", "s", "d", "ed", "ing", "ly"))
    return len(word) == 1 or not _ordinary_words().isdisjoint(stems)


@cache
def _ordinary_words() -> frozenset[str]:
    from faker.providers.address.en_US import Provider as Places
    from faker.providers.lorem.en_US import Provider as Prose

    places = words_of(" ".join([*Places.countries, *Places.states]))
    return frozenset(Prose.word_list).union(places, *Prose.parts_of_speech.values())
