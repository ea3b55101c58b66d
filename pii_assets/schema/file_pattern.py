"""Patterns for the names of files: `partners/customers_{date}*.csv`."""

import re
from contextlib import suppress
from datetime import date
from functools import cache

from pii_assets.schema.address import Address, is_url

DATE = "{date}"
DATE_IN_A_NAME = r"(?<!\d)((?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"
_WILDCARD = re.compile(r"(\{date\}|\*)")


def checked_pattern(pattern: str) -> str:
    if is_url(pattern) and Address.of(pattern).password:
        raise ValueError("a password is a secret; move it to PII_ASSETS_SFTP_LOGINS")
    if DATE not in pattern:
        raise ValueError("put {date} where the names have their day, as in customers_{date}.csv")
    if ".." in pattern.split("/") or re.search("[{}]", re.sub("{date}|{env}", "", pattern)):
        raise ValueError("it may hold {date}, {env} and *, but no other braces and no `..`")
    if is_url(pattern) and not is_url(split_pattern(pattern)[0]):
        raise ValueError("name the bucket or the server in full, and then the files")
    return pattern


def split_pattern(pattern: str) -> tuple[str, str]:
    """The folder that all its files are in, and the pattern of their names below that."""
    fixed = _WILDCARD.split(pattern)[0]
    folder, slash, _ = fixed.rpartition("/")
    return folder or slash, pattern[len(folder + slash) :]


def day_in(name: str, pattern: str) -> date | None:
    """The day of a name that fits the pattern."""
    found = fitting(name, pattern)
    days = {day_written(text) for text in found.groups()} if found else set()
    return days.pop() if len(days) == 1 else None


def fitting(name: str, pattern: str) -> re.Match[str] | None:
    return _expression(pattern).fullmatch(name)


def day_written(text: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(re.sub(r"\D", "", text))
    return None


@cache
def _expression(pattern: str) -> re.Pattern[str]:
    wildcards = {DATE: DATE_IN_A_NAME, "*": "[^/]*?"}
    parts = (wildcards.get(part) or re.escape(part) for part in _WILDCARD.split(pattern))
    return re.compile("".join(parts), re.IGNORECASE)
