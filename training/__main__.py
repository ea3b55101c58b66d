"""Make the files in pii_assets/words/ again: python -m training TEXT_FOLDER SPACY_MODEL_FOLDER.

It needs the packages in training/requirements.txt, and Debian's wamerican-large, wbritish-large,
wngerman, wfrench and wspanish. docs/scrub.md names the labelled text and the spaCy model.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import duckdb
import numpy as np
from spacy.vocab import Vocab

from pii_assets.words import FILES
from training.classes import (
    UNKNOWN_SIGN,
    UNKNOWN_WORD,
    ending_classes,
    is_needless,
    word_classes,
)
from training.examples import Examples
from training.labelled import Text, read_folder
from training.roles import roles_of
from training.weights import COLUMNS, learn_weights
from training.word_table import Word, judge_words


def train(texts: Sequence[Text], words: Sequence[Word]) -> None:
    examples = list(Examples().grown_from(texts))
    classes = word_classes(words, examples)
    endings = ending_classes(classes)
    # The SQL knows the first two by their numbers.
    used = sorted({*classes.values(), *endings.values()} - {UNKNOWN_SIGN, UNKNOWN_WORD})
    numbers = {found: number for number, found in enumerate([UNKNOWN_SIGN, UNKNOWN_WORD, *used])}

    db = duckdb.connect()
    kept = {word: found for word, found in classes.items() if not is_needless(word, found, endings)}
    rows = [(word, numbers[c], c.hint, int(c.is_plain)) for word, c in sorted(kept.items())]
    _write(db, "words", ["word", "class", "hint", "is_plain"], rows)
    rows = [(ending, numbers[c], c.hint) for ending, c in sorted(endings.items())]
    _write(db, "endings", ["ending", "class", "hint"], rows)
    _write(db, "weights", COLUMNS, learn_weights(db, examples, list(numbers)))
    _write(db, "roles", ["word", "role"], sorted(roles_of(words).items()))


def _write(db: duckdb.DuckDBPyConnection, name: str, columns: list[str], rows: list[tuple]) -> None:
    types = {str: object, int: np.int64}
    arrays = (np.array(v, types.get(type(v[0]), np.float64)) for v in zip(*rows, strict=True))
    db.register("new_rows", dict(zip(columns, arrays, strict=True)))
    db.sql(f"create table {name} as from new_rows")
    options = "compression zstd, compression_level 19, parquet_version v2"
    db.execute(f"copy {name} to ? ({options})", [str(FILES[name])])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="a folder of .jsonl and .conllu files")
    parser.add_argument("model", type=Path, help="the folder of spaCy's en_core_web_lg")
    arguments = parser.parse_args()
    labelled = read_folder(arguments.text)
    train(labelled, judge_words(labelled, Vocab().from_disk(arguments.model / "vocab")))
