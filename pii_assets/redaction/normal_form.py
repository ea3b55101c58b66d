"""Undo the escapes and odd spellings that hide a value from the patterns."""

import html
import re
import unicodedata
from base64 import urlsafe_b64decode
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import unquote

from pii_assets.macros import macros_for


def normalized(text: str) -> str:
    """Decode escapes and give each character its plain form, as the macro `pii_normalized` does."""
    spellings = _spellings()
    text = _unescaped(text)
    for run in spellings["base64_runs"]:
        text = re.sub(run, _from_base64, text)
    text = _unescaped(text)
    text = re.sub(spellings["wide"], lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
    for pattern, replacement in spellings["steps"]:
        text = re.sub(pattern, replacement, text)
    return unicodedata.normalize("NFC", text)


@cache
def _spellings() -> Any:
    return macros_for("duckdb").pii_spellings()


def _from_base64(run: re.Match[str]) -> str:
    if re.search(_spellings()["base64"], run[0]):
        with suppress(ValueError):
            text = urlsafe_b64decode(run[0] + "==").decode()
            if not re.search(_spellings()["binary"], text):
                return text
    return run[0]


def _unescaped(text: str) -> str:
    for pattern, replacement in _spellings()["unnest"]:
        text = re.sub(pattern, replacement, text)
    return re.sub(_spellings()["escape"], _character, text)


def _character(escape: re.Match[str]) -> str:
    if escape[0].startswith("\\"):
        return chr(int(escape[0][-4:], 16))
    return html.unescape(unquote(escape[0]))
