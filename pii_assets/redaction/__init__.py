"""Keep personal values out of messages."""

from pii_assets.redaction.paths import redact_error, redact_path
from pii_assets.redaction.values import redact

__all__ = ["redact", "redact_error", "redact_path"]
