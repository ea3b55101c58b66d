"""Give each column a name that is pleasant in SQL, and a `path` where the name does not find it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from pii_assets import catalogue
from pii_assets.discovery.wrappers import unwrapped
from pii_assets.schema.field import RESERVED_NAMES
from pii_assets.schema.paths import ELEMENT, Steps, folded, path_of

_LONGEST = 60
_MASK_ENDINGS = ("_hash", "_masked", "_tier")


def snake_case(text: str) -> str:
    """A name in snake case: `homePhone2` gives home_phone2. Only Latin letters lose accents."""
    kept = (c if unicodedata.category(c)[0] in "LMN" else " " for c in text.replace("'", ""))
    parts = []
    for part in "".join(kept).split():
        words = re.sub(r"_?(\d+)_?", r"\1", "_".join(catalogue.words_of(part)))
        parts.append(words if words.isascii() else part.lower())
    return "_".join(filter(None, parts))[:_LONGEST].rstrip("_")


def _name_of(path: Steps) -> str:
    name = snake_case(path_of(path))
    return name if name[:1].isalpha() else f"column_{name}".rstrip("_")


def field_names(paths: Sequence[Steps], in_use: Iterable[str]) -> list[str]:
    short = Counter(map(unwrapped, paths))
    # In `stock.S` and `stock.M` the letters are no wrappers.
    wanted = [_name_of(unwrapped(path) if short[unwrapped(path)] == 1 else path) for path in paths]
    taken = {name.lower() for name in in_use} | RESERVED_NAMES
    # A masked column's name is taken too: `email` is published as `email_hash`.
    taken |= {name + ending for name in (*wanted, *taken) for ending in _MASK_ENDINGS}
    names = []
    for stem in wanted:
        name, count = stem, 1
        while name in taken or (name != stem and name in wanted):
            count += 1
            name = f"{stem}_{count}"
        taken.add(name)
        names.append(name)
    return names


def needed_paths(
    names: Sequence[str], paths: Sequence[Steps], all_paths: Iterable[Steps]
) -> list[str | None]:
    spellings = Counter(map(folded, all_paths))
    return [
        None
        if len(path) == 1 and folded((name,)) == folded(path) and spellings[folded(path)] <= 1
        else spelt(path)
        for name, path in zip(names, paths, strict=True)
    ]


def spelt(path: Steps) -> str:
    """A path as text, with `[]` inside a header written as `[ ]`, so that it is no array."""
    return path_of(
        tuple(step if step == ELEMENT else step.replace(ELEMENT, "[ ]") for step in path)
    )
