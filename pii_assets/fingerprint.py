"""A short digest that changes whenever one of its parts does."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:24]
