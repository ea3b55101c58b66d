"""Labelled text, as pieces that are each of one kind."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from training.word_lists import faker_names, key

HARMLESS, NAME, ADDRESS, OTHER = "HARMLESS", "NAME", "ADDRESS", "OTHER"


class Piece(NamedTuple):
    text: str
    kind: str
    """OTHER is a place, a firm or a handle, which it is neither right nor wrong to hide."""


Text = list[Piece]


def read_folder(folder: Path) -> list[Text]:
    spans = (text for file in sorted(folder.glob("*.jsonl")) for text in _with_spans(file))
    return [*spans, *(text for file in sorted(folder.glob("*.conllu")) for text in _treebank(file))]


def _with_spans(file: Path) -> Iterator[Text]:
    """Each line is `{"text": ..., "spans": [[start, end, kind]]}`."""
    for line in file.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        kinds = [HARMLESS] * len(row["text"])
        for start, end, kind in row["spans"]:
            kinds[start:end] = [kind] * (end - start)
        runs = groupby(zip(row["text"], kinds, strict=True), lambda pair: pair[1])
        yield [Piece("".join(letter for letter, _ in run), kind) for kind, run in runs]


def _treebank(file: Path) -> Iterator[Text]:
    """Proper nouns count as a name where there are several, and a given name comes first."""
    for sentence in file.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.splitlines() if re.match(r"\d+\t", line)]
        text = []
        for is_proper, run in groupby(rows, lambda row: row[3] in ("PROPN", "X")):
            words = [row[1] + " " * ("SpaceAfter=No" not in row[9]) for row in run]
            is_name = len(words) > 1 and faker_names("first")[key(words[0].strip())] > 1
            joined = "".join(words)
            kind = HARMLESS if not is_proper else NAME if is_name else OTHER
            text += [Piece(joined.rstrip(), kind), Piece(joined[len(joined.rstrip()) :], HARMLESS)]
        yield text
