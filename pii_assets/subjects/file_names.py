"""Recognise an erased person in the name of a file, and give a file a neutral name."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import date
from pathlib import PurePosixPath

from pii_assets.catalogue import words_of
from pii_assets.redaction import redact_path
from pii_assets.subjects.erased_list import ErasedList
from pii_assets.warehouse.base import Warehouse

_NEUTRAL = "[erased"
_SHORTEST_VALUE = 8
"""A shorter value, such as a small id, turns up in any name by chance."""


class FileNames:
    def __init__(self, erased: ErasedList) -> None:
        signs = {sign for request in erased.requests for sign in request.signs}
        self._token = erased.key.token
        self._values = {mark.token for mark in erased.marks}
        self._values |= {sign.token for sign in signs if sign.kind not in ("NAME", "DOB")}
        self._named: dict[str, set[str]] = defaultdict(set)
        for sign in signs:
            if sign.kind == "NAME":
                self._named[sign.token].add(sign.subject)

    def is_personal(self, name: str, *, holds_them: bool) -> bool:
        """Whether a file's name names an erased person. If it `holds_them`, one word is enough."""
        if is_neutral(name):
            return False
        words: dict[str, set[str]] = defaultdict(set)
        for word in self._name_words(name):
            for subject in self._named.get(self._token(word), ()):
                words[subject].add(word)
        return (
            any(len(found) > 1 or holds_them for found in words.values())
            or any(self._token(value) in self._values for value in _values_in(name))
            or (holds_them and redact_path(name) != name)
        )

    def _name_words(self, name: str) -> Iterator[str]:
        """Each word, and the halves of `mariagarcia` and `mgarcia`."""
        for word in (word for word in words_of(name) if word.isalpha() and len(word) > 1):
            yield word
            for place in range(1, len(word) - 1):
                first, last = word[:place], word[place:]
                if place == 1 < len(last) - 3:
                    yield last
                elif all(self._token(half) in self._named for half in (first, last)):
                    yield from (first, last)


def is_neutral(name: str) -> bool:
    return name.startswith(_NEUTRAL)


def open_name(name: str, arrival: int) -> str:
    """The name that the open layers show for a file whose own name is personal."""
    return neutral_name(name, arrival, "[file")


def neutral_name(name: str, arrival: int, start: str = _NEUTRAL) -> str:
    ending = PurePosixPath(name).suffix
    return f"{start} {arrival}]{ending if re.fullmatch(r'[.][a-z]{2,7}', ending) else ''}"


def file_renaming(
    warehouse: Warehouse,
    table: str,
    names: Collection[tuple[date, str, str]],
    *,
    any_day: bool = False,
) -> str:
    """The statement that changes `_source_file`, given each file's day, old name and new name."""
    columns = {"_pii_day": "DATE", "_pii_old": "STRING", "_pii_new": "STRING"}
    on_its_day = f"{warehouse.on_days({day for day, *_ in names})} and ingest_date = _pii_day"
    return (
        f"update {table} set _source_file = _pii_new "
        f"from {warehouse.stage_rows(columns, names)} as names "
        f"where _source_file = _pii_old and {'true' if any_day else on_its_day}"
    )


def _values_in(name: str) -> Iterator[str]:
    """Each run of the name's pieces, in each canonical form."""
    pieces = list(re.finditer(r"[^\W_]+", name))
    for place, first in enumerate(pieces):
        for last in pieces[place:]:
            text = name[first.start() : last.end()]
            forms = {text, text.lower(), re.sub(r"[\W_]", "", text.lower())}
            yield from (form for form in forms if len(form) >= _SHORTEST_VALUE)
