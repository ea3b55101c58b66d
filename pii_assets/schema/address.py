"""The URL of a bucket or an SFTP server."""

import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote

_URL = re.compile(
    r"(?P<scheme>gs|s3|sftp)://(?:(?P<user>[^:/]+)(?::(?P<password>[^/]*))?@)?"
    r"(?P<host>[\w.{}-]+|\[[\da-fA-F:]+\])(?::(?P<port>\d{1,5}))?(?:/(?P<path>.*))?"
)
# A shell or `Path` may have halved the slashes.
_PASSWORD = re.compile(r"(:/+[^:/]+):.*@")


def is_url(place: str) -> bool:
    return "://" in place


def without_password(place: str) -> str:
    """A URL with its password removed, even if it is malformed."""
    return _PASSWORD.sub(r"\1@", place)


@dataclass(frozen=True)
class Address:
    scheme: str
    host: str
    port: int | None
    user: str | None
    password: str | None = field(repr=False)
    path: str
    """With no slash at either end."""

    @classmethod
    def of(cls, url: str) -> Self:
        """Parse a URL. The ValueError for a wrong one never quotes it."""
        found = _URL.fullmatch(url)
        # In `sftp://me:12/ab@host`, what looks like a port is the start of a password.
        if not found or (found["port"] and not found["user"] and "@" in url):
            raise ValueError(
                "give a folder, gs://bucket/prefix, s3://bucket/prefix or sftp://user@host/folder; "
                "in a password, write / as %2F"
            )
        if found["scheme"] != "sftp" and (found["user"] or found["port"]):
            raise ValueError("a bucket's URL takes no login or port; give those to its own library")
        port, password = found["port"], found["password"]
        path = (found["path"] or "").strip("/")
        return cls(
            found["scheme"],
            found["host"],
            int(port) if port else None,
            found["user"],
            unquote(password) if password else None,
            path,
        )

    @property
    def server(self) -> str:
        """The URL up to its path, without the password."""
        user, port = f"{self.user}@" if self.user else "", f":{self.port}" if self.port else ""
        return f"{self.scheme}://{user}{self.host}{port}"

    def __str__(self) -> str:
        return f"{self.server}/{self.path}".rstrip("/")
