"""Work out an entity and a day from a file's name, which is published with each of its rows."""

import os
import re
import zlib
from datetime import date
from pathlib import Path

from pii_assets.discovery.field_names import snake_case
from pii_assets.reading import has_known_format
from pii_assets.redaction import redact, redact_path
from pii_assets.schema.file_pattern import DATE, DATE_IN_A_NAME, day_written
from pii_assets.storage.archives import is_packed

_ENDING = re.compile(r"\.[A-Za-z]{2,7}(\.gz|\.zip)?(\.gpg|\.pgp|\.asc)?$", re.IGNORECASE)
_LABEL = re.compile(r"\[[A-Z]+\]")
# What tells one delivery from the next: a date, a time, a copy's number.
_STAMP = re.compile(r"(?:19|20)\d\d[-_.]?[01]\d[\d_.:TZ -]*|[\W_]\d[\d\W_]*$")
_NAMELESS = "imported"
_SAYS_NOTHING = re.compile(rf"{_NAMELESS}|data|file|export|part(_\d.*)?|(dt|date|day)")
_PART = re.compile(r"_(part|chunk)_?\d*$")
_NO_TABLE = re.compile(r"(read_?me|licen[cs]e)\.txt", re.IGNORECASE)
# After a date comes no digit, or a time.
_DAY = re.compile(DATE_IN_A_NAME + r"(?=(?:[0-2]\d[0-5]\d(?:[0-5]\d)?)?(?!\d))")


def split_name(name: str) -> tuple[str, str]:
    stem = _ENDING.sub("", name)
    return stem, name[len(stem) :]


def holds_pii(name: str) -> bool:
    stem, _ = split_name(name)
    return redact_path(stem) != stem or redact(name) != name


def shown_path(file: Path | str) -> str:
    text = redact_path(os.fsencode(file).decode(errors="replace"))
    return text if text.isprintable() else repr(text)


def entity_name_for(file_name: str) -> str:
    """An entity's name from a file's: `Customer List 2026-01-04 (2).csv` gives customer_list."""
    stem, ending = split_name(file_name)
    # In `ann@example.csv` the ending is part of what looks like an address.
    text = redact_path(stem if redact(stem) != stem else stem + ending)
    words = snake_case(_STAMP.sub(" ", _LABEL.sub(" ", text.removesuffix(ending)))).split("_")
    name = "_".join(word for word in words if word.isascii()).lstrip("0123456789_")
    if not name and not "".join(words).isascii():
        # Tables named in other scripts must not all become one entity.
        return f"{_NAMELESS}_{zlib.crc32(''.join(words).encode()) % 10_000}"
    return re.sub(r"_(pii|rejects|current)$", r"_\1_data", name) or _NAMELESS


def is_data(name: str) -> bool:
    """Whether a file in a folder or an archive is taken for a table."""
    name = name.rpartition("/")[2]
    return (has_known_format(name) or is_packed(name)) and not _NO_TABLE.fullmatch(name)


def table_of(address: str) -> str:
    """The entity of a file. One in a day's folder or an archive may leave its name to that."""
    *folders, own = address.split("/")
    name = _PART.sub("", entity_name_for(own))
    is_wrapped = bool(folders) and (_DAY.search(folders[-1]) or any(map(is_packed, folders)))
    if not (is_wrapped and _SAYS_NOTHING.fullmatch(name)):
        return name
    outer = (entity_name_for(folder) for folder in reversed(folders))
    return next((found for found in outer if not _SAYS_NOTHING.fullmatch(found)), name)


def day_in_name(name: str, until: date) -> date | None:
    """The one date in a name, year first. One of another century is more likely a birthday."""
    days = {day_written(text) for text in _DAY.findall(name)}
    day = days.pop() if len(days) == 1 else None
    return day if day and date(2000, 1, 1) <= day <= until else None


def pattern_for(name: str) -> str:
    """A `files` pattern from a name: `users_20261207_0930.csv` gives `users_{date}_*.csv`."""
    stem, ending = split_name(name)
    dated = _DAY.sub(DATE, stem)
    return re.sub(r"\d[\d_.:TZ -]*$", "*", dated) + ending
