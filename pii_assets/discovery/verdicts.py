"""What is decided about a column."""

from dataclasses import dataclass

from pii_assets.schema.treatment import UNNAMED_KIND

BY_NAME = "its name"
BY_MATCHES = "its values"
FREE_TEXT = "free text about people"
MAY_FILL_WITH_TEXT = "empty, and may come to hold text about somebody"


@dataclass(frozen=True)
class Verdict:
    kind: str | None = None
    evidence: str = ""
    """Why it is PII, or why it is harmless. Never a value."""
    is_mixed: bool = False
    """It holds more than values of its kind, so that the kind's own mask does not suit it."""
    review_mask: str | None = None
    """The mask of a column that shows no PII, but is not shown to be harmless either."""
    belies_its_name: bool = False
    """A run would mask it for its name, unless the entity says otherwise."""


def mixed(evidence: str) -> Verdict:
    return Verdict(UNNAMED_KIND, evidence, is_mixed=True)


def misnamed(evidence: str) -> Verdict:
    return Verdict(None, evidence, belies_its_name=True)


def for_review(evidence: str = "not shown to be harmless", mask: str = "REDACTED") -> Verdict:
    return Verdict(None, evidence, review_mask=mask)
