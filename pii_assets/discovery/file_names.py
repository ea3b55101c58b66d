"""A file's name is published with each of its rows, and gives its entity a name."""

import os
import re
import zlib
from pathlib import Path

from pii_assets.discovery.field_names import snake_case
from pii_assets.redaction import redact, redact_path

_ENDING = re.compile(r"\.[A-Za-z]{2,7}(\.gz)?$", re.IGNORECASE)
_LABEL = re.compile(r"\[[A-Z]+\]")
# What tells one delivery from the next: a date, a time, a copy's number.
_STAMP = re.compile(r"(?:19|20)\d\d[-_.]?[01]\d[\d_.:TZ -]*|[\W_]\d[\d\W_]*$")
_NAMELESS = "imported"


def split_name(name: str) -> tuple[str, str]:
    stem = _ENDING.sub("", name)
    return stem, name[len(stem) :]


def holds_pii(name: str) -> bool:
    stem, _ = split_name(name)
    return redact_path(stem) != stem or redact(name) != name


def shown_path(file: Path) -> str:
    text = redact_path(os.fsencode(file).decode(errors="replace"))
    return text if text.isprintable() else repr(text)


def entity_name_for(file_name: str) -> str:
    """`Customer List 2026-01-04 (2).csv` gives customer_list."""
    stem, ending = split_name(file_name)
    # In `ann@example.csv` the ending is part of what looks like an address.
    text = redact_path(stem if redact(stem) != stem else stem + ending)
    words = snake_case(_STAMP.sub(" ", _LABEL.sub(" ", text.removesuffix(ending)))).split("_")
    name = "_".join(word for word in words if word.isascii()).lstrip("0123456789_")
    if not name and not "".join(words).isascii():
        # Tables named in other scripts must not all become one entity.
        return f"{_NAMELESS}_{zlib.crc32(''.join(words).encode()) % 10_000}"
    return re.sub(r"_(pii|rejects|current)$", r"_\1_data", name) or _NAMELESS
