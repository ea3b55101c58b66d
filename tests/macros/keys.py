"""The key table that `mask_token` reads, and the token that it must give."""

import hashlib
import hmac
import re
import unicodedata

from tests.macros.engines import Tables

JOINERS = {chr(code) for code in (0x34F, *range(0xFE00, 0xFE10))}
KEY_COLUMNS = {"inner_pad": "STRING", "outer_pad": "STRING"}


def pads(key: str) -> tuple[str, str]:
    raw = key.encode()
    block = (hashlib.sha256(raw).digest() if len(raw) > 64 else raw).ljust(64, b"\0")
    return bytes(b ^ 0x36 for b in block).hex(), bytes(b ^ 0x5C for b in block).hex()


def key_table(key: str) -> Tables:
    return {"pii_key": (KEY_COLUMNS, [pads(key)])}


def token(key: str, value: str) -> str | None:
    """The token of a value of no kind, which keeps its case unless it is an email address."""
    visible = "".join(c for c in value if unicodedata.category(c) != "Cf" and c not in JOINERS)
    text = unicodedata.normalize("NFC", visible.strip())
    message = (text.lower() if re.search(r"@[^@\s]+\.[^@\s]", text) else text).encode()
    return hmac.new(key.encode(), message, "sha256").hexdigest() if message else None
