"""The drivers for clouds and servers are optional parts of the install."""

from collections.abc import Iterator
from contextlib import contextmanager

from pii_assets.errors import UsageError

NO_CREDENTIALS = (
    "Google's credentials are missing or have expired. Run `gcloud auth application-default "
    "login`, or name a key file in GOOGLE_APPLICATION_CREDENTIALS."
)


@contextmanager
def needing(what: str, extra: str) -> Iterator[None]:
    """Turn a failed import into the command that installs the extra."""
    try:
        yield
    except ImportError:
        raise UsageError(
            f"{what} needs libraries that are missing. Run `pip install 'pii-assets[{extra}]'`."
        ) from None
