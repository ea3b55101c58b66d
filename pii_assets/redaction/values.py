"""Blank personal values in a message, with the scan's own patterns."""

import re
from functools import cache

from pii_assets.macros import macros_for
from pii_assets.redaction.normal_form import normalized

Step = tuple[re.Pattern[str], str]


@cache
def _steps() -> list[Step]:
    patterns = macros_for("duckdb").pii_patterns()
    steps = []
    for pattern, replacement in patterns["email_steps"] + patterns["steps"]:
        labelled = re.sub("\x1f([A-Z]+)\x1f", r"[\1]", replacement)
        steps.append((pattern, labelled.replace(r"\0", r"\g<0>")))
    # In place of the checksums: a mistyped card or IBAN has no place in a message either.
    issuer = patterns["issuer"].strip("^$")
    steps += [
        (rf"\x1e\x1f(?:c[^\x1e]*|r{issuer}(?:\.0+)?)\x1e", "[PAYMENT]"),
        (r"\x1e\x1fa[^\x1e]*\x1e", "[ACCOUNT]"),
        (r"\x1e(?:\x1fr)?", ""),
    ]
    return [(re.compile(pattern, re.ASCII), replacement) for pattern, replacement in steps]


def redact(text: str) -> str:
    """Replace each email, phone, SSN, card, IBAN and IP address by a label such as `[EMAIL]`."""
    labelled = plain = normalized(text)
    for pattern, replacement in _steps():
        labelled = pattern.sub(replacement, labelled)
    return text if labelled == plain else labelled
