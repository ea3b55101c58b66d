"""The errors that users see. A message holds no personal value and says what to do next."""


class PiiAssetsError(Exception):
    """Something failed for a cause that the message names."""

    exit_status = 1


class OutOfMemory(PiiAssetsError):
    """DuckDB has reached its memory limit."""


class UsageError(PiiAssetsError):
    """A wrong call, setting or entity file."""

    exit_status = 2
