"""Measure SCRUB on labelled text: python -m benchmarks.scrub FILE...

A line is {"text": ..., "spans": [[start, end, kind]]}, with the kinds NAME, ADDRESS and OTHER.
Words of OTHER, such as places and firms, are not scored, and nor are titles and single letters.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

import duckdb

from pii_assets.macros import macros_for
from pii_assets.words import FILES

WORD = re.compile(r"[^\W_]+")
UNSCORED = re.compile(r"(?i)[^\W\d]|mrs?|ms|miss|dr|prof|sir|jr|sr|md|phd")
TIMED_TEXTS = 100_000


def scrubbed(texts: list[str]) -> tuple[list[str], float]:
    """The texts after the SQL that a run has for a column, and its CPU seconds."""
    db = duckdb.connect(config={"threads": 1})
    db.execute(
        "create table texts as select unnest(?::json::varchar[]) as cell", [json.dumps(texts)]
    )
    learned = {name: f"'{file}'" for name, file in FILES.items()}
    query = macros_for("duckdb").scrubbed_cells("select distinct cell from texts", learned)
    start = time.process_time()
    db.execute(f"create table changed as {query}")
    seconds, changed = time.process_time() - start, dict(db.sql("from changed").fetchall())
    return [changed.get(text, text) for text in texts], seconds


def fates(text: str, spans: list, after: str) -> Iterator[tuple[str, bool]]:
    """Each scored word's kind, and whether it is gone."""
    words, left = list(WORD.finditer(text)), WORD.findall(re.sub(r"\[[A-Z]+\]", " ", after))
    blocks = SequenceMatcher(None, [w[0] for w in words], left, False).get_matching_blocks()
    kept = {place for start, _, size in blocks for place in range(start, start + size)}
    for place, word in enumerate(words):
        kinds = (kind for start, end, kind in spans if start < word.end() and word.start() < end)
        if not UNSCORED.fullmatch(word[0]):
            yield next(kinds, "HARMLESS"), place not in kept


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    lines = (line for f in parser.parse_args().files for line in f.read_text("utf-8").splitlines())
    rows = list(map(json.loads, lines))
    for title, case in [("as written", str), ("lower case", str.lower), ("capitals", str.upper)]:
        texts = [case(row["text"]) for row in rows]
        counts = Counter(
            fate
            for row, text, after in zip(rows, texts, scrubbed(texts)[0], strict=True)
            if len(text) == len(row["text"])
            for fate in fates(text, row["spans"], after)
        )
        for kind in ("NAME", "ADDRESS", "HARMLESS"):
            if total := counts[kind, True] + counts[kind, False]:
                print(f"{title}: {counts[kind, True] / total:.1%} of {total:,} {kind} words hidden")

    # One more word makes each copy a text of its own; other digits would not.
    said = Counter(word for row in rows for word in WORD.findall(row["text"].lower()))
    ends = [word for word, _ in said.most_common() if word.isalpha()]
    copies = list(islice((f"{row['text']} {end}" for end in ends for row in rows), TIMED_TEXTS))
    print(f"{len(set(copies)) / scrubbed(copies)[1]:,.0f} texts per CPU second")


if __name__ == "__main__":
    main()
