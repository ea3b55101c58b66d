"""Ask the user for values, or for a yes."""

import sys
from contextlib import nullcontext
from pathlib import Path

from pii_assets.errors import PiiAssetsError, UsageError


def values_given(value: str | None) -> list[str]:
    if value is not None:
        return [value]
    if sys.stdin.isatty():
        print("Type a value a line, then Ctrl-D.", file=sys.stderr)
    try:
        return sys.stdin.read().splitlines()
    except UnicodeDecodeError:
        raise UsageError("The values on stdin are not UTF-8. Save them as UTF-8.") from None


def confirm(question: str, is_stdin_spent: bool) -> None:
    unanswered = UsageError("Nobody is there to ask. Check the counts, then add --yes.")
    if is_stdin_spent and not sys.stderr.isatty():
        raise unanswered
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    try:
        with Path("/dev/tty").open() if is_stdin_spent else nullcontext(sys.stdin) as terminal:
            answer = terminal.readline()
    except OSError:
        answer = ""
    if not answer:
        raise unanswered
    if answer.strip().lower() not in ("y", "yes"):
        raise PiiAssetsError("Stopped. Nothing has changed.")
