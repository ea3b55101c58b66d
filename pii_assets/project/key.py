"""The secret under which tokens are made."""

import hashlib
import hmac
import logging
import os
import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from pii_assets.errors import UsageError
from pii_assets.project.folder import Project

BLOCK_SIZE = hashlib.sha256().block_size
log = logging.getLogger("pii_assets")


@dataclass(frozen=True)
class Key:
    secret: bytes = field(repr=False)

    @property
    def pads(self) -> tuple[str, str]:
        """HMAC's inner and outer keys in hex: neither warehouse has HMAC, both have SHA-256."""
        short = (
            self.secret if len(self.secret) <= BLOCK_SIZE else hashlib.sha256(self.secret).digest()
        )
        block = short.ljust(BLOCK_SIZE, b"\0")
        return bytes(b ^ 0x36 for b in block).hex(), bytes(b ^ 0x5C for b in block).hex()

    @property
    def fingerprint(self) -> str:
        return self.token("FINGERPRINT")[:16]

    def token(self, text: str) -> str:
        """What the TOKEN mask makes of a value that is in its canonical form."""
        return hmac.new(self.secret, text.encode(), "sha256").hexdigest()


def key_file(project: Project) -> Path:
    return project.state / "key"


def find_key(project: Project) -> Key | None:
    if project.settings.key:
        return Key(project.settings.key.get_secret_value().encode())
    if not key_file(project).exists():
        return None
    if secret := key_file(project).read_bytes().strip():
        return Key(secret)
    raise UsageError(f"{project.shown(key_file(project))} is empty. Restore it from your backup.")


def check_key_would_last(project: Project) -> None:
    if project.state_may_be_lost:
        raise UsageError(
            "No key is set, and one made under `state` could be lost with that folder. Set "
            "PII_ASSETS_KEY from your secret store. Make a new one with `openssl rand -hex 32`."
        )


def make_key(project: Project) -> Key:
    check_key_would_last(project)
    secret = secrets.token_hex(32).encode()
    with tempfile.NamedTemporaryFile(dir=project.state) as draft:
        draft.write(secret + b"\n")
        draft.flush()
        os.fsync(draft.fileno())
        # A link appears whole, and never replaces a key that another run has just made.
        os.link(draft.name, key_file(project))
    log.warning(
        "Made a new key in %s. Back it up: without it, new tokens will not match old ones.",
        project.shown(key_file(project)),
    )
    return Key(secret)
